"""The contents of files, as git stores them."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from sdp_hook.errors import Unreadable
from sdp_hook.git.repository import Repository
from sdp_hook.support.text import check_size


class Blobs:
    """Reads any number of blobs through one git process."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._process: subprocess.Popen[bytes] | None = None

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        self._process = self._process or self._repository.start("cat-file", "--batch")
        assert self._process.stdin and self._process.stdout
        return self._process.stdin, self._process.stdout

    def read(self, name: str) -> bytes:
        requests, replies = self._pipes()
        requests.write(f"{name}\n".encode())
        requests.flush()
        header = replies.readline().split()
        try:
            if header[1:2] != [b"blob"]:
                raise Unreadable("its content is not in this clone")
            check_size(int(header[2]))
        except Unreadable:
            self.close()  # git has either died or is about to send more than we want
            raise
        return replies.read(int(header[2]) + 1)[:-1]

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
