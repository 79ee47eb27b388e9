"""Which files, functions and changes a fix came back to within a year.

A label says that a commit whose message reads as a fix touched the code. It does not say that the code
held the bug, and a bug that nobody fixed has no label.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sdp_hook.history.log import YEAR, Landing
from sdp_hook.history.steps import Step, advance, mark_at

HORIZON = YEAR

Steps = Sequence[tuple[Landing, Sequence[Step]]]


class Origin(NamedTuple):
    """One file's part in one landing."""

    commit: str
    time: int
    path: str


class Blame(NamedTuple):
    """A fix rewrote or deleted this line of a change."""

    line: int  # as numbered when it was written
    fix: str


class _Owner(NamedTuple):
    origin: Origin
    line: int


def blame_changes(
    history: Steps, fixes: Collection[str], ignored: Collection[str]
) -> dict[Origin, set[Blame]]:
    """SZZ in one pass: track who owns each line, and blame the owner when a fix comes to it."""
    owners: dict[str, list[_Owner | None]] = {}
    found: dict[Origin, set[Blame]] = defaultdict(set)
    for landing, steps in history:
        for step, before, after in advance(owners, steps):
            own = Origin(landing.commit, landing.time, step.new)
            for rewrite in step.rewrites:
                if rewrite.by in fixes:
                    for origin, line in filter(None, (mark_at(before, index) for index in rewrite.lost)):
                        if origin != own and landing.time <= origin.time + HORIZON:
                            found[origin].add(Blame(line, rewrite.by))
                if not rewrite.by or rewrite.by in ignored:
                    for lost, successor in zip(rewrite.lost, rewrite.successors, strict=True):
                        if successor is not None:
                            after[successor] = mark_at(before, lost)
                else:
                    for index in rewrite.written:
                        after[index] = _Owner(own, index + 1)
    return found


def landings_on_fixes(history: Steps, fixes: Collection[str]) -> set[str]:
    """Those that remove a line which descends from a fix, or write beside one."""
    marks: dict[str, list[bool | None]] = {}
    found = set()
    for landing, steps in history:
        for step, before, after in advance(marks, steps):
            for rewrite in step.rewrites:
                beside = (mark_at(after, index + way) for index in rewrite.written for way in (-1, 1))
                if rewrite.by and (any(mark_at(before, index) for index in rewrite.lost) or any(beside)):
                    found.add(landing.commit)
                for index in rewrite.written:
                    after[index] = rewrite.by in fixes
                for lost, successor in zip(rewrite.lost, rewrite.successors, strict=True):
                    if successor is not None and mark_at(before, lost):
                        after[successor] = True
    return found


def files_later_fixed(later: Steps, fixes: Collection[str]) -> dict[str, set[str]]:
    """The fixes to each file, by the name that it had before the first of the later landings."""
    original: dict[str, str] = {}
    found: dict[str, set[str]] = defaultdict(set)
    for _, steps in later:
        names = [original.get(step.old, step.old) for step in steps]
        for step, name in zip(steps, names, strict=True):
            found[name].update(rewrite.by for rewrite in step.rewrites if rewrite.by in fixes)
            original[step.new] = name
        original.pop("", None)
    return found


def functions_later_fixed(
    later: Steps, fixes: Collection[str], owners: Mapping[str, Sequence[int | None]]
) -> dict[int, set[str]]:
    """The fixes to each function, given the number of the function that each line of some files is in."""
    files = {path: list(lines) for path, lines in owners.items()}
    found: dict[int, set[str]] = defaultdict(set)
    for _, steps in later:
        for step, before, after in advance(files, steps):
            for start, _, added in step.splices:
                # Whatever is put between two lines of a function is in that function.
                position = start + added
                if (around := mark_at(after, start - 1)) is not None and around == mark_at(after, position):
                    after[start:position] = [around if own is None else own for own in after[start:position]]
            for rewrite in step.rewrites:
                for lost, successor in zip(rewrite.lost, rewrite.successors, strict=True):
                    if successor is not None:
                        after[successor] = mark_at(before, lost)
                if rewrite.by in fixes:
                    edited = {mark_at(before, index) for index in rewrite.lost} | {
                        after[i] for i in rewrite.written
                    }
                    for function in edited:
                        if function is not None:
                            found[function].add(rewrite.by)
    return found
