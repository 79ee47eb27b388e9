"""The tests that a fix came with, and what has become of each."""

from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename, splitext
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.contents import statements, word_set
from sdp_hook.analysis.testing.cases import LIKENESS, Case, share_of, successor, words_in
from sdp_hook.analysis.testing.names import is_fixture, is_test, may_hold_tests
from sdp_hook.analysis.testing.skips import may_switch_off
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.git.searching import files_holding
from sdp_hook.git.versions import Versions
from sdp_hook.report import FixTest

# A fix that edits more cases than this is adapting them, not testing itself.
MAX_EDITED = 3
MAX_CASES = 10
MAX_FILES = 10
MAX_FILES_SEARCHED = 5
# So many lines around a case reach past the blank ones, to where a new mark or check would stand.
NEIGHBOURS = 3


class Written(NamedTuple):
    """A test as its fix left it. With no case, it stands for the whole file."""

    file: Versions
    case: Case | None = None
    is_added: bool = False
    lines: frozenset[str] = frozenset()  # the code that the fix put in the case


class Followed(NamedTuple):
    written: Written
    test: FixTest
    case: Case | None = None  # as the change leaves it or, if it is removed, found it


def _written_in(suite: Suite, file: Versions) -> list[Written]:
    """Cases are compared as text, which spares reading the earlier version as code."""
    path = file.new.path
    before, after = (suite.contents.of(entry) or "" for entry in (file.old, file.new))
    old, new = statements(path, before), statements(path, after)
    old_text, old_lines = "\n".join(old.values()), set(old.values())
    if not is_test(path) and "test" not in after:
        return []
    found = []
    for case in suite.cases(file.new) or ():
        blocks = ("\n".join(new[at] for at in span if at in new) for span in case.spans)
        if any(block not in old_text for block in blocks):
            lines = frozenset(line.text for line in case.code if new.get(line.number - 1) not in old_lines)
            found.append(
                Written(
                    file,
                    case,
                    case.head.text in lines and before.count(case.name) < after.count(case.name),
                    lines,
                )
            )
    added, edited = ([each for each in found if each.is_added == kind] for kind in (True, False))
    named = added + (edited if len(edited) <= MAX_EDITED else [])
    return named or [Written(file, None, file.old.mode == git.ABSENT)] * (is_test(path) and before != after)


def _written_by(suite: Suite, changed: Sequence[git.Difference]) -> list[Written]:
    """New cases first, then edited ones. A whole file counts only if no case can be named."""
    files = [Versions(new, old) for old, new in changed if new.is_file and may_hold_tests(new.path)]
    files.sort(key=lambda file: (not is_test(file.new.path), is_fixture(file.new.path)))
    found = [each for file in files[:MAX_FILES] for each in _written_in(suite, file)]
    if not found:  # a fixture may be binary
        found = [Written(file, None, file.old.mode == git.ABSENT) for file in files if is_test(file.new.path)]
    named = [each for each in found if each.case] or found
    return sorted(named, key=lambda each: not each.is_added)[:MAX_CASES]


def _namesake(case: Case, siblings: Sequence[Case], others: Sequence[Case]) -> Case | None:
    """Several cases of a file may share a name, in different classes or blocks."""
    named = [other for other in others if other.name == case.name]
    twins = [each for each in siblings if each.name == case.name and each is not case]
    for twin in twins:
        named = [
            other
            for other in named
            if other.body == case.body or (other.scope, other.body) != (twin.scope, twin.body)
        ]
    return max(named, key=lambda other: (other.body == case.body, other.scope == case.scope), default=None)


def _elsewhere(suite: Suite, written: Written, case: Case) -> Iterator[str]:
    """The test files that hold a case's name, or its longest line."""
    lines = (suite.contents.of(written.file.new) or "").split("\n")
    longest = max((lines[line.number - 1].strip() for line in case.lines), key=len)
    pattern = f"*{splitext(written.file.new.path)[1]}"
    for text in (case.name, longest):
        found = files_holding(suite.repository, suite.scene.moment.base or "", [text], [pattern])
        yield from [path for path in found if may_hold_tests(path)][:MAX_FILES_SEARCHED]


def _in_base(suite: Suite, path: str, written: Written) -> tuple[str, Case | None] | None:
    """Where a test stood before the change. With no case, only the file that holds it is known."""
    case = written.case
    if case is None:
        namesakes = (other for other in suite.before if basename(other) == basename(path) and is_test(other))
        return next(((each, None) for each in ([path] if path in suite.before else namesakes)), None)
    siblings = suite.cases(written.file.new) or []
    known = {(sibling.name, sibling.body) for sibling in siblings if sibling is not case}
    if path in suite.before:
        cases = suite.cases(suite.before[path])
        if cases is None or (found := _namesake(case, siblings, cases)):
            return path, found if cases else None
    for other in _homes(suite, path, written, case):
        fresh = [
            each for each in suite.cases(suite.before[other]) or () if (each.name, each.body) not in known
        ]
        if found := successor(case, siblings, fresh):
            # A much larger case may hold its words by chance, so then we name only the file.
            return other, found if len(words_in(found.code)) <= 2 * len(words_in(case.code)) else None
    return None


def _homes(suite: Suite, path: str, written: Written, case: Case) -> Iterator[str]:
    yield from [path] if path in suite.before else ()
    yield from _elsewhere(suite, written, case)


def _loses_its_rows(written: Written, before: Case, after: Case) -> bool:
    """The case stays, without the rows or checks that the fix put in it, and with nothing in their place."""
    old, new = ({line.text for line in case.code} for case in (before, after))
    own = {text for text in written.lines & old if any(map(str.isalnum, text))}
    return not written.is_added and bool(own) and own.isdisjoint(new) and new <= old


def _file_after(suite: Suite, written: Written, file: Versions) -> Followed:
    if file.new.is_file and may_hold_tests(file.new.path):
        is_edited = file.new.blob != file.old.blob and is_fixture(file.new.path)
        return Followed(written, FixTest(file.new.path, None, "edited" if is_edited else "kept"))
    text = suite.contents.of(file.old) or ""
    lines = {*statements(file.old.path, text).values()}
    for home in suite.likely_homes(word_set(text), MAX_FILES_SEARCHED):
        path = home.new.path
        if len(lines.intersection(statements(path, suite.text(path)).values())) > LIKENESS * len(lines):
            return Followed(written, FixTest(path, None, "kept"))  # it was merged into that file
    return Followed(written, FixTest(file.old.path, None, "removed"))


def _after(suite: Suite, written: Written, path: str, case: Case | None) -> Followed:
    file = suite.changed.get(path)
    if case and case.is_skipped and not file:
        return Followed(written, FixTest(path, case.name, "gone", is_skipped=True), case)
    if file is None:
        return Followed(written, FixTest(path, case and case.name, "kept"), case)
    if case is None or (cases := suite.cases(file.new)) is None:
        return _file_after(suite, written, file)
    siblings = suite.cases(file.old) or []
    path, found = file.new.path, _namesake(case, siblings, cases)
    if found is None:
        likely = suite.likely_homes(words_in(case.code), MAX_FILES_SEARCHED)
        homes = [file, *(home for home in likely if home != file)]
        fresh = [(home.new.path, each) for home in homes for each in suite.fresh_cases(home)]
        found = successor(case, siblings, [each for _, each in fresh])
        if (
            found is None
            and fresh
            and share_of(case, siblings, [line for _, each in fresh for line in each.code]) >= LIKENESS
        ):
            return Followed(written, FixTest(fresh[0][0], None, "edited"))  # it was spread over several cases
        path = next((home for home, each in fresh if each is found), file.old.path)
    if found is None:
        return Followed(written, FixTest(path, case.name, "gone" if case.is_skipped else "removed"), case)
    if found.is_skipped:
        return Followed(
            written, FixTest(path, found.name, "gone" if case.is_skipped else "removed", True), found
        )
    if _loses_its_rows(written, case, found):
        return Followed(written, FixTest(path, found.name, "removed", is_partly=True), found)
    return Followed(
        written, FixTest(path, found.name, "kept" if found.body == case.body else "edited"), found
    )


def _untouched(suite: Suite, path: str, written: Written) -> Followed | None:
    """Most cases still stand word for word between the same neighbours, which takes no reader to see."""
    case = written.case
    # The text of a method does not say which class holds it now.
    if case is None or case.scope or case.is_skipped or path not in suite.before or path not in suite.after:
        return None
    entries = (written.file.new, suite.before[path], suite.after[path])
    then, *later = ((suite.contents.of(entry) or "").split("\n") for entry in entries)
    blocks = [
        "\n".join(then[max(span.start - NEIGHBOURS, 0) : span.stop + NEIGHBOURS]) for span in case.spans
    ]
    for lines in later:
        around = (
            line for line in {*lines}.difference(then) if len(line) - len(line.lstrip()) <= case.head.indent
        )
        text = "\n".join(lines)
        if not all(text.count(block) == 1 for block in blocks) or any(map(may_switch_off, around)):
            return None
    return Followed(written, FixTest(path, case.name, "kept"), case)


def _followed(suite: Suite, commit: str, written: Written) -> Followed:
    old_path = written.file.new.path
    path = suite.scene.past.path_now(old_path, commit, suite.scene.moment) or old_path
    if untouched := _untouched(suite, path, written):
        return untouched
    if place := _in_base(suite, path, written):
        return _after(suite, written, *place)
    return Followed(written, FixTest(old_path, written.case and written.case.name, "gone"))


def tests_of_fixes(suite: Suite, commits: Sequence[str]) -> Mapping[str, list[Followed]]:
    def followed(commit: str, changed: Sequence[git.Difference]) -> Iterator[Followed]:
        found = _written_by(suite, changed)
        for written in found:
            each = _followed(suite, commit, written)
            is_data = each.test.case is None and is_fixture(each.test.path)
            test = each.test._replace(is_guard=written.is_added == found[0].is_added, is_fixture=is_data)
            yield each._replace(test=test)

    parents = {commit: suite.scene.past.parent_of(commit) for commit in commits}
    changes = git.commit_differences(suite.repository, parents) if parents else {}
    # Several cases may have become one.
    return {
        commit: [*{each.test: each for each in followed(commit, changed)}.values()]
        for commit, changed in changes.items()
    }
