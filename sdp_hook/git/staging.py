"""What is staged. A commit hook asks for it before it has imported the rest, so that git works meanwhile."""

from pathlib import Path
from typing import NamedTuple

from sdp_hook.git.commits import head_and_time
from sdp_hook.git.repository import Repository, find_repository
from sdp_hook.git.trees import empty_tree
from sdp_hook.git.versions import Versions, staged_versions
from sdp_hook.support.background import Wait, meanwhile


class Staged(NamedTuple):
    head: str | None  # None before the first commit
    time: int
    versions: list[Versions]


_pending: list[Wait] = []
_found: list[tuple[Repository, Staged]] = []


def _read(repository: Repository) -> Staged:
    head, time = head_and_time(repository)
    return Staged(head, time, staged_versions(repository, head or empty_tree(repository)))


def read_ahead() -> None:
    """Only for a process that judges one commit in the current folder, and then ends."""

    def read() -> None:
        if repository := find_repository(Path.cwd().resolve()):
            _found.append((repository, _read(repository)))

    _pending.append(meanwhile(read))


def _read_ahead() -> list[tuple[Repository, Staged]]:
    while _pending:
        _pending.pop()()
    return _found


def repository_of(folder: Path) -> Repository | None:
    return next((own for own, _ in _read_ahead() if own.root == folder), None) or find_repository(folder)


def staged_in(repository: Repository) -> Staged:
    return next((staged for own, staged in _read_ahead() if own == repository), None) or _read(repository)
