"""A row for each file, for spreadsheets and for `sdp-train fit`."""

import csv
import io
from collections.abc import Iterable, Iterator

from sdp_hook.formats.context import Context
from sdp_hook.report import Metrics, Report
from sdp_hook.support.terminal import printable

COLUMNS = (
    "path",
    "language",
    "risk",
    "level",
    "function",
    "line",
    "reasons",
    *Metrics().with_derived(),
    "commit",
)


def _cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    shown = printable(text)
    return f"'{shown}" if shown.lstrip().startswith(("=", "+", "-", "@")) else shown


def _rows(report: Report, header: bool) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    if header:
        writer.writerow(COLUMNS)
    for finding, explanation in report.shown:
        place, reasons = explanation.place, "; ".join(reason.text for reason in explanation.reasons)
        verdict = (_cell(finding.path), finding.language, finding.risk, finding.level)
        where = (_cell(place.function or ""), place.line, _cell(reasons))
        writer.writerow([*verdict, *where, *finding.metrics.with_derived().values(), report.commit])
    return output.getvalue()


def render(report: Report, context: Context) -> str:
    return _rows(report, header=True)


def render_series(reports: Iterable[Report], context: Context) -> Iterator[str]:
    return (_rows(report, header=not index) for index, report in enumerate(reports))
