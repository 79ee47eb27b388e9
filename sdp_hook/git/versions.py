"""Which files a commit or the index changes, and their blobs on each side."""

from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook.git.commits import commits_being_merged
from sdp_hook.git.diffs import differences
from sdp_hook.git.repository import GitError, Repository
from sdp_hook.git.trees import Entry


class Versions(NamedTuple):
    """A file after the change, before it, and in each other parent of a merge."""

    new: Entry
    old: Entry
    others: Sequence[Entry] = ()


def head_and_time(repository: Repository) -> tuple[str | None, int]:
    """From one git process. There is no HEAD before the first commit."""
    try:
        time, head = repository.run("rev-list", "--timestamp", "-1", "HEAD", "--").split()
    except GitError:
        return None, 0
    return head, int(time)


def committed_versions(repository: Repository, base: str, head: str) -> list[Versions]:
    return [Versions(new, old) for old, new in differences(repository, base, head)]


def staged_versions(repository: Repository, base: str) -> list[Versions]:
    """During a merge, a file that equals any parent's is that parent's work."""
    merged = commits_being_merged(repository)
    others = [{new.path: old for old, new in differences(repository, other, None)} for other in merged]
    return [
        Versions(new, old, [other[new.path] for other in others])
        for old, new in differences(repository, base, None)
        if all(new.path in other for other in others)
    ]
