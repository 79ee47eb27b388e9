"""A row for each file, function, folder or movement, for spreadsheets and for `sdp-train fit`."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from sdp_hook.formats import series, views
from sdp_hook.formats.context import Context
from sdp_hook.report import Comparison, Coverage, Metrics, Report, Shap, Verdict
from sdp_hook.support.terminal import printable

Row = dict[str, Any]
Table = tuple[Sequence[str], Sequence[Row]]


def _cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    shown = printable(text)
    return f"'{shown}" if shown.lstrip().startswith(("=", "+", "-", "@")) else shown


def _reasons(shap: Shap) -> str:
    return "; ".join(reason.text for reason in shap.reasons)


def _coverage(report: Report, coverage: Coverage | None) -> Row:
    counts = (coverage.covered, coverage.total) if coverage else (None, None)
    return dict(zip(("covered_lines", "measured_lines"), counts, strict=True)) if report.has_coverage else {}


def _files(report: Report) -> Table:
    rows = [
        {"path": f.path, "language": f.language, "risk": f.risk, "level": f.level}
        | {
            "function": explanation.place.function,
            "line": explanation.place.line,
            "reasons": _reasons(explanation.shap),
        }
        | f.metrics.with_derived()
        | {"commit": report.commit}
        | _coverage(report, f.coverage)
        for f, explanation in report.shown
    ]
    start = ("path", "language", "risk", "level", "function", "line", "reasons")
    return (*start, *Metrics().with_derived(), "commit", *_coverage(report, None)), rows


def _functions(report: Report) -> Table:
    start = ("path", "qualified_name", "start", "end", "risk", "level")
    rows = [
        {name: getattr(f, name) for name in start}
        | {"reasons": _reasons(f.shap), "past_fixes": " ".join(fix.commit for fix in f.past_fixes)}
        | f.metrics.with_derived()
        | _coverage(report, f.coverage)
        for f in report.functions
        if f.shap
    ]
    return (*start, "reasons", "past_fixes", *Metrics().with_derived(), *_coverage(report, None)), rows


def _folders(report: Report) -> Table:
    start = ("path", "expected_fixes", "files", "high", "nloc", "riskiest")
    folders = report.folders[: report.view.top]
    rows = [{name: getattr(f, name) for name in start} | _coverage(report, f.coverage) for f in folders]
    return (*start, *_coverage(report, None)), rows


def _movements(report: Report, comparison: Comparison) -> Table:
    names = ("path", "old_path", "function", "line", "before", "after", "nloc_before", "nloc_after", "driver")
    rows = [
        {"movement": kind} | {name: getattr(movement, name) for name in names}
        for kind, found in views.all_movements(comparison).items()
        for movement in found[: report.view.top]
    ]
    return ("movement", *names), rows


def written(table: Table, *, with_header: bool = True) -> str:
    columns, rows = table
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    if with_header:
        writer.writerow(columns)
    writer.writerows([_cell(v) if isinstance(v := row[name], str) else v for name in columns] for row in rows)
    return output.getvalue()


def render(report: Report, context: Context) -> str:
    table = {"file": _files, "function": _functions, "folder": _folders}[report.view.by]
    return written(_movements(report, report.comparison) if report.comparison else table(report))


def _commit(report: Report) -> Table:
    """Each of its files, with what holds for the whole commit."""
    (columns, rows), verdict = _files(report), report.verdict or Verdict()
    whole = {
        "subject": report.subject,
        "verdict": verdict.review,
        "verdict_risk": verdict.risk,
        "verdict_why": "; ".join(verdict.why),
    }
    return (*columns, *whole), [row | whole for row in rows]


def render_series(reports: Iterable[Report], context: Context) -> Iterator[str]:
    """A commit that has no file to score has no row, and so takes none of the top places."""
    reports = iter(reports)
    if first := next(reports, None):
        columns, _ = _commit(first)
        yield written((columns, []))
        with_rows = (report for report in chain([first], reports) if report.shown)
        for report in series.chosen(with_rows, context.top):
            yield written(_commit(report), with_header=False)
