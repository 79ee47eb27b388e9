"""Text for a terminal of 80 columns."""

import textwrap
import unicodedata
from collections.abc import Iterator

from sdp_hook.formats import sentences
from sdp_hook.report import Explanation, Finding, Level, Report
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


def rated(level: Level, risk: float, title: str, colour: bool) -> list[str]:
    first, *rest = wrapped(title, f"{level:<8} {percent(risk):>4}  ")
    return [f"\x1b[{COLOURS[level]}m{level}\x1b[0m{first.removeprefix(level)}" if colour else first, *rest]


def heading(finding: Finding, colour: bool, label: str = "") -> list[str]:
    if finding.change and finding.lines_to_review:
        label = f" (+{finding.change.added:,} -{finding.change.removed:,})"
    return rated(finding.level, finding.risk, finding.path + label, colour)


def point(text: str) -> list[str]:
    return wrapped(text, "  ", "    ")


def entry(
    report: Report,
    finding: Finding,
    explanation: Explanation,
    colour: bool,
    *,
    typical: bool,
    label: str = "",
) -> Iterator[str]:
    """One file, as the hook and the text report both show it."""
    yield from heading(finding, colour, label)
    if finding.change and not finding.lines_to_review:
        yield f"  {sentences.no_code(finding)}"
        return
    lead_in = f"  {sentences.lead_in(finding)}"
    for index, place in enumerate(explanation.places):
        yield from wrapped(
            sentences.where(finding.path, place),
            " " * len(lead_in) if index else lead_in,
            " " * (len(lead_in) + 2),
        )
    for said in sentences.points(report, finding, explanation, typical=typical):
        yield from point(said)


def entries(report: Report, colour: bool) -> Iterator[str]:
    """A change's warnings, in brief."""
    for finding, explanation in report.shown:
        yield from entry(report, finding, explanation, colour, typical=False)
    if hidden := sum(f.is_worth_showing(report.view.lowest) for f in report.files) - len(report.shown):
        yield f"And {counted(hidden, 'more file')} like these; --top N shows more."
    if report.verdict and len(report.files) > 1:
        yield sentences.verdict_line(report.verdict)


def unjudged(report: Report) -> Iterator[str]:
    """Silence would mean low risk. Files in other languages are only counted if the list is long."""
    languages = sentences.other_languages(report)
    items = report.unexpected
    is_long = len(items) > UNREAD_LISTED
    named = [item for item in items if not (is_long and item.other_language)]
    for item in named[:UNREAD_LISTED]:
        yield from wrapped(item.message, "", "  ")
    if len(named) > UNREAD_LISTED:
        yield f"Skipped {len(named) - UNREAD_LISTED:,} more: sdp-scan --verbose lists them."
    if is_long and languages:
        yield from wrapped(
            f"Not read, for their languages: {languages}. sdp-scan --verbose lists them.", "", "  "
        )
