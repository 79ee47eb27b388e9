"""The report that people read in a terminal: 80 columns, riskiest first."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from sdp_hook.formats.context import Context
from sdp_hook.report import Explanation, Finding, Level, Place, Report
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import counted, percent

WIDTH = 80
COLOURS: dict[Level, str] = {"high": "1;31", "elevated": "33", "low": "2"}
UNREAD_LISTED = 10


def wrapped(text: str, first: str = "", rest: str | None = None) -> list[str]:
    text = printable(text)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    rest = " " * len(first) if rest is None else rest
    width = max(WIDTH - wide, WIDTH // 2)
    lines = textwrap.wrap(text, width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)
    return [printable(line) for line in lines]  # a break can put `::` at the start of a line


def heading(finding: Finding, colour: bool, label: str = "") -> list[str]:
    if finding.change and (finding.change.added or finding.change.removed):
        label = f" (+{finding.change.added:,} -{finding.change.removed:,})"
    first, *rest = wrapped(finding.path + label, f"{finding.level:<8} {percent(finding.risk):>4}  ")
    if colour:
        first = f"\x1b[{COLOURS[finding.level]}m{finding.level}\x1b[0m{first.removeprefix(finding.level)}"
    return [first, *rest]


def where(place: Place) -> str:
    return f"Look at {place.function + ', ' if place.function else ''}line {place.line} ({place.summary})"


def _entry(finding: Finding, explanation: Explanation, colour: bool, advised: set[str]) -> Iterator[str]:
    yield from heading(finding, colour)
    if finding.change and not (finding.change.added or finding.change.removed):
        yield "  Adds and removes no code, apart from punctuation, layout and moved lines."
        return
    yield from wrapped(where(explanation.place), "  ", "    ")
    for reason in explanation.reasons:
        yield from wrapped(reason.text, "  - ")
        if reason.advice not in advised:  # said once, it holds for the files below too
            advised.add(reason.advice)
            yield from wrapped(reason.advice, "    > ")


def unread_lines(report: Report) -> Iterator[str]:
    unread = report.unread
    for item in unread[:UNREAD_LISTED]:
        yield from wrapped(item.message, "", "  ")
    if len(unread) > UNREAD_LISTED:
        yield f"Skipped {len(unread) - UNREAD_LISTED:,} more: sdp-scan --verbose lists them."


def _summary(report: Report) -> Iterator[str]:
    noun = "changed file" if report.mode == "change" else "file"
    if report.files:
        levels = Counter(finding.level for finding in report.files)
        tally = f"{counted(len(report.files), noun)}: " + ", ".join(
            f"{levels[level]:,} {level}" for level in COLOURS
        )
        hidden = len(report.files) - len(report.shown)
        yield from wrapped(tally + (f". {hidden:,} not shown (--top N)." if hidden else "."))
        event = "a bug fix rewrites the change" if report.mode == "change" else "a bug fix touches the file"
        yield f"A percentage is the chance that {event} within a year."
    else:
        yield f"No {noun}s to judge."
    if left_out := Counter(item.reason for item in report.skipped if item.by_rule):
        yield from wrapped(
            "Skipped: " + ", ".join(f"{n:,} {reason}" for reason, n in left_out.most_common()) + "."
        )
    yield from unread_lines(report)


def render(report: Report, context: Context) -> str:
    lines: list[str] = []
    advised: set[str] = set()
    for finding, explanation in report.shown:
        lines += [*_entry(finding, explanation, context.colour, advised), ""]
    return "\n".join([*lines, *_summary(report), ""])


def render_series(reports: Iterable[Report], context: Context) -> Iterator[str]:
    return (f"commit {report.commit}\n{render(report, context)}\n" for report in reports)
