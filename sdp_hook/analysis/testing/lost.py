"""Finds a change that deletes or skips a fix's test while the fixed code remains.

This runs on every commit that edits a test, so each check is cheaper than the next, and the readers are
imported only once a case may be gone.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from posixpath import basename
from typing import TYPE_CHECKING

from sdp_hook.analysis.contents import Contents, statements
from sdp_hook.analysis.fixes.hunk_digests import checksums, digests_of
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.testing.names import is_test, may_hold_tests
from sdp_hook.analysis.testing.skips import may_switch_off
from sdp_hook.diff.changes import Change
from sdp_hook.git.versions import Versions
from sdp_hook.history.log import SWEEPING, Unit
from sdp_hook.metrics.values import Measurement
from sdp_hook.report import LostTest
from sdp_hook.sources.languages import language_of

if TYPE_CHECKING:
    from sdp_hook.analysis.testing.of_fixes import Followed
    from sdp_hook.analysis.testing.suite import Suite

_OPENS_A_CASE = r"""(?ix) \b(?:def|func|function|void|fn|fun|sub)\b[^=]*test
    | ^(?:@|\#?\[).*(?:test\b|fact|theory)
    | ^(?:it|\w*test\w*|specify|scenario)\b[\s.(!]*(?:["'`]|$|each|\w+,) | "\ (?:in\ )?\{$"""
# How many times a case may have moved from one file to another, and from how many files each time.
MAX_MOVES = 3
MAX_SOURCES = 2


def _cases_gone(suite: "Suite", file: Versions, old: dict[int, str]) -> set[str]:
    after = Counter(case.name for case in suite.cases(file.new) or () if not case.is_skipped)
    before = [case for case in suite.cases(file.old) or () if not case.is_skipped]
    gone = Counter(case.name for case in before) - after
    return {
        old[at] for case in before if case.name in gone for span in case.spans for at in span if at in old
    }


def _test_files_of(unit: Unit) -> list[str]:
    """Those that it took lines from, perhaps. A sweep writes the same lines everywhere, and moves none."""
    found = [old for old, _, edited in unit.files if edited and old and may_hold_tests(old)]
    return found if len(found) <= SWEEPING else []


def _writers(scene: Scene, path: str, lines: frozenset[int], moves: int) -> Iterator[Unit]:
    """The fixes that put some of these lines in a file, or in those that most of them later moved from."""
    work = [
        (unit, name)
        for unit, name in scene.past.work_on(path, scene.moment)
        if unit.is_fix or (moves and {*_test_files_of(unit)} - {name})
    ]
    sources: dict[str, frozenset[int]] = {}
    for (unit, name), hunks in zip(work, digests_of(scene.past, work), strict=True):
        written = lines.intersection(line for hunk in hunks or () for line in hunk.added)
        if written and unit.is_fix:
            yield unit
        elif written:
            others = [(unit, old) for old in _test_files_of(unit) if old != name]
            for (_, old), theirs in zip(others, digests_of(scene.past, others), strict=True):
                moved = written.intersection(line for hunk in theirs or () for line in hunk.removed)
                sources[old] = moved.union(sources.get(old, ()))
    for source in sorted(filter(sources.get, sources), key=lambda old: -len(sources[old]))[:MAX_SOURCES]:
        yield from _writers(scene, source, sources[source], moves - 1)


def _remaining(
    scene: Scene, unit: Unit, change: Change, versions: Sequence[Versions]
) -> tuple[str, int] | None:
    """The first line that descends from a fix, if the change leaves or only rewrites most of them."""
    commit, admits = unit.commit, scene.run.workspace.selection.admits
    paths = {
        scene.past.path_now(new, commit, scene.moment)
        for _, new, edited in unit.files
        if edited and new and admits(new)
    }
    deleted = {each.old.path for each in versions if not each.new.is_file}
    edits = {file.old_path: file.edit for file in change.files}
    kept, removed = [], 0
    for path, past in scene.past.lines([path for path in paths if path], scene.moment).items():
        hunks = edits[path].hunks if path in edits else ()
        cut = {
            line.number for hunk in hunks if 2 * len(hunk.added) < len(hunk.removed) for line in hunk.removed
        }
        for number, line in enumerate(past.lines, 1):
            if line and (commit in line.commits or commit in line.cuts):
                if path in deleted or number in cut:
                    removed += 1
                else:
                    kept.append((path, number))
    return min(kept) if len(kept) > removed else None


def _names_removed(change: Change, versions: Sequence[Versions]) -> set[str]:
    """The functions, types and files that the change removes. A test of one of those must go with it."""

    def names(sides: Iterable[Measurement]) -> set[str]:
        return {
            name for side in sides for f in side.functions for name in re.findall(r"\w+", f.qualified_name)
        }

    edits = [file.edit for file in change.files]
    gone = (
        old.path
        for new, old, _ in versions
        if not new.is_file and language_of(old.path) and not is_test(old.path)
    )
    return names(edit.before for edit in edits) - names(edit.after for edit in edits) | {
        basename(path).partition(".")[0] for path in gone
    }


def _is_lost(followed: "Followed", removed: Collection[str]) -> bool:
    from sdp_hook.analysis.testing.cases import words_in

    written, test, case = followed
    is_guard = test.is_guard and (written.is_added or written.case is not None)
    return is_guard and test.state == "removed" and not (case and words_in(case.code).intersection(removed))


def _suite(scene: Scene, versions: Sequence[Versions], contents: Contents) -> "Suite":
    from sdp_hook.analysis.testing.suite import Suite

    return Suite(scene, versions, contents)


def _endangered_fixes(
    scene: Scene, contents: Contents, versions: Sequence[Versions], tests: Sequence[Versions]
) -> "tuple[dict[str, Unit], Suite | None]":
    """The fixes that wrote lines of tests which go, or no longer run."""
    suite, fixes = None, dict[str, Unit]()
    for file in tests:
        is_still_test = may_hold_tests(file.new.path)
        was, now = (
            contents.rough_lines(file.old),
            contents.rough_lines(file.new) if is_still_test else Counter(),
        )
        gone, gained = was - now, now - was
        may_be_switched_off = any(map(may_switch_off, gained))
        may_lose_a_case = may_be_switched_off or any(re.search(_OPENS_A_CASE, line) for line in gone)
        if not (may_lose_a_case or gone.total() > gained.total()):
            continue
        before, after = contents.of(file.old) or "", contents.of(file.new) if is_still_test else ""
        if after is None:
            continue
        old = statements(file.old.path, before)
        endangered = {*old.values()}.difference(statements(file.old.path, after).values())
        if may_lose_a_case:
            suite = suite or _suite(scene, versions, contents)
            endangered = _cases_gone(suite, file, old) | (
                endangered if gone.total() > gained.total() else set()
            )
        # A line that the file holds twice could be anybody's.
        counts = Counter(old.values())
        if own := checksums(line for line in endangered if counts[line] == 1):
            writers = _writers(scene, file.old.path, own, MAX_MOVES * may_lose_a_case)
            fixes |= {unit.commit: unit for unit in writers}
    return fixes, suite


def lost_in(
    scene: Scene, contents: Contents, change: Change, versions: Sequence[Versions], tests: Sequence[Versions]
) -> list[LostTest]:
    """`tests` are the files of the change whose tests it may have touched."""
    fixes, suite = _endangered_fixes(scene, contents, versions, tests)
    if not fixes:
        return []
    from sdp_hook.analysis.fixes.citations import cited_unit
    from sdp_hook.analysis.testing.of_fixes import tests_of_fixes

    suite, removed, found = suite or _suite(scene, versions, contents), _names_removed(change, versions), []
    for commit, followed in tests_of_fixes(suite, list(fixes)).items():
        unit = fixes[commit]
        # A fix to two backends may have put the same case in the tests of each.
        kept = {each.test.case for each in followed if each.test.state in ("kept", "edited")} - {None}
        lost = [each for each in followed if _is_lost(each, removed) and each.test.case not in kept]
        if lost and scene.past.is_real_fix(unit) and (fixed := _remaining(scene, unit, change, versions)):
            fix = cited_unit(scene, unit)._replace(tests=[each.test for each in followed])
            found += [LostTest(fix, each.test, *(_place_of(suite, each) or fixed)) for each in lost]
    return found


def _place_of(suite: "Suite", followed: "Followed") -> tuple[str, int] | None:
    """Where an alert can stand in the test's own file, if that is left."""
    _, test, case = followed
    is_there = case and (test.is_skipped or test.is_partly)
    return (test.path, case.head.number if case and is_there else 1) if test.path in suite.after else None
