"""What a scan returns. Formats only render these values."""

from collections.abc import Mapping, Sequence
from math import log, log2
from typing import TYPE_CHECKING, Literal, NamedTuple

from sdp_hook.skipped import Skipped

if TYPE_CHECKING:  # a hook has no use for it
    from sdp_hook.probe_report import Probe

Level = Literal["low", "elevated", "high"]
Mode = Literal["scan", "change"]
HistoryState = Literal["full", "partial", "shallow", "none"]
Overlap = Literal["lines", "function", "file"]
# `edited` and `removed` are by the change that is judged; `gone` means before it.
TestState = Literal["kept", "edited", "removed", "gone"]
SetbackKind = Literal["revert", "guard", "test", "expectation"]  # the gravest first
# What moved a risk: changes to the code, fixes to it, time alone, or work on the code around it.
Driver = Literal["change", "fix", "time", "surroundings"]
OPENING_LINES = {"function": 10, "change": 10, "file": 100}
LEVELS: tuple[Level, ...] = ("low", "elevated", "high")
DEFAULT_BUDGET = 300  # of a probe, in seconds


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
        volume, difficulty = self.volume, self.difficulty
        derived = {
            "length": self.operators + self.operands,
            "vocabulary": self.distinct_operators + self.distinct_operands,
            "volume": volume,
            "difficulty": difficulty,
            "effort": (effort := self.effort),
            "time": effort / 18,
            "content": volume / difficulty if difficulty else 0.0,
            "error_estimate": volume / 3000,
            "maintainability": self.maintainability,
        }
        return self._asdict() | {name: round(value, 3) for name, value in derived.items()}


class Reason(NamedTuple):
    """One of the model's top SHAP features, in words."""

    feature: str
    value: float
    contribution: float
    text: str


class Shap(NamedTuple):
    """`base_value` and all `contributions` add up to the log-odds of a risk."""

    base_value: float
    contributions: Mapping[str, float]
    # None where the model read a stand-in, such as the days since a fix for a file that has had none.
    values: Mapping[str, float | None]
    shown: Mapping[str, str]  # each value as people should read it
    labels: Mapping[str, str]
    reasons: Sequence[Reason]


class FixTest(NamedTuple):
    """A test that a fix added or edited. With no case, it is a fixture or a whole file."""

    path: str
    case: str | None
    state: TestState
    is_skipped: bool = False  # it is removed or gone only in that it no longer runs
    is_partly: bool = False  # the case remains, without the rows or checks that the fix put in it
    # False for a case that the fix only adapted while it added others, or that goes with what it calls.
    is_guard: bool = True
    is_fixture: bool = False  # tests read it, and it cannot be run itself


class PastFix(NamedTuple):
    commit: str
    time: int
    days_ago: int
    subject: str
    overlap: Overlap
    function: str | None = None
    lines: int = 0  # how many of the lines that the change removes there are still as this fix wrote them
    is_whole: bool = False  # the change rewrites or reverts most of what the fix did to the file
    tests: Sequence[FixTest] | None = None  # None if we did not look
    command: str | None = None  # runs those of its tests that remain
    files: int = 1  # how many source files it edited


class Revert(NamedTuple):
    fix: PastFix
    line: int  # where it shows in the new file


class Tests(NamedTuple):
    """A fact about a change, and never a feature: writing tests must not move a score."""

    changed: Sequence[str] = ()  # test files in the change that go with this file
    usual: Sequence[str] = ()
    # The first usual one came with so many of so many earlier changes. Zero if it was found by its name.
    came_with: int = 0
    out_of: int = 0
    others: int = 0  # changed test files that we cannot tie to this file
    deleted: Sequence[str] = ()  # those of its test files that the change deletes
    home: str | None = None  # the file, or else the folder, where a new test would go
    is_home_new: bool = False
    command: str | None = None  # runs the changed test, or else the usual one


class TestsToRun(NamedTuple):
    path: str
    cases: Sequence[str]
    why: str


class LostTest(NamedTuple):
    """A fix's test that a change deletes or skips, while the fixed code remains."""

    fix: PastFix
    test: FixTest
    # Where an alert stands: in the test's file or, if that is deleted, at the fixed code.
    path: str
    line: int


class Weakening(NamedTuple):
    """A change deletes a guard or a statement that a fix added, or alters what the fix's test expects."""

    fix: PastFix
    kind: Literal["guard", "expectation"]
    path: str
    line: int  # in the new version
    old: str  # the first line that goes
    new: str | None = None  # and what it becomes, if any of it is left
    case: str | None = None


class Landed(NamedTuple):
    """One pull request or commit of a change that spans several."""

    commit: str
    time: int
    subject: str
    request: str | None  # such as "#12"


class Writer(NamedTuple):
    by: Landed
    lines: int  # how many of the added lines it was the last to write; none if it only deleted code there


class Setback(NamedTuple):
    """What one commit of a change did to a fix, which is still so at the end. Lines are those of the end."""

    by: Landed
    kind: SetbackKind
    fix: PastFix
    path: str
    line: int
    is_fix_in_range: bool = False  # so the change as a whole shows nothing of it
    weakening: Weakening | None = None  # for a guard or an expectation
    lost_tests: Sequence[LostTest] = ()  # for a test


class Release(NamedTuple):
    """Of a change that spans several commits. A merged pull request counts as one."""

    commits: int
    requests: int  # how many of those are pull requests
    setbacks: Sequence[Setback] = ()  # in the order of their kinds, and then newest first


class Coverage(NamedTuple):
    """Of the lines that a report mentions: for a change, those that it adds."""

    covered: int
    total: int
    untested_lines: Sequence[int] = ()

    @property
    def share(self) -> float:
        return self.covered / self.total if self.total else 1.0


class Place(NamedTuple):
    """Where to look. In a change, the lines are ones that it added, if it added any."""

    function: str | None  # its qualified name
    line: int
    end_line: int
    summary: str  # such as "complexity 9 -> 17"


class ScoredFunction(NamedTuple):
    path: str
    name: str
    qualified_name: str
    start: int
    end: int
    metrics: Metrics
    risk: float
    level: Level
    changed: bool = False
    coverage: Coverage | None = None
    # Only the functions that a ranking of functions will show have these.
    shap: Shap | None = None
    past_fixes: Sequence[PastFix] = ()
    writers: Sequence[Writer] = ()  # in a change of several commits


class Explanation(NamedTuple):
    shap: Shap
    places: Sequence[Place]  # a reading order; never empty
    past_fixes: Sequence[PastFix] = ()  # the closest overlap first, and then the newest
    tests: Tests | None = None  # None in a scan
    functions: Sequence[ScoredFunction] = ()  # riskiest first; for a change, only in a detailed view
    telling: PastFix | None = None  # the one fix that bears on the change, or on the place to look at
    recent: PastFix | None = None  # for a change with no close fix: the latest other commit to this code
    writers: Sequence[Writer] = ()  # in a change of several commits: of the first place, the main one first

    @property
    def place(self) -> Place:
        return self.places[0]


class ChangeFacts(NamedTuple):
    old_path: str | None  # None for a new file
    before: Metrics
    added: int
    removed: int
    moved: int = 0
    revert: Revert | None = None
    simplified: Place | None = None  # a tangled function that the change made simpler


class Finding(NamedTuple):
    path: str
    language: str
    risk: float
    level: Level
    metrics: Metrics
    change: ChangeFacts | None = None
    # Explaining costs far more than scoring, so only the findings that will be shown have this.
    explanation: Explanation | None = None
    coverage: Coverage | None = None  # None if no report measured the file as it is
    has_stale_coverage: bool = False  # a report measured some other version of it

    @property
    def lines_to_review(self) -> int:
        return self.change.added + self.change.removed if self.change else self.metrics.nloc

    @property
    def undone(self) -> PastFix | None:
        """The fix that the change reverts in this file."""
        return self.change.revert.fix if self.change and self.change.revert else None

    def is_worth_showing(self, lowest: str) -> bool:
        return at_least(self.level, lowest) or self.undone is not None


class Verdict(NamedTuple):
    """On a whole change."""

    risk: float = 0.0
    review: Literal["skim", "normal", "careful"] = "skim"
    why: Sequence[str] = ()


class Folder(NamedTuple):
    """The files directly in it."""

    path: str
    files: int
    high: int
    nloc: int
    expected_fixes: float  # how many of its files can be expected to need one
    riskiest: str
    coverage: Coverage | None


class Cause(NamedTuple):
    """A feature whose SHAP value moved with a risk."""

    feature: str
    label: str
    # None where the model read a stand-in, as in `Shap`.
    before: float | None
    after: float | None
    shown_before: str
    shown_after: str
    shift: float  # how far its SHAP value moved, in log-odds
    text: str = ""  # as the count that a reason would give; empty if no such count moved with it


class Movement(NamedTuple):
    """How the risk of a file or a function has moved, or a folder's expected fixes."""

    path: str
    old_path: str
    function: str | None
    before: float | None
    after: float | None
    nloc_before: int
    nloc_after: int
    line: int | None = None  # where a function starts or, if it went, started
    # Code that was not edited has these only if it will be shown.
    causes: Sequence[Cause] = ()  # the strongest first
    just_fixed: bool = False  # it rose because it was fixed, and not because its code grew
    files: Sequence["Movement"] = ()  # for a folder, its files that moved most in the same direction
    driver: Driver = "change"  # every movement has this


class Comparison(NamedTuple):
    ref: str
    commit: str
    # Each with its largest movement first, but what a change drove before all the rest.
    rose: Sequence[Movement]
    fell: Sequence[Movement]
    appeared: Sequence[Movement]
    went: Sequence[Movement]


class View(NamedTuple):
    """What a report ranks, in what order, and which of its findings will be shown."""

    sort: str = "risk"
    top: int | None = None
    lowest: Level = "low"
    by: str = "file"
    detailed: bool = True  # False spares a change the scoring of its functions
    is_hook: bool = False  # a hook reads coverage reports only if it has something to say
    lists_tests: bool = True  # False spares a change the search for every file's tests

    def rank(self, risk: float, lines: int, coverage: Coverage | None, kind: str) -> float:
        """Lowest first. Opening something costs a few lines, or the smallest would always lead."""
        if self.sort == "effort":
            return -risk / (lines + OPENING_LINES[kind]) if lines else 0.0
        if self.sort == "untested":
            # What has untested lines comes first, then what was not measured, and then the rest.
            untested = 1 - coverage.share if coverage else 0
            return -risk * untested if untested else (2 if coverage else 1) - risk / (1 + risk)
        return -risk


class Report(NamedTuple):
    mode: Mode
    commit: str | None
    history: HistoryState
    files: Sequence[Finding]
    skipped: Sequence[Skipped]
    # From the model's card: the share of files at each level that were later fixed, and under "all" of all.
    fix_rates: Mapping[str, float] = {}
    notes: Sequence[str] = ()
    verdict: Verdict | None = None  # None in a scan
    view: View = View()
    thresholds: Mapping[str, float] = {}  # of what the view ranks
    repository: str = ""  # the name of its folder
    base: str | None = None
    subject: str = ""  # in a run of commits
    has_coverage: bool = False
    functions: Sequence[ScoredFunction] = ()  # by function: all of them, in order
    folders: Sequence[Folder] = ()  # by folder: all of them, in order
    comparison: Comparison | None = None
    untested_from: str = "high"
    tests_to_run: Sequence[TestsToRun] = ()  # for a change, the most telling first
    lost_tests: Sequence[LostTest] = ()
    weakenings: Sequence[Weakening] = ()
    release: Release | None = None  # None unless a change spans several commits
    probe: "Probe | None" = None  # None unless one was asked for

    @property
    def shown(self) -> list[tuple[Finding, Explanation]]:
        """The findings that the view asked for."""
        return [(finding, finding.explanation) for finding in self.files if finding.explanation]

    @property
    def unread(self) -> list[Skipped]:
        """Files that the user would expect to see judged."""
        return [item for item in self.skipped if not item.by_rule]

    @property
    def unexpected(self) -> list[Skipped]:
        """Those that are unread, and those that the change itself took out of sight."""
        return [item for item in self.skipped if not item.is_expected]

    @property
    def undoes_a_fix(self) -> bool:
        """It reverts or weakens one, or drops its test."""
        return self._has_notice or any(finding.undone for finding in self.files)

    @property
    def _has_notice(self) -> bool:
        return bool(self.lost_tests or self.weakenings or (self.release and self.release.setbacks))

    @property
    def has_warning(self) -> bool:
        return bool(self.shown) or self._has_notice

    def gated(self, gate: str) -> list[Finding]:
        """The files whose level is high enough for a gate to look at them."""
        if gate == "untested":
            return [f for f in self.files if f.change and at_least(f.level, self.untested_from)]
        return [finding for finding in self.files if at_least(finding.level, gate)]

    def blocking(self, gate: str) -> list[Finding]:
        return [
            f for f in self.gated(gate) if gate != "untested" or (f.coverage and f.coverage.untested_lines)
        ]

    def reaches(self, gate: str) -> bool:
        return bool(self.blocking(gate))


def at_least(level: Level, gate: str) -> bool:
    return gate in LEVELS and LEVELS.index(level) >= LEVELS.index(gate)


def is_within(path: str, scopes: frozenset[str]) -> bool:
    """Whether a path is one of the scopes, or below one."""
    while path and path not in scopes:
        path = path.rpartition("/")[0]
    return path in scopes


EVERYTHING = frozenset({""})
