"""Which files of a commit hold some text."""

from collections.abc import Collection
from contextlib import suppress

from sdp_hook.git.repository import GitError, Repository


def files_holding(
    repository: Repository, commit: str, texts: Collection[str], patterns: Collection[str]
) -> list[str]:
    """Those that hold any of the texts, among the paths that match a pattern."""
    asked = ("grep", "-l", "-z", "-F", "--no-color", "--no-textconv", "--no-recurse-submodules", "-f", "-")
    with suppress(GitError):  # git also fails when it finds nothing
        found = repository.fields(*asked, commit, "--", *patterns, stdin="\n".join(texts))
        return [name.removeprefix(f"{commit}:") for name in found]
    return []
