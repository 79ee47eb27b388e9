"""What git can say of when something was written."""

from contextlib import suppress
from pathlib import Path

from sdp_hook.git.repository import GitError, Repository


def latest_commits(repository: Repository, tip: str, count: int, until: int | None = None) -> list[str]:
    """Newest first, and none dated after `until`. There are none before the first commit."""
    limit = [] if until is None else [f"--min-age={max(until, 0)}"]
    with suppress(GitError):
        return repository.run("rev-list", f"--max-count={count}", *limit, tip, "--").split()
    return []


def is_tracked(repository: Repository, file: Path) -> bool:
    """If so, its date may be that of a checkout."""
    with suppress(GitError):  # it lies outside the repository
        return bool(repository.run("ls-files", "--", f":(literal){file.resolve()}"))
    return False
