"""Joins the reports that are not stale, and carries their lines over to the version that we judge."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import cache
from pathlib import Path

from sdp_hook import git
from sdp_hook.analysis.coverage.absence import Reaches, lines_never_loaded
from sdp_hook.analysis.coverage.staleness import Checkout
from sdp_hook.analysis.coverage.versions import Version
from sdp_hook.diff.matching import matching_lines
from sdp_hook.diff.proposals import Proposal
from sdp_hook.git.versions import Versions
from sdp_hook.sources.coverage.values import ByFile, Lines, Measured, record, stem
from sdp_hook.sources.workspace import Workspace

# By path. A file whose reports are stale has None, and one that no report measures is absent.
LinesRun = dict[str, Lines | None]


def _own_lines(lines: Lines, version: Version) -> Lines:
    """Without code that was inlined from elsewhere, or the tests that a Rust or Zig file holds."""
    file = version.measurement
    if not file.own_tests:
        return {number: ran for number, ran in lines.items() if number <= len(version.text)}
    own = {line.number for line in file.code}
    return {number: ran for number, ran in lines.items() if number in own}


def _with_whole_statements(lines: Lines, version: Version) -> Lines:
    """If a statement never ran, none of its lines did. If it ran, some of them may still not have."""
    whole = dict(lines)
    for statement in version.statements:
        if {lines[line.number] for line in statement if line.number in lines} == {False}:
            whole.update((line.number, False) for line in statement)
    return whole


class _Reports:
    def __init__(self, root: Path, by_file: ByFile, checkout: Checkout) -> None:
        self._by_file, self._checkout = by_file, checkout
        self._reaches = Reaches(root, by_file)

    def bear_on(self, path: str) -> bool:
        return path in self._by_file or bool(self._reaches.reports_for(path))

    def lines_run(self, version: Version, base: Version | None = None) -> LinesRun:
        path = version.path
        if path not in self._by_file:
            return {} if self._silent_about(version) else {path: None}
        fresh = [each for each in self._by_file[path] if not self._checkout.is_stale(each, version, base)]
        joined: Lines = {}
        for measured in fresh:
            for number, ran in measured.lines.items():
                record(joined, number, ran)
        return {path: _own_lines(joined, version) if fresh else None}

    def _silent_about(self, version: Version) -> list[Measured]:
        """A report cannot hold a file that was written after it, so only a newer one's silence counts."""
        reports = self._reaches.reports_for(version.path)
        return [each for each in reports if self._checkout.age(each, version) == "newer"]

    def lines_if_unlisted(self, version: Version, old_path: str, outdated: Collection[Path]) -> LinesRun:
        """For a changed file that no report lists. The `outdated` reports are stale for another one."""
        path = version.path
        fresh = [each for each in self._silent_about(version) if each.report not in outdated]
        if old_path != path:  # a move keeps a file's date, so a report of its old name may seem new enough
            fresh = [each for each in fresh if stem(old_path) not in each.unplaced]
        if not fresh:
            return {path: None}
        # The tests may have run it as an installed copy, or under a name that we could not tell from another.
        if any(stem(path) in each.unplaced for each in fresh):
            return {}
        return {path: lines_never_loaded(version)}

    def outdated_by(self, changed: Iterable[Versions]) -> set[Path]:
        """The reports that measured another version of one of these files."""
        outdated = set()
        for new, old, _ in changed:
            if new.path not in self._by_file or not (version := self._checkout.version(new.path)):
                continue
            said, base = self._by_file[new.path], _base(self._checkout, new.path, old)
            fresh = {each.report for each in said if not self._checkout.is_stale(each, version, base)}
            outdated |= {each.report for each in said} - fresh
        return outdated


def _base(checkout: Checkout, path: str, old: git.Entry) -> Version | None:
    return checkout.read(path, old.blob) if old.is_file else None


def lines_run_in_work_tree(workspace: Workspace, by_file: ByFile, paths: Iterable[str]) -> LinesRun:
    found: LinesRun = {}
    with git.open_blobs(workspace.repository) if workspace.repository else nullcontext() as blobs:
        checkout = Checkout(workspace, blobs, None)
        reports = _Reports(workspace.root, by_file, checkout)
        for path in filter(reports.bear_on, paths):
            if version := checkout.version(path):
                found |= reports.lines_run(version)
    return found


def _tested_commit(workspace: Workspace, judged: str | None) -> str | None:
    """None for the work tree. If that does not hold the judged commit, reports can only be of the commit."""
    repository = workspace.require_repository()
    if workspace.measured_at or not judged or git.merge_base(repository, judged, "HEAD") == judged:
        return workspace.measured_at
    # A shallow clone hides from merge-base that HEAD is a merge of the commit.
    return None if judged in git.named_parents(repository, "HEAD") else judged


def _pairs(tested: Version, judged: Version) -> dict[int, int]:
    """From the judged version's line numbers to the tested one's."""
    texts = ([line.lstrip() for line in version.text] for version in (tested, judged))
    return {own + 1: other + 1 for own, other in matching_lines(*texts).items()}


def lines_run_in_change(
    workspace: Workspace, by_file: ByFile, proposal: Proposal, added: Mapping[str, Sequence[int]]
) -> LinesRun:
    """Tests run on the checkout, in CI often a merge, so its lines are matched with ours by content."""
    found: LinesRun = {}
    commit = proposal.moment.commit
    with git.open_blobs(workspace.require_repository()) as blobs:
        checkout = Checkout(workspace, blobs, _tested_commit(workspace, commit))
        reports = _Reports(workspace.root, by_file, checkout)
        outdated = cache(lambda: reports.outdated_by(proposal.versions))
        for new, old, _ in proposal.versions:
            path = new.path
            if path not in added or not reports.bear_on(path):
                continue
            tested, judged = checkout.version(path), checkout.read(path, new.blob)
            if judged and not tested and commit is None:  # it is staged, but was not there for the tests
                found[path] = None
            if not (tested and judged):
                continue
            if path in by_file:
                found |= reports.lines_run(tested, _base(checkout, path, old))
            else:
                found |= reports.lines_if_unlisted(tested, old.path, outdated())
            if (lines := found.get(path)) is None:
                continue
            ran, pairs = _with_whole_statements(lines, tested), _pairs(tested, judged)
            # Staged lines that the work tree has since lost were not there for the tests to run.
            if commit is None and not pairs.keys() >= set(added[path]):
                found[path] = None
                continue
            found[path] = carried = {own: ran[other] for own, other in pairs.items() if other in ran}
            if path not in by_file and carried.keys().isdisjoint(added[path]):
                del found[path]  # we know nothing of these lines, so the gate must name the file
    return found
