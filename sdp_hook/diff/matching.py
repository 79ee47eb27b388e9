"""Which lines of one version of a file are which of another."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from sdp_hook.diff.alignment import differing_ranges, pairs_between

# Only so many of the lines that hold a name get its vote, or a common name would take quadratic time.
MAX_HOLDERS = 8


def successors(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Where some lines were replaced by others, the index of the new line that took each old one's place.

    It goes by position if that leaves no doubt, and otherwise by the names that two lines share.
    """
    if len(old) == len(new) or len(new) == 1:
        return {i: min(i, len(new) - 1) for i in range(len(old))}
    if not (old and new):
        return {}
    names = re.compile(r"\w{3,}").findall
    holders = defaultdict(list)
    for j, text in enumerate(new):
        for name in set(names(text)):
            holders[name].append(j)
    found = {}
    for i, text in enumerate(old):
        own = dict.fromkeys(names(text))
        votes = Counter(j for name in own for j in holders[name][:MAX_HOLDERS])
        if votes and 2 * votes[likeliest := max(votes, key=votes.__getitem__)] >= len(own):
            found[i] = likeliest
    return found


def matching_lines(old: Sequence[str], new: Sequence[str], *, replaced: bool = False) -> dict[int, int]:
    """From indexes in `new` to those in `old`. With `replaced`, also the lines that took others' places."""
    ranges = list(differing_ranges(old, new))
    found = {j: i for i, j in pairs_between(ranges, len(old))}
    for left, right in ranges if replaced else ():
        for i, j in successors(old[left.start : left.stop], new[right.start : right.stop]).items():
            found.setdefault(right[j], left[i])
    return found


def renumbering(old: Sequence[str], new: Sequence[str]) -> Callable[[int], int]:
    """From the number of an old line to its new one. A line that is gone goes to the nearest one above it."""
    later = {i + 1: j + 1 for j, i in matching_lines(old, new, replaced=True).items()}
    return lambda number: next((later[n] for n in range(number, 0, -1) if n in later), 1)
