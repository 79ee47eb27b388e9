"""The text of any version of any file, for the facts that look beyond the measured source."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial

from sdp_hook import git
from sdp_hook.diff.unparsed import is_code
from sdp_hook.errors import Unreadable
from sdp_hook.sources.languages import language_of
from sdp_hook.sources.work_tree import read_entry
from sdp_hook.support.text import source_text

# The versions of a file share most of their lines, so each line is looked at once.
LINES_KEPT = 100_000


class Contents:
    def __init__(self, repository: git.Repository, blobs: git.Blobs) -> None:
        self._root, self._blobs = repository.root, blobs
        self.of = lru_cache(maxsize=64)(self._text)

    def _text(self, entry: git.Entry) -> str | None:
        """Empty where the entry is no file, and None where it is one that cannot be read."""
        if not entry.is_file:
            return ""
        with suppress(Unreadable):
            return source_text(read_entry(self._root, self._blobs, entry))
        return None

    def rough_lines(self, entry: git.Entry) -> Counter[str]:
        """For a first look, which spares a silent hook the decoder's import. Only ASCII comes out right."""
        with suppress(Unreadable):
            content = read_entry(self._root, self._blobs, entry) if entry.is_file else b""
            return Counter(
                line.strip().decode("latin-1") for line in content.replace(b"\0", b"").splitlines()
            )
        return Counter()

    def at(self, commit: str, path: str) -> str | None:
        """None if the commit has no such file, or it cannot be read."""
        # git takes one request a line, so a name that holds a line break would be read as two.
        return None if "\n" in path else self.of(git.Entry(path, "100644", f"{commit}:{path}"))


@contextmanager
def open_contents(repository: git.Repository) -> Iterator[Contents]:
    with git.open_blobs(repository) as blobs:
        yield Contents(repository, blobs)


def word_set(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


@lru_cache(maxsize=LINES_KEPT)
def _statement(language: str | None, line: str) -> str:
    words = line.split()
    if not (is_code(line.strip(), language) and "".join(words).strip("()[]{},;\"'")):
        return ""
    return (line[: -len(line.lstrip())] if language == "python" else "") + " ".join(words)


def statements(path: str, text: str) -> dict[int, str]:
    """By its index, each line that says something, with single spaces between its words.

    Comments and lines of punctuation are left out. In Python a line keeps its indentation.
    """
    found = map(partial(_statement, language_of(path)), text.split("\n"))
    return {at: line for at, line in enumerate(found) if line}
