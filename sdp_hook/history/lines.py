"""Which commits each line of a file has been through, and so each of its functions."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from sdp_hook.history.log import WINDOW, YEAR
from sdp_hook.history.steps import Rewrite, Step, advance, mark_at


class Work(NamedTuple):
    """A unit that is not sweeping, once its patch has been read."""

    commit: str
    time: int
    is_fix: bool
    width: int


class Line(NamedTuple):
    writer: str = ""  # the last commit to write it, if that is known
    # The commits that wrote it, or the lines that it replaced.
    commits: frozenset[str] = frozenset()
    # Those that deleted code just above it.
    cuts: frozenset[str] = frozenset()


UNKNOWN = Line()
Lines = list[Line | None]


class FilePast(NamedTuple):
    """The past of one file's lines, as of the time `now`."""

    lines: Sequence[Line | None]
    work: Sequence[Work]  # all that edited its code, newest first
    known: Mapping[str, Work]  # by commit
    now: int

    def recent(self, commits: Iterable[str]) -> list[Work]:
        """The work of some commits, newest first, without any that is sweeping or older than the window."""
        found = (self.known[commit] for commit in set(commits) if commit in self.known)
        in_window = (work for work in found if work.time >= self.now - WINDOW)
        return sorted(in_window, key=lambda work: (-work.time, work.commit))

    def faded(self, work: Iterable[Work], half_life: int = YEAR) -> float:
        return sum(0.5 ** (max(self.now - w.time, 0) / half_life) / max(w.width, 1) ** 0.5 for w in work)

    def line(self, number: int) -> Line:
        return mark_at(self.lines, number - 1) or UNKNOWN

    def renumbered(self, earlier: Mapping[int, int]) -> "FilePast":
        """The past of another version of the file, given which line of this one each of its lines is."""
        lines: Lines = [None] * (max(earlier, default=0) + 1)
        for index, own in earlier.items():
            lines[index] = mark_at(self.lines, own)
        return self._replace(lines=lines)

    def through(self, numbers: Sequence[int], start: int) -> list[Work]:
        """The work on some lines of a function. What was cut above its first line was no part of it."""
        commits: set[str] = set()
        for number in numbers:
            if line := mark_at(self.lines, number - 1):
                commits |= line.commits if number == start else line.commits | line.cuts
        return self.recent(commits)


def _write(rewrite: Rewrite, before: Sequence[Line | None], after: Lines, counts: bool) -> None:
    own = frozenset([rewrite.by] if counts else ())
    # A formatter hands each line on as it was, and the pieces of a wrapped one follow their first.
    fresh = Line(rewrite.by, own) if counts else None
    for index in rewrite.written:
        after[index] = (
            Line(rewrite.by, own | old.commits, old.cuts)
            if (old := after[index]) and counts
            else old or fresh
        )
    for lost, successor in zip(rewrite.lost, rewrite.successors, strict=True):
        if successor is not None and (old := mark_at(before, lost)):
            new = after[successor] or old
            after[successor] = Line(new.writer, new.commits | old.commits, new.cuts | old.cuts)
    if not counts and len(sources := {mark_at(before, lost) for lost in rewrite.lost}) == 1:
        for index in rewrite.written:
            after[index] = next(iter(sources))
    if counts and not rewrite.written:
        after += [None] * (rewrite.end + 1 - len(after))
        below = after[rewrite.end] or UNKNOWN
        after[rewrite.end] = below._replace(cuts=below.cuts | own)


class Traced(NamedTuple):
    """A file as some landing left it."""

    lines: Lines
    editors: Sequence[str]  # every commit that has edited its code


UNTRACED = Traced([], ())


def after_steps(
    files: Mapping[str, Traced], steps: Sequence[Step], wanted: Iterable[str], ignored: Container[str]
) -> dict[str, Traced]:
    """The files at the wanted paths after one landing, given by path those that their lines come from."""
    found = {path: files.get(path, UNTRACED) for path in wanted}
    for step, before, after in advance({path: file.lines for path, file in files.items()}, steps):
        if step.new in found:
            editors = {rewrite.by for rewrite in step.rewrites if rewrite.by and rewrite.by not in ignored}
            for rewrite in step.rewrites:
                _write(rewrite, before, after, rewrite.by in editors)
            found[step.new] = Traced(after, (*files.get(step.old, UNTRACED).editors, *editors))
    return found
