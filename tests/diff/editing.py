"""Makes edits from texts, as a change does from git's blobs."""

from functools import partial

from sdp_hook.diff.edits import link_edits, unlinked_edit
from sdp_hook.diff.strictness import Texts
from sdp_hook.metrics.measure import measure


def edits_of(files):
    """Takes the text before and after for each path."""
    edits = [
        unlinked_edit(measure(path, before), measure(path, after), partial(Texts, path, before, after))
        for path, (before, after) in files.items()
    ]
    link_edits(edits, list(files))
    return edits


def edit_of(path, before, after):
    return edits_of({path: (before, after)})[0]
