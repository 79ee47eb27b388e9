"""Tells what was edited from what was only laid out anew, for measured files and for patches alike.

This goes by tokens, so what it sets aside is a discount and no proof. `strictness` has the last word on
whether a file is unchanged.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from sdp_hook.diff.alignment import Ranges, differing_ranges, in_order, pairs_between
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine

# A diff that pairs the wrong two braces cuts one re-wrapped statement into pieces, this many lines apart.
MAX_GAP = 3
MAX_PIECES = 8
STRING = r"""(?<!\\)(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`)"""
_OPTIONAL = rf"""(?sx) \{{\t?["'][ ]["']\t?\}}    # a space in JSX
    | u?({STRING})                                # only the quotes go
    | \b((?:class|new)\t[\w.\t]+)\(\t?\)          # only the brackets go
    | (\(\t?\))                                   # any other empty pair is a call, and stays
    | (return|yield)(?=\t?[;}}]|$)                # whether a value follows on the same line matters
    | [(),;|\\\t]"""
# With the digits and letters that formatters add to literals, or drop from them.
_EVER_FORMATTED = b" \t\n\"'`\\(){},;|.+0u"


class Comparison(NamedTuple):
    """Positions in two lists of lines. The lines that none of these hold are the same in both lists."""

    edited: list[Ranges]
    repunctuated: list[Ranges]  # line for line, with other brackets, commas or quotes
    rewrapped: list[Ranges]

    def same_lines(self, old_size: int) -> Iterator[tuple[int, int]]:
        return pairs_between(in_order(self.edited, self.repunctuated, self.rewrapped), old_size)


def line_key(line: CodeLine) -> str:
    """The line without its spacing, its style of quotes, and any separator at its end."""
    return line.text.replace(TOKEN_SEPARATOR, "").replace("'", '"').rstrip(",;")


def is_punctuation(line: CodeLine) -> bool:
    return not line.text.strip(f"(),;{TOKEN_SEPARATOR}")


def says_something(line: CodeLine) -> bool:
    """Which of two like brackets a commit wrote is a matter of opinion."""
    return bool(line.text.strip(f"{{}}[](),;\"'`{TOKEN_SEPARATOR}")) and line.text != "end"


def code_numbers(lines: Iterable[CodeLine]) -> set[int]:
    """Their numbers, with those of the lines that a long string runs over."""
    return {line.number + below for line in lines for below in range(line.text.count("\n") + 1)}


def outline(lines: Iterable[CodeLine]) -> bytes:
    """Quick and rough: code with another outline is surely edited, but code with the same may be too."""
    text = "".join([line.text for line in lines])
    # As bytes, since `str.translate` is many times slower on anything but ASCII.
    return text.encode(errors="replace").lower().translate(None, _EVER_FORMATTED)


def _bare(line: CodeLine) -> str:
    """What is left of a line however its statement is wrapped and punctuated."""

    def kept(match: re.Match[str]) -> str:
        if match[1]:
            return re.sub(r"""\\?["']""", '"', match[1][1:-1])
        return f"{match[4]};" if match[4] else (match[2] or match[3] or "").replace(TOKEN_SEPARATOR, "")

    return re.sub(_OPTIONAL, kept, line.text)


def is_same_code(old: Sequence[CodeLine], new: Sequence[CodeLine]) -> bool:
    return outline(old) == outline(new) and "".join(map(_bare, old)) == "".join(map(_bare, new))


def _relaid_pieces(old: Sequence[CodeLine], new: Sequence[CodeLine], pieces: Sequence[Ranges]) -> int:
    """How many of the pieces, counted from the first, together hold the same code on both sides. Else 0."""
    i, j = (side.start for side in pieces[0])
    end = i
    for count, (left, right) in enumerate(pieces, 1):
        if left.start - end > MAX_GAP:
            break
        if is_same_code(old[i : left.stop], new[j : right.stop]):
            return count
        end = left.stop
    return 0


def _in_another_block(
    old: Sequence[CodeLine], new: Sequence[CodeLine], pairs: dict[int, int]
) -> list[Ranges]:
    """Python statements whose indentation changed otherwise than that of the unedited line above them."""
    found: list[Ranges] = []
    for i, j in pairs.items():
        shift = new[j].indent - old[i].indent
        if not shift or pairs.get(i - 1) != j - 1:
            continue
        shift_above = new[j - 1].indent - old[i - 1].indent
        was, now = old[i].indent - old[i - 1].indent, new[j].indent - new[j - 1].indent
        starts_statement = new[j - 1].text[-1] not in ",([{\\" and new[j].text[0] not in ")]}\"'"
        if found and found[-1][0].stop == i and shift == shift_above:
            found[-1] = range(found[-1][0].start, i + 1), range(found[-1][1].start, j + 1)
        elif starts_statement and ((was < 0) != (now < 0) or (was < 0 and not shift_above)):
            found.append((range(i, i + 1), range(j, j + 1)))
    return found


def compare(
    old: Sequence[CodeLine], new: Sequence[CodeLine], where: Iterable[Ranges], language: str | None
) -> Comparison:
    """`where` holds every line that differs at all. Only those are read, so a small edit costs little."""
    pieces = [
        (left[a.start : a.stop], right[b.start : b.stop])
        for left, right in where
        for a, b in differing_ranges([line_key(old[i]) for i in left], [line_key(new[j]) for j in right])
    ]
    found, at = Comparison([], [], []), 0
    while at < len(pieces):
        count = _relaid_pieces(old, new, pieces[at : at + MAX_PIECES])
        first, last = pieces[at], pieces[at + max(count - 1, 0)]
        left, right = range(first[0].start, last[0].stop), range(first[1].start, last[1].stop)
        if not count:
            found.edited.append((left, right))
        elif len(left) == len(right) and all(
            _bare(old[i]) == _bare(new[j]) for i, j in zip(left, right, strict=True)
        ):
            found.repunctuated.append((left, right))
        else:
            found.rewrapped.append((left, right))
        at += count or 1
    if language == "python":
        found.edited.extend(_in_another_block(old, new, dict(found.same_lines(len(old)))))
    return found


def rewrapped_lines(old: Sequence[CodeLine], new: Sequence[CodeLine]) -> list[tuple[CodeLine, CodeLine]]:
    """For two layouts of the same code, pairs each line with the one on the other side in which it starts."""
    was, now = (list(accumulate((len(_bare(line)) for line in side[:-1]), initial=0)) for side in (old, new))
    pairs = {(bisect_right(was, start) - 1, j) for j, start in enumerate(now)}
    pairs |= {(i, bisect_right(now, start) - 1) for i, start in enumerate(was)}
    return [(old[i], new[j]) for i, j in sorted(pairs) if old and new]
