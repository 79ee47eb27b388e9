"""What a change does to a file's code, leaving out comments, formatting and blocks that only moved."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple

from sdp_hook.diff.alignment import differing_ranges, pairs_between
from sdp_hook.diff.gains import Part, lost_and_gained
from sdp_hook.diff.imports import only_sorted
from sdp_hook.diff.indentation import BLOCK_OPENERS, changed_block
from sdp_hook.diff.layout import bracket_balance, line_key, plain_lines, unwrapped
from sdp_hook.diff.moves import Side, strike_moves_between, strike_moves_within
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Measurement

# Whether a comma or bracket matters depends on the lines around it.
CONTEXT = 2
_PUNCTUATION = f"(),;{TOKEN_SEPARATOR}"

Ranges = tuple[range, range]


class Hunk(NamedTuple):
    removed: Sequence[CodeLine]
    added: Sequence[CodeLine]
    # The line of the new file that the hunk starts at, or follows if it only removes.
    anchor: CodeLine | None
    # The anchor before the hunk was slid to fit the functions. Stored models' `touched_cyclomatic` counts it.
    rough_anchor: CodeLine | None = None


class Edit:
    def __init__(self, before: Measurement, after: Measurement, hunks: Sequence[Hunk]) -> None:
        self.before, self.after = before, after
        self.hunks = [hunk for hunk in hunks if hunk.added or hunk.removed]
        self.added = [line for hunk in hunks for line in hunk.added]
        self.removed = [line for hunk in hunks for line in hunk.removed]
        self.size = len(self.added) + len(self.removed)

    @property
    def language(self) -> str:
        return self.after.language or self.before.language

    @cached_property
    def parts(self) -> list[tuple[list[Part], list[Part]]]:
        """For each hunk, what its removed lines lost and what its added lines gained."""
        return [lost_and_gained(hunk.removed, hunk.added, self.language) for hunk in self.hunks]

    @cached_property
    def gained(self) -> dict[int, int]:
        """For the number of each added line, how many tokens it gained."""
        counts = {part.line.number: len(part.tokens) for _, parts in self.parts for part in parts}
        return {line.number: counts.get(line.number, 0) for line in self.added}


def _stretches(old: Sequence[CodeLine], new: Sequence[CodeLine], ranges: Iterable[Ranges]) -> list[Ranges]:
    """Joins ranges whose contexts meet, and those that open and close one new pair of brackets."""
    stretches: list[Ranges] = []
    unclosed = 0
    for left, right in ranges:
        first = left, right
        if stretches and (unclosed or left.start - stretches[-1][0].stop <= 2 * CONTEXT):
            first = stretches.pop()
        stretches.append((range(first[0].start, left.stop), range(first[1].start, right.stop)))
        unclosed += sum(bracket_balance(new[at]) for at in right)
        unclosed -= sum(bracket_balance(old[at]) for at in left)
    return stretches


def _same_starts(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The lines that start at the same token, in two wrappings of the same code."""

    def starts(texts: Sequence[str]) -> dict[int, int]:
        offsets = accumulate((len(text) + bool(text) for text in texts), initial=0)
        return {offset: at for at, offset in reversed(list(zip(range(len(texts)), offsets, strict=False)))}

    new_starts = starts(new)
    return ((at, new_starts[offset]) for offset, at in starts(old).items() if offset in new_starts)


def _real_differences(old: Sequence[str], new: Sequence[str]) -> list[Ranges]:
    if unwrapped(old) == unwrapped(new):
        return []

    def found(old: Sequence[str], new: Sequence[str]) -> list[Ranges]:
        return [
            (left, right)
            for left, right in differing_ranges(old, new)
            if unwrapped(old[left.start : left.stop]).replace(comma, "")
            != unwrapped(new[right.start : right.stop]).replace(comma, "")
            or (len(left) == len(right) == 1)
        ]

    # An item added to a list gives the one before it a comma, which is no edit to that line.
    comma = f"{TOKEN_SEPARATOR},"
    lenient = found(*([text.removesuffix(comma) for text in side] for side in (old, new)))
    return lenient or list(differing_ranges(old, new))


def _slid(code: Sequence[CodeLine], span: range, room: range) -> int:
    """Among like lines, an insertion fits in several places. How far off is the one that cuts least?"""
    start, stop, up, down = span.start, span.stop, 0, 0
    while start + up > room.start and code[start + up - 1].text == code[stop + up - 1].text:
        up -= 1
    while stop + down < room.stop and code[start + down].text == code[stop + down].text:
        down += 1

    def cuts(at: int) -> bool:
        return 0 < at < len(code) and code[at - 1].function == code[at].function >= 0

    def cost(shift: int) -> tuple[int, ...]:
        first, last = code[start + shift], code[stop + shift - 1]
        ragged = (first.text[0] in ")]}") + (last.text[0] == "@")
        return cuts(start + shift) + cuts(stop + shift), ragged, first.indent, abs(shift)

    return min(range(up, down + 1), key=cost)


def _shifted(ranges: Ranges, old_by: int, new_by: int) -> Ranges:
    left, right = ranges
    return range(left.start + old_by, left.stop + old_by), range(right.start + new_by, right.stop + new_by)


def _fitted(old: Sequence[CodeLine], new: Sequence[CodeLine], found: Sequence[Ranges]) -> list[Ranges]:
    fitted = [(range(0), range(0))]
    for ranges, following in pairwise([*found, (range(len(old), 0), range(len(new), 0))]):
        shift = 0
        if not all(ranges):
            side = int(bool(ranges[1]))
            up, down = (
                min(ranges[k].start - fitted[-1][k].stop for k in (0, 1)),
                min(following[k].start - ranges[k].stop for k in (0, 1)),
            )
            span = ranges[side]
            shift = _slid((old, new)[side], span, range(span.start - up, span.stop + down))
        fitted.append(_shifted(ranges, shift, shift))
    return fitted[1:]


def _hunks(old: Sequence[CodeLine], new: Sequence[CodeLine], language: str) -> list[Hunk]:
    """Only the lines near a difference in the text are read closely, so a small edit costs little."""
    old_texts, new_texts = [line.text for line in old], [line.text for line in new]
    rough: list[Ranges] = []
    for left, right in _stretches(old, new, list(differing_ranges(old_texts, new_texts))):
        back, on = min(CONTEXT, left.start), min(CONTEXT, len(old) - left.stop)
        i, j = left.start - back, right.start - back
        old_texts[i : left.stop + on] = was = plain_lines(old[i : left.stop + on], language)
        new_texts[j : right.stop + on] = now = plain_lines(new[j : right.stop + on], language)
        if on and was[-on:] == now[-on:]:
            was, now = was[:-on], now[:-on]
        rough += [_shifted(ranges, i, j) for ranges in _real_differences(was, now)]
    found = _fitted(old, new, rough)

    def anchor(right: range) -> CodeLine:
        return new[right.start if right else max(right.start - 1, 0)]

    placed = [
        (b.start, Hunk(old[a.start : a.stop], new[b.start : b.stop], anchor(b), anchor(c)))
        for (a, b), (_, c) in zip(found, rough, strict=True)
    ]
    if language in BLOCK_OPENERS:
        pairs = dict(_unedited(old_texts, new_texts, found))
        placed += [(j, Hunk([old[i]], [new[j]], new[j])) for i, j in changed_block(old, new, pairs, language)]
    return [hunk for _, hunk in sorted(placed, key=itemgetter(0))]


def _unedited(old: list[str], new: list[str], edited: Sequence[Ranges]) -> Iterator[tuple[int, int]]:
    i = j = 0
    for left, right in [*edited, (range(len(old), 0), range(len(new), 0))]:
        was, now = old[i : left.start], new[j : right.start]
        if was == now:
            yield from zip(range(i, left.start), range(j, right.start), strict=True)
        else:
            ranges = list(differing_ranges(was, now))
            yield from ((i + a, j + b) for a, b in pairs_between(ranges, len(was)))
            for a, b in ranges:
                starts = _same_starts(was[a.start : a.stop], now[b.start : b.stop])
                yield from ((i + a.start + x, j + b.start + y) for x, y in starts)
        i, j = left.stop, right.stop


def _sides(file: int, edit: Edit) -> tuple[Side, Side]:
    return (
        Side(file, edit.before, [hunk.removed for hunk in edit.hunks]),
        Side(file, edit.after, [hunk.added for hunk in edit.hunks]),
    )


def _only(edit: Edit, removed: Callable[[CodeLine], object], added: Callable[[CodeLine], object]) -> Edit:
    hunks = [
        hunk._replace(removed=list(filter(removed, hunk.removed)), added=list(filter(added, hunk.added)))
        for hunk in edit.hunks
    ]
    return Edit(edit.before, edit.after, hunks)


def _remaining(edit: Edit, source: Side, target: Side) -> Edit:
    return _only(edit, lambda line: line.number in source.hunk_of, lambda line: line.number in target.hunk_of)


def without_moves(edits: Sequence[Edit]) -> list[Edit]:
    """Leave out the code that moved from one of these files to another."""
    if len(edits) < 2:
        return list(edits)
    sides = [_sides(file, edit) for file, edit in enumerate(edits)]
    strike_moves_between([source for source, _ in sides], [target for _, target in sides])
    return [_remaining(edit, *pair) for edit, pair in zip(edits, sides, strict=True)]


def _has_words(line: CodeLine) -> bool:
    return bool(line.text.strip(_PUNCTUATION))


def edit_between(before: Measurement, after: Measurement) -> Edit:
    old, new = before.code, after.code
    hunks = _hunks(old, new, after.language) if old and new else [Hunk(old, new, new[0] if new else None)]
    edit = Edit(before, after, hunks)
    if old and new and edit.hunks:
        source, target = _sides(0, edit)
        for side, numbers in zip((source, target), only_sorted(before, after), strict=True):
            side.strike([line for line in side.left() if line.number in numbers])
        strike_moves_within(source, target)
        edit = _remaining(edit, source, target)
    # A line of punctuation counts only where nothing else changed.
    worded = _only(edit, _has_words, _has_words)
    return worded if worded.hunks else edit


def own_part(edit: Edit, other_parent: Measurement) -> Edit:
    """Of a merge's edit, what differs from the other parent too: the rest is that branch's work."""
    against_other = edit_between(other_parent, edit.after)
    added, removed = set(against_other.added), set(map(line_key, against_other.removed))
    return _only(edit, lambda line: line_key(line) in removed, added.__contains__)
