"""LCOV tracefiles and Go profiles.

Neither marks its end, so one that is cut between two records looks whole.
"""

import re
from collections.abc import Iterator

from sdp_hook.sources.coverage.values import (
    BadReport,
    Entry,
    Lines,
    Parsed,
    check_span,
    damaged,
    record,
    truncated,
)

# Counters that overflow come out negative, and large ones with an exponent.
_LCOV_LINE = re.compile(r"DA:\s*(\d{1,10})\s*,\s*(-?\d+(?:\.\d+)?(?:[eE]\+?\d+)?)\s*(?:,[^,:]*)?")
_LCOV_OTHER = re.compile(r"[A-Z]+:|#")
_GO_BLOCK = re.compile(r"(.+):(\d{1,10})\.\d+,(\d{1,10})\.(\d+)\s+(\d+)\s+(\d+)")


def _numbered(text: str) -> Iterator[tuple[int, str]]:
    """Lines that hold something, without a list of them all."""
    for number, found in enumerate(re.finditer(r"(.*)\n?", text), 1):
        if line := found[1].strip():
            yield number, line


def _fault(text: str, number: int, expected: str) -> BadReport:
    return truncated() if number > text.count("\n") else damaged(number, f"expected {expected}")


def parse_lcov(text: str) -> Parsed:
    files: dict[str, Lines] = {}
    lines: Lines | None = None  # those of the open record
    for number, line in _numbered(text):
        if line.startswith("DA:"):
            if lines is None or not (found := _LCOV_LINE.fullmatch(line)):
                raise _fault(text, number, "DA:line,count after an SF: line")
            record(lines, int(found[1]), float(found[2]) != 0)
        elif line.startswith("SF:"):
            if lines is not None:
                raise _fault(text, number, "end_of_record")
            lines = files.setdefault(line[3:].strip(), {})
        elif line == "end_of_record":
            lines = None
        elif not _LCOV_OTHER.match(line):
            raise _fault(text, number, "an LCOV record")
    if lines is not None:
        raise truncated()
    return Parsed("paths", [Entry(*file) for file in files.items()])


def parse_go(text: str) -> Parsed:
    blocks: dict[tuple[str, int, int], bool] = {}  # with -coverpkg, every test binary repeats every block
    for number, line in _numbered(text):
        if line.startswith(("mode:", "#")):
            continue
        if not (found := _GO_BLOCK.fullmatch(line)) or int(found[3]) < int(found[2]):
            raise _fault(text, number, "file:line.column,line.column statements count")
        name, first, last, end_column, statements, count = found.groups()
        if statements != "0":
            block = name, int(first), int(last) - (end_column == "1")  # the end is exclusive
            blocks[block] = blocks.get(block, False) or float(count) > 0
    check_span(sum(last - first + 1 for _, first, last in blocks))
    files: dict[str, Lines] = {}
    for (name, start, end), ran in blocks.items():
        lines = files.setdefault(name, {})
        for number in range(start, end + 1):
            record(lines, number, ran)
    return Parsed("go", [Entry(*file) for file in files.items()])
