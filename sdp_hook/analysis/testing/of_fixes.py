"""What a change does to each of a fix's tests."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from posixpath import basename
from typing import NamedTuple

from sdp_hook.analysis.testing.cases import words_in
from sdp_hook.analysis.testing.expectations import is_expectation
from sdp_hook.analysis.testing.files import TestEdit, TestFile
from sdp_hook.analysis.testing.likeness import LIKENESS, Candidate, candidates, is_spread_over, successor
from sdp_hook.analysis.testing.names import is_fixture, is_test
from sdp_hook.analysis.testing.record import Case
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.analysis.testing.written import Written, written_by
from sdp_hook.diff.changes import Change
from sdp_hook.diff.layout import line_key
from sdp_hook.git.versions import Versions
from sdp_hook.metrics.values import CodeLine, Measurement
from sdp_hook.report import FixTest, TestState
from sdp_hook.sources.languages import language_of

# A case that went is looked for among so many of the change's files, which must be parsed for that.
MAX_FILES_SEARCHED = 5


class Followed(NamedTuple):
    written: Written
    test: FixTest
    # As the change leaves it or, if it is removed, found it.
    file: TestFile
    case: Case | None = None

    @property
    def words(self) -> set[str]:
        return words_in(self.file.lines_of(self.case) if self.case else self.written.lines)


def names_removed(change: Change, versions: Sequence[Versions]) -> frozenset[str]:
    """The functions, types and files that the change removes. A test of one of those must go with it."""

    def names(sides: Iterable[Measurement]) -> set[str]:
        return {
            name for side in sides for f in side.functions for name in re.findall(r"\w+", f.qualified_name)
        }

    edits = [file.edit for file in change.files]
    gone = (old.path for new, old, _ in versions if not new.is_file and not is_test(old.path))
    stems = {basename(path).partition(".")[0] for path in gone if language_of(path)}
    return frozenset(names(edit.before for edit in edits) - names(edit.after for edit in edits) | stems)


def _mostly_among(lines: Sequence[CodeLine], numbers: set[int]) -> bool:
    return bool(lines) and 2 * sum(line.number in numbers for line in lines) >= len(lines)


def _checks(test: Written) -> Sequence[CodeLine]:
    """The lines that make it a test of the fix: its assertions or, if it wrote none, all that it wrote."""
    own = test.lines or (test.file.lines_of(test.case) if test.case else ())
    return list(filter(is_expectation, own)) or own


def _as(test: Written, file: TestFile, case: Case | None, state: TestState, **flags: bool) -> Followed:
    return Followed(test, FixTest(file.path, (case and case.name) or None, state, **flags), file, case)


class Follower:
    """Follows tests through one change. What it learns of the change serves all of them."""

    def __init__(self, suite: Suite, removed_names: frozenset[str]) -> None:
        """A test that calls one of the `removed_names` must go with it."""
        self.suite, self._removed_names = suite, removed_names
        self._fresh: dict[str, list[Candidate]] = {}

    @cached_property
    def _gained(self) -> dict[str, set[str]]:
        """By the old path of each changed test file, the words of its new lines."""
        edits = {path: edit for path, edit in self.suite.changed.items() if edit.after.language}
        return {path: words_in(edit.text.gained) for path, edit in edits.items() if not edit.is_dropped}

    @cached_property
    def _homes_of_lines(self) -> dict[str, TestFile]:
        """For each line that the change writes in a test, a file that gains it."""
        edits = (self.suite.changed[path] for path in self._gained)
        return {line_key(line): edit.after for edit in edits for line in edit.text.gained}

    def _fresh_cases(self, words: set[str], home: str) -> list[Candidate]:
        """Those of a case's own file, and of the changed files whose new lines hold most of its words."""
        others = (path for path, gained in self._gained.items() if path != home and words & gained)
        likely = sorted(others, key=lambda path: -len(words & self._gained[path]))[:MAX_FILES_SEARCHED]
        likely = [home, *likely] if self._gained.get(home) else likely
        for path in set(likely) - self._fresh.keys():
            edit = self.suite.changed[path]
            self._fresh[path] = candidates(edit.after, edit.fresh_cases)
        return [each for path in likely for each in self._fresh[path]]

    def _moved_to(self, lines: Sequence[CodeLine]) -> TestFile | None:
        homes = [home for line in lines if (home := self._homes_of_lines.get(line_key(line)))]
        return homes[0] if homes and len(homes) >= LIKENESS * len(lines) else None

    def _whole_file(self, test: Written, edit: TestEdit) -> Followed:
        """With no case to go by, a test is its checks, or else its file."""
        checks = _checks(test) if test.lines else edit.before.listing.lines[1:-1]
        left = [] if edit.is_dropped else list(filter(None, map(edit.later, checks)))
        if left and test.lines and _mostly_among(left, edit.after.marks.off):
            return _as(test, edit.after, None, "removed", is_skipped=True)
        if left or not (edit.is_dropped or test.lines):
            is_edited = len(left) < len(checks) if test.lines else is_fixture(edit.after.path)
            return _as(test, edit.after, None, "edited" if is_edited else "kept")
        if home := self._moved_to(checks):
            return _as(test, home, None, "kept")
        own = words_in(checks) - words_in(line for line in edit.before.listing.lines if line not in checks)
        for path, words in self._gained.items():
            if own and len(own & words) >= LIKENESS * len(own):
                return _as(test, self.suite.changed[path].after, None, "edited")
        if any(map(is_expectation, checks)):
            is_replaced = any(map(is_expectation, edit.text.gained)) and not own
        else:  # the fix wrote only a title or some setting up, which other words may do as well
            is_replaced = bool(edit.text.gained)
        return _as(test, edit.before, None, "edited" if is_replaced and not edit.is_dropped else "removed")

    def _same_case(self, case: Case, edit: TestEdit) -> Case | None:
        """The case of the new version whose head is this one's, untouched."""
        head = edit.before.listing.lines[edit.before.positions.get(case.head, 0)]
        if edit.is_dropped or (later := edit.later(head)) is None:
            return None
        return next(
            (each for each in edit.after.cases_by_line.get(later.number, ()) if each.head == later.number),
            None,
        )

    def _in_place(self, test: Written, case: Case, edit: TestEdit, later: Case) -> Followed:
        old, new = edit.before.lines_of(case), edit.after.lines_of(later)
        checks, keys = _checks(test), set(map(line_key, new))
        is_cut = keys.isdisjoint(map(line_key, checks)) and keys <= set(map(line_key, old))
        if is_cut and not self._moved_to(checks):
            return _as(test, edit.after, later, "removed", is_partly=True)
        return self._found(test, case, edit.after, later)

    def _found(self, test: Written, case: Case, file: TestFile, later: Case) -> Followed:
        new, wanted = file.lines_of(later), set(map(line_key, _checks(test)))
        if _mostly_among([line for line in new if line_key(line) in wanted] or new, file.marks.off):
            return _as(test, file, later, "removed", is_skipped=True)

        def body(lines: Sequence[CodeLine], name: str) -> str:
            return "".join(map(line_key, lines)).replace(name.replace(" ", ""), "", 1)

        is_same = body(test.file.lines_of(case), case.name) == body(new, later.name)
        return _as(test, file, later, "kept" if is_same else "edited")

    def _case(self, test: Written, case: Case, edit: TestEdit) -> Followed:
        if not (edit.is_dropped or edit.after.is_readable):
            return _as(test, edit.after, None, "kept")
        if later := self._same_case(case, edit):
            return self._in_place(test, case, edit, later)
        words = words_in(edit.before.lines_of(case))
        fresh = self._fresh_cases(words, edit.before.path)
        if found := successor(edit.before, case, fresh):
            return self._found(test, case, found.file, found.case)
        if fresh and is_spread_over(edit.before, case, set().union(*(each.words for each in fresh))):
            return _as(test, fresh[0].file, None, "edited")
        # It may have been ported to a framework whose cases we do not know.
        for path, gained in self._gained.items():
            after = self.suite.changed[path].after
            if is_spread_over(edit.before, case, gained) and not after.cases and not edit.may_wrap:
                return _as(test, after, None, "edited")
        return _as(test, edit.before, case, "removed")

    def _followed(self, test: Written) -> Followed:
        file, case, edit = test.file, test.case, self.suite.changed.get(test.file.path)
        if test.is_gone:
            return _as(test, file, case, "gone")
        if file.language and _mostly_among(_checks(test), file.marks.off):
            was_switched_on = edit and (found := self._changed(test, edit)).test.state != "removed"
            return found if was_switched_on else _as(test, file, case, "gone", is_skipped=True)
        return self._changed(test, edit) if edit else _as(test, file, case, "kept")

    def _changed(self, test: Written, edit: TestEdit) -> Followed:
        if not test.file.language:
            is_there = edit.after.entry.is_file
            state: TestState = "kept" if edit.after.entry.blob == edit.before.entry.blob else "edited"
            return _as(test, edit.after, None, state) if is_there else _as(test, test.file, None, "removed")
        return self._case(test, test.case, edit) if test.case else self._whole_file(test, edit)

    def tests_of(self, commit: str, likely: Sequence[TestFile] = ()) -> list[Followed]:
        """Its lines may have moved to a `likely` file."""
        written, found = written_by(self.suite, commit, likely), {}
        for each in map(self._followed, written):
            goes_with_its_subject = each.test.state == "removed" and not each.words.isdisjoint(
                self._removed_names
            )
            test = each.test._replace(
                is_guard=each.written.is_added == written[0].is_added and not goes_with_its_subject,
                is_fixture=each.case is None and is_fixture(each.test.path),
            )
            found[test] = each._replace(test=test)  # several cases may have become one
        return list(found.values())
