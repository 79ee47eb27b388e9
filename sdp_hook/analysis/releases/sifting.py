"""Picks out the commits that may have harmed a fix, from the cached hunks alone. Most cannot have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from sdp_hook.analysis.releases.span import Span
from sdp_hook.analysis.testing.names import leaves_the_suite, may_hold_tests
from sdp_hook.analysis.testing.skips import may_hold_a_mark
from sdp_hook.diff.layout import line_key
from sdp_hook.history.hunks import PastHunk
from sdp_hook.history.past import FileWork


def _written(hunks: Iterable[PastHunk]) -> set[str]:
    return {line_key(line) for hunk in hunks for line in hunk.now}


def _removed(hunks: Iterable[PastHunk]) -> set[str]:
    return {line_key(line) for hunk in hunks for line in hunk.was}


def _may_undo(
    hunks: Sequence[PastHunk], fix: Sequence[PastHunk], removed: set[str], written: set[str]
) -> bool:
    """Whether an edit puts back all that one hunk of a fix replaced, or cuts out some of what it wrote."""
    for own in fix:
        was, now = _removed([own]), _written([own])
        if was and was <= written and (not now or not now.isdisjoint(removed)):
            return True
        if not now.isdisjoint(removed) and any(
            len(hunk.now) < len(hunk.was) and not now.isdisjoint(_removed([hunk])) for hunk in hunks
        ):
            return True
        # To take a condition off some lines leaves them as they were, and so in no hunk.
        if now and now <= removed:
            return True
    return False


def _may_harm_tests(hunks: Sequence[PastHunk], fixes: Sequence[Sequence[PastHunk]]) -> bool:
    # The cases that go may have moved here from a file that had fixes of its own.
    if sum(len(hunk.was) - len(hunk.now) for hunk in hunks) > 0:
        return True
    # To open a comment around a test changes no statement that a patch shows.
    may_switch_off = not hunks or any(may_hold_a_mark(line) for hunk in hunks for line in hunk.now)
    removed = _removed(hunks)
    return any(may_switch_off or not removed.isdisjoint(_written(fix)) for fix in fixes)


class Sieve:
    def __init__(self, span: Span) -> None:
        self._span, past = span, span.past
        work = [each for unit in span.units for each in past.files_of(unit.commit)]
        self._hunks = dict(zip((each.edit for each in work), past.hunks(work), strict=True))
        # Each file's edits, newest first.
        self._by_file: dict[str, list[FileWork]] = defaultdict(list)
        for each in sorted(work, key=lambda each: -each.edit):
            self._by_file[past.path_now(each.path, each.unit.commit, span.end) or each.path].append(each)

    def _fixes_before(self) -> dict[str, list[FileWork]]:
        """For each file, the fixes before its last edit. Their hunks are read in one go."""
        past, moment = self._span.past, self._span.end._replace(now=self._span.earliest)
        found = {
            path: [each for each in past.work_before(own[0], moment) if each.unit.is_fix]
            for path, own in self._by_file.items()
        }
        unread = [fix for fixes in found.values() for fix in fixes if fix.edit not in self._hunks]
        self._hunks |= zip((fix.edit for fix in unread), past.hunks(unread), strict=True)
        return found

    def suspects(self) -> tuple[set[str], set[str]]:
        """The commits that may have undone a fix's code, and those that may have harmed its tests."""
        of_code, of_tests = set(), set()
        admits = self._span.past.workspace.selection.admits
        for path, fixes in self._fixes_before().items():
            wrote_or_removed = {
                fix.edit: _written(self._hunks[fix.edit]) | _removed(self._hunks[fix.edit]) for fix in fixes
            }
            for work in self._by_file[path]:
                hunks = self._hunks[work.edit]
                removed, written = _removed(hunks), _written(hunks)
                earlier = [edit for edit in wrote_or_removed if edit < work.edit]
                if may_hold_tests(work.path) and _may_harm_tests(hunks, [self._hunks[e] for e in earlier]):
                    of_tests.add(work.unit.commit)
                near = (edit for edit in earlier if not wrote_or_removed[edit].isdisjoint(removed | written))
                if admits(work.path) and any(
                    _may_undo(hunks, self._hunks[e], removed, written) for e in near
                ):
                    of_code.add(work.unit.commit)
        for unit in self._span.units:
            if any(
                may_hold_tests(old) and (not new or leaves_the_suite(old, new)) for old, new, _ in unit.files
            ):
                of_tests.add(unit.commit)
        return of_code, of_tests

    @cached_property
    def _homes_of_lines(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for path, own in self._by_file.items():
            for key in _written(hunk for work in own for hunk in self._hunks[work.edit]):
                found[key].add(path)
        return found

    def files_around(self, fix: str) -> set[str]:
        """At the tip, a fix's own files, and those in which the span wrote most of one of its hunks again."""
        past, found = self._span.past, set()
        work = past.files_of(fix)
        for each, hunks in zip(work, past.hunks(work), strict=True):
            found.add(past.path_now(each.path, fix, self._span.end) or each.path)
            for keys in (_written([hunk]) for hunk in hunks):
                homes = Counter(path for key in keys for path in self._homes_of_lines.get(key, ()))
                found.update(path for path, count in homes.items() if 2 * count > len(keys))
        return found
