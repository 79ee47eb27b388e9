"""Whether a change brought tests for a file and, if not, which test file usually comes with it."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import filterfalse, islice
from posixpath import basename, dirname, join, splitext
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.contents import word_set
from sdp_hook.analysis.testing.commands import command_for
from sdp_hook.analysis.testing.names import (
    Namesakes,
    family_of,
    is_fixture,
    is_named_as_test,
    is_runnable,
    is_test,
    nearness,
    words_of,
)
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.proposals import Moment
from sdp_hook.diff.touched import touched_functions
from sdp_hook.history.past import Past
from sdp_hook.metrics.files import measure_paths
from sdp_hook.metrics.measuring import file_source
from sdp_hook.report import Tests, is_within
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
        v
        for v in suite.changed.values()
        if v.new.is_file and v.new.blob != v.old.blob and is_test(v.new.path)
    )
    for index, file in enumerate(edited):
        is_read = index < MAX_TESTS_READ and not is_fixture(file.new.path)
        added, whole = (suite.added_text(file), suite.contents.of(file.new) or "") if is_read else ("", "")
        used = re.findall(r"\b\w+(?=\(|\.\w|::)|(?<=[./])\w+", added)
        yield _ChangedTest(file.new.path, word_set(added), {*used}, word_set(whole))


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
        for unit, _ in recent
        for _, new, edited, *_ in unit.files
        if edited and new and is_test(new) and is_runnable(new)
    )
    counts = Counter(tests)
    # A test in another language comes along by chance more often than it runs the file.
    foreign = {test for test in counts if family_of(test) != family_of(path or "")}
    return Counter({t: n for t, n in counts.items() if t not in foreign or n >= FOREIGN_CHANGES}), len(recent)


def _usual(
    companions: tuple[Counter[str], int], paths: Collection[str], inside: Sequence[str], named: Sequence[str]
) -> Tests:
    """By history or, failing that, the tests inside the file or those named after it."""
    counts, out_of = companions
    often = [test for test in counts if test in paths and counts[test] >= max(2, USUAL_SHARE * out_of)]
    often.sort(key=lambda test: (-counts[test], test not in named, test))
    return Tests((), often, counts[often[0]], out_of) if often else Tests((), inside or named)


def usual_tests(workspace: Workspace, past: Past, moment: Moment, files: Sequence[str]) -> dict[str, Tests]:
    """For files as they stand in the work tree."""
    repository, root = workspace.require_repository(), workspace.root
    paths = {p for p in git.work_tree_paths(repository) if not is_test(p) or os.path.lexists(root / p)}
    staged = git.differences(repository, moment.base, None) if moment.base else []
    names, old_paths = Namesakes(paths), {new.path: old.path for old, new in staged}
    found = {}
    for path, measurement in measure_paths(workspace, files, partial(file_source, root))[0].items():
        companions = _companions(past, moment, old_paths.get(path, path))
        tests = _usual(companions, paths, [path] if measurement.own_tests else [], names.tests_of(path))
        found[path] = tests._replace(usual=tests.usual[:MAX_USUAL])
    return found


def _new_home(path: str, suite: Suite, names: Namesakes) -> str | None:
    """For a file with no test: named as most of its neighbours' tests are, or else the nearest folder."""
    stem, extension = splitext(basename(path))
    if extension in (".go", ".rs"):
        return path.removesuffix(".go") + "_test.go" if extension == ".go" else path
    neighbours = (p for p in suite.after if dirname(p) == dirname(path) and p.endswith(extension))
    likely = Counter(
        join(dirname(test), basename(test).replace(own, stem, 1))
        for other in filterfalse(is_test, neighbours)
        for test in names.tests_of(other)
        if (own := splitext(basename(other))[0]) in basename(test) and is_named_as_test(test)
    )
    if likely:
        return likely.most_common(1)[0][0]
    # The tests of another module are no home: the folder must branch off above the file.
    tests = (
        test
        for test in suite.after
        if family_of(test) == family_of(path) and is_test(test) and not is_fixture(test)
        if is_within(path, frozenset({_module_of(test)}))
    )
    nearest = max(tests, key=lambda test: (nearness(path, test), -test.count("/")), default="")
    return f"{dirname(nearest)}/" if dirname(nearest) else None


def _module_of(test: str) -> str:
    """The folder that holds the outermost folder of tests."""
    folder = dirname(test)
    while folder and is_test(f"{folder}/any"):
        folder = dirname(folder)
    return folder


def tests_for(suite: Suite, files: Sequence[FileEdit]) -> Mapping[str, Tests]:
    scene, changed = suite.scene, list(_changed_tests(suite))
    deleted = {path for path, each in suite.changed.items() if not each.new.is_file}
    names = Namesakes(suite.after.keys() | deleted)

    def tests(file: FileEdit) -> Tests:
        before, after = file.edit.before.own_tests, file.edit.after.own_tests
        namesakes, inside = names.tests_of(file.path), [file.path] if after else []
        named = [test for test in namesakes if test in suite.after]
        found = _usual(_companions(scene.past, scene.moment, file.old_path), suite.after, inside, named)
        related = {*named, *(found.usual if found.came_with else ())}
        tied = [test for test in changed if test.path in related or _calls(test, file)]
        tied.sort(key=lambda test: (test.path not in related, -len(test.added), test.path))
        own = [*(inside if after != before else ()), *(test.path for test in tied)]
        # `test_base.py` looks like a helper, but not beside a `base.py`.
        homes = [t for t in (*own, *found.usual) if is_runnable(t) or (t in named and is_named_as_test(t))]
        home = homes[0] if homes else _new_home(file.path, suite, names)
        return found._replace(
            changed=own,
            deleted=[test for test in namesakes if test in deleted]
            + [file.path] * bool(before and not after),
            usual=found.usual[:MAX_USUAL],
            others=len({test.path for test in changed}.difference(own)),
            home=home,
            is_home_new=home not in suite.after,
            command=command_for(suite, homes[0]) if homes else None,
        )

    return {file.path: tests(file) for file in files}
