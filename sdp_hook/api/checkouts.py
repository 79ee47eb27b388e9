"""Makes a CI job's checkout fit to be judged. Only the Action comes here."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sdp_hook import git
from sdp_hook.diff.matching import renumbering
from sdp_hook.diff.proposals import Proposal
from sdp_hook.errors import Unreadable
from sdp_hook.git.fetching import Remote
from sdp_hook.history import completing
from sdp_hook.history.exports import read_export
from sdp_hook.report import is_within
from sdp_hook.sources.languages import may_be_source
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.text import decode


def is_export(path: Path) -> bool:
    """Whether a file can be read as a tracker's export."""
    with suppress(Unreadable):
        read_export(decode(path.read_bytes()))
        return True
    return False


def fetch_history(remote: Remote, start: str | None, end: str) -> None:
    """Into a shallow or partial clone, so that a change gets the scores that a full clone would give."""
    completing.complete_history(remote, start, end)


def fetch_patches(remote: Remote, workspace: Workspace, proposal: Proposal, scopes: frozenset[str]) -> None:
    """Into a partial clone, so that the past fixes of the changed files can be named."""
    paths = [
        old.path
        for new, old, _ in proposal.versions
        if old.is_file and new.is_file and is_within(new.path, scopes)
        if may_be_source(new.path) and workspace.selection.reason_to_skip(new.path) is None
    ]
    completing.complete_patches(remote, workspace, proposal.moment, paths)


def line_mapper(blobs: git.Blobs, old: str, new: str, path: str) -> Callable[[int], int]:
    """From a file's line numbers in one commit to those in another. If either lacks it, they stay."""
    with suppress(Unreadable):
        if "\n" not in path:  # git would read such a name as two requests
            return renumbering(*(decode(blobs.read(f"{commit}:{path}")).split("\n") for commit in (old, new)))
    return lambda number: number
