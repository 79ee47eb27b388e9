"""The tokens that each edited line gained or lost. Type annotations and modifiers are not counted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.diff.alignment import differing_ranges
from sdp_hook.diff.annotations import working_tokens
from sdp_hook.metrics.values import CodeLine, Measurement

_UNCOUNTED = frozenset(")]},;")


class Part(NamedTuple):
    """What an added line gained, or a removed line lost."""

    line: CodeLine
    tokens: Sequence[str]
    share: float  # of the line's tokens


def _parts(lines: Sequence[CodeLine], tokens: list[list[str]], own: set[int]) -> Iterator[Part]:
    start = 0
    for line, listed in zip(lines, tokens, strict=True):
        found = [t for at, t in enumerate(listed, start) if at in own and t not in _UNCOUNTED]
        if found:
            yield Part(line, found, len(found) / sum(t not in _UNCOUNTED for t in listed))
        start += len(listed)


def _surplus(tokens: Sequence[str], span: range, others: Sequence[str]) -> Iterator[int]:
    available = Counter(others)
    for at in span:
        available[tokens[at]] -= 1
        if available[tokens[at]] < 0:
            yield at


def lost_and_gained(
    before: Measurement, removed: Sequence[CodeLine], after: Measurement, added: Sequence[CodeLine]
) -> tuple[list[Part], list[Part]]:
    """For one hunk. Closing brackets, commas and semicolons are left out."""
    old_lines, new_lines = list(working_tokens(before, removed)), list(working_tokens(after, added))
    old, new = ([token for line in lines for token in line] for lines in (old_lines, new_lines))
    lost: set[int] = set()
    gained: set[int] = set()
    for left, right in differing_ranges(old, new):
        lost.update(_surplus(old, left, new[right.start : right.stop]) if right else left)
        gained.update(_surplus(new, right, old[left.start : left.stop]) if left else right)
    return list(_parts(removed, old_lines, lost)), list(_parts(added, new_lines, gained))
