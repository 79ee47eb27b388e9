"""What a change does to a file's code, leaving out comments, layout and lines that only moved."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Measurement

# What formatters add, drop or swap.
_LAYOUT = str.maketrans({"'": '"'} | dict.fromkeys(f"(),; \n{TOKEN_SEPARATOR}"))
# Between files, a shorter line (`}`, `return`) is more likely a coincidence than a move.
SHORTEST_MOVED_LINE = 8
MAX_ALIGNMENT_DEPTH = 12


@dataclass(frozen=True)
class Hunk:
    removed: Sequence[CodeLine]
    added: Sequence[CodeLine]
    # The line of the new file that the hunk starts at, or follows if it only removes.
    anchor: CodeLine | None


@dataclass(frozen=True)
class Edit:
    before: Measurement
    after: Measurement
    hunks: Sequence[Hunk]

    @property
    def added(self) -> list[CodeLine]:
        return [line for hunk in self.hunks for line in hunk.added]

    @property
    def removed(self) -> list[CodeLine]:
        return [line for hunk in self.hunks for line in hunk.removed]

    @property
    def size(self) -> int:
        return sum(len(hunk.added) + len(hunk.removed) for hunk in self.hunks)


def line_key(line: CodeLine) -> str:
    return line.text.translate(_LAYOUT)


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


def differing_ranges(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Patience diff. `difflib` is quadratic on many small edits, and git cannot compare tokens."""

    def split(left: range, right: range, depth: int) -> Iterator[tuple[range, range]]:
        while left and right and old[left[0]] == new[right[0]]:
            left, right = left[1:], right[1:]
        while left and right and old[left[-1]] == new[right[-1]]:
            left, right = left[:-1], right[:-1]
        anchors = []
        if left and right and depth < MAX_ALIGNMENT_DEPTH:
            in_old, in_new = Counter(old[left.start : left.stop]), Counter(new[right.start : right.stop])
            unique = {new[j]: j for j in right if in_new[new[j]] == 1 == in_old[new[j]]}
            anchors = _longest_rising([(i, unique[old[i]]) for i in left if old[i] in unique])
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


def _keyed(measurement: Measurement) -> tuple[list[CodeLine], list[str]]:
    pairs = [(line, key) for line in measurement.code if (key := line_key(line))]
    return [line for line, _ in pairs], [key for _, key in pairs]


def _without(lines: Sequence[CodeLine], unwanted: Counter[str]) -> list[CodeLine]:
    """Drop each unwanted line as many times as it is counted, using the count up."""
    kept = []
    for line in lines:
        key = line_key(line)
        if unwanted[key] > 0:
            unwanted[key] -= 1
        else:
            kept.append(line)
    return kept


def without_moves(edits: Sequence[Edit], shortest: int = SHORTEST_MOVED_LINE) -> list[Edit]:
    """Leave out lines that the edits, taken together, both remove and add."""
    added = Counter(key for edit in edits for key in map(line_key, edit.added) if len(key) >= shortest)
    arrived = added & Counter(line_key(line) for edit in edits for line in edit.removed)
    left = arrived.copy()

    def remaining(edit: Edit) -> Edit:
        hunks = (Hunk(_without(h.removed, left), _without(h.added, arrived), h.anchor) for h in edit.hunks)
        return replace(edit, hunks=[hunk for hunk in hunks if hunk.added or hunk.removed])

    return [remaining(edit) for edit in edits] if arrived else list(edits)


def edit_between(before: Measurement, after: Measurement) -> Edit:
    (old_lines, old_keys), (new_lines, new_keys) = _keyed(before), _keyed(after)
    hunks = []
    if "".join(old_keys) != "".join(new_keys):
        for left, right in differing_ranges(old_keys, new_keys):
            if "".join(old_keys[left.start : left.stop]) != "".join(new_keys[right.start : right.stop]):
                anchor = new_lines[right.start if right else max(right.start - 1, 0)] if new_lines else None
                hunks.append(
                    Hunk(old_lines[left.start : left.stop], new_lines[right.start : right.stop], anchor)
                )
    return without_moves([Edit(before, after, hunks)], shortest=0)[0]


def own_part(edit: Edit, other_parent: Measurement) -> Edit:
    """Of a merge's edit, what differs from the other parent too: the rest is that branch's work."""
    against_other = edit_between(other_parent, edit.after)
    added, removed = set(against_other.added), set(map(line_key, against_other.removed))
    hunks = (
        Hunk(
            [x for x in hunk.removed if line_key(x) in removed],
            [x for x in hunk.added if x in added],
            hunk.anchor,
        )
        for hunk in edit.hunks
    )
    return replace(edit, hunks=[hunk for hunk in hunks if hunk.added or hunk.removed])
