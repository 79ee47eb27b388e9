"""The text of any version of any file, for the facts that look beyond the measured source."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.git.trees import REGULAR
from sdp_hook.sources.work_tree import read_entry
from sdp_hook.support.text import source_text

FILES_KEPT = 64


def entry_at(commit: str, path: str) -> git.Entry | None:
    """git takes one request a line, so it cannot be asked for a name that holds a line break."""
    return None if "\n" in path else git.Entry(path, REGULAR, f"{commit}:{path}")


class Contents:
    """Each answer is empty where the entry is no file, and None where it is one that cannot be read."""

    def __init__(self, repository: git.Repository, blobs: git.Blobs) -> None:
        self._root, self._blobs = repository.root, blobs
        self.raw = lru_cache(maxsize=FILES_KEPT)(self._raw)
        self.of = lru_cache(maxsize=FILES_KEPT)(self._text)

    def _raw(self, entry: git.Entry) -> bytes | None:
        with suppress(Unreadable):
            return read_entry(self._root, self._blobs, entry) if entry.is_file else b""
        return None

    def _text(self, entry: git.Entry) -> str | None:
        with suppress(Unreadable):
            return None if (content := self.raw(entry)) is None else source_text(content)
        return None

    def at(self, commit: str, path: str) -> str | None:
        """None if the commit has no such file, or it cannot be read."""
        return self.of(entry) if (entry := entry_at(commit, path)) else None

    def line(self, entry: git.Entry, number: int) -> str:
        """One line as people should see it, without its indentation."""
        return "".join((self.of(entry) or "").split("\n")[number - 1 : number]).strip()


@contextmanager
def open_contents(repository: git.Repository) -> Iterator[Contents]:
    with git.open_blobs(repository) as blobs:
        yield Contents(repository, blobs)


def word_set(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
