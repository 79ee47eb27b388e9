"""Which lines of the version that we judge a test ran."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from sdp_hook import git
from sdp_hook.analysis.run import Run
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.matching import matching_lines
from sdp_hook.diff.proposals import Proposal
from sdp_hook.errors import Unreadable
from sdp_hook.report import Coverage, Finding
from sdp_hook.sources.work_tree import IN_WORK_TREE, read_entry, read_work_file
from sdp_hook.support.text import source_text

Ran = Mapping[int, bool]


def coverage_of(ran: Ran | None, numbers: Iterable[int] | None = None) -> Coverage | None:
    if ran is None:
        return None
    known = sorted(ran if numbers is None else ran.keys() & numbers)
    untested = [number for number in known if not ran[number]]
    return Coverage(len(known) - len(untested), len(known), untested)


def _lines(content: bytes) -> list[str]:
    return [line.strip() for line in source_text(content).split("\n")]


def _fits(ran: Ran, lines: Sequence[str]) -> bool:
    """A report that mentions lines past a file's end is of some other version."""
    return max(ran, default=0) <= len(lines)


def lines_run_in_work_tree(run: Run, paths: Iterable[str]) -> dict[str, Ran]:
    reports, found = run.coverage(), {}
    for path in reports.keys() & paths:
        with suppress(Unreadable):
            if _fits(reports[path], _lines(read_work_file(run.workspace.root, path))):
                found[path] = reports[path]
    return found


def lines_run(run: Run, blobs_by_path: Mapping[str, str], commit: str | None) -> dict[str, Ran]:
    """Tests run on the checkout, which in CI is often a merge, so its lines are matched with ours by content.

    If the checkout does not hold the commit, the reports can only be of the commit itself.
    """
    reports = run.coverage()
    wanted = {path: blob for path, blob in blobs_by_path.items() if path in reports}
    if not wanted:
        return {}
    repository, measured = run.workspace.require_repository(), run.workspace.measured_at
    if commit and not measured and git.merge_base(repository, commit, "HEAD") != commit:
        # A shallow clone hides from merge-base that HEAD is a merge of the commit.
        measured = None if commit in git.named_parents(repository, "HEAD") else commit
    found: dict[str, Ran] = {}
    with git.open_blobs(repository) as blobs:

        def version(path: str, name: str) -> list[str]:
            return _lines(read_entry(repository.root, blobs, git.Entry(path, "", name)))

        for path, blob in wanted.items():
            with suppress(Unreadable):
                ours, ran = version(path, blob), reports[path]
                theirs = version(path, f"{measured}:{path}" if measured else IN_WORK_TREE)
                if _fits(ran, theirs):
                    pairs = matching_lines(theirs, ours).items()
                    found[path] = {own + 1: ran[other + 1] for own, other in pairs if other + 1 in ran}
    return found


def with_added_coverage(
    run: Run, proposal: Proposal, findings: Sequence[Finding], files: Sequence[FileEdit]
) -> tuple[list[Finding], dict[str, Ran]]:
    """Each finding with the coverage of its added lines, and what ran in each file."""
    added = {file.path: [line.number for line in file.edit.added] for file in files}
    ran = lines_run(
        run,
        {new.path: new.blob for new, *_ in proposal.versions if new.path in added},
        proposal.moment.commit,
    )
    return [f._replace(coverage=coverage_of(ran.get(f.path), added[f.path])) for f in findings], ran


def with_file_coverage(run: Run, findings: Sequence[Finding]) -> tuple[list[Finding], dict[str, Ran]]:
    """The same for files as they stand in the work tree."""
    ran = lines_run_in_work_tree(run, [finding.path for finding in findings])
    return [f._replace(coverage=coverage_of(ran.get(f.path))) for f in findings], ran
