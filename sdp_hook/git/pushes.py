"""Which commits a push sends."""

from sdp_hook.git.commits import find_commit
from sdp_hook.git.repository import Repository


def newest_published(repository: Repository, tip: str, remote_tip: str | None) -> str | None:
    """The commit that the unpublished work stands on."""
    known = find_commit(repository, remote_tip) if remote_tip else None
    published = ("--remotes", known) if known else ("--remotes",)
    listed = repository.run("rev-list", "--boundary", tip, "--not", *published, "--").split()
    edges = [name[1:] for name in listed if name.startswith("-")]
    if not edges:
        return None if listed else tip
    # If the branch merged another, start from that one, so that its work is not laid at this author's door.
    return min(repository.run("merge-base", "--independent", *edges).split(), key=lambda edge: edge == known)
