"""The contents of files, as git stores them."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from sdp_hook.errors import Unreadable
from sdp_hook.git.repository import Repository
from sdp_hook.skipped import KILLED, NOT_IN_CLONE, OUT_OF_MEMORY
from sdp_hook.support.text import MAX_BYTES, check_size


class Blobs:
    """Reads any number of blobs through one git process."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._process: subprocess.Popen[bytes] | None = None

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        # A blob's name is its key in the cache, so it must stand for its own content.
        self._process = self._process or self._repository.start("--no-replace-objects", "cat-file", "--batch")
        assert self._process.stdin and self._process.stdout
        return self._process.stdin, self._process.stdout

    def read(self, name: str, opening: int | None = None) -> bytes:
        """All of it or, of any size, only its first bytes."""
        requests, replies = self._pipes()
        try:
            os.write(requests.fileno(), os.fsencode(f"{name}\n"))
            header = replies.readline().split()
            if header[1:2] != [b"blob"]:
                # git gives up on what a partial clone lacks, but not by a signal.
                was_killed = not header and self._process and self._process.wait() < 0
                raise Unreadable(KILLED if was_killed else NOT_IN_CLONE)
            size = int(header[2])
            if opening and size > MAX_BYTES:
                content = replies.read(opening)
                self.close()
                return content
            check_size(size)
            content = replies.read(size + 1)
            if len(content) <= size:
                raise Unreadable(KILLED)
        except (Unreadable, BrokenPipeError, MemoryError) as error:
            self.close()  # git has either died or is about to send more than we want
            if isinstance(error, Unreadable):
                raise
            raise Unreadable(OUT_OF_MEMORY if isinstance(error, MemoryError) else KILLED) from error
        return content[: min(size, opening or size)]

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
        self._process = None


@contextmanager
def open_blobs(repository: Repository) -> Iterator[Blobs]:
    blobs = Blobs(repository)
    try:
        yield blobs
    finally:
        blobs.close()
