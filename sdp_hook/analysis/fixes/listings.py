"""Finds a past commit's lines in today's version of a file, and says what a change does to them.

Both sides are read as a patch is, without a parser, so that the same line always reads the same.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from sdp_hook.diff.alignment import Ranges, differing_ranges, pairs_between
from sdp_hook.diff.layout import line_key
from sdp_hook.history.hunks import EDGE, PastHunk, statements
from sdp_hook.metrics.values import CodeLine

# Lines of this many characters are a commit's own wherever they stand. Shorter ones need a neighbour.
DISTINCTIVE = 24
# Of a hunk that was edited since, this much must be left to say that it is still there.
SHARE_LEFT = 0.25
CHARACTERS_LEFT = 60

Key = Callable[[CodeLine], str]


def tokens_of(line: CodeLine) -> list[str]:
    return re.findall(r"\w+|\S", line.text)


def is_like(one: CodeLine, other: CodeLine) -> bool:
    """Whether two lines share two thirds of their names and signs, as a line does with a rewording of it."""
    own, theirs = Counter(tokens_of(one)), Counter(tokens_of(other))
    return 3 * 2 * (own & theirs).total() >= 2 * (own.total() + theirs.total())


class Listing:
    """The statements of one version of a file, between two edges. A position is an index into `lines`."""

    def __init__(self, lines: Iterable[CodeLine], key: Key = line_key) -> None:
        self.lines, self.key = [EDGE, *lines, EDGE], key
        self.keys = list(map(key, self.lines))

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for at, key in enumerate(self.keys):
            found[key].append(at)
        return found

    def places(self, run: Sequence[CodeLine]) -> list[int]:
        """Where these lines stand in a row."""
        keys = list(map(self.key, run))
        return [at for at in self._positions.get(keys[0], ()) if self.keys[at : at + len(keys)] == keys]

    def homes(self, hunk: PastHunk) -> list[int]:
        """Where all the lines that a hunk wrote still stand."""
        places = self.places(hunk.now) if hunk.now else []
        if len(places) == 1 and sum(len(line_key(line)) for line in hunk.now) >= DISTINCTIVE:
            return places
        above, below = (line and self.key(line) for line in (hunk.above, hunk.below))
        return [at for at in places if self.keys[at - 1] == above or self.keys[at + len(hunk.now)] == below]

    def _run_around(self, keys: Sequence[str], index: int, at: int) -> range:
        back = on = 0
        while back < index and keys[index - back - 1] == self.keys[at - back - 1]:
            back += 1
        while index + on < len(keys) and keys[index + on] == self.keys[at + on]:
            on += 1
        return range(at - back, at + on)

    def written_by(self, hunk: PastHunk) -> set[int]:
        """The positions of those of a hunk's lines that are left.

        A line that the file holds twice could be anybody's, so it counts only beside one that is unique.
        """
        if len(homes := self.homes(hunk)) == 1:
            return set(range(homes[0], homes[0] + len(hunk.now)))
        keys, found = list(map(self.key, hunk.now)), set[int]()
        for index, key in enumerate(keys):
            if len(places := self._positions.get(key, [])) == 1 and places[0] not in found:
                found.update(self._run_around(keys, index, places[0]))
        enough = max(min(SHARE_LEFT * sum(map(len, keys)), CHARACTERS_LEFT), DISTINCTIVE / 2)
        return found if sum(len(self.keys[at]) for at in found) >= enough else set()


class ListingEdit:
    """How the statements of a file differ before and after a change."""

    def __init__(self, before: Listing, after: Listing) -> None:
        self.before, self.after = before, after
        self.ranges: list[Ranges] = list(differing_ranges(before.keys, after.keys))

    @cached_property
    def later(self) -> dict[int, int]:
        """The new position of each line that stays."""
        return dict(pairs_between(self.ranges, len(self.before.keys)))


class TextEdit:
    """The lines that differ between two versions of a file. Only those are read, so this costs little."""

    def __init__(self, before: bytes, after: bytes, language: str | None) -> None:
        self.language, self.before, self.after = language, before.split(b"\n"), after.split(b"\n")
        self.ranges = list(differing_ranges(self.before, self.after))
        self.lost = statements((self.before[at] for old, _ in self.ranges for at in old), language)
        self.gained = statements((self.after[at] for _, new in self.ranges for at in new), language)
        self._lost, self._gained = set(map(line_key, self.lost)), set(map(line_key, self.gained))

    def touches(self, hunks: Sequence[PastHunk]) -> bool:
        """Whether it takes out a line like one that a commit wrote, or puts in one that it removed."""
        wrote = {line_key(line) for hunk in hunks for line in hunk.now}
        removed = {line_key(line) for hunk in hunks for line in hunk.was}
        # When two lines change places, either may be said to have moved.
        both_reorder = bool(wrote) and wrote == removed and not self._lost.isdisjoint(self._gained)
        return both_reorder or not (wrote.isdisjoint(self._lost) and removed.isdisjoint(self._gained))
