"""What a scan returns. Formats only render these values."""

from collections.abc import Mapping, Sequence
from math import log, log2
from typing import Literal, NamedTuple

from sdp_hook.skipped import Skipped

Level = Literal["low", "elevated", "high"]
Mode = Literal["scan", "change"]
HistoryState = Literal["full", "shallow", "none"]
LEVELS: tuple[Level, ...] = ("low", "elevated", "high")

REREAD = "Re-read the new code, and test it with empty and bad input."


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


class Reason(NamedTuple):
    feature: str
    value: float
    contribution: float
    text: str
    advice: str
    line: int


class ScoredFunction(NamedTuple):
    name: str
    start: int
    end: int
    metrics: Metrics
    score: float  # a rank among functions, from 0 to 1: never a probability


class Place(NamedTuple):
    """Where to look. In a change, the lines are ones that it added, if it added any."""

    function: str | None
    line: int
    end_line: int
    summary: str  # such as "complexity 9 -> 17"


class Explanation(NamedTuple):
    base_value: float
    contributions: Mapping[str, float]
    values: Mapping[str, float]
    labels: Mapping[str, str]
    reasons: Sequence[Reason]
    functions: Sequence[ScoredFunction]  # best score first
    place: Place


class ChangeFacts(NamedTuple):
    old_path: str | None  # None for a new file
    before: Metrics
    added: int
    removed: int


class Finding(NamedTuple):
    path: str
    language: str
    risk: float
    level: Level
    metrics: Metrics
    change: ChangeFacts | None = None
    # Explaining costs far more than scoring, so only the findings that will be shown have this.
    explanation: Explanation | None = None

    @property
    def lines_to_review(self) -> int:
        return max(1, self.change.added + self.change.removed if self.change else self.metrics.nloc)


class Report(NamedTuple):
    mode: Mode
    commit: str | None
    history: HistoryState
    files: Sequence[Finding]
    skipped: Sequence[Skipped]
    # From the model's card: the share of files at each level that were later fixed, and under "all" of all.
    fix_rates: Mapping[str, float] = {}
    notes: Sequence[str] = ()

    @property
    def shown(self) -> list[tuple[Finding, Explanation]]:
        """The findings that the view asked for."""
        return [(finding, finding.explanation) for finding in self.files if finding.explanation]

    @property
    def unread(self) -> list[Skipped]:
        """Files that the user would expect to see judged."""
        return [item for item in self.skipped if not item.by_rule]

    def reaches(self, gate: str) -> bool:
        return any(at_least(finding.level, gate) for finding in self.files)


class View(NamedTuple):
    """The order of a report, and which of its findings will be shown."""

    sort: str = "risk"
    top: int | None = None
    lowest: Level = "low"

    def rank(self, finding: Finding) -> tuple[float, str]:
        return -finding.risk / (finding.lines_to_review if self.sort == "effort" else 1), finding.path


def at_least(level: Level, gate: str) -> bool:
    return gate in LEVELS and LEVELS.index(level) >= LEVELS.index(gate)


def is_within(path: str, scopes: frozenset[str]) -> bool:
    """Whether a path is one of the scopes, or below one."""
    while path and path not in scopes:
        path = path.rpartition("/")[0]
    return path in scopes


EVERYTHING = frozenset({""})
