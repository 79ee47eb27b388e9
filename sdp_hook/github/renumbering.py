"""Moves a report's places from GitHub's trial merge to the head, whose lines a pull request shows."""

import re
from contextlib import suppress
from dataclasses import replace

from sdp_hook import git
from sdp_hook.report import Finding, Report

_HUNK = re.compile(r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


def _line_after(patch: str, line: int) -> int:
    """A line that the patch removes goes to where it stood."""
    shift = 0
    for hunk in _HUNK.finditer(patch):
        old, removed, new, added = (int(number or 1) for number in hunk.groups())
        # A side with no lines is numbered by the line before it.
        old, new = old + (not removed), new + (not added)
        if line < old:
            break
        if line < old + removed:
            return new if added else max(new - 1, 1)
        shift = (new + added) - (old + removed)
    return line + shift


def _moved(repository: git.Repository, finding: Finding, merge: str, head: str) -> Finding:
    if explanation := finding.explanation:
        with suppress(git.GitError):  # a partial clone may lack the head's version
            patch = repository.run(
                "diff-tree", "-U0", "--text", merge, head, "--", f":(literal){finding.path}"
            )
            place = explanation.place
            place = place._replace(
                line=_line_after(patch, place.line), end_line=_line_after(patch, place.end_line)
            )
            return replace(finding, explanation=replace(explanation, place=place))
    return finding


def at_head(repository: git.Repository, report: Report, head: str) -> Report:
    if report.commit is None or report.commit == head:
        return report
    files = [_moved(repository, finding, report.commit, head) for finding in report.files]
    return replace(report, commit=head, files=files)
