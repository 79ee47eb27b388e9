"""Which lines of one version of a file are which of another."""

from collections.abc import Sequence

from sdp_hook.diff.alignment import differing_ranges, pairs_between


def matching_lines(old: Sequence[str], new: Sequence[str], *, replaced: bool = False) -> dict[int, int]:
    """From indexes in `new` to those in `old`. With `replaced`, also lines that stand in others' places."""
    ranges = list(differing_ranges(old, new))
    found = {j: i for i, j in pairs_between(ranges, len(old))}
    if replaced:
        for left, right in ranges:
            found.update(zip(right, left, strict=False))
    return found
