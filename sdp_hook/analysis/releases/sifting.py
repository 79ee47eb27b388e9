"""Picks out the commits that may have harmed a fix, from the cached hunks alone. Most cannot have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from sdp_hook.analysis.releases.span import Span
from sdp_hook.analysis.testing.names import is_test, leaves_the_suite, may_hold_tests
from sdp_hook.analysis.testing.skips import may_hold_a_mark
from sdp_hook.diff.layout import line_key
from sdp_hook.history.hunks import PastHunk
from sdp_hook.history.log import Unit
from sdp_hook.history.past import FileWork


class Suspects(NamedTuple):
    """Commits."""

    of_code: set[str]
    of_tests: set[str]


class _Edit:
    """What one commit did to one file, by the keys of its lines."""

    def __init__(self, work: FileWork, hunks: Sequence[PastHunk]) -> None:
        self.work, self.hunks = work, hunks
        self.replacements = [({*map(line_key, hunk.was)}, {*map(line_key, hunk.now)}) for hunk in hunks]
        self.removed = {key for was, _ in self.replacements for key in was}
        self.written = {key for _, now in self.replacements for key in now}
        self.cut = {line_key(line) for hunk in hunks if len(hunk.now) < len(hunk.was) for line in hunk.was}

    @cached_property
    def may_switch_off(self) -> bool:
        """To open a comment around a test changes no statement that a patch shows."""
        return not self.hunks or any(may_hold_a_mark(line) for hunk in self.hunks for line in hunk.now)

    @property
    def only_adds_tests(self) -> bool:
        return is_test(self.work.path) and not (self.removed or self.may_switch_off)

    def may_undo(self, fix: "_Edit") -> bool:
        """Whether it cuts out a line of the fix, takes out all of one hunk, or puts back what one removed."""
        return not self.cut.isdisjoint(fix.written) or any(
            (now and now <= self.removed) or (was and was <= self.written) for was, now in fix.replacements
        )

    def may_harm_tests(self, fixes: Sequence["_Edit"]) -> bool:
        # The cases that go may have moved here from a file that had fixes of its own.
        if sum(len(hunk.was) - len(hunk.now) for hunk in self.hunks) > 0:
            return True
        return any(not self.removed.isdisjoint(fix.written) or self.may_switch_off for fix in fixes)


def _drops_a_test_file(unit: Unit) -> bool:
    return any(may_hold_tests(old) and (not new or leaves_the_suite(old, new)) for old, new, _ in unit.files)


class Sieve:
    def __init__(self, span: Span) -> None:
        self._span = span
        work = (each for unit in span.units for each in span.past.files_of(unit.commit))
        # By each file's path at the tip, its edits, newest first.
        self._by_file: dict[str, list[_Edit]] = defaultdict(list)
        for edit in self._read(sorted(work, key=lambda each: -each.edit)):
            self._by_file[self._path_at_tip(edit.work)].append(edit)

    def _read(self, work: Iterable[FileWork]) -> list[_Edit]:
        work = list(work)
        return list(map(_Edit, work, self._span.past.hunks(work)))

    def _path_at_tip(self, work: FileWork) -> str:
        return self._span.past.path_now(work.path, work.unit.commit, self._span.end) or work.path

    def _fixes_before(self) -> dict[str, list[_Edit]]:
        """For each file in which one may be at risk, the fixes before its last edit. All are read at once."""
        past, moment = self._span.past, self._span.end._replace(now=self._span.earliest)
        found = {
            path: [each for each in past.work_before(own[0].work, moment) if each.unit.is_fix]
            for path, own in self._by_file.items()
            if not all(edit.only_adds_tests for edit in own)
        }
        read = iter(self._read(fix for fixes in found.values() for fix in fixes))
        return {path: [next(read) for _ in fixes] for path, fixes in found.items()}

    def suspects(self) -> Suspects:
        found = Suspects(set(), {unit.commit for unit in self._span.units if _drops_a_test_file(unit)})
        admits = self._span.past.workspace.selection.admits
        for path, fixes in self._fixes_before().items():
            for edit in self._by_file[path]:
                earlier = [fix for fix in fixes if fix.work.edit < edit.work.edit]
                if may_hold_tests(edit.work.path) and edit.may_harm_tests(earlier):
                    found.of_tests.add(edit.work.unit.commit)
                if admits(edit.work.path) and any(map(edit.may_undo, earlier)):
                    found.of_code.add(edit.work.unit.commit)
        return found

    @cached_property
    def _homes_of_lines(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for path, own in self._by_file.items():
            for key in (key for edit in own for key in edit.written):
                found[key].add(path)
        return found

    def files_around(self, fix: str) -> set[str]:
        """At the tip, a fix's own files, and those in which the span wrote most of one of its hunks again."""
        found = set()
        for edit in self._read(self._span.past.files_of(fix)):
            found.add(self._path_at_tip(edit.work))
            for _, keys in edit.replacements:
                homes = Counter(path for key in keys for path in self._homes_of_lines.get(key, ()))
                found.update(path for path, count in homes.items() if 2 * count > len(keys))
        return found
