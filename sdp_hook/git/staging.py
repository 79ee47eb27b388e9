"""What is staged. A commit hook asks for it before it has imported the rest, so that git works meanwhile."""

from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from sdp_hook.git.commits import head_and_time
from sdp_hook.git.repository import Repository, find_repository
from sdp_hook.git.trees import empty_tree
from sdp_hook.git.versions import Versions, staged_versions


class Staged(NamedTuple):
    head: str | None  # None before the first commit
    time: int
    versions: list[Versions]


def _read(repository: Repository) -> Staged:
    head, time = head_and_time(repository)
    return Staged(head, time, staged_versions(repository, head or empty_tree(repository)))


class _ReadAhead(Thread):
    found: tuple[Repository, Staged] | None = None

    def run(self) -> None:
        with suppress(Exception):  # whoever needs the answer will ask again, and report the failure
            if repository := find_repository(Path.cwd().resolve()):
                self.found = repository, _read(repository)


_ahead = _ReadAhead(daemon=True)


def read_ahead() -> None:
    """Only for a process that judges one commit in the current folder, and then ends."""
    with suppress(RuntimeError):  # the system has no thread to spare
        _ahead.start()


def staged_in(repository: Repository) -> Staged:
    if _ahead.is_alive():
        _ahead.join()
    return _ahead.found[1] if _ahead.found and _ahead.found[0] == repository else _read(repository)
