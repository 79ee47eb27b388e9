"""What a coverage report says, before its names are matched to the repository's files."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

Lines = dict[int, bool]  # by line number: whether a test ran it

AGAIN = "run the tests again to write it afresh"


class BadReport(Exception):
    """The message completes "the coverage report X ..."."""


class Entry(NamedTuple):
    name: str
    lines: Lines
    module: str = ""  # JaCoCo's name for the part of the build that holds it


class Parsed(NamedTuple):
    naming: Literal["paths", "jvm", "go"]
    entries: Sequence[Entry]
    source_roots: Sequence[str] = ()  # each name starts from one of these
    mixed: Collection[str] = ()  # names that it gives to files under different roots


def record(lines: Lines, number: int, ran: bool) -> None:
    if number > 0:  # compilers put code of their own on line 0
        lines[number] = ran or lines.get(number, False)


def damaged(number: int, fault: str) -> BadReport:
    return BadReport(f"is damaged at line {number} ({fault}): {AGAIN}")


def truncated() -> BadReport:
    return BadReport(f"is cut short: {AGAIN}")


def foreign(kind: str) -> BadReport:
    return BadReport(f"is {kind}: write LCOV, Cobertura XML, JaCoCo XML or a Go profile instead")
