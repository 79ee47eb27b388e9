"""Lines up two lists of lines or tokens."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, compress, count
from operator import ne

MAX_ALIGNMENT_DEPTH = 12

# Some positions in the old list, and those in the new list that stand in their place.
Ranges = tuple[range, range]


def _longest_rising(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    tails: list[int] = []
    ends: list[int] = []
    previous = []
    for index, (_, position) in enumerate(pairs):
        length = bisect_left(tails, position)
        previous.append(ends[length - 1] if length else -1)
        tails[length : length + 1], ends[length : length + 1] = [position], [index]
    kept, index = [], ends[-1] if ends else -1
    while index >= 0:
        kept.append(pairs[index])
        index = previous[index]
    return kept[::-1]


def _anchors(
    old: Sequence[Hashable], left: range, new: Sequence[Hashable], right: range
) -> list[tuple[int, int]]:
    in_old, in_new = Counter(old[left.start : left.stop]), Counter(new[right.start : right.stop])
    if unique := {new[j]: j for j in right if in_new[new[j]] == 1 == in_old[new[j]]}:
        return _longest_rising([(i, unique[old[i]]) for i in left if old[i] in unique])
    # In repetitive code nothing is unique, but what is as frequent as before pairs off in order.
    places: dict[Hashable, list[int]] = {text: [] for text, times in in_new.items() if in_old[text] == times}
    for j in reversed(right):
        if new[j] in places:
            places[new[j]].append(j)
    return _longest_rising([(i, places[old[i]].pop()) for i in left if old[i] in places])


def _shared(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    """How many items the two start with alike."""
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def differing_ranges(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Ranges]:
    """Patience diff. `difflib` is quadratic on many small edits, and git cannot compare tokens."""

    def split(left: range, right: range, depth: int) -> Iterator[Ranges]:
        head = _shared(old[left.start : left.stop], new[right.start : right.stop])
        left, right = left[head:], right[head:]
        tail = _shared(old[left.start : left.stop][::-1], new[right.start : right.stop][::-1])
        left, right = left[: len(left) - tail], right[: len(right) - tail]
        anchors = []
        if left and right and depth < MAX_ALIGNMENT_DEPTH:
            anchors = _anchors(old, left, new, right)
        if not anchors:
            if left or right:
                yield left, right
            return
        i, j = left.start, right.start
        for next_i, next_j in [*anchors, (left.stop, right.stop)]:
            if i < next_i or j < next_j:
                yield from split(range(i, next_i), range(j, next_j), depth + 1)
            i, j = next_i + 1, next_j + 1

    return split(range(len(old)), range(len(new)), 0)


def in_order(*lists: Iterable[Ranges]) -> list[Ranges]:
    return sorted(chain(*lists), key=lambda ranges: (ranges[0].start, ranges[1].start))


def pairs_between(ranges: Iterable[Ranges], old_size: int) -> Iterator[tuple[int, int]]:
    """The old and new position of everything that the differing ranges leave out."""
    i = j = 0
    for left, right in ranges:
        yield from zip(range(i, left.start), range(j, right.start), strict=True)
        i, j = left.stop, right.stop
    yield from ((i + step, j + step) for step in range(old_size - i))
