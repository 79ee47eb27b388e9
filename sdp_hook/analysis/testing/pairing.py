"""Whether a change brought tests for a file and, if not, which test file usually comes with it."""

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from posixpath import basename

from sdp_hook import git
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.testing.names import Namesakes, is_test, words_of
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.proposals import Moment
from sdp_hook.diff.touched import touched_functions
from sdp_hook.errors import Unreadable
from sdp_hook.git.versions import Versions
from sdp_hook.history.past import Past
from sdp_hook.metrics.files import measure_paths
from sdp_hook.metrics.measuring import file_source
from sdp_hook.report import Tests
from sdp_hook.sources.work_tree import read_entry
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.text import source_text

RECENT_CHANGES = 20
# Less often than this, a test file came along by chance.
USUAL_SHARE = 0.25
MAX_USUAL = 2
MAX_TESTS_READ = 200


def _added_words(scene: Scene, tests: Sequence[Versions]) -> dict[str, set[str]]:
    repository, found = scene.run.workspace.require_repository(), {}
    with git.open_blobs(repository) as blobs:
        for new, old, *_ in tests[:MAX_TESTS_READ]:
            with suppress(Unreadable):
                after = read_entry(repository.root, blobs, new)
                before = blobs.read(old.blob) if old.mode != git.ABSENT else b""
                added = {*source_text(after).split("\n")} - {*source_text(before).split("\n")}
                found[new.path] = set(re.findall(r"\w+", " ".join(added)))
    return found


def _names_in(file: FileEdit) -> set[str]:
    """What a test of the change would mention. A short plain word, such as `get`, could be about anything."""
    names = {basename(file.path).partition(".")[0]}
    for each in touched_functions(file.edit):
        names.update(re.findall(r"\w+", each.after.qualified_name))
    telling = (
        name for name in names if len(words_of(name)) > 1 or (len(name) >= 6 and not name.startswith("__"))
    )
    return {name for name in telling if name != "anonymous"}


def _companions(past: Past, moment: Moment, path: str | None) -> tuple[Counter[str], int]:
    """How often each test file came with the file's latest changes, and how many those are."""
    recent = list(islice(past.work_on(path or "", moment), RECENT_CHANGES))
    tests = (
        new for unit, _ in recent for _, new, edited, *_ in unit.files if edited and new and is_test(new)
    )
    return Counter(tests), len(recent)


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


def tests_for(scene: Scene, files: Sequence[FileEdit], versions: Sequence[Versions]) -> Mapping[str, Tests]:
    repository, base = scene.run.workspace.require_repository(), scene.moment.base
    edited = [
        v for v in versions if v.new.mode != git.ABSENT and v.new.blob != v.old.blob and is_test(v.new.path)
    ]
    changed = {each.new.path for each in edited}
    deleted = {each.old.path for each in versions if each.new.mode == git.ABSENT}
    paths = {entry.path for entry in git.tree_entries(repository, base)} if base else set()
    paths -= {each.old.path for each in versions}
    paths |= {each.new.path for each in versions if each.new.mode != git.ABSENT}
    names, words = Namesakes(paths | deleted), _added_words(scene, edited)

    def tests(file: FileEdit) -> Tests:
        before, after = file.edit.before.own_tests, file.edit.after.own_tests
        namesakes, inside = names.tests_of(file.path), [file.path] if after else []
        named = [test for test in namesakes if test in paths]
        found = _usual(_companions(scene.past, scene.moment, file.old_path), paths, inside, named)
        related = {*named, *(found.usual if found.came_with else ())}
        mentioned = _names_in(file) if words else set()
        own = [test for test in sorted(changed) if test in related or mentioned & words.get(test, set())]
        return found._replace(
            changed=[*(inside if after != before else ()), *own],
            deleted=[test for test in namesakes if test in deleted]
            + [file.path] * bool(before and not after),
            usual=found.usual[:MAX_USUAL],
            others=len(changed) - len(own),
        )

    return {file.path: tests(file) for file in files}
