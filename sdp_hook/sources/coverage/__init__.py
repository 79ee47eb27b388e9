"""Which lines the tests ran, as their tools report it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from sdp_hook.errors import SdpError
from sdp_hook.sources.coverage.finding import find_reports
from sdp_hook.sources.coverage.matching import Matcher
from sdp_hook.sources.coverage.reading import is_report, read_report
from sdp_hook.sources.coverage.values import BadReport, ByFile, Measured
from sdp_hook.support.terminal import printable

__all__ = ["find_reports", "is_report", "read_coverage"]


def read_coverage(reports: Sequence[Path], root: Path, paths: Collection[str]) -> ByFile:
    """What each report says of each of `paths` that it measures. A pattern may stand for several reports.

    `paths` must be all the repository's source files, or a file's namesakes cannot be told from it.
    """
    matcher = Matcher(root, paths)
    by_file = defaultdict(list)
    found, missing = find_reports(reports)
    for report in (*missing, *found):
        try:
            matched = matcher.match(read_report(report), report)
        except BadReport as fault:
            raise SdpError(printable(f"the coverage report {report} {fault}")) from fault
        written = report.stat().st_mtime
        for path, lines in matched:
            by_file[path].append(Measured(report, written, lines))
    return dict(by_file)
