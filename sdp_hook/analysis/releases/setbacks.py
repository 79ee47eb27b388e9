"""Finds the commits of a span that harmed a fix, where nothing has put that right by the end.

A suspect is checked as any change is. What it did still stands if the same check finds it again, from the
suspect's parent all the way to the end. So a fix that came back, in the same words or in others, is left out.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import get_args

from sdp_hook import git
from sdp_hook.analysis.contents import Contents, open_contents
from sdp_hook.analysis.fixes.undoing import undoing_in
from sdp_hook.analysis.releases.sifting import Sieve
from sdp_hook.analysis.releases.span import Span
from sdp_hook.analysis.run import Run, Scene
from sdp_hook.analysis.testing.lost import harm_to_tests
from sdp_hook.analysis.testing.names import is_test
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.diff.changes import Change, read_change, read_changes
from sdp_hook.diff.proposals import Moment, Proposal
from sdp_hook.git.versions import Versions, committed_versions
from sdp_hook.history.log import DAY, Unit
from sdp_hook.history.past import Lookup
from sdp_hook.report import Landed, LostTest, Setback, SetbackKind, Weakening, is_within
from sdp_hook.sources.work_tree import work_tree_versions
from sdp_hook.support.terminal import with_progress

KINDS = get_args(SetbackKind)


def _of_weakening(by: Landed, weakening: Weakening) -> Setback:
    return Setback(by, weakening.kind, weakening.fix, weakening.path, weakening.line, weakening=weakening)


def _to_code(
    scene: Scene, by: Landed, versions: Sequence[Versions], change: Change, contents: Contents
) -> Iterator[Setback]:
    reverts, weakenings = undoing_in(scene, contents, change.files, versions)
    found = [Setback(by, "revert", revert.fix, path, revert.line) for path, revert in reverts.items()]
    found += (_of_weakening(by, each) for each in weakenings)
    return (each for each in found if is_within(each.path, scene.run.scopes))


def _to_tests(
    scene: Scene, by: Landed, versions: Sequence[Versions], change: Change, contents: Contents
) -> Iterator[Setback]:
    harm, by_fix = (
        harm_to_tests(Suite(scene, versions, contents), change),
        defaultdict[str, list[LostTest]](list),
    )
    for lost in harm.lost:
        by_fix[lost.fix.commit].append(lost)
    for own in by_fix.values():
        yield Setback(by, "test", own[0].fix, own[0].path, own[0].line, lost_tests=own)
    yield from (_of_weakening(by, each) for each in harm.weakenings)


def _is_to_code(setback: Setback) -> bool:
    return setback.kind in ("revert", "guard")


def _traces(setback: Setback) -> set[tuple[str, str | None]]:
    """What it takes from its fix, in terms that no later edit changes."""
    fix = setback.fix.commit
    if setback.weakening:
        return {(fix, setback.weakening.old)}
    return {(fix, lost.test.case) for lost in setback.lost_tests} or {(fix, "")}


def _part_due_to(last: Setback, done: Sequence[Setback]) -> Setback | None:
    """Of a harm that shows at the end, the part that one commit has `done`. A later one did the rest."""
    traces = {trace for each in done for trace in _traces(each)}
    is_reverted = (last.fix.commit, "") in traces
    if last.lost_tests:
        own = [lost for lost in last.lost_tests if (last.fix.commit, lost.test.case) in traces]
        return last._replace(lost_tests=own, path=own[0].path, line=own[0].line) if own else None
    return last if traces & _traces(last) or (is_reverted and _is_to_code(last)) else None


class _Search:
    def __init__(self, run: Run, whole: Proposal, span: Span, contents: Contents) -> None:
        self._run, self._whole, self._span, self._contents = run, whole, span, contents
        self._repository, self._sieve = run.workspace.require_repository(), Sieve(span)
        self._of_code, self._of_tests = self._sieve.suspects()

    def _harm(self, unit: Unit, versions: Sequence[Versions], change: Change) -> list[Setback]:
        """What some edits do to the fixes that there were before a unit."""
        span, found = self._span, list[Setback]()
        moment = Moment(unit.parent, span.tip, unit.time)
        scene = Scene(self._run, moment, span.past_up_to(unit.parent or span.tip), Lookup(None, "none"))
        for suspects, check in ((self._of_code, _to_code), (self._of_tests, _to_tests)):
            if unit.commit in suspects:
                found += check(scene, span.landed(unit.commit), versions, change, self._contents)
        return found

    def _up_to_the_end(self, unit: Unit, done: Sequence[Setback]) -> list[Versions]:
        """From before a unit: its own files, and those in which the harmed fixes may have come back."""
        parent, end = unit.parent or "", self._whole.moment.commit
        repository = self._repository
        changed = (
            committed_versions(repository, parent, end) if end else work_tree_versions(repository, parent)
        )
        paths = {path for old, new, _ in unit.files for path in (old, new)}
        paths.update(*map(self._sieve.files_around, {each.fix.commit for each in done}))
        return [each for each in changed if each.old.path in paths or each.new.path in paths]

    def _still_standing(self, unit: Unit, done: Sequence[Setback]) -> list[Setback]:
        versions = self._up_to_the_end(unit, done)
        at_the_end = self._harm(unit, versions, read_change(self._run.workspace, versions))
        return list(filter(None, (_part_due_to(last, done) for last in at_the_end)))

    def _key(self, unit: Unit) -> str:
        """Of the cache's note that a suspect harmed nothing. It differs with all that the check rests on."""
        past, checks = self._span.past, (unit.commit in self._of_code, unit.commit in self._of_tests)
        settings = past.rules.stamp, past.workspace.selection, sorted(past.ignored(self._span.tip))
        rests_on = ascii((checks, settings, sorted(self._run.scopes)))
        return f"harmless/{unit.commit}/{zlib.crc32(rests_on.encode()):x}"

    def _saw_everything(self, unit: Unit, change: Change) -> bool:
        """Else another run might find more: after a fetch, or once a file can be read."""
        past = self._span.past_up_to(unit.parent or self._span.tip)
        is_whole = past.is_whole(Moment(unit.parent, self._span.tip, unit.time))
        return is_whole and all(is_test(item.path) for item in change.skipped)

    def _harmful(self) -> list[tuple[Unit, list[Setback]]]:
        suspects, cache = self._of_code | self._of_tests, self._run.workspace.cache
        units = [unit for unit in self._span.units if unit.parent and unit.commit in suspects]
        cleared = cache.get(map(self._key, units))
        units = [unit for unit in units if self._key(unit) not in cleared]
        changed = git.commit_differences(self._repository, {unit.commit: unit.parent for unit in units})
        edits = [[Versions(new, old) for old, new in changed[unit.commit]] for unit in units]
        checked = zip(units, edits, read_changes(self._run.workspace, edits), strict=True)
        harmful, harmless = [], {}
        for unit, versions, change in with_progress(checked, len(units), "Checking commit"):
            if done := self._harm(unit, versions, change):
                harmful.append((unit, done))
            elif self._saw_everything(unit, change):
                harmless[self._key(unit)] = b"harmless"
        cache.put(harmless)
        return harmful

    def found(self) -> Iterator[Setback]:
        """Newest first."""
        for unit, done in self._harmful():
            yield from self._still_standing(unit, done)


def setbacks_in(run: Run, whole: Proposal, span: Span) -> list[Setback]:
    """Each harm is told of once, by the last commit to do it. A revert stands for all else to its fix."""
    with open_contents(run.workspace.require_repository()) as contents:
        found = sorted(_Search(run, whole, span, contents).found(), key=lambda each: KINDS.index(each.kind))
    kept, told = [], set[tuple[str, str | None]]()
    for each in found:
        fix, traces = each.fix.commit, _traces(each)
        if (fix, "") not in told and not traces <= told:
            told |= traces
            # A fix is dated from the end, as it is everywhere else in the report.
            kept.append(_dated(each, span.end.now)._replace(is_fix_in_range=fix in span.commits))
    return kept


def _dated(setback: Setback, now: int) -> Setback:
    fix = setback.fix._replace(days_ago=max(now - setback.fix.time, 0) // DAY)
    return setback._replace(
        fix=fix,
        weakening=setback.weakening and setback.weakening._replace(fix=fix),
        lost_tests=[lost._replace(fix=fix) for lost in setback.lost_tests],
    )
