"""The record of a test file: where its cases are, and whether it can be run. It is stored for each blob."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.analysis.testing import cases
from sdp_hook.metrics.values import CodeLine, Measurement

Span = tuple[int, int]  # the numbers of a first and a last line


class Case(NamedTuple):
    name: str  # of the function, or the title of the block. Empty if it has none
    scope: Sequence[str]  # the types around a function
    head: int  # the number of the line that names it
    # Its own lines from its first annotation on, and then each list of inputs that it reads from elsewhere.
    spans: Sequence[Span]

    @property
    def numbers(self) -> Iterator[int]:
        return (number for first, last in self.spans for number in range(first, last + 1))


class Cases(NamedTuple):
    """The record of one test file."""

    cases: Sequence[Case]
    can_run: bool  # False if it has no cases, or only lends them to other files


def _span(lines: Sequence[CodeLine]) -> Span:
    return lines[0].number, lines[-1].number + lines[-1].text.count("\n")


def record_of(measurement: Measurement, text: str) -> Cases:
    found = list(cases.found_in(measurement, text))
    inside = {line.number for each in found for line in each.lines}
    tables = {
        name: own for name, own in cases.tables_in(measurement.code).items() if own[0].number not in inside
    }

    def case(each: cases.Case) -> Case:
        read = sorted(cases.words_in(each.lines) & tables.keys()) if tables else []
        spans = [_span(each.lines), *(_span(tables[name]) for name in read)]
        return Case(each.name, tuple(each.scope), each.head.number, tuple(spans))

    can_run = any(not each.is_shared for each in found) or cases.runs_shared_cases(measurement.code, found)
    return Cases(list(map(case, found)), can_run)
