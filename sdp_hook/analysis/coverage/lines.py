"""Joins the reports that are not stale, and carries their lines over to the version that we judge."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from sdp_hook import git
from sdp_hook.analysis.coverage.staleness import Checkout
from sdp_hook.analysis.coverage.versions import Version
from sdp_hook.diff.matching import matching_lines
from sdp_hook.diff.proposals import Proposal
from sdp_hook.sources.coverage.values import ByFile, Lines, Measured, record
from sdp_hook.sources.languages import language_of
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
    def __init__(self, by_file: ByFile, checkout: Checkout) -> None:
        self._by_file, self._checkout = by_file, checkout
        self._by_language: dict[str | None, dict[Path, Measured]] = defaultdict(dict)
        for path, said in by_file.items():
            self._by_language[language_of(path)].update((each.report, each) for each in said)

    def bear_on(self, path: str) -> bool:
        return path in self._by_file or language_of(path) in self._by_language

    def lines_run(self, version: Version, base: Version | None = None) -> LinesRun:
        path = version.path
        if path not in self._by_file:
            # A report cannot hold a file that was written after it, so its silence is stale too.
            newest = max(self._by_language[language_of(path)].values(), key=lambda each: each.written)
            return {} if self._checkout.age(newest, version) == "newer" else {path: None}
        fresh = [each for each in self._by_file[path] if not self._checkout.is_stale(each, version, base)]
        joined: Lines = {}
        for measured in fresh:
            for number, ran in measured.lines.items():
                record(joined, number, ran)
        return {path: _own_lines(joined, version) if fresh else None}


def lines_run_in_work_tree(workspace: Workspace, by_file: ByFile, paths: Iterable[str]) -> LinesRun:
    found: LinesRun = {}
    with git.open_blobs(workspace.repository) if workspace.repository else nullcontext() as blobs:
        checkout = Checkout(workspace, blobs, None)
        reports = _Reports(by_file, checkout)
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
        reports = _Reports(by_file, checkout)
        for new, old, _ in proposal.versions:
            path = new.path
            if path not in added or not reports.bear_on(path):
                continue
            tested, judged = checkout.version(path), checkout.read(path, new.blob)
            if not (tested and judged):
                continue
            found |= reports.lines_run(tested, checkout.read(path, old.blob) if old.is_file else None)
            if (lines := found.get(path)) is None:
                continue
            ran, pairs = _with_whole_statements(lines, tested), _pairs(tested, judged)
            # Staged lines that the work tree has since lost were not there for the tests to run.
            if commit is None and not pairs.keys() >= set(added[path]):
                found[path] = None
            else:
                found[path] = {own: ran[other] for own, other in pairs.items() if other in ran}
    return found
