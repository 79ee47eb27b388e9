"""What a scan returns. Formats only render these values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sdp_hook.metrics.values import Metrics

Level = Literal["low", "elevated", "high"]
Mode = Literal["scan", "change"]
HistoryState = Literal["full", "shallow", "none"]
LEVELS: tuple[Level, ...] = ("low", "elevated", "high")

SILENCED = "silenced by a comment"
NEWLY_SILENCED = "newly silenced by a comment"
EXCLUDED = "excluded by settings"
TRANSLATION = "Qt translation"
LEFT_OUT_BY_RULE = (
    TRANSLATION,
    "test",
    "vendored",
    "generated",
    "minified",
    "symbolic link",
    EXCLUDED,
    SILENCED,
    NEWLY_SILENCED,
)


class Skipped(NamedTuple):
    path: str
    reason: str

    @property
    def by_rule(self) -> bool:
        """False for a file that the user would expect to see judged."""
        return self.reason in LEFT_OUT_BY_RULE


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


@dataclass(frozen=True)
class Explanation:
    base_value: float
    contributions: Mapping[str, float]
    values: Mapping[str, float]
    reasons: Sequence[Reason]
    functions: Sequence[ScoredFunction]  # best score first
    place: Place


@dataclass(frozen=True)
class ChangeFacts:
    old_path: str | None  # None for a new file
    before: Metrics
    added: int
    removed: int


@dataclass(frozen=True)
class Finding:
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


@dataclass(frozen=True)
class Report:
    mode: Mode
    commit: str | None
    history: HistoryState
    files: Sequence[Finding]
    skipped: Sequence[Skipped]
    # From the model's card: the share of files at each level that were later fixed, and under "all" of all.
    fix_rates: Mapping[str, float] = field(default_factory=dict)
    notes: Sequence[str] = ()

    @property
    def shown(self) -> list[tuple[Finding, Explanation]]:
        """The findings that the view asked for."""
        return [(finding, finding.explanation) for finding in self.files if finding.explanation]

    def reaches(self, gate: str) -> bool:
        return any(at_least(finding.level, gate) for finding in self.files)


@dataclass(frozen=True)
class View:
    """The order of a report, and which of its findings will be shown."""

    sort: str = "risk"
    top: int | None = None
    lowest: Level = "low"

    def rank(self, finding: Finding) -> tuple[float, str]:
        return -finding.risk / (finding.lines_to_review if self.sort == "effort" else 1), finding.path


def at_least(level: Level, gate: str) -> bool:
    return gate in LEVELS and LEVELS.index(level) >= LEVELS.index(gate)
