"""Where two versions of a file differ by more than formatting."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from sdp_hook.diff.alignment import differing_ranges, pairs_between
from sdp_hook.diff.indentation import BLOCK_OPENERS, changed_block
from sdp_hook.diff.layout import bracket_balance, plain_lines, unwrapped
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine

# Whether a comma or bracket matters depends on the lines around it.
CONTEXT = 2

Ranges = tuple[range, range]


class Difference(NamedTuple):
    """Positions in each version's `code`."""

    old: range
    new: range
    rough: range  # `new`, before it was slid to fit the functions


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


def _beyond_wrapping(old: Sequence[str], new: Sequence[str], ignored: str) -> list[Ranges]:
    """`ignored` does not count at the end of a line."""

    def is_rewrapped(first: Ranges, last: Ranges) -> bool:
        was, now = (unwrapped(side[first[k].start : last[k].stop]) for k, side in enumerate((old, new)))
        return was.removesuffix(ignored) == now.removesuffix(ignored)

    ranges = list(differing_ranges(*([text.removesuffix(ignored) for text in side] for side in (old, new))))
    found, at = [], 0
    while at < len(ranges):
        # Pairing the wrong two braces cuts one re-wrapped statement in pieces.
        pieces = next(
            (n for n, last in enumerate(ranges[at : at + 3], 1) if is_rewrapped(ranges[at], last)), 0
        )
        if not pieces:
            found.append(ranges[at])
        at += pieces or 1
    return found


def _real_differences(old: Sequence[str], new: Sequence[str]) -> list[Ranges]:
    if unwrapped(old) == unwrapped(new):
        return []
    # An item added to a list gives the one before it a comma, which is no edit to that line.
    return _beyond_wrapping(old, new, f"{TOKEN_SEPARATOR},") or _beyond_wrapping(old, new, "")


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


def differences(old: Sequence[CodeLine], new: Sequence[CodeLine], language: str) -> list[Difference]:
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
    placed = [Difference(*ranges, right) for ranges, (_, right) in zip(found, rough, strict=True)]
    if language in BLOCK_OPENERS:
        for i, j in changed_block(old, new, dict(_unedited(old_texts, new_texts, found)), language):
            placed.append(Difference(range(i, i + 1), range(j, j + 1), range(j, j + 1)))
    return sorted(placed, key=lambda difference: difference.new.start)
