"""Which lines of one version of a file are which of another."""

from collections.abc import Sequence

from sdp_hook.diff.alignment import differing_ranges


def matching_lines(old: Sequence[str], new: Sequence[str], *, replaced: bool = False) -> dict[int, int]:
    """From indexes in `new` to those in `old`. With `replaced`, also lines that stand in others' places."""
    found: dict[int, int] = {}
    i = j = 0
    for left, right in (*differing_ranges(old, new), (range(len(old), 0), range(len(new), 0))):
        found.update(zip(range(j, right.start), range(i, left.start), strict=False))
        if replaced:
            found.update(zip(right, left, strict=False))
        i, j = left.stop, right.stop
    return found
