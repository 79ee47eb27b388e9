"""Tries each piece of a plan, and reports it only if the runs leave no other reading.

A gap takes three runs in a row: the tests pass without the piece, fail with its file broken outright, and
pass again without the piece, this time all of them. So neither a flaky test, a stale build nor an install
that loads some other copy of the file can make one up.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from sdp_hook.git.borrowing import object_format
from sdp_hook.probe_report import CleanRunFailed, Gap, NotProbed, Probe, Stop
from sdp_hook.probing.bench import Bench, OutOfTime, open_bench, require_clean
from sdp_hook.probing.patches import Edits, File, patch_of
from sdp_hook.probing.plans import Plan, Trial
from sdp_hook.probing.request import Request
from sdp_hook.probing.running import TESTS, Outcome, can_be_named
from sdp_hook.sources.workspace import Workspace

NOT_LOADED = "the tests do not load this copy of it: they pass even when it is broken"
OUTPUT_LINES = 30
# A run is endless or greedy once it takes so many times what the clean run took, and at least the floor.
TIMES = {"seconds": 5, "memory": 2, "disk": 2, "processes": 4}
FLOORS = {"seconds": 10, "memory": 2**30, "disk": 2**30, "processes": 200}
# How a shell says that it could not start a program.
NOT_STARTED = (126, 127, 9009)


def _clean_run_failed(outcome: Outcome, request: Request) -> CleanRunFailed:
    where = "" if request.in_place else " in a copy of the checkout"
    message = f"the probe's command fails{where} with nothing taken out (exit status {outcome.status})"
    if outcome.status in NOT_STARTED:
        message = f"the probe's command was not found, or cannot be run: {request.command}"
    return CleanRunFailed(message, outcome.output.expandtabs().rstrip().splitlines()[-OUTPUT_LINES:])


class _Prober:
    def __init__(self, bench: Bench, deadline: float, algorithm: str) -> None:
        self._bench, self._deadline, self._algorithm = bench, deadline, algorithm
        self._limits: Mapping[str, float] = {}
        self._always_altered: set[str] = set()
        self._is_sound: dict[Sequence[str], bool] = {(): True}  # whether some tests pass on their own
        self._has_passed_again = False
        self._loaded: set[str] = set()
        self.not_loaded: set[str] = set()

    def _run(self, edits: Edits, tests: Sequence[str]) -> tuple[Outcome, set[str]]:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        seconds = min(left, self._limits.get("seconds", left))
        outcome, altered = self._bench.run(edits, tests, {**self._limits, "seconds": seconds})
        if outcome.stopped == "seconds" and seconds == left:
            raise OutOfTime
        return outcome, altered

    def run_clean(self, plan: Plan, request: Request) -> None:
        """The files are written anew, so that this run takes as long as one that has to build them."""
        outcome, self._always_altered = self._run(
            {path: self._bench.tree.original(path) for path in plan.files}, ()
        )
        if not outcome.passed:
            raise _clean_run_failed(outcome, request)
        self._bench.spares.let_go()
        self._limits = {name: max(TIMES[name] * used, FLOORS[name]) for name, used in outcome.used.items()}
        if request.in_place:  # for the run that builds the real code again
            self._deadline -= outcome.used["seconds"]

    def rebuild(self) -> None:
        """Or a later step of the job could ship what was built from broken code."""
        self._bench.run({}, (), self._limits)

    def _passes(self, edits: Edits, tests: Sequence[str]) -> bool:
        """A test that rewrites its own snapshot has noticed, though it passes."""
        outcome, altered = self._run(edits, tests)
        self._has_passed_again |= outcome.passed
        return outcome.passed and altered <= self._always_altered

    def is_steady(self) -> bool:
        """Tests that pass only once, as when they leave something behind, would seem to notice all."""
        return self._has_passed_again or self._run({}, ())[0].passed

    def _fails(self, edits: Edits, tests: Sequence[str]) -> bool:
        """The likeliest tests may show it sooner. They must just have passed without these edits."""
        return any(not self._run(edits, some)[0].passed for some in dict.fromkeys([tests, ()]))

    def _is_loaded(self, path: str, broken: File, tests: Sequence[str]) -> bool:
        """Asked anew for each gap, since a build may see one edit to a file and miss the next.

        The first time it must fail twice, so that one flaky failure proves nothing.
        """
        times = 1 if path in self._loaded else 2
        is_loaded = all(self._fails({path: broken}, tests) for _ in range(times))
        (self._loaded if is_loaded else self.not_loaded).add(path)
        return is_loaded

    def _first_pass(self, edits: Edits, likeliest: Sequence[str]) -> Sequence[str] | None:
        """The tests that passed, or None if they noticed. Some that fail anyway would seem to notice all."""
        tests = likeliest if self._is_sound.get(likeliest, True) else ()
        if self._passes(edits, tests):
            self._is_sound[tests] = True
            return tests
        if tests not in self._is_sound:
            self._is_sound[tests] = self._passes({}, tests)
        return None if self._is_sound[tests] else self._first_pass(edits, ())

    def gap_from(self, trial: Trial) -> Gap | None:
        edits, gap = trial.edits(), trial.gap
        likeliest = tuple(filter(can_be_named, trial.tests)) if TESTS in self._bench.command else ()
        if (tests := self._first_pass(edits, likeliest)) is None:
            return None
        if not all(self._is_loaded(path, broken, tests) for path, broken in trial.breakages()):
            return None
        if gap.is_whole_change:
            # A new case that the command skips would pass whatever the code did.
            ran = [name for name, trap in trial.new_cases if self._fails({**edits, **trap}, tests)]
            if gap.kind == "change" and not ran:
                return None
            gap = gap._replace(tests=ran)
        if not self._passes(edits, ()):
            return None
        before = {path: self._bench.tree.original(path) for path in edits}
        return gap._replace(patch=patch_of(before, edits, self._algorithm))


class _Tally(NamedTuple):
    tried: Sequence[Gap] = ()
    gaps: Sequence[Gap] = ()
    stopped: Stop | None = None


def _try_each(prober: _Prober, plan: Plan, say: Callable[[str], None]) -> _Tally:
    tried: list[Gap] = []
    gaps: list[Gap] = []
    try:
        for number, trial in enumerate(plan.trials, 1):
            if len(gaps) == plan.most_gaps:
                return _Tally(tried, gaps, "gaps")
            if trial.gap.path in prober.not_loaded:
                continue
            place = "the whole change" if trial.gap.is_whole_change else f"{trial.gap.path}:{trial.gap.line}"
            say(f"Probe: piece {number:,} of {len(plan.trials):,}, {place}")
            gap = prober.gap_from(trial)
            tried = [each for each in (*tried, trial.gap) if each.path not in prober.not_loaded]
            gaps = [each for each in (*gaps, gap) if each and each.path not in prober.not_loaded]
    except OutOfTime:
        return _Tally(tried, gaps, "budget")
    with suppress(OutOfTime):
        if not prober.is_steady():
            return _Tally(stopped="unsteady")
    return _Tally(tried, gaps)


def carry_out(plan: Plan, workspace: Workspace, request: Request) -> Probe:
    if request.in_place:
        require_clean(workspace, plan.version)
    if not plan.trials:
        return Probe(request.command, not_probed=plan.not_probed)
    deadline, tally, not_loaded = time.monotonic() + request.budget, _Tally(stopped="clean run"), set[str]()
    algorithm = object_format(workspace.repository) if workspace.repository else "sha1"
    with suppress(OutOfTime), open_bench(plan, workspace, request, deadline) as bench:
        prober = _Prober(bench, deadline, algorithm)
        request.say("Probe: running the tests with nothing taken out")
        prober.run_clean(plan, request)
        tally, not_loaded = _try_each(prober, plan, request.say), prober.not_loaded
        if request.in_place:
            request.say("Probe: running the tests once more, to build the real code again")
            prober.rebuild()
    return Probe(
        request.command,
        len(tally.tried),
        len(plan.trials) - len(tally.tried),
        [gap._replace(path=workspace.shown(gap.path)) for gap in tally.gaps],
        [*plan.not_probed, *(NotProbed(workspace.shown(path), NOT_LOADED) for path in sorted(not_loaded))],
        tally.stopped,
    )
