"""Which lines the tests ran, as their tools report it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from sdp_hook.errors import SdpError
from sdp_hook.sources.coverage.finding import find_reports
from sdp_hook.sources.coverage.matching import Matcher
from sdp_hook.sources.coverage.reading import is_report, read_report
from sdp_hook.sources.coverage.values import BadReport, ByFile, Measured, stem
from sdp_hook.support.terminal import printable

__all__ = ["find_reports", "is_report", "read_coverage"]

# Tests often set the clock. If a report's last run seems this much older than its file, we take it that they
# did, and keep only the time between its runs.
MAX_CLOCK_ERROR = 365 * 24 * 3600


def read_coverage(reports: Sequence[Path], root: Path, paths: Collection[str]) -> ByFile:
    """What each report says of each of `paths` that it measures. A pattern may stand for several reports.

    `paths` must be all the repository's source files, or a file's namesakes cannot be told from it.
    """
    matcher = Matcher(root, paths)
    by_file = defaultdict(list)
    found, missing = find_reports(reports)
    for report in (*missing, *found):
        try:
            matched, others = matcher.match(read_report(report), report)
        except BadReport as fault:
            raise SdpError(printable(f"the coverage report {report} {fault}")) from fault
        saved, unplaced = report.stat().st_mtime, frozenset(stem(entry.name) for entry in others)
        last_run = max((entry.ran_at for _, entry in matched if entry.ran_at is not None), default=saved)
        clock_error = saved - last_run if saved - last_run > MAX_CLOCK_ERROR else 0
        for path, entry in matched:
            written = saved if entry.ran_at is None else min(saved, entry.ran_at + clock_error)
            by_file[path].append(Measured(report, written, entry.lines, unplaced))
    return dict(by_file)
