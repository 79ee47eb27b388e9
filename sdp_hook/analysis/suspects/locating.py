"""Finds a trace's frames in one commit of the repository.

The trace may be of another version, so a function's name is trusted before its line. The line decides when
the name fits no function in the file, or is only what that line calls.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from posixpath import basename

from sdp_hook.analysis.suspects.frames import Frame, name_parts
from sdp_hook.analysis.suspects.functions import Site, at_line, named_among, named_in, source_parts
from sdp_hook.analysis.suspects.paths import Paths
from sdp_hook.analysis.suspects.tree import Tree
from sdp_hook.analysis.suspects.words import is_compound, names_in
from sdp_hook.sources.languages import extension_of, language_of

MAX_SITES = 12
MAX_FILES = 4  # a frame that may be in more says nothing


class Locator:
    def __init__(self, tree: Tree, frames: Sequence[Frame], renamed: Mapping[str, str]) -> None:
        self._tree, self._frames, self._paths = tree, frames, Paths(tree, renamed)
        self._languages = {language_of(frame.path) for frame in frames}
        # A built-in's frame, or a panic's heading, shares its line with a later frame that names it.
        self._names_at = defaultdict(list)
        for frame in reversed(frames):
            self._names_at[basename(frame.path), frame.line].append(frame.name)

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        """One pass over the repository serves every frame."""
        names = {part.strip("~?!") for frame in self._frames for part in source_parts(frame.name)[-1:]}
        return self._tree.holders(names, self._tree.files)

    def _by_name(self, frame: Frame) -> list[Site]:
        parts = source_parts(frame.name)
        return named_among(self._tree, self._holders[parts[-1].strip("~?!")], parts) if parts else []

    def _moved(self, frame: Frame, path: str) -> list[Site]:
        """Where a function is now, if the file has no trace of it and its name is unmistakable."""
        parts = name_parts(frame.name)
        if not (parts and is_compound(parts[-1]) and self._tree.names(path).isdisjoint(parts)):
            return []
        sites = self._by_name(frame)
        return sites if len(sites) == 1 and extension_of(sites[0].path) == extension_of(path) else []

    def _by_place(self, frame: Frame) -> list[Site]:
        (paths, is_settled), line = self._paths.files_of(frame), frame.line
        # The lines of compiled JavaScript are not those of its source.
        is_source = all(extension_of(path) == extension_of(frame.path) for path in paths)
        names = self._names_at[basename(frame.path), line] if line else [frame.name]
        found = (named_in(self._tree, paths, name, line if is_source else None) for name in names)
        named = max(filter(None, found), key=lambda sites: sites[0].line is not None, default=[])
        if not (is_settled and line) or (named and named[0].line):
            return named
        on_line = re.findall(r"\w+", "".join(self._tree.lines(paths[0])[line - 1 : line]))
        if any(site.function and site.function.name not in on_line for site in named):
            return named
        return self._moved(frame, paths[0]) or [at_line(self._tree, paths[0], line)]

    def _sites(self, frame: Frame, inner: Frame | None) -> list[Site]:
        """Of several functions with one name: those in the trace's language that name the frame inside."""
        sites = self._by_place(frame) if frame.path else self._by_name(frame)
        if len(sites) > 1:
            sites = [site for site in sites if language_of(site.path) in self._languages] or sites
            callee = set(name_parts(inner.name)[-1:] if inner else ())
            sites = [s for s in sites if callee & names_in(self._tree.code(s.path, s.function))] or sites
        return sites if len({site.path for site in sites}) <= MAX_FILES else []

    def locate(self) -> list[tuple[Frame, list[Site]]]:
        """Those in the repository, each function once. A frame with several sites may be any of them."""
        found, seen = [], set[tuple[str, object]]()
        for inner, frame in zip([None, *self._frames], self._frames, strict=False):
            if sites := [s for s in self._sites(frame, inner) if (s.path, s.function or s.line) not in seen]:
                seen.update((site.path, site.function or site.line) for site in sites)
                found.append((frame, sites))
            if len(seen) >= MAX_SITES:
                break
        # A line past the end of its file says nothing that another frame in that file does not.
        vague = {Site(path, None, None) for path, spot in seen if spot}
        return [(frame, sites) for frame, sites in found if sites[0] not in vague]
