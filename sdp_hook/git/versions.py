"""Which files a commit or the index changes, and their blobs on each side."""

from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook.git.commits import commits_being_merged
from sdp_hook.git.diffs import differences
from sdp_hook.git.repository import Repository
from sdp_hook.git.trees import Entry


class Versions(NamedTuple):
    """A file after the change, before it, and in each other parent of a merge."""

    new: Entry
    old: Entry
    others: Sequence[Entry] = ()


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
