"""The measurements of a file and of its functions."""

from math import log, log2
from typing import NamedTuple

TOKEN_SEPARATOR = "\t"


class Metrics(NamedTuple):
    nloc: int = 0
    comment_lines: int = 0
    blank_lines: int = 0
    cyclomatic: int = 0
    nesting: int = 0
    parameters: int = 0
    distinct_operators: int = 0
    distinct_operands: int = 0
    operators: int = 0
    operands: int = 0

    @property
    def volume(self) -> float:
        vocabulary = self.distinct_operators + self.distinct_operands
        return (self.operators + self.operands) * log2(max(vocabulary, 1))

    @property
    def difficulty(self) -> float:
        return self.distinct_operators / 2 * self.operands / max(self.distinct_operands, 1)

    @property
    def effort(self) -> float:
        return self.difficulty * self.volume

    @property
    def maintainability(self) -> float:
        """Oman and Hagemeister's three-term index, scaled to run from 0 to 100."""
        index = 171 - 5.2 * log(max(self.volume, 1)) - 0.23 * self.cyclomatic - 16.2 * log(max(self.nloc, 1))
        return max(0.0, index * 100 / 171)

    def with_derived(self) -> dict[str, float]:
        derived = {
            "length": self.operators + self.operands,
            "vocabulary": self.distinct_operators + self.distinct_operands,
            "volume": self.volume,
            "difficulty": self.difficulty,
            "effort": self.effort,
            "time": self.effort / 18,
            "content": self.volume / self.difficulty if self.difficulty else 0.0,
            "error_estimate": self.volume / 3000,
            "maintainability": self.maintainability,
        }
        return self._asdict() | {name: round(value, 3) for name, value in derived.items()}


class Function(NamedTuple):
    """Its metrics leave out the functions nested in it."""

    name: str
    start: int
    end: int
    metrics: Metrics


class CodeLine(NamedTuple):
    """A line that starts at least one token, without its comments and layout."""

    number: int
    nesting: int
    function: int  # an index into `Measurement.functions`, or -1
    text: str  # tokens, joined by TOKEN_SEPARATOR


class Measurement(NamedTuple):
    metrics: Metrics = Metrics()
    functions: tuple[Function, ...] = ()
    code: tuple[CodeLine, ...] = ()
    silenced: bool = False
