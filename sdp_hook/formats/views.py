"""The tables and sentences of `--by` and `--compare`, for text and Markdown alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from sdp_hook.formats.sentences import EVENTS
from sdp_hook.formats.style import PLAIN, Style
from sdp_hook.report import Comparison, Coverage, Driver, Finding, Folder, Movement, Report, ScoredFunction
from sdp_hook.support.wording import counted, listed, percent

FUNCTION_EVENT = "a bug fix edits the function within a year"
# For each kind of movement that gets one line for all its items, and no rows.
FOLDED: dict[tuple[str, Driver], str] = {
    ("rose", "fix"): "Rose only for being just fixed",
    ("rose", "surroundings"): "Rose with no change of their own",
    ("fell", "time"): "Fell, though no simpler",
}
FOLDED_NAMED = 3
POORLY_COVERED = 0.5
READING_SHARE = 0.1


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]  # the last cell is users' text
    left_out: int
    whys: Sequence[Sequence[str]] = ()  # if given, some lines for each row, which hold users' text too


def poorly_covered(report: Report) -> list[Finding]:
    return [f for f in report.files if f.level != "low" and f.coverage and f.coverage.share < POORLY_COVERED]


def covered(coverage: Coverage | None) -> str:
    if coverage is None:
        return "not measured"
    if not coverage.total:
        return "-"
    return percent(coverage.share) if coverage.covered else "0%"


def function_size(function: ScoredFunction) -> str:
    size = f"complexity {function.metrics.cyclomatic}, {counted(function.metrics.nloc, 'line')}"
    is_measured = function.coverage and function.coverage.total
    return f"{size}, {covered(function.coverage)} covered" if is_measured else size


class Reading(NamedTuple):
    """What the top of a ranking of functions costs, and what it can be expected to meet."""

    functions: int
    lines: int
    share_of_lines: float
    share_of_fixes: float


def reading(functions: Sequence[ScoredFunction], count: int) -> Reading:
    lines, top = sum(f.metrics.nloc for f in functions[:count]), functions[:count]
    whole, fixes = sum(f.metrics.nloc for f in functions), sum(f.risk for f in functions)
    return Reading(len(top), lines, lines / (whole or 1), sum(f.risk for f in top) / (fixes or 1))


def readings(report: Report) -> list[Reading]:
    """Of the functions that are shown, and of as many as hold a tenth of the lines."""
    functions = report.functions
    budget, tenth = READING_SHARE * sum(f.metrics.nloc for f in functions), 0
    while tenth < len(functions) and budget > 0:
        budget, tenth = budget - functions[tenth].metrics.nloc, tenth + 1
    shown = sum(f.shap is not None for f in functions)
    return [reading(functions, count) for count in sorted({shown % (len(functions) or 1), tenth} - {0})]


def _folders(report: Report) -> Table:
    def row(folder: Folder) -> list[str]:
        counts = (f"{count:,}" for count in (folder.files, folder.high, folder.nloc))
        coverage = [covered(folder.coverage)] if report.has_coverage else []
        return [f"{folder.expected_fixes:.1f}", *counts, *coverage, folder.path]

    rows = list(map(row, report.folders[: report.view.top]))
    coverage = ["Covered"] if report.has_coverage else []
    headings = ("Expected fixes", "Files", "High", "Lines of code", *coverage, "Folder")
    return Table("", headings, rows, len(report.folders) - len(rows))


def all_movements(comparison: Comparison) -> dict[str, Sequence[Movement]]:
    return {
        "rose": comparison.rose,
        "fell": comparison.fell,
        "appeared": comparison.appeared,
        "went": comparison.went,
    }


def movements(comparison: Comparison) -> dict[str, Sequence[Movement]]:
    """What moved because its code changed."""
    return {
        kind: [each for each in found if each.driver == "change"]
        for kind, found in all_movements(comparison).items()
    }


def folded(report: Report, style: Style = PLAIN) -> Iterator[str]:
    """One sentence for each other kind of movement, which names the largest few."""
    moved = all_movements(report.comparison) if report.comparison else {}
    for (kind, driver), start in FOLDED.items():
        if own := [each for each in moved.get(kind, ()) if each.driver == driver]:
            names = [style.name(each.function or each.path) for each in own[:FOLDED_NAMED]]
            rest = [f"{len(own) - len(names):,} more"] if len(own) > len(names) else []
            yield f"{start}: {listed([*names, *rest])}."


def _in_folder(file: Movement) -> str:
    name = basename(file.path)
    if file.before is None or file.after is None:
        return f"{name} {'came' if file.before is None else 'went'}"
    return f"{name}: {percent(file.before)} -> {percent(file.after)}"


def why_moved(movement: Movement) -> list[str]:
    """The counts that moved a risk, or the files that moved a folder, one to a line."""
    return [*(cause.text for cause in movement.causes if cause.text), *map(_in_folder, movement.files)]


def _movements(report: Report, title: str, found: Sequence[Movement]) -> Table:
    def figure(value: float | None) -> str:
        return "-" if value is None else f"{value:.2f}" if report.view.by == "folder" else percent(value)

    def row(movement: Movement) -> list[str]:
        name = (
            f"{movement.function} in {movement.path}:{movement.line}" if movement.function else movement.path
        )
        was = f" (was {movement.old_path})" if movement.old_path != movement.path else ""
        growth = f"{movement.nloc_after - movement.nloc_before:+,}".replace("+0", "0")
        return [figure(movement.before), figure(movement.after), growth, name + was]

    rows = list(map(row, found[: report.view.top]))
    headings = ("Before", "Now", "Lines", report.view.by.capitalize())
    whys = list(map(why_moved, found[: len(rows)]))
    return Table(title.capitalize(), headings, rows, len(found) - len(rows), whys)


def tables(report: Report) -> list[Table]:
    if report.comparison:
        return [
            _movements(report, title, found) for title, found in movements(report.comparison).items() if found
        ]
    return [_folders(report)] if report.folders else []


def summary(report: Report) -> Iterator[str]:
    by, files = report.view.by, counted(len(report.files), "file")
    if comparison := report.comparison:
        led = movements(comparison)
        tally = ", ".join(f"{len(found):,} {title}" for title, found in led.items())
        others = sum(map(len, all_movements(comparison).values())) - sum(map(len, led.values()))
        rest = f"; {others:,} more moved for other reasons than a change" if others else ""
        yield f"{by.capitalize()}s against {comparison.ref} as it was: {tally}{rest}."
    elif by == "function":
        levels = Counter(function.level for function in report.functions)
        tally = ", ".join(f"{levels[level]:,} {level}" for level in ("high", "elevated", "low"))
        noun = "changed function" if report.mode == "change" else "function"
        yield f"{counted(len(report.functions), noun)} in {files}: {tally}."
        for each in readings(report):
            first = f"first {each.functions:,}" if each.functions > 1 else "first"
            yield (
                f"Reading the {first} costs {counted(each.lines, 'line')} "
                f"({percent(each.share_of_lines)} of all), and should meet {percent(each.share_of_fixes)} "
                f"of next year's fixes{' to them' if report.mode == 'change' else ''}."
            )
    elif by == "folder":
        fixes = sum(folder.expected_fixes for folder in report.folders)
        yield f"{files} in {counted(len(report.folders), 'folder')}: {fixes:.1f} expected fixes."
    if by == "folder":
        yield "Expected fixes are how many of a folder's own files should need one within a year."
    else:
        event = FUNCTION_EVENT if by == "function" else EVENTS["scan"]
        whose = "A function's" if report.mode == "change" else "A"
        yield f"{whose} percentage is the chance that {event}."
