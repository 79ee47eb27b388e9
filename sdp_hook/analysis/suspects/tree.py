"""The files of the commit that is searched from: their text, their names and their functions."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from posixpath import basename

from sdp_hook import git
from sdp_hook.analysis.suspects.words import names_in_code, words_in, words_of_names
from sdp_hook.errors import Unreadable
from sdp_hook.metrics.measuring import blob_source, measure_all
from sdp_hook.metrics.values import Function
from sdp_hook.sources.languages import any_language_of, language_of
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.text import source_text

# So many files tell well enough whether a word is common.
SAMPLE_FILES = 150
_MANIFESTS = (
    "package.json", "pubspec.yaml", "pyproject.toml", "setup.cfg", "Cargo.toml", "composer.json", "go.mod"
)  # fmt: skip
_DECLARED_NAME = re.compile(rb"""(?m)(?:\bname"? *[:=] *["']?|^module )(?:[@\w.-]+/)*([\w.-]+)""")


class Tree:
    def __init__(self, workspace: Workspace, commit: str, blobs: git.Blobs) -> None:
        self._workspace, self._blobs = workspace, blobs
        entries = git.tree_entries(workspace.require_repository(), commit)
        self.files = {entry.path: entry for entry in entries if entry.is_file}
        self.file_names = {basename(path).lower() for path in self.files}
        self._functions: dict[str, Sequence[Function]] = {}
        self._lines: dict[str, list[str]] = {}

    def _content(self, path: str) -> bytes:
        """Empty if it is too large, or if this clone lacks it."""
        with suppress(Unreadable):
            return self._blobs.read(self.files[path].blob)
        return b""

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = []
            with suppress(Unreadable):
                self._lines[path] = source_text(self._content(path)).split("\n")
        return self._lines[path]

    def code(self, path: str, function: Function | None) -> str:
        return "\n".join(self.lines(path)[function.start - 1 : function.end]) if function else ""

    def names(self, path: str) -> set[str]:
        """All that the file spells out, in its code, strings and comments."""
        return names_in_code(self._content(path))

    def measure(self, paths: Iterable[str]) -> None:
        """Many files at once, so that workers can share those that no scan has measured yet."""
        new = [path for path in dict.fromkeys(paths) if path not in self._functions]
        sources = (blob_source(self._blobs, self.files[path], vouched_for=True) for path in new)
        outcomes = measure_all(sources, self._workspace.cache, self._workspace.jobs, with_code=False)
        for path, outcome in zip(new, outcomes, strict=True):
            self._functions[path] = () if isinstance(outcome, str) else outcome.functions

    def functions(self, path: str) -> Sequence[Function]:
        if path not in self._functions:
            self.measure([path])
        return self._functions[path]

    def holders(self, names: Collection[str], among: Iterable[str]) -> dict[str, list[str]]:
        """For each name, the source files that spell it out. No other file can define it."""
        found: dict[str, list[str]] = {name: [] for name in names}
        for path in sorted(among) if names else ():
            if path in self.files and language_of(path):
                for name in self.names(path).intersection(names):
                    found[name].append(path)
        return found

    def is_own_source(self, path: str) -> bool:
        """As opposed to a test, or code that was generated or vendored."""
        return self._workspace.selection.admits(path)

    @cached_property
    def project_names(self) -> set[str]:
        """What this repository's packages are called when they are installed, in lower case."""
        manifests = [path for path in self.files if basename(path) in _MANIFESTS]
        names = {self._workspace.root.name}
        for path in sorted(manifests, key=lambda path: path.count("/"))[:SAMPLE_FILES]:
            if match := _DECLARED_NAME.search(self._content(path)):
                names.add(match[1].decode())
        return {name.lower().replace("-", joint) for name in names for joint in "-_"}

    def sampled_words(self) -> list[set[str]]:
        """The words of some source files from all over the tree, with those of their paths."""
        paths = list(filter(any_language_of, self.files))
        sample = paths[:: 1 + len(paths) // SAMPLE_FILES]
        return [words_of_names(self.names(path)) | words_in(path) for path in sample]
