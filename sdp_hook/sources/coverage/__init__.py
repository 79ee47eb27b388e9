"""Which lines the tests ran, from LCOV, Cobertura, JaCoCo and Go reports."""

from collections.abc import Collection, Sequence
from pathlib import Path

from sdp_hook.errors import SdpError
from sdp_hook.sources.coverage.finding import find_reports as find_reports
from sdp_hook.sources.coverage.matching import Matcher
from sdp_hook.sources.coverage.reading import read_report
from sdp_hook.sources.coverage.values import BadReport, Lines, record
from sdp_hook.support.terminal import printable


def read_coverage(reports: Sequence[Path], root: Path, paths: Collection[str]) -> dict[str, Lines]:
    """For each of `paths` that a report measures: its lines that the reports mention, and whether any ran.

    `paths` must be all the repository's source files, or a file's namesakes cannot be told from it.
    """
    matcher = Matcher(root, paths)
    merged: dict[str, Lines] = {}
    found, missing = find_reports(reports)
    for report in (*missing, *found):
        try:
            measured = matcher.match(read_report(report), report)
        except BadReport as fault:
            raise SdpError(printable(f"the coverage report {report} {fault}")) from fault
        for path, lines in measured:
            known = merged.setdefault(path, {})
            for number, ran in lines.items():
                record(known, number, ran)
    return {path: dict(sorted(merged[path].items())) for path in sorted(merged)}
