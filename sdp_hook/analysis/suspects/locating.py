"""Finds a trace's frames in one commit of the repository. A function's name is trusted before its line."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import takewhile
from posixpath import basename, splitext
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.suspects.definitions import defining_files
from sdp_hook.analysis.suspects.traces import Frame
from sdp_hook.analysis.suspects.words import is_compound, names_in, words_in
from sdp_hook.errors import Unreadable
from sdp_hook.metrics.measuring import blob_source, measure_all
from sdp_hook.metrics.values import Function
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.text import source_text

MAX_SITES = 12
MAX_FILES_TRIED = 4  # for each frame
MAX_FILES_MENTIONED = 8
# What follows one of these in a path is a library's, unless that library is this very project.
_INSTALLED = re.compile(
    r".*(?:-packages|node_modules(?:/@[^/]+)?|/python[\d.]+|/Lib|/gems|/ruby/[\d.]+|/vendor/[^/]+"
    r"|/registry/src/[^/]+|/pkg/mod/[^@]*(?=/)|/go[\d.-]*/src|/rustc|^/usr/(?:lib|include)|^/lib|/sysdeps)/"
)
# A compiler's name for a closure or a coroutine, which holds the name of the function around it.
_WRAPPED = re.compile(r"(?:lambda|\$anonfun)\$(\w+)\$.*|<(\w+)>[a-z]__.*|\$(\w+)\$\d.*")
_DECORATION = re.compile(
    r".*<anonymous>.*|.* in (?=\S+$)| \[as .*|\(anonymous namespace\)|\(\*?(?=\w+(?:\[.*\])?\)\.)|\)(?=\.)"
    r"|(?:\.func\d|::\{+closure|::h[0-9a-f]{16}|::\$_|\.(?:isra|part|constprop|cold)\b).*"
)


class Site(NamedTuple):
    path: str
    function: Function | None
    line: int | None
    code: str  # of the function


def name_parts(printed: str) -> list[str]:
    """`int shop::Basket::price<long>(long) const` gives shop, Basket and price."""
    name = _WRAPPED.sub(lambda match: match[match.lastindex or 0], printed)
    name, count = _DECORATION.sub("", name), 1
    while count:
        name, count = re.subn(r"<[^<>]*>|\[[^][]*\]", "", name.replace("->", "."))
    words = re.split(r"[(<]", name)[0].split()
    return re.findall(r"~?\w+[?!]?", words[-1]) if words else []


def _shared_ending(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = zip(reversed(one), reversed(other), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _stem(path: str) -> str:
    return splitext(basename(path))[0]


class Locator:
    def __init__(
        self, workspace: Workspace, commit: str, renamed: Mapping[str, str], blobs: git.Blobs
    ) -> None:
        """`renamed` gives today's path for the earlier ones, which a trace of an older version holds."""
        self._workspace, self._commit, self._blobs = workspace, commit, blobs
        entries = git.tree_entries(workspace.require_repository(), commit)
        self._entries = {entry.path: entry for entry in entries if entry.is_file}
        self._by_stem: dict[str, dict[str, str]] = defaultdict(dict)
        for spelling, path in (*renamed.items(), *((path, path) for path in self._entries)):
            if path in self._entries:
                self._by_stem[_stem(spelling)][spelling] = path
        self._read = cache(self._measured)

    def _measured(self, path: str) -> tuple[Sequence[Function], list[str]]:
        source = blob_source(self._blobs, self._entries[path], vouched_for=True)
        (outcome,) = measure_all([source], self._workspace.cache, 1, with_code=False)
        with suppress(Unreadable):
            if not isinstance(outcome, str):
                return outcome.functions, source_text(self._blobs.read(self._entries[path].blob)).split("\n")
        return (), []

    def _files(self, frame: Frame) -> tuple[list[str], bool]:
        """The files that the frame's path may mean, and whether the path alone settles it."""
        written = frame.path.replace("\\", "/")
        inside = _INSTALLED.sub("", written)
        parts = [part for part in inside.split("/") if part.strip(".")]
        package = re.sub(r"[@-]v?\d.*", "", parts[0]) if parts else ""
        fits: dict[tuple[bool, int], list[str]] = defaultdict(list)
        for spelling, path in self._by_stem.get(_stem(written), {}).items():
            own = spelling.split("/")
            shared = _shared_ending(parts, own)
            if frame.is_package and shared < len(parts):
                continue
            if inside != written and package not in (self._workspace.root.name, *own[:-1]):
                continue
            fits[shared >= min(len(parts), len(own), 2), shared].append(path)
        best = max(fits, default=(False, 0))
        return fits[best], best[0] and len(fits[best]) == 1

    @cached_property
    def _defining(self) -> Mapping[str, Sequence[str]]:
        return defining_files(self._entries.values(), self._blobs, self._workspace.cache)

    def _site(self, path: str, function: Function | None, line: int | None) -> Site:
        if function is None:
            return Site(path, None, line, "")
        is_inside = line is not None and function.start <= line <= function.end
        code = "\n".join(self._read(path)[1][function.start - 1 : function.end])
        return Site(path, function, line if is_inside else None, code)

    def _named(self, paths: Sequence[str], names: Sequence[str], line: int | None) -> list[Site]:
        """The functions that share most of the name. Among overloads, the line decides."""
        fits: dict[tuple[int, bool], list[Site]] = defaultdict(list)
        for path in paths[:MAX_FILES_TRIED]:
            for function in self._read(path)[0]:
                if names[-1] in function.name and (
                    shared := _shared_ending(names, name_parts(function.qualified_name))
                ):
                    site = self._site(path, function, line)
                    fits[shared, site.line is not None].append(site)
        return fits[max(fits)] if fits else []

    def _searched(self, names: Sequence[str]) -> list[Site]:
        """With no file to go by, `json::Parser::read` must not pass for our own `read`."""
        paths = sorted(self._defining.get(names[-1], ()), key=lambda path: _stem(path) not in names)
        sites = self._named(paths, names, None)
        return [
            site
            for site in sites
            if all(name in "\n".join([site.path, *self._read(site.path)[1]]) for name in names[-2:-1])
        ]

    def _sites(self, frame: Frame, outermost: Frame) -> list[Site]:
        """A built-in's frame, or a panic's heading, shares its line with `outermost`, which names it."""
        names = name_parts(frame.name)
        if not frame.path:
            return self._searched(names) if names else []
        paths, is_settled = self._files(frame)
        for own in (names, name_parts(outermost.name) if frame.line else []):
            if own and (sites := self._named(paths, own, frame.line)):
                return sites
        if not is_settled:
            return []
        if names:  # the function has moved to another file, or is a macro or the like
            found = self._searched(names) if self._read(paths[0])[0] else []
            moved = [
                site for site in found if len(found) == 1 and splitext(site.path)[1] == splitext(paths[0])[1]
            ]
            return moved or [Site(paths[0], None, None, "")]
        around = [f for f in self._read(paths[0])[0] if f.start <= (frame.line or 0) <= f.end]
        named = [f for f in around if f.name.isidentifier()] or around
        return [self._site(paths[0], max(named, key=lambda f: f.start, default=None), frame.line)]

    def locate(self, frames: Sequence[Frame]) -> Iterator[tuple[Frame, list[Site]]]:
        """Those in the repository, each function once. A frame with several sites may be any of them."""
        seen: list[Site] = []
        outermost = {(basename(frame.path), frame.line): frame for frame in frames}

        def is_new(site: Site) -> bool:
            says_more = site.function or site.line
            return not any(site[:2] == old[:2] if says_more else site.path == old.path for old in seen)

        for frame in frames:
            if sites := list(filter(is_new, self._sites(frame, outermost[basename(frame.path), frame.line]))):
                seen += sites
                yield frame, sites
            if len(seen) >= MAX_SITES:
                return

    def mentioned(self, text: str, among: Container[str]) -> Iterator[Site]:
        """The functions that some code calls or a message names, as far as they lie in the given files."""
        names, words = names_in(text), words_in(text)
        called = set(re.findall(r"\b(\w+)[(`]", text))
        wanted: dict[str, list[str]] = defaultdict(list)
        for name in sorted(name for name in names if name in called or is_compound(name)):
            paths = self._defining.get(name, ())
            # Of the many functions called `parse`, the text means one in a file that it names as well.
            paths = paths if len(paths) == 1 else [path for path in paths if _stem(path).lower() in words]
            for path in filter(among.__contains__, paths):
                wanted[path].append(name)
        for path in sorted(wanted, key=lambda path: -len(wanted[path]))[:MAX_FILES_MENTIONED]:
            for name in wanted[path]:
                yield from self._named([path], [name], None)
