"""Finds runs of lines that left one place and came to another, in measured files and in patches alike."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sdp_hook.diff.layout import line_key
from sdp_hook.metrics.values import CodeLine

# A shorter run is more likely a coincidence than a move.
SHORTEST_RUN = 3
FEWEST_CHARACTERS = 24
# A move carries on past this many lines that were edited on the way.
MAX_GAP = 3
# Boilerplate can be removed in thousands of places. Trying each would be quadratic.
MAX_RIVALS = 8


class FileLine(NamedTuple):
    file: int  # a position in the caller's list of files
    hunk: int  # and one among the hunks of all the files
    line: CodeLine


class _Side:
    """The removed or the added lines. `blank` matches nothing: it ends each run, and hides what is taken."""

    def __init__(self, runs: Iterable[tuple[int, Sequence[CodeLine]]], blank: bytes) -> None:
        self.blank = blank  # bytes, since a line could hold any text
        self.keys: list[str | bytes] = [blank]
        self.lines: dict[int, FileLine] = {}
        for hunk, (file, lines) in enumerate(runs):
            self.lines.update(enumerate([FileLine(file, hunk, line) for line in lines], len(self.keys)))
            self.keys += [*map(line_key, lines), blank]

    def take(self, span: range) -> list[FileLine]:
        self.keys[span.start : span.stop] = [self.blank] * len(span)
        return [self.lines[at] for at in span]

    def following(self, start: int) -> range:
        """The next few positions in the same run."""
        return range(start, start + [*self.keys[start : start + MAX_GAP + 1], self.blank].index(self.blank))


def find_moves(
    removed: Iterable[tuple[int, Sequence[CodeLine]]],
    added: Iterable[tuple[int, Sequence[CodeLine]]],
    stands_alone: Callable[[FileLine], bool],
    may_move: Callable[[FileLine, FileLine], bool] = lambda source, target: True,
) -> Iterator[tuple[FileLine, FileLine]]:
    """Takes the two sides of the same hunks, each with its file. Gives each moved line's two places.

    A run of any length has moved if one of its lines `stands_alone`, as an import or a signature does.
    """
    old = _Side(removed, b"old")
    if not old.lines:
        return
    new, places = _Side(added, b"new"), defaultdict(list)
    for source in reversed(old.lines):
        places[old.keys[source]].append(source)

    def run_around(source: int, target: int) -> tuple[range, range]:
        back = on = 0
        while old.keys[source - back - 1] == new.keys[target - back - 1]:
            back += 1
        while old.keys[source + on] == new.keys[target + on]:
            on += 1
        return range(source - back, source + on), range(target - back, target + on)

    def is_telling(span: range) -> bool:
        is_long = len(span) >= SHORTEST_RUN and sum(len(new.keys[at]) for at in span) >= FEWEST_CHARACTERS
        return is_long or any(stands_alone(new.lines[at]) for at in span)

    next_sources = next_targets = range(0)
    for target in new.lines:
        rivals = places.get(new.keys[target], [])
        while rivals and old.keys[rivals[-1]] == old.blank:
            rivals.pop()
        carrying_on = next_sources if target in next_targets else ()
        runs = [
            run_around(source, target)
            for source in (*carrying_on, *rivals[: -MAX_RIVALS - 1 : -1])
            if old.keys[source] == new.keys[target]
            and old.lines[source].hunk != new.lines[target].hunk
            and may_move(old.lines[source], new.lines[target])
        ]
        if runs := [(left, right) for left, right in runs if left.start in carrying_on or is_telling(right)]:
            left, right = max(runs, key=lambda run: len(run[0]))
            yield from zip(old.take(left), new.take(right), strict=True)
            next_sources, next_targets = old.following(left.stop), new.following(right.stop)
