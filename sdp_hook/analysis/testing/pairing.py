"""Whether a change brought tests for a file and, if not, which test file usually comes with it."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import filterfalse, islice
from posixpath import basename, dirname, join, splitext
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.contents import open_contents, word_set
from sdp_hook.analysis.testing.commands import command_for
from sdp_hook.analysis.testing.files import TestFile
from sdp_hook.analysis.testing.names import (
    Namesakes,
    family_of,
    is_fixture,
    is_named_as_test,
    is_test,
    nearness,
    words_of,
)
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.proposals import Moment
from sdp_hook.diff.touched import touched_functions
from sdp_hook.git.trees import REGULAR
from sdp_hook.history.past import Past
from sdp_hook.metrics.files import measure_paths
from sdp_hook.metrics.measuring import file_source
from sdp_hook.report import Tests, is_within
from sdp_hook.sources.conventions import kind_by_path
from sdp_hook.sources.languages import language_of
from sdp_hook.sources.work_tree import IN_WORK_TREE
from sdp_hook.sources.workspace import Workspace

RECENT_CHANGES = 20
# Less often than this, a test file came along by chance.
USUAL_SHARE = 0.25
FOREIGN_CHANGES = 5
MAX_USUAL = 2
MAX_TESTS_READ = 200


class _ChangedTest(NamedTuple):
    path: str
    added: set[str]  # the words of its added lines
    used: set[str]  # those of them that are called, or stand beside a dot
    words: set[str]


def _changed_tests(suite: Suite) -> Iterator[_ChangedTest]:
    edited = (
        edit
        for edit in suite.changed.values()
        if edit.after.entry.is_file and edit.after.entry.blob != edit.before.entry.blob
        if is_test(edit.after.path)
    )
    for index, edit in enumerate(edited):
        is_read = index < MAX_TESTS_READ and not is_fixture(edit.after.path)
        added = "\n".join(line.text for line in edit.text.gained) if is_read else ""
        used = re.findall(r"\b\w+(?=\(|\.\w|::)|(?<=[./])\w+", added)
        yield _ChangedTest(
            edit.after.path, word_set(added), {*used}, word_set(edit.after.text if is_read else "")
        )


def _calls(test: _ChangedTest, file: FileEdit) -> bool:
    """A short plain name, such as `get`, could be anything's, unless the test also names its file or type."""
    if family_of(test.path) != family_of(file.path):
        return False
    stem = basename(file.path).partition(".")[0]
    chains = [
        re.findall(r"\w+", each.after.qualified_name)
        for each in touched_functions(file.edit)
        if not each.after.nameless
    ]
    names = {stem, *(name for chain in chains for name in chain)}
    plain = {name for name in names & test.used if len(name) >= 6 and name[0] != "_"}
    telling = plain | {name for name in names if len(words_of(name)) > 1}
    words = test.words if file.old_path else test.added  # no old line was written for a new file
    return not telling.isdisjoint(test.added) or any(
        chain[-1] in words and not words.isdisjoint([stem, *chain[:-1]]) for chain in chains
    )


def _companions(past: Past, moment: Moment, path: str | None) -> tuple[Counter[str], int]:
    """How often each test file came with the file's latest changes, and how many those are."""
    recent = list(islice(past.work_on(path or "", moment), RECENT_CHANGES))
    tests = (
        new
        for work in recent
        for _, new, edited in work.unit.files
        if edited and new and is_test(new) and not is_fixture(new)
    )
    counts = Counter(tests)
    # A test in another language comes along by chance more often than it runs the file.
    foreign = {test for test in counts if family_of(test) != family_of(path or "")}
    return Counter({t: n for t, n in counts.items() if t not in foreign or n >= FOREIGN_CHANGES}), len(recent)


def _came_often(companions: tuple[Counter[str], int], named: Sequence[str]) -> list[str]:
    counts, out_of = companions
    often = [test for test in counts if counts[test] >= max(2, USUAL_SHARE * out_of)]
    return sorted(often, key=lambda test: (-counts[test], test not in named, test))


def _usual(
    companions: tuple[Counter[str], int], named: Sequence[str], holds_tests: Callable[[str], bool], most: int
) -> Tests:
    """By history or, failing that, by name. A file with tests inside it is among its own `named`."""
    counts, out_of = companions
    if often := list(islice(filter(holds_tests, _came_often(companions, named)), most)):
        return Tests((), often, counts[often[0]], out_of)
    return Tests((), list(islice(filter(holds_tests, named), most)))


def usual_tests(workspace: Workspace, past: Past, moment: Moment, files: Sequence[str]) -> dict[str, Tests]:
    """For files as they stand in the work tree."""
    repository, root = workspace.require_repository(), workspace.root
    paths = {p for p in git.work_tree_paths(repository) if not is_test(p) or os.path.lexists(root / p)}
    staged = git.differences(repository, moment.base, None) if moment.base else []
    names, old_paths = Namesakes(paths), {new.path: old.path for old, new in staged}
    found = {}
    with open_contents(repository) as contents:

        @cache
        def holds_tests(path: str) -> bool:
            entry = git.Entry(path, REGULAR, IN_WORK_TREE)
            return path in paths and TestFile(entry, contents, workspace.cache).holds_tests

        for path, measurement in measure_paths(workspace, files, partial(file_source, root))[0].items():
            named = [*([path] if measurement.own_tests else []), *names.tests_of(path)]
            companions = _companions(past, moment, old_paths.get(path, path))
            found[path] = _usual(companions, named, holds_tests, MAX_USUAL)
    return found


class _Homes:
    """Where the first test of a file would go."""

    def __init__(self, paths: Collection[str], names: Namesakes) -> None:
        self._paths, self._names = paths, names
        self._patterns = cache(self._patterns_in)

    def _patterns_in(self, folder: str, extension: str) -> Counter[tuple[str, str]]:
        """What stands before and after a file's stem in the path of its test, for the files of one folder."""
        neighbours = (p for p in self._paths if p.endswith(extension) and dirname(p) == folder)
        found = Counter[tuple[str, str]]()
        for other in filterfalse(is_test, neighbours):
            for test in filter(is_named_as_test, self._names.tests_of(other)):
                start, stem, end = basename(test).partition(splitext(basename(other))[0])
                found.update([(join(dirname(test), start), end)] if stem else [])
        return found

    @cached_property
    def _one_test_a_folder(self) -> list[str]:
        tests = (path for path in self._paths if family_of(path) and is_test(path) and not is_fixture(path))
        return list({(dirname(test), family_of(test)): test for test in tests}.values())

    def of(self, path: str) -> str | None:
        """Named as most of its neighbours' tests are, or else the nearest folder."""
        stem, extension = splitext(basename(path))
        if extension in (".go", ".rs"):
            return path.removesuffix(".go") + "_test.go" if extension == ".go" else path
        for (start, end), _ in self._patterns(dirname(path), extension).most_common(1):
            return start + stem + end
        # The tests of another module are no home: the folder must branch off above the file.
        tests = (
            test
            for test in self._one_test_a_folder
            if family_of(test) == family_of(path) and is_within(path, frozenset({_module_of(dirname(test))}))
        )
        nearest = max(tests, key=lambda test: (nearness(path, test), -test.count("/")), default="")
        return f"{dirname(nearest)}/" if dirname(nearest) else None


@cache
def _module_of(folder: str) -> str:
    """The folder that holds the outermost folder of tests."""
    while folder and is_test(f"{folder}/any"):
        folder = dirname(folder)
    return folder


def _may_be_a_test(path: str) -> bool:
    """Scripts and data that a suite of another kind reads, as in `testscripts/`."""
    folders = dirname(path).lower().split("/")
    return (
        not language_of(path)
        and kind_by_path(path) != "test"
        and any(folder.startswith("test") for folder in folders)
    )


def tests_for(suite: Suite, files: Sequence[FileEdit]) -> Mapping[str, Tests]:
    scene, changed = suite.scene, list(_changed_tests(suite))
    deleted = {path for path, edit in suite.changed.items() if not edit.after.entry.is_file}
    names = Namesakes(suite.after.keys() | deleted)
    # We say that no test changed only if nothing that may be one did.
    paths = (each.new.path for each in suite.versions if each.new.is_file)
    maybe_tests = {*(test.path for test in changed), *filter(_may_be_a_test, paths)}
    new_homes = _Homes(suite.after, names)

    def tests(file: FileEdit) -> Tests:
        before, after = file.edit.before.own_tests, file.edit.after.own_tests
        namesakes, inside = names.tests_of(file.path), [file.path] if after else []
        companions = _companions(scene.past, scene.moment, file.old_path)
        often = _came_often(companions, namesakes)
        tied = [test for test in changed if test.path in (*namesakes, *often) or _calls(test, file)]
        tied.sort(
            key=lambda test: (test.path not in namesakes, test.path not in often, -len(test.added), test.path)
        )
        own = [*(inside if after != before else ()), *(test.path for test in tied)]
        # A hook says nothing of the tests of an old file whose tests changed, and so need parse none.
        if own and file.old_path and scene.run.view.is_hook:
            return Tests(own, home=next(filter(is_named_as_test, own), None))
        own = list(filter(suite.holds_tests, own))
        found = _usual(
            companions, [*inside, *namesakes], suite.holds_tests, 1 if scene.run.view.is_hook else MAX_USUAL
        )
        homes = [*own, *found.usual]
        home = homes[0] if homes else new_homes.of(file.path)
        lost = [test for test in namesakes if test in deleted and suite.changed[test].before.holds_tests]
        return found._replace(
            changed=own,
            deleted=[*lost, file.path] if before and not after else lost,
            others=len(maybe_tests.difference(own)),
            home=home,
            is_home_new=home not in suite.after,
            command=command_for(suite, {suite.file(suite.after[homes[0]]): ()}) if homes else None,
        )

    return {file.path: tests(file) for file in files}
