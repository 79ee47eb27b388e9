"""Moves a report's lines from GitHub's trial merge to the head, whose lines a pull request shows."""

from collections.abc import Callable
from functools import partial

from sdp_hook import git
from sdp_hook.api.checkouts import line_mapper
from sdp_hook.report import Coverage, Finding, Place, Report, ScoredFunction


def _moved(finding: Finding, move: Callable[[int], int]) -> Finding:
    def place(old: Place) -> Place:
        return old._replace(line=move(old.line), end_line=move(old.end_line))

    def coverage(old: Coverage | None) -> Coverage | None:
        return old and old._replace(untested_lines=sorted(set(map(move, old.untested_lines))))

    def function(old: ScoredFunction) -> ScoredFunction:
        return old._replace(start=move(old.start), end=move(old.end), coverage=coverage(old.coverage))

    change, explanation = finding.change, finding.explanation
    if change and change.simplified:
        change = change._replace(simplified=place(change.simplified))
    if explanation:
        explanation = explanation._replace(
            places=list(map(place, explanation.places)), functions=list(map(function, explanation.functions))
        )
    return finding._replace(change=change, explanation=explanation, coverage=coverage(finding.coverage))


def at_head(repository: git.Repository, report: Report, head: str) -> Report:
    merge = report.commit
    if merge is None or merge == head:
        return report
    with git.open_blobs(repository) as blobs:
        mapper = partial(line_mapper, blobs, merge, head)
        files = [_moved(finding, mapper(finding.path)) for finding in report.files]
        lost_tests = [lost._replace(line=mapper(lost.path)(lost.line)) for lost in report.lost_tests]
        if probe := report.probe:
            gaps = [gap._replace(line=mapper(gap.path)(gap.line)) for gap in probe.gaps]
            report = report._replace(probe=probe._replace(gaps=gaps))
        weakenings = [each._replace(line=mapper(each.path)(each.line)) for each in report.weakenings]
    return report._replace(commit=head, files=files, lost_tests=lost_tests, weakenings=weakenings)
