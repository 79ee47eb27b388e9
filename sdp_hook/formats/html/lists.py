"""What a page lists: files, functions, folders or movements. The same scripts draw any of them.

An item has a `path`, a `tone` that colours it, an `area`, a figure as it is `shown`, and `cells`.
It has a `rank` if that may differ from its position, because `--top` left out others before it.
A cell is a whole number, or a value to sort by and its text. If a list has a `whole`, its items' areas
are lines to read and their first cells are expected fixes.
"""

from collections.abc import Iterable, Sequence
from posixpath import dirname
from typing import Any

from sdp_hook.formats import views
from sdp_hook.formats.html.details import HOW_LINES_COUNT, file_detail, function_detail, name_of
from sdp_hook.formats.html.figures import risk_beside
from sdp_hook.report import (
    LEVELS,
    Comparison,
    Coverage,
    Explanation,
    Finding,
    Movement,
    Report,
    ScoredFunction,
    Shap,
)
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import counted

Json = dict[str, Any]

ORDERS = {"risk": "{}", "effort": "{} per line to review", "untested": "{} that no test covers"}
DIGITS = 4


def _list(name: str, noun: str, items: Sequence[Json], columns: Iterable[str], **rest: Any) -> Json:
    defaults = {"tones": LEVELS[::-1], "tonedColumn": "Risk", "area": "lines of code"}
    return {"name": name, "noun": noun, "columns": list(columns), **defaults, **rest, "items": items}


def _order(report: Report, figure: str = "risk") -> str:
    return ORDERS[report.view.sort].format(figure)


def _left_out(count: int, noun: str) -> str:
    return f"{counted(count, f'more {noun}')} not shown (--top N)." if count else ""


def _labels(shaps: Iterable[Shap | None]) -> list[str]:
    return next((list(shap.labels.values()) for shap in shaps if shap), [])


def _share(coverage: Coverage | None) -> float | None:
    return round(coverage.share, DIGITS) if coverage and coverage.total else None


def _risk(report: Report, risk: float) -> tuple[float, str]:
    return round(risk, DIGITS), risk_beside(risk, report.thresholds)


def _whole(lines: Iterable[int], risks: Iterable[float]) -> Json:
    """The totals of all that was judged, listed or not."""
    return {"lines": sum(lines), "fixes": sum(round(risk, DIGITS) for risk in risks)}


def _covered(each: Finding | ScoredFunction) -> tuple[float | None, str]:
    is_stale = isinstance(each, Finding) and each.has_stale_coverage
    return _share(each.coverage), "stale" if is_stale else views.covered(each.coverage)


def _scored(report: Report, each: Finding | ScoredFunction, area: int, sizes: Sequence[Any]) -> Json:
    risk, covered = _risk(report, each.risk), [_covered(each)] if report.has_coverage else []
    return {
        "path": printable(each.path),
        "tone": each.level,
        "area": area,
        "shown": risk[1],
        "cells": [risk, *sizes, each.metrics.cyclomatic, *covered],
    }


def _scored_columns(report: Report, *sizes: str) -> list[str]:
    return ["Risk", *sizes, "Complexity", *["Covered"][: report.has_coverage]]


def _kept_files(report: Report) -> list[tuple[Finding, Explanation]]:
    """The top ones, and those behind a folder or a movement that is listed."""
    top = report.view.top
    if top is None or not (report.folders or report.comparison):
        return report.shown
    moved = views.movements(report.comparison).values() if report.comparison else ()
    listed = {each.path for found in (report.folders, *moved) for each in found[:top]}
    return [
        (finding, explanation)
        for index, (finding, explanation) in enumerate(report.shown)
        if index < top or listed & {finding.path, dirname(finding.path) or "."}
    ]


def _files(report: Report) -> Json:
    def item(finding: Finding, explanation: Explanation) -> Json:
        change = finding.change
        sizes = [change.added, change.removed] if change else [finding.metrics.nloc]
        scored = _scored(report, finding, finding.lines_to_review, sizes)
        known = {"rank": ranks[finding.path], "language": finding.language}
        return scored | known | file_detail(report, finding, explanation)

    ranks = {finding.path: rank for rank, finding in enumerate(report.files, 1)}
    shown, is_change = _kept_files(report), report.mode == "change"
    return _list(
        "Files",
        "file",
        [item(*pair) for pair in shown],
        _scored_columns(report, *(("Added", "Removed") if is_change else ("Lines",))),
        order=_order(report),
        area="changed lines" if is_change else "lines of code",
        note=_left_out(len(report.files) - len(shown), "file"),
        whole=_whole((f.lines_to_review for f in report.files), (f.risk for f in report.files)),
        howLinesCount=HOW_LINES_COUNT * is_change,
        labels=_labels(explanation.shap for _, explanation in shown),
        functionMeaning=f"A percentage is the chance that {views.FUNCTION_EVENT}."
        + " It rests on all its code, old and new." * is_change,
    )


def _functions(report: Report) -> Json:
    languages = {finding.path: finding.language for finding in report.files}
    items = [
        _scored(report, f, f.metrics.nloc, [f.metrics.nloc])
        | {"function": name_of(f.qualified_name), "line": f.start, "end": f.end}
        | {"language": languages[f.path]}
        | function_detail(f)
        for f in report.functions
    ]
    explained = sum(f.shap is not None for f in report.functions)
    return _list(
        "Functions",
        "function",
        items,
        _scored_columns(report, "Lines"),
        order=_order(report),
        whole=_whole((f.metrics.nloc for f in report.functions), (f.risk for f in report.functions)),
        unexplained=f"Only the first {explained:,} have their reasons and past fixes (--top N).",
        labels=_labels(f.shap for f in report.functions),
    )


def _folders(report: Report) -> Json:
    # A folder that moved needs its detail, however far down it ranks.
    view = report.view._replace(top=None) if report.comparison else report.view
    (table,) = views.tables(report._replace(comparison=None, view=view))
    files, items = {finding.path: finding for finding in report.files}, []
    for folder, (*texts, _) in zip(report.folders, table.rows, strict=False):
        riskiest = files[folder.riskiest]
        values = round(folder.expected_fixes, DIGITS), folder.files, folder.high, folder.nloc
        covered = f", covered: {views.covered(folder.coverage)}" if report.has_coverage else ""
        items.append(
            {
                "path": printable(folder.path),
                "tone": riskiest.level,
                "area": folder.nloc,
                "shown": texts[0],
                "files": folder.files,
                "cells": [
                    *zip([*values, _share(folder.coverage)], texts, strict=False),
                    _risk(report, riskiest.risk),
                ],
                "about": f"{counted(folder.files, 'file')}, {counted(folder.nloc, 'line')} of code{covered}",
            }
        )
    return _list(
        "Folders",
        "folder",
        items,
        [*table.headings[:-1], "Riskiest file"],
        order=_order(report, "expected fixes"),
        tonedColumn="Riskiest file",
        unit="expected fixes",
        whole=_whole((f.nloc for f in report.folders), (f.expected_fixes for f in report.folders)),
        note=_left_out(table.left_out, "folder"),
    )


def _from_and_to(movement: Movement, before: str, after: str) -> str:
    """A figure alone, beside the mark of a movement, would read as how far it moved."""
    if movement.before is None:
        return f"now {after}"
    return f"was {before}" if movement.after is None else f"{before} → {after}"


def _movements(report: Report, comparison: Comparison) -> Json:
    by = report.view.by

    def item(tone: str, rank: int, movement: Movement, texts: Sequence[str]) -> Json:
        path, old_path, function, before, after, nloc_before, nloc_after, line, *_ = movement
        values = (value and round(value, DIGITS) for value in (before, after, nloc_after - nloc_before))
        was = f" · was {printable(old_path)}" if old_path != path else ""
        named = {"function": name_of(function), "line": None if after is None else line} if function else {}
        return named | {
            "path": printable(path),
            "rank": rank,
            "tone": tone,
            "area": max(nloc_before, nloc_after),
            "shown": _from_and_to(movement, *texts[:2]),
            "cells": [(round((after or 0) - (before or 0), DIGITS), ""), *zip(values, texts, strict=False)],
            "about": f"{nloc_before:,} → {counted(nloc_after, 'line')}{was}",
            "why": [printable(line) for line in views.why_moved(movement)],
        }

    moved, tables = views.movements(comparison), views.tables(report)
    tones = [tone for tone in moved if moved[tone]]
    items, ahead = [], 0
    for tone, table in zip(tones, tables, strict=True):
        for rank, (movement, texts) in enumerate(zip(moved[tone], table.rows, strict=False), ahead + 1):
            items.append(item(tone, rank, movement, texts))
        ahead += len(moved[tone])
    return _list(
        "Changes",
        by,
        items,
        ["Moved", "Before", "Now", "Lines"],
        order="kind, then by how far each moved",
        tones=list(moved),
        tonedColumn="Moved",
        note=_left_out(sum(table.left_out for table in tables), by),
    )


def lists_of(report: Report) -> list[Json]:
    """What was asked for comes first. Each list's details draw on the one after it."""
    lists = [_movements(report, report.comparison)] if report.comparison else []
    lists += [_folders(report)] if report.folders else []
    lists.append(_functions(report) if report.view.by == "function" else _files(report))
    return [each for each in lists if each["items"]]
