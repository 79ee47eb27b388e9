"""What a coverage report says, before and after its names are matched to the repository's files."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Literal, NamedTuple

Lines = dict[int, bool]  # by line number: whether a test ran it

# Some formats name ranges of lines, so a short report could ask for any number of them.
MAX_SPANNED_LINES = 10_000_000

AGAIN = "run the tests again to write it afresh"


class BadReport(Exception):
    """The message completes "the coverage report X ..."."""


class Entry(NamedTuple):
    name: str
    lines: Lines
    module: str = ""  # JaCoCo's name for the part of the build that holds it
    ran_at: float | None = None  # when its tests ended, in a format that keeps the results of earlier runs


class Parsed(NamedTuple):
    naming: Literal["paths", "jvm", "go"]
    entries: Sequence[Entry]
    source_roots: Sequence[str] = ()  # each name starts from one of these
    mixed: Collection[str] = ()  # names that it gives to files under different roots


class Measured(NamedTuple):
    """What one report says of one file. It may have measured another version than ours."""

    report: Path
    written: float  # when the report was, or this part of it
    lines: Lines
    unplaced: Collection[str]  # the `stem` of each entry of the report that we could give to no file


ByFile = Mapping[str, Sequence[Measured]]


def stem(name: str) -> str:
    """What a file's name has in common with that of its copy or its compiled form, on any system."""
    return PureWindowsPath(name).stem.lower()


def check_span(lines: int) -> None:
    if lines > MAX_SPANNED_LINES:
        raise BadReport(f"spans more than the limit of {MAX_SPANNED_LINES:,} lines: split it")


def record(lines: Lines, number: int, ran: bool) -> None:
    if number > 0:  # compilers put code of their own on line 0
        lines[number] = ran or lines.get(number, False)


def damaged(number: int, fault: str) -> BadReport:
    return BadReport(f"is damaged at line {number} ({fault}): {AGAIN}")


def truncated() -> BadReport:
    return BadReport(f"is cut short: {AGAIN}")


def foreign(kind: str) -> BadReport:
    return BadReport(f"is {kind}: write LCOV, Cobertura XML or another format in docs/coverage.md instead")
