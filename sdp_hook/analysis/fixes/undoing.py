"""Compares a change with a fix line by line, to tell whether it undoes the fix.

A hunk of a fix counts as undone only if the code around it is still there, so removing a whole feature undoes
nothing.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

from sdp_hook.analysis.contents import Contents, statements, word_set
from sdp_hook.analysis.fixes.citations import cited_unit
from sdp_hook.analysis.fixes.hunk_digests import FileWork
from sdp_hook.analysis.run import Scene
from sdp_hook.diff.alignment import differing_ranges
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.imports import import_numbers
from sdp_hook.git.versions import Versions
from sdp_hook.metrics.owners import owner_by_line
from sdp_hook.metrics.values import Measurement
from sdp_hook.report import Revert

Lines = tuple[str, ...]
# Lines this long are the fix's own wherever they stand. Shorter ones need a neighbour to vouch for them.
DISTINCTIVE = 24
# A shorter name may mean different things in different files.
OWN_NAME = 16


class _Hunk(NamedTuple):
    """One place that a fix changed, with the line on each side."""

    above: str
    was: Lines
    now: Lines
    below: str


def _is_like(old: str, new: str) -> bool:
    """Whether a line keeps most of another's words, and adds few."""
    one, other = word_set(old), word_set(new)
    return 4 * len(one & other) >= 3 * len(one) and 3 * len(one & other) >= 2 * len(other)


class _Version:
    """The lines of one version of a file, between two empty ones that stand for its ends."""

    def __init__(self, path: str, text: str, measurement: Measurement) -> None:
        self._all, self.measurement = statements(path, text), measurement

    @cached_property
    def _code(self) -> dict[int, str]:
        numbers = {
            line.number + n for line in self.measurement.code for n in range(line.text.count("\n") + 1)
        }
        return {at + 1: text for at, text in self._all.items() if at + 1 in numbers}

    @cached_property
    def lines(self) -> Lines:
        return ("", *self._code.values(), "")

    @cached_property
    def not_code(self) -> set[str]:
        """Docstrings, the insides of comments and Rust's tests, which only a reader can tell from code."""
        return {*self._all.values()}.difference(self.lines)

    def number(self, at: int) -> int:
        return [1, *self._code][min(at, len(self._code))]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for at, line in enumerate(self.lines):
            found[line].append(at)
        return found

    def places(self, *run: str) -> list[int]:
        return [at for at in self._positions[run[0]] if self.lines[at : at + len(run)] == run]

    def only_supports(self, run: Lines) -> bool:
        """Imports and whole functions come and go with their callers, and alone say nothing of a fix."""
        imports, functions = import_numbers(self.measurement), self.measurement.functions
        for at in self.places(*run)[:1] if run else ():
            first, last = self.number(at), self.number(at + len(run) - 1)
            return first in imports or any(first <= function.start <= last for function in functions)
        return False


class _File:
    def __init__(self, file: FileEdit, before: str, after: str) -> None:
        self.path, self.old_path = file.path, file.old_path or ""
        self.before = _Version(file.path, before, file.edit.before)
        self.after = _Version(file.path, after, file.edit.after)
        old, new = self.before.lines, self.after.lines
        self.hunks = [(old[a.start : a.stop], new[b.start : b.stop]) for a, b in differing_ranges(old, new)]

    def _newly_at(self, *run: str) -> int | None:
        places = self.after.places(*run)
        return places[0] if len(places) > len(self.before.places(*run)) else None

    def _edited(self, line: str) -> str:
        """What a line became, if the change edits it and keeps most of its words. A merge's conflicts do."""
        rivals = (new for was, now in self.hunks if line in was and len(now) < len(was) for new in now)
        return next((new for new in rivals if _is_like(line, new)), line)

    def homes(self, hunk: _Hunk) -> list[int]:
        """Where the lines that the fix wrote stood before the change."""
        lines, size = self.before.lines, len(hunk.now)
        places = self.before.places(*hunk.now) if hunk.now else []
        if len(places) == 1 and sum(map(len, hunk.now)) >= DISTINCTIVE:
            return places
        return [at for at in places if lines[at - 1] == hunk.above or lines[at + size] == hunk.below]

    def undone_at(self, hunk: _Hunk) -> int | None:
        """Where the new version reads as the file did before this hunk of the fix."""
        was, now, lines = hunk.was, hunk.now, self.before.lines
        around = [(lines[max(at - 2, 0) : at], lines[at + len(now) :][:2]) for at in self.homes(hunk)]
        for above, below in around if now else [((hunk.above,), (hunk.below,))]:
            fixed = (above[-1], *now, below[0])
            if now and len(self.after.places(*fixed)) >= len(self.before.places(*fixed)):
                continue
            # One neighbour vouches for lines that come back. Where none do, both neighbours must meet.
            sides = [(above[-1:], ()), ((), below[:1])] if was else [(above[-1:], below[:1]), (above, below)]
            for up, down in sides:
                run = (*up, *was, *down) if was else map(self._edited, (*up, *down))
                if (at := self._newly_at(*run)) is not None:
                    return at + len(up)
        return None


def _words(lines: Collection[str]) -> set[str]:
    """Short ones, such as `if` and `not`, are in any new code."""
    return set(re.findall(r"\w{4,}", " ".join(lines)))


def _lives_on(undone: Sequence[_Hunk], earlier: Lines, files: Collection[_File]) -> bool:
    """Whether the change does the fix's work in another place or in other words."""
    put_back = {line for hunk in undone for line in hunk.was}
    written = {line for hunk in undone for line in hunk.now} - put_back
    brought = _words(written) - _words(earlier)
    added = [{*now} - put_back - {*was} for file in files for was, now in file.hunks]
    deleted = [line for line in written if len(line.strip()) >= DISTINCTIVE and not put_back]
    if deleted and all(any(_is_like(line, new) for lines in added for new in lines) for line in deleted):
        return True
    if brought:
        return 2 * len(brought & _words([line for lines in added for line in lines])) >= len(brought)
    return bool(_words(written)) and any(_words(written) <= _words(lines) for lines in added)


def _goes_with_a_feature(undone: Sequence[_Hunk], own: Collection[str], files: Collection[_File]) -> bool:
    """Whether the fix's lines use a long name that the change wipes out, in other files too."""
    names = {name for hunk in undone for name in _words(hunk.now) if len(name) >= OWN_NAME}
    names &= _words(
        [line for file in files if file.old_path not in own for was, _ in file.hunks for line in was]
    )
    return bool(names and names - _words([line for file in files for line in file.after.lines]))


def _hunks_of(earlier: Lines, later: Lines) -> Iterator[_Hunk]:
    for was, now in differing_ranges(earlier, later):
        yield _Hunk(
            later[now.start - 1], earlier[was.start : was.stop], later[now.start : now.stop], later[now.stop]
        )


def _revert(
    scene: Scene, contents: Contents, file: _File, work: FileWork, files: Collection[_File]
) -> Revert | None:
    unit, name = work
    commit, old_name = unit.commit, next(old for old, new, _ in unit.files if new == name)
    texts = contents.at(unit.parent or f"{commit}^", old_name), contents.at(commit, name)
    if not old_name or texts[0] is None or texts[1] is None:
        return None
    not_code = file.before.not_code | file.after.not_code
    earlier, later = (
        ("", *filterfalse(not_code.__contains__, statements(name, text or "").values()), "") for text in texts
    )
    hunks = list(_hunks_of(earlier, later))
    undone = {hunk: at for hunk in hunks if (at := file.undone_at(hunk)) is not None}
    if not undone or _lives_on(list(undone), earlier, files):
        return None
    central = [h for h in hunks if not (file.before.only_supports(h.now) or file.after.only_supports(h.was))]
    admits = scene.run.workspace.selection.admits
    own = {new for old, new, edited in unit.files if edited and old and admits(new)} - {name}
    if _goes_with_a_feature(list(undone), {*own, file.old_path}, files):
        return None
    is_all = len(undone) == len({*hunks})
    hits = [hunk for hunk in central if hunk in undone]
    is_all_here = is_all and own <= {each.old_path for each in files}
    if not ((hits and 2 * len(hits) >= len(central)) or is_all_here):
        return None
    line = file.after.number(undone[(hits or [*undone])[0]])
    functions = file.after.measurement.functions
    owner = owner_by_line(functions).get(line)
    fix = cited_unit(scene, unit)._replace(
        function=None if owner is None else functions[owner].qualified_name,
        lines=sum(len(hunk.now) for hunk in undone),
        is_whole=is_all or len(hits) == len(central),
    )
    return Revert(fix, line)


def confirmed(
    scene: Scene,
    contents: Contents,
    edits: Sequence[FileEdit],
    versions: Sequence[Versions],
    suspects: Sequence[tuple[str, FileWork]],
) -> dict[str, Revert]:
    """For each path, the first of its suspects that the change does revert."""
    listed, found = {each.new.path: each for each in versions}, {}
    files = {
        edit.path: _File(
            edit, contents.of(listed[edit.path].old) or "", contents.of(listed[edit.path].new) or ""
        )
        for edit in edits
    }
    for path, work in suspects:
        revert = path not in found and _revert(scene, contents, files[path], work, files.values())
        if revert and scene.past.is_real_fix(work[0]):
            found[path] = revert
    return found
