"""Finds a change that deletes or skips a fix's test while the fixed code remains, or alters what it expects.

This runs on every commit that edits a test, so it goes by lines. A file is parsed only once one of a fix's
own lines is in danger.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from sdp_hook.analysis.fixes.citations import cited_units
from sdp_hook.analysis.fixes.listings import is_like
from sdp_hook.analysis.fixes.undoing import FileFix, fixes_by_file
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.testing.expectations import (
    altered_values,
    expectation_of,
    expects_something,
    is_expectation,
    names_and_strings,
)
from sdp_hook.analysis.testing.files import TestEdit, TestFile
from sdp_hook.analysis.testing.names import is_test, may_hold_tests
from sdp_hook.analysis.testing.of_fixes import Followed, Follower, names_removed
from sdp_hook.analysis.testing.record import Case
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.analysis.testing.written import lines_left
from sdp_hook.diff.changes import Change
from sdp_hook.diff.layout import line_key
from sdp_hook.diff.matching import successors
from sdp_hook.history.log import SWEEPING, Unit
from sdp_hook.history.past import FileWork
from sdp_hook.metrics.values import CodeLine
from sdp_hook.report import LostTest, Weakening, is_within

# How many times a case may have moved from one file to another.
MAX_MOVES = 3
# A value that gives way on this many lines is being renamed.
RENAME = 3
# A line that may be what makes a runner find a case: its head, or an annotation.
_OPENS_A_CASE = r"(?i)^(?:[^(=.]*test\w*\b[^(=]*(?:\(|\]|$)|(?:it|specify)\b|\[(?:fact|theory))"


class Harm(NamedTuple):
    lost: list[LostTest]
    weakenings: list[Weakening]


class _Touched(NamedTuple):
    """A fix's lines in one test file that the change edits."""

    unit: Unit
    edit: TestEdit
    lines: Sequence[CodeLine]


def _may_take_away(edit: TestEdit) -> bool:
    was_a_test = edit.before.entry.is_file and edit.before.language and may_hold_tests(edit.before.path)
    return bool(was_a_test and edit.after.raw is not None and (edit.text.lost or edit.may_switch_off))


def _edits_to_check(suite: Suite, change: Change) -> list[TestEdit]:
    """In a merge, a file's edit is not all the author's."""
    same = {file.path for file in change.files if file.edit.before.own_tests == file.edit.after.own_tests}
    left_out = same | {each.new.path for each in suite.versions if each.others}
    return [
        edit
        for edit in suite.changed.values()
        if edit.after.path not in left_out and is_within(edit.after.path, suite.scene.run.scopes)
        if _may_take_away(edit)
    ]


def _fixes_from_elsewhere(
    scene: Scene, work: Iterable[FileWork], keys: set[str], moves: int
) -> Iterator[FileFix]:
    """The fixes to the test files that some lines moved out of, given the `work` on their present file."""
    past = scene.past

    def other_tests(each: FileWork) -> list[FileWork]:
        """A sweep writes the same lines everywhere, and moves none."""
        found = [other for other in past.files_of(each.unit.commit) if is_test(other.path) and other != each]
        return found if len(found) < SWEEPING else []

    shared = [each for each in work if other_tests(each)]
    for each, hunks in zip(shared, past.hunks(shared), strict=True):
        came = keys.intersection(line_key(line) for hunk in hunks for line in hunk.now)
        others = other_tests(each) if came else []
        for other, theirs in zip(others, past.hunks(others), strict=True):
            moved = came.intersection(line_key(line) for hunk in theirs for line in hunk.was)
            if 2 * len(moved) > len(came):
                keys, earlier = keys - moved, list(past.work_before(other, scene.moment))
                fixes = [fix for fix in earlier if fix.unit.is_fix]
                yield from map(FileFix, (fix.unit for fix in fixes), past.hunks(fixes))
                yield from _fixes_from_elsewhere(scene, earlier, moved, moves - 1) if moves > 1 else ()
                break


def _deleted_blocks(edit: TestEdit, gained: set[str]) -> set[str]:
    """The lines that go for good, if one of them may have opened a case."""
    gone = [line for line in edit.text.lost if line_key(line) not in gained]
    opens = any(re.search(_OPENS_A_CASE, line.text) for line in gone)
    return set(map(line_key, gone)) if opens and len(edit.text.lost) > len(edit.text.gained) else set()


def _touched(suite: Suite, edits: Sequence[TestEdit]) -> Iterator[_Touched]:
    scene = suite.scene
    by_file = fixes_by_file(scene.past, scene.moment, [edit.before.path for edit in edits])
    gained = {
        line_key(line) for edit in suite.changed.values() if edit.after.language for line in edit.text.gained
    }
    for edit in edits:
        fixes = by_file[edit.before.path]
        if deleted := _deleted_blocks(edit, gained):
            work = scene.past.work_on(edit.before.path, scene.moment)
            fixes = [*fixes, *_fixes_from_elsewhere(scene, work, deleted, MAX_MOVES)]
        for fix in fixes:
            if edit.may_switch_off or edit.text.touches(fix.hunks):
                yield _Touched(fix.unit, edit, lines_left(edit.before, fix.hunks))


def _replacements(edit: TestEdit) -> dict[int, int]:
    """By position, the line that takes the place of each one that goes, where there is one."""
    before, after = edit.before.listing.lines, edit.after.listing.lines
    found: dict[int, int] = {}
    for old, new in edit.lines.ranges:
        pairs = successors([before[at].text for at in old], [after[at].text for at in new])
        found |= {old[i]: new[j] for i, j in pairs.items()}
    return found


def _is_in_danger(touched: _Touched, replacements: dict[int, int]) -> bool:
    """Whether one of its lines goes or stops running. To reword one is harmless, unless that names a case."""
    edit = touched.edit
    if edit.is_dropped or edit.may_wrap:
        return bool(touched.lines)
    for line in touched.lines:
        if later := edit.later(line):
            if edit.may_switch_off and later.number in edit.after.marks.off:
                return True
            continue
        at = replacements.get(edit.before.positions[line.number])
        new = None if at is None else edit.after.listing.lines[at]
        if new is None or not is_like(line, new) or re.search(_OPENS_A_CASE, line.text):
            return True
        if edit.may_switch_off and new.number in edit.after.marks.off:
            return True
    return False


def _remaining(
    scene: Scene, units: Sequence[Unit], suite: Suite, change: Change
) -> dict[str, tuple[str, int]]:
    """For each fix whose lines the change mostly leaves or only rewrites, the first of them."""
    admits, past = scene.run.workspace.selection.admits, scene.past
    paths = {
        past.path_now(new, unit.commit, scene.moment)
        for unit in units
        for _, new, edited in unit.files
        if edited and new and admits(new)
    }
    deleted = {each.old.path for each in suite.versions if not each.new.is_file}
    edits = {file.old_path: file.edit for file in change.files}
    kept, removed = defaultdict(list), Counter[str]()
    for path, own in past.lines([path for path in paths if path], scene.moment).items():
        hunks = edits[path].hunks if path in edits else ()
        cut = {line.number for h in hunks if 2 * len(h.added) < len(h.removed) for line in h.removed}
        for number, line in enumerate(own.lines, 1):
            for commit in line.commits | line.cuts if line else ():
                if path in deleted or number in cut:
                    removed[commit] += 1
                else:
                    kept[commit].append((path, number))
    return {commit: min(places) for commit, places in kept.items() if len(places) > removed[commit]}


def _lost_among(tests: Sequence[Followed]) -> list[Followed]:
    # A fix to two backends may have put the same case in the tests of each.
    kept = {each.test.case for each in tests if each.test.state in ("kept", "edited")} - {None}
    return [
        each
        for each in tests
        if each.test.is_guard and each.test.state == "removed" and each.test.case not in kept
        if each.written.is_added or each.written.case or (each.written.lines and not each.test.is_fixture)
    ]


def _place_of(suite: Suite, followed: Followed) -> tuple[str, int] | None:
    """Where an alert can stand in the test's own file, if that is left."""
    test, case = followed.test, followed.case
    is_there = test.is_skipped or test.is_partly
    return (test.path, case.head if case and is_there else 1) if test.path in suite.after else None


def _lost(follower: Follower, change: Change, endangered: Sequence[_Touched]) -> Iterator[LostTest]:
    suite, scene = follower.suite, follower.suite.scene
    likely = defaultdict[str, list[TestFile]](list)
    for each in endangered:
        likely[each.unit.commit].append(each.edit.before)
    tests = {commit: follower.tests_of(commit, files) for commit, files in likely.items()}
    units = list(
        {each.unit.commit: each.unit for each in endangered if _lost_among(tests[each.unit.commit])}.values()
    )
    real = scene.past.real_fixes(units)
    units = [unit for unit in units if unit.commit in real]
    remaining = _remaining(scene, units, suite, change) if units else {}
    for fix in cited_units(scene, [unit for unit in units if unit.commit in remaining]):
        fix = fix._replace(tests=[each.test for each in tests[fix.commit]])
        for lost in _lost_among(tests[fix.commit]):
            yield LostTest(fix, lost.test, *(_place_of(suite, lost) or remaining[fix.commit]))


def _is_still_its_case(follower: Follower, touched: _Touched, old: int, case: Case) -> bool:
    """When cases are merged or cut, the line that takes a line's place may belong to another of them."""
    before = touched.edit.before
    if case.name in (each.name for each in before.cases_by_line.get(old, ())):
        return True
    followed = follower.tests_of(touched.unit.commit, [before])
    return any(each.test.case == case.name and each.test.state != "removed" for each in followed)


def _altered(
    follower: Follower, touched: _Touched, replacements: dict[int, int], renamed: Callable[[], set[str]]
) -> Iterator[Weakening]:
    """The first of a fix's lines in one file that now expects something else."""
    suite, before, after = follower.suite, touched.edit.before, touched.edit.after
    for line in touched.lines:
        at = before.positions[line.number]
        if at not in replacements or not expects_something(before.listing.lines, at):
            continue
        new = after.listing.lines[replacements[at]]
        is_still_expected = after.listing.places([line]) or not expects_something(
            after.listing.lines, replacements[at]
        )
        values = None if is_still_expected else altered_values(line, new)
        if values is None or (values and values <= renamed()):
            continue
        # Where one check goes and the next is reworded, the diff may pair the wrong two.
        if expectation_of(new) in map(expectation_of, filter(is_expectation, touched.edit.text.lost)):
            continue
        case = next(iter(after.cases_by_line.get(new.number, ())), None)
        if case and not _is_still_its_case(follower, touched, line.number, case):
            continue
        if (case or (is_test(after.path) and not after.cases)) and suite.scene.past.is_real_fix(touched.unit):
            (fix,) = cited_units(suite.scene, [touched.unit])
            was, now = (
                suite.contents.line(before.entry, line.number),
                suite.contents.line(after.entry, new.number),
            )
            yield Weakening(
                fix, "expectation", after.path, new.number, was, now, (case and case.name) or None
            )
            return


def _renamed_values(edits: Sequence[TestEdit]) -> set[str]:
    """The names and strings that the change replaces all over its tests, or in what a test is given too."""
    counts = Counter[str]()
    for edit in edits:
        for sign, lines in ((1, edit.text.lost), (-1, edit.text.gained)):
            for line in lines:
                weight = 1 if is_expectation(line) else RENAME - 1
                counts.update(dict.fromkeys(names_and_strings(line), sign * weight))
    return {value for value, count in counts.items() if count >= RENAME}


def harm_to_tests(suite: Suite, change: Change) -> Harm:
    edits = _edits_to_check(suite, change)
    touched = [each for each in _touched(suite, edits) if each.lines]
    if not touched:
        return Harm([], [])
    removed = names_removed(change, suite.versions)
    replacements = {edit: _replacements(edit) for edit in {each.edit for each in touched}}
    endangered = [each for each in touched if _is_in_danger(each, replacements[each.edit])]
    follower = Follower(suite, removed)
    lost = list(_lost(follower, change, endangered))
    renamed = cache(lambda: _renamed_values(edits) | removed)
    told = {each.fix.commit for each in lost}
    rest = (each for each in touched if each.unit.commit not in told and not each.edit.is_dropped)
    return Harm(
        lost, [found for each in rest for found in _altered(follower, each, replacements[each.edit], renamed)]
    )
