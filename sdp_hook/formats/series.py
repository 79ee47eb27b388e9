"""Which of a run of commits are shown."""

from collections.abc import Iterable
from heapq import nlargest

from sdp_hook.report import Report


def _urgency(report: Report) -> tuple[bool, float]:
    """The models score a revert low, so one that undoes a fix goes first whatever its risk."""
    return report.undoes_a_fix, report.verdict.risk if report.verdict else 0.0


def chosen(reports: Iterable[Report], top: int | None) -> Iterable[Report]:
    """All of them as they come, or else the most urgent first. Every one is judged either way."""
    return reports if top is None else nlargest(top, reports, key=_urgency)
