"""Which files, functions and changes a fix came back to within a year.

A label says that a commit whose message reads as a fix touched the code. It does not say that the code
held the bug, and a bug that nobody fixed has no label.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from sdp_hook.history.log import YEAR, Landing
from sdp_hook.history.steps import NO_HEIR, Rewrite, Step, advance, mark_at

HORIZON = YEAR

Steps = Sequence[tuple[Landing, Sequence[Step]]]


class Origin(NamedTuple):
    """One file's part in one landing."""

    commit: str
    time: int
    path: str


class Blame(NamedTuple):
    # The fix rewrote a line of the change, only added next to one, or wrote where it had deleted.
    kind: Literal["rewritten", "bordered", "restored"]
    line: int  # as numbered when it was written
    fix: str


class _Owner(NamedTuple):
    origin: Origin | None = None
    line: int = 0
    cut_above: Origin | None = None


def _blamed(
    rewrite: Rewrite, before: Sequence[_Owner | None], after: Sequence[_Owner | None]
) -> Iterable[tuple[Origin | None, Blame]]:
    lost = [owner for index in rewrite.lost if (owner := mark_at(before, index))]
    above, below = mark_at(after, rewrite.start - 1), mark_at(after, rewrite.end)
    yield from ((owner.origin, Blame("rewritten", owner.line, rewrite.by)) for owner in lost)
    if not rewrite.lost:
        for owner in filter(None, (above, below)):
            yield owner.origin, Blame("bordered", owner.line, rewrite.by)
    if rewrite.written:
        yield from (
            (owner.cut_above, Blame("restored", 0, rewrite.by)) for owner in filter(None, (*lost, below))
        )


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
                    for origin, blame in _blamed(rewrite, before, after):
                        if origin and origin != own and landing.time <= origin.time + HORIZON:
                            found[origin].add(blame)
                if not rewrite.by or rewrite.by in ignored:
                    for lost, heir in zip(rewrite.lost, rewrite.heirs, strict=True):
                        if heir != NO_HEIR:
                            after[heir] = mark_at(before, lost)
                elif rewrite.written:
                    for index in rewrite.written:
                        after[index] = _Owner(own, index + 1)
                elif step.new:
                    after += [None] * (rewrite.end + 1 - len(after))
                    after[rewrite.end] = (after[rewrite.end] or _Owner())._replace(cut_above=own)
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
                for lost, heir in zip(rewrite.lost, rewrite.heirs, strict=True):
                    if heir != NO_HEIR:
                        after[heir] = mark_at(before, lost)
                if rewrite.by in fixes:
                    edited = {mark_at(before, index) for index in rewrite.lost} | {
                        after[i] for i in rewrite.written
                    }
                    for function in edited:
                        if function is not None:
                            found[function].add(rewrite.by)
    return found
