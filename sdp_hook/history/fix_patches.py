"""Tells from its patch whether a commit that calls itself a fix repairs a bug."""

from collections.abc import Sequence

from sdp_hook.git.patches import FilePatch

# A repair that needs this many lines, and removes almost none, is a feature.
MANY_NEW_LINES = 150


def repairs_a_bug(patches: Sequence[FilePatch]) -> bool:
    """Takes the patches to all the judged files of one unit of work. With none to read, its message stands."""
    hunks = [hunk for patch in patches for hunk in patch.hunks]
    added, removed = sum(len(hunk.added) for hunk in hunks), sum(len(hunk.removed) for hunk in hunks)
    return added < MANY_NEW_LINES or added < 10 * removed
