"""Whether a change reverts a fix in one file: it puts back what the fix replaced, or deletes what it added.

A hunk counts as undone only if the code around it is still there, so removing a whole feature undoes nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook.analysis.fixes.edited import EditedFile
from sdp_hook.history.hunks import PastHunk


class Reverted(NamedTuple):
    hunks: Sequence[PastHunk]
    line: int  # where it shows in the new version
    is_whole: bool


def reverted_in(file: EditedFile, hunks: Sequence[PastHunk], has_all_files: bool) -> Reverted | None:
    """At least half of the fix's places here must be undone, leaving aside its imports and new functions.

    A fix that consists of those alone must be undone whole, in a change that `has_all_files` of it.
    """
    undone = {index: at for index, hunk in enumerate(hunks) if (at := file.undone_at(hunk)) is not None}
    if not undone:
        return None
    central = [
        index
        for index, hunk in enumerate(hunks)
        if not (file.before.only_supports(hunk.now) or file.after.only_supports(hunk.was))
    ]
    hits, is_all = [index for index in central if index in undone], len(undone) == len(hunks)
    if not ((hits and 2 * len(hits) >= len(central)) or (is_all and has_all_files)):
        return None
    first = (hits or list(undone))[0]
    line = file.line_for(hunks[first], undone[first])
    return Reverted([hunks[index] for index in undone], line, has_all_files and len(hits) == len(central))
