"""Which files a commit or the index changes, and their blobs on each side."""

from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook import git


class Versions(NamedTuple):
    """A file after the change, before it, and in each other parent of a merge."""

    new: git.Entry
    old: git.Entry
    others: Sequence[git.Entry] = ()


def committed_versions(repository: git.Repository, base: str, head: str) -> list[Versions]:
    return [Versions(new, old) for old, new in git.differences(repository, base, head)]


def staged_versions(repository: git.Repository, base: str) -> list[Versions]:
    """During a merge, a file that equals any parent's is that parent's work."""
    merged = git.commits_being_merged(repository)
    others = [{new.path: old for old, new in git.differences(repository, other, None)} for other in merged]
    return [
        Versions(new, old, [other[new.path] for other in others])
        for old, new in git.differences(repository, base, None)
        if all(new.path in other for other in others)
    ]
