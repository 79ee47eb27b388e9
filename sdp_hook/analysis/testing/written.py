"""The tests that a fix came with, as they stood before a change: the lines that it wrote in test files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from posixpath import basename, splitext
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.contents import entry_at
from sdp_hook.analysis.testing.cases import words_in
from sdp_hook.analysis.testing.expectations import is_expectation
from sdp_hook.analysis.testing.files import TestFile
from sdp_hook.analysis.testing.likeness import candidates, successor
from sdp_hook.analysis.testing.names import is_fixture, is_named_as_test, is_test, may_hold_tests
from sdp_hook.analysis.testing.record import Case
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.diff.imports import is_import
from sdp_hook.diff.layout import line_key
from sdp_hook.git.searching import files_holding
from sdp_hook.history.hunks import PastHunk
from sdp_hook.history.past import FileWork
from sdp_hook.metrics.values import CodeLine

# A fix that edits more cases of a file than this is adapting them, and the file stands for them.
MAX_EDITED = 3
MAX_FILES = 10
MAX_FILES_SEARCHED = 5


class Written(NamedTuple):
    """With no case, it stands for the whole file."""

    file: TestFile
    case: Case | None = None
    is_added: bool = False
    lines: Sequence[CodeLine] = ()  # those that are still as the fix wrote them
    is_gone: bool = False  # if so, `file` is the fix's own version


def _new_among(lines: Iterable[CodeLine], hunks: Sequence[PastHunk]) -> list[CodeLine]:
    """Without those that the fix only moved or indented."""
    moved = {line_key(line) for hunk in hunks for line in hunk.was}
    return [line for line in lines if line_key(line) not in moved]


def lines_left(file: TestFile, hunks: Sequence[PastHunk]) -> list[CodeLine]:
    positions = sorted({at for hunk in hunks for at in file.listing.written_by(hunk)})
    return _new_among((file.listing.lines[at] for at in positions), hunks)


def _is_added(file: TestFile, case: Case, own: Sequence[CodeLine], hunks: Sequence[PastHunk]) -> bool:
    """Whether the fix wrote a case, and did not only edit one. Its head may have been reworded since."""
    was_there = case.name and any(case.name in line.text.replace("\t", " ") for h in hunks for line in h.was)
    wrote_head = any(line.number == case.head for line in own)
    only_inserts = not any(hunk.was for hunk in hunks)
    is_mostly_own = only_inserts and len(own) >= len(file.lines_of(case)) - 1 > 0
    return not was_there and (wrote_head or is_mostly_own)


def _written_in(
    file: TestFile, lines: Sequence[CodeLine], hunks: Sequence[PastHunk], is_new_file: bool
) -> list[Written]:
    """`lines` are the fix's, as this version of the file has them."""
    lines = [line for line in lines if not is_import(line, file.language)]
    if not lines:
        return []
    by_case = defaultdict(list)
    for line in lines:
        for case in file.cases_by_line.get(line.number, ()):
            by_case[case].append(line)
    found = [Written(file, case, _is_added(file, case, own, hunks), own) for case, own in by_case.items()]
    added = [each for each in found if each.is_added]
    if len(found) - len(added) > MAX_EDITED:
        return [*added, Written(file)]
    return found or ([Written(file, None, is_new_file, lines)] if is_test(file.path) else [])


def _files_holding(suite: Suite, tests: Sequence[Written]) -> list[TestFile]:
    """The test files of the base that hold one of these cases' names, or its longest line."""
    then = tests[0].file
    lines = then.text.split("\n")
    longest = (
        max((lines[line.number - 1].strip() for line in each.lines), key=len, default="") for each in tests
    )
    texts = set(filter(None, [*longest, *(each.case.name for each in tests if each.case)]))
    base, pattern = suite.scene.moment.base or "", f"*{splitext(then.path)[1]}"
    paths = filter(may_hold_tests, files_holding(suite.repository, base, texts, [pattern]) if texts else ())
    return [suite.file(suite.before[path]) for path in list(paths)[:MAX_FILES_SEARCHED]]


def _successor_among(test: Written, files: Iterable[TestFile]) -> Written:
    """For a test of which no line is left."""
    if test.case:
        siblings = {case.name for case in test.file.cases} - {test.case.name}
        for file in files:
            others = candidates(file, (case for case in file.cases if case.name not in siblings))
            if found := successor(test.file, test.case, others):
                # A much larger case may hold its words by chance, so then we name only the file.
                is_alike = len(found.words) <= 2 * len(words_in(test.file.lines_of(test.case)))
                is_same = is_alike or found.case.name == test.case.name
                return Written(file, found.case if is_same else None, test.is_added and is_same)
    return test._replace(is_gone=True)


def _moved_or_gone(
    suite: Suite, work: FileWork, hunks: Sequence[PastHunk], home: TestFile | None, is_new_file: bool
) -> list[Written]:
    """For a fix none of whose lines is in a case any more. Its own version says which cases they were in."""
    if (entry := entry_at(work.unit.commit, work.path)) is None:
        return []
    then = suite.file(entry)
    own = _new_among((line for hunk in hunks for line in hunk.now), hunks)
    tests = _written_in(then, own, hunks, is_new_file)
    if home and tests and not (home.is_readable and any(each.case for each in tests)):
        return [Written(home, None, is_new_file, lines_left(home, hunks))]
    at_home = [_successor_among(each, [home] if home else []) for each in tests]
    if not any(each.is_gone for each in at_home):
        return at_home
    others = _files_holding(suite, tests)
    found = (_written_in(file, lines_left(file, hunks), hunks, is_new_file) for file in others)
    moved = next((own for own in found if any(each.case or not tests[0].case for each in own)), None)
    return moved or [_successor_among(each, others) if each.is_gone else each for each in at_home]


def _in_file(
    suite: Suite, work: FileWork, hunks: Sequence[PastHunk], likely: Sequence[TestFile]
) -> list[Written]:
    path = suite.scene.past.path_now(work.path, work.unit.commit, suite.scene.moment)
    home = suite.file(suite.before[path]) if path in suite.before else None
    is_new_file = ("", work.path, True) in work.unit.files
    # A Rust file's hunks are mostly source, and only a parse tells them from its tests.
    writes_a_test = any(
        re.search(r"test\b.*[]{]|assert|expect", line.text) for hunk in hunks for line in hunk.now
    )
    if not (is_test(work.path) or writes_a_test):
        return []
    files = dict.fromkeys([home, *likely] if home else likely)
    found = [
        each for file in files for each in _written_in(file, lines_left(file, hunks), hunks, is_new_file)
    ]
    if any(each.case or not each.lines or not each.file.cases for each in found):
        return found
    return _moved_or_gone(suite, work, hunks, home, is_new_file)


def _other_files(suite: Suite, commit: str) -> Iterator[Written]:
    """A fix that wrote no line of any test may have brought data for one, which may even be binary."""
    scene = suite.scene
    (changed,) = git.commit_differences(suite.repository, {commit: scene.past.parent_of(commit)}).values()
    for old, new in [pair for pair in changed if pair.new.is_file and is_test(pair.new.path)][:MAX_FILES]:
        path = scene.past.path_now(new.path, commit, scene.moment) or new.path
        namesakes = (other for other in suite.before if basename(other) == basename(path) and is_test(other))
        home = path if path in suite.before else next(namesakes, None)
        file = suite.file(suite.before[home] if home else new)
        yield Written(file, None, old.mode == git.ABSENT, is_gone=home is None)


def written_by(suite: Suite, commit: str, likely: Sequence[TestFile] = ()) -> list[Written]:
    """New cases first, and no helpers. The fix's lines may have moved to a `likely` file."""
    past = suite.scene.past
    work = [each for each in past.files_of(commit) if may_hold_tests(each.path)]
    work = sorted(work, key=lambda each: (not is_test(each.path), is_fixture(each.path)))[:MAX_FILES]
    found = [
        test
        for each, hunks in zip(work, past.hunks(work), strict=True)
        for test in _in_file(suite, each, hunks, likely)
    ]
    if any(each.case for each in found):
        found = [each for each in found if each.case or not each.lines]
    else:
        known = {each.file.path for each in found}
        found += (each for each in _other_files(suite, commit) if each.file.path not in known)
    tests = (
        each
        for each in found
        if each.case or is_fixture(each.file.path) or each.file.holds_tests or _checks(each)
    )
    return sorted(tests, key=lambda each: not each.is_added)


def _checks(test: Written) -> bool:
    """A file in a framework that we do not know has no cases, but its lines expect something all the same."""
    return is_named_as_test(test.file.path) and not test.file.cases and any(map(is_expectation, test.lines))
