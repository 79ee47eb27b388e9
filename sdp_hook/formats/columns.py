"""Text for a terminal of 80 columns."""

import textwrap
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from sdp_hook.formats import releases, sentences
from sdp_hook.formats.notices import left_out
from sdp_hook.formats.steps import QUOTING
from sdp_hook.report import Explanation, Finding, Level, Report
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import counted, percent

WIDTH = 80
COLOURS: dict[Level, str] = {"high": "1;31", "elevated": "33", "low": "2"}
UNREAD_LISTED = 10
OTHERS_NAMED = 3


def wrapped(text: str, first: str = "", rest: str | None = None) -> list[str]:
    text = printable(text)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    rest = " " * len(first) if rest is None else rest
    width = max(WIDTH - wide, WIDTH // 2)
    # A path stays whole, so that it can be clicked or copied.
    wrapper = textwrap.TextWrapper(width, first, rest, break_long_words=False, break_on_hyphens=False)
    lines = wrapper.wrap(text)
    return [printable(line) for line in lines]  # a break can put `::` at the start of a line


def rated(level: Level, risk: float, title: str, colour: bool) -> list[str]:
    first, *rest = wrapped(title, f"{level:<8} {percent(risk):>4}  ")
    return [f"\x1b[{COLOURS[level]}m{level}\x1b[0m{first.removeprefix(level)}" if colour else first, *rest]


def heading(finding: Finding, colour: bool, label: str = "") -> list[str]:
    if finding.change and (finding.lines_to_review or finding.change.moved):
        moved = f", {finding.change.moved:,} moved" if finding.change.moved else ""
        label = f" (+{finding.change.added:,} -{finding.change.removed:,}{moved})"
    return rated(finding.level, finding.risk, finding.path + label, colour)


def point(text: str) -> list[str]:
    """Code stays on one line, so that it can be pasted or compared."""
    return [f"  {printable(text)}"] if text.startswith(QUOTING) else wrapped(text, "  ", "    ")


def entry(
    report: Report, finding: Finding, explanation: Explanation, colour: bool, label: str = ""
) -> Iterator[str]:
    """One file, as the hook and the text report both show it."""
    yield from heading(finding, colour, label)
    if finding.change and not (finding.lines_to_review or finding.undone or explanation.place.function):
        yield f"  {sentences.no_code(finding)}"
        return
    for said in (
        sentences.reading_order(finding, explanation),
        releases.authorship(report, finding, explanation),
        *sentences.points(report, finding, explanation),
    ):
        yield from point(said)


def _new_files(report: Report, new: Sequence[tuple[Finding, Explanation]], colour: bool) -> Iterator[str]:
    riskiest = max((finding for finding, _ in new), key=lambda finding: finding.risk)
    added = sum(finding.lines_to_review for finding, _ in new)
    title = f"{len(new):,} new files (+{added:,})" if len(new) > 1 else f"{riskiest.path} (new, +{added:,})"
    yield from rated(riskiest.level, riskiest.risk, title, colour)
    for said in releases.new_file_lines(report, new):
        yield from point(said)


def notice_blocks(report: Report) -> Iterator[list[str]]:
    notices, most = releases.notices_of(report), releases.notices_shown(report)
    for notice in notices[:most]:
        said = (line for text in notice.lines for line in point(text))
        yield [*wrapped(notice.about, f"{notice.label:<15}"), *said]
    if rest := left_out(notices, most):
        yield [rest]


def blocks(report: Report, colour: bool, endings: Mapping[str, Sequence[str]] = {}) -> Iterator[list[str]]:
    """The lines of each entry: the notices, and then the files in order, with the new ones as one.

    `endings` are further lines, by path, for the files that have an entry to themselves.
    """
    yield from notice_blocks(report)
    # In a release, all that was done to fixes stands together.
    shown = sorted(report.shown, key=lambda pair: bool(report.release) and pair[0].undone is None)
    new = [pair for pair in report.shown if sentences.is_new_file(pair[0])]
    for finding, explanation in shown:
        if not sentences.is_new_file(finding):
            yield [*entry(report, finding, explanation, colour), *endings.get(finding.path, ())]
        elif finding is new[0][0]:
            yield list(_new_files(report, new, colour))


def entries(report: Report, colour: bool) -> Iterator[str]:
    """A change's warnings, in brief."""
    yield from (line for block in blocks(report, colour) for line in block)
    if hidden := sum(f.is_worth_showing(report.view.lowest) for f in report.files) - len(report.shown):
        yield f"And {counted(hidden, 'more file')} like these; --top N shows more."
    if report.verdict and len(report.files) > 1:
        yield from wrapped(sentences.verdict_line(report.verdict), "", "  ")


def unjudged(report: Report) -> Iterator[str]:
    """Silence would mean low risk. All the files in other languages share one line."""
    named = [item for item in report.unexpected if not item.other_language]
    for item in named[:UNREAD_LISTED]:
        yield from wrapped(item.message, "", "  ")
    if len(named) > UNREAD_LISTED:
        yield f"Skipped {len(named) - UNREAD_LISTED:,} more: sdp-scan --verbose lists them."
    others = [f"{item.path} ({item.other_language})" for item in report.unexpected if item.other_language]
    if len(others) > OTHERS_NAMED:
        others = [f"{sentences.other_languages(report)}. sdp-scan --verbose lists them"]
    if others:
        yield from wrapped(f"Skipped, in languages that we do not read: {', '.join(others)}.", "", "  ")
