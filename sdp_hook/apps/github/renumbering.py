"""Moves a report's places from GitHub's trial merge to the head, whose lines a pull request shows."""

from sdp_hook import git
from sdp_hook.git.patches import hunks_between, line_after
from sdp_hook.report import Finding, Report


def _moved(repository: git.Repository, finding: Finding, merge: str, head: str) -> Finding:
    if (explanation := finding.explanation) is None:
        return finding
    hunks, place = hunks_between(repository, merge, head, finding.path), explanation.place
    place = place._replace(line=line_after(hunks, place.line), end_line=line_after(hunks, place.end_line))
    return finding._replace(explanation=explanation._replace(place=place))


def at_head(repository: git.Repository, report: Report, head: str) -> Report:
    if report.commit is None or report.commit == head:
        return report
    files = [_moved(repository, finding, report.commit, head) for finding in report.files]
    return report._replace(commit=head, files=files)
