"""Finds a trace's frames in one commit of the repository.

The trace may be of another version, so a function's name is trusted before its line. The line decides when
the name fits no function in the file, or is only what that line calls.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from posixpath import basename, splitext
from typing import NamedTuple
from urllib.parse import unquote

from sdp_hook.analysis.suspects.frames import Frame, name_parts
from sdp_hook.analysis.suspects.tree import Tree
from sdp_hook.analysis.suspects.words import names_in
from sdp_hook.metrics.values import Function
from sdp_hook.sources.languages import JAVASCRIPTS, language_of

MAX_SITES = 12
MAX_FILES_TRIED = 4  # for each frame
# What follows one of these in a path is a library's, unless that library is this very project.
_INSTALLED = re.compile(
    r".*(?:-packages|node_modules(?:/@[^/]+)?|/python[\d.]+|/Lib|/gems|/ruby/[\d.]+|/vendor/[^/]+|/perl5?"
    r"|/registry/src/[^/]+|/pkg/mod/[^@]*(?=/)|/go[\d.-]*/src|/rustc|^/usr/(?:lib|include)|^/lib|/sysdeps)/"
    r"|^(?:package|dart|node):"
)
# What compilers add to the names of closures, coroutines and optimised copies.
_COMPILERS_OWN = re.compile(
    r"::(?:h[0-9a-f]{16}|\{|\$_).*|\.(?:func\d|isra|part|constprop|cold)\b.*"
    r"|(?:<|lambda\$)(\w+)(?:>[a-z]__|\$).*"
)


class Site(NamedTuple):
    path: str
    function: Function | None
    line: int | None


def stem(path: str) -> str:
    return splitext(basename(path))[0].lower()


def _parts(path: str) -> list[str]:
    """Of a path that holds spaces, only the last piece is read from a trace."""
    return [part for part in path.lower().rpartition(" ")[2].split("/") if part.strip(".")]


def _shared_ending(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = list(zip(reversed(one), reversed(other), strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _holds(function: Function, line: int | None) -> bool:
    return line is not None and function.start <= line <= function.end


class Locator:
    def __init__(self, tree: Tree, frames: Sequence[Frame], renamed: Mapping[str, str]) -> None:
        """`renamed` gives today's path for the earlier ones, which a trace of an older version holds."""
        self._tree, self._frames = tree, frames
        self._languages = {language_of(frame.path) for frame in frames}
        self._by_stem: dict[str, dict[str, str]] = defaultdict(dict)
        for spelling, path in (*renamed.items(), *((path, path) for path in tree.files)):
            if path in tree.files:
                self._by_stem[stem(spelling.rpartition(" ")[2])][spelling] = path

    def _is_in_package(self, path: str, frame: Frame) -> bool:
        """The JVM prints no folders, and the package in the name stands for them."""
        if language_of(path) not in ("java", "kotlin", "scala", "groovy") or frame.path != basename(path):
            return True
        package = frame.name.rpartition("/")[2].split(".")[:-2]
        declared = re.findall(r"(?m)^package +([\w.]+)", "\n".join(self._tree.lines(path)))
        in_folders = _shared_ending(package, path.split("/")[:-1]) == len(package)
        return in_folders or ".".join(package) == ".".join(declared)

    def _files(self, frame: Frame) -> tuple[list[str], bool]:
        """The files that the frame's path may mean, and whether the path alone settles it."""
        written = re.sub(r"^https?://[^/]*", ".", unquote(frame.path).replace("\\", "/"))
        inside = _INSTALLED.sub("", written)
        parts = _parts(inside) or [""]
        library = re.sub(r"[@-]v?\d.*", "", parts[0]) if inside != written else None
        fits: dict[tuple[bool, int], list[str]] = defaultdict(list)
        for spelling, path in self._by_stem.get(stem(parts[-1]), {}).items():
            own = _parts(spelling)
            if library and library not in own[:-1] and library not in self._tree.project_names:
                continue
            is_same_kind = own[-1] == parts[-1] or {language_of(path), language_of(parts[-1])} <= JAVASCRIPTS
            if is_same_kind and self._is_in_package(path, frame):
                shared, needed = _shared_ending(parts, own), 1 if library else min(len(parts), len(own), 2)
                fits[shared >= needed, shared].append(path)
        best = max(fits, default=(False, 0))
        return fits[best][:MAX_FILES_TRIED], best[0] and len(fits[best]) == 1

    def _called(self, paths: Sequence[str], parts: Sequence[str], line: int | None) -> list[Site]:
        """The functions that share most of a name. Among overloads, the line decides."""
        fits: dict[tuple[bool, int], list[Site]] = defaultdict(list)
        for path in paths:
            for function in self._tree.functions(path):
                if parts[-1] in function.name and (
                    shared := _shared_ending(parts, name_parts(function.qualified_name))
                ):
                    holds = _holds(function, line)
                    fits[holds, shared].append(Site(path, function, line if holds else None))
        return fits[max(fits)] if fits else []

    def _named(self, paths: Sequence[str], parts: Sequence[str], line: int | None) -> list[Site]:
        """A closure's name holds that of the function around it. A class's is not its constructor's."""
        for end in range(len(parts), 0, -1):
            sites = self._called(paths, parts[:end], line)
            if end < len(parts):
                sites = [site for site in sites if owner_of(site) != parts[end - 1]]
            if sites:
                return sites
        return []

    def _belongs(self, site: Site, scopes: Sequence[str]) -> bool:
        """With no file to go by, `json::Parser::read` must not pass for our own `read`."""
        if scopes and (owner := owner_of(site)):
            if owner not in scopes:
                return False
            scopes = scopes[: scopes.index(owner)]
        if not scopes or scopes[-1].lower() in {
            *re.split(r"[/.]", site.path.lower()),
            *self._tree.project_names,
        }:
            return True
        declared = rf"\b(?:namespace|module|mod|package|class|struct) +[\w.:\\]*\b{re.escape(scopes[-1])}\b"
        return bool(re.search(declared, "\n".join(self._tree.lines(site.path))))

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        """One pass over the repository serves every frame."""
        names = {part.strip("~?!") for frame in self._frames for part in name_parts(frame.name)}
        return self._tree.holders(names, self._tree.files)

    def _searched(self, name: str) -> list[Site]:
        """Anywhere. Tests and vendored code are measured only if the rest lacks the name."""
        if not (parts := name_parts(_COMPILERS_OWN.sub(r"\1", name))):
            return []
        holders = self._holders.get(parts[-1].strip("~?!"), [])
        own = list(filter(self._tree.is_own_source, holders))
        for paths in (own, holders):
            self._tree.measure(paths)
            if sites := [
                site for site in self._called(paths, parts, None) if self._belongs(site, parts[:-1])
            ]:
                return sites
        return []

    def _by_line(self, path: str, line: int) -> Site:
        around = [function for function in self._tree.functions(path) if _holds(function, line)]
        named = [function for function in around if not function.nameless] or around
        innermost = max(named, key=lambda function: function.start, default=None)
        return Site(path, innermost, line if 0 < line <= len(self._tree.lines(path)) else None)

    def _sites(self, frame: Frame, names: Sequence[str]) -> list[Site]:
        """`names` are all that the trace prints beside this file and line."""
        if frame.line is None:
            return [] if frame.path else self._searched(frame.name)
        paths, is_settled = self._files(frame)
        # The lines of compiled JavaScript are not those of its source.
        line = (
            frame.line
            if all(path.lower().endswith(splitext(frame.path)[1].lower()) for path in paths)
            else None
        )
        found = [sites for name in names if (sites := self._named(paths, name_parts(name), line))]
        sites = max(found, key=lambda sites: sites[0].line is not None, default=[])
        if not is_settled or (sites and sites[0].line):
            return sites
        path, parts = paths[0], name_parts(frame.name)
        code = "".join(self._tree.lines(path)[frame.line - 1 : frame.line])
        if sites and not any(
            site.function and site.function.name in re.findall(r"\w+", code) for site in sites
        ):
            return sites
        if parts and self._tree.functions(path) and self._tree.names(path).isdisjoint(parts):
            moved = self._searched(frame.name) if parts[-1] == frame.name.rpartition(".")[2] else []
            if len(moved) == 1 and language_of(moved[0].path) == language_of(path):
                return moved
        return [self._by_line(path, frame.line)]

    def _likeliest(self, sites: list[Site], inner: Frame | None) -> list[Site]:
        """Of several functions with one name: those in the trace's language that name the frame inside."""
        if len(sites) > 1:
            sites = [site for site in sites if language_of(site.path) in self._languages] or sites
            callee = set(name_parts(inner.name)[-1:] if inner else ())
            sites = [s for s in sites if callee & names_in(self._tree.code(s.path, s.function))] or sites
        return sites if len({site.path for site in sites}) <= MAX_FILES_TRIED else []

    def locate(self) -> list[tuple[Frame, list[Site]]]:
        """Those in the repository, each function once. A frame with several sites may be any of them."""
        names = defaultdict(list)
        for frame in reversed(self._frames):
            names[basename(frame.path), frame.line].append(frame.name)
        found, seen = [], set[tuple[str, object]]()
        for inner, frame in zip([None, *self._frames], self._frames, strict=False):
            sites = self._likeliest(self._sites(frame, names[basename(frame.path), frame.line]), inner)
            if sites := [site for site in sites if (site.path, site.function or site.line) not in seen]:
                seen.update((site.path, site.function or site.line) for site in sites)
                found.append((frame, sites))
            if len(seen) >= MAX_SITES:
                break
        # A line past the end of its file says nothing that another frame in that file does not.
        vague = {Site(path, None, None) for path, spot in seen if spot}
        return [(frame, sites) for frame, sites in found if sites[0] not in vague]


def owner_of(site: Site) -> str:
    """The class or function that a site's function is in, if any."""
    return "".join(name_parts(site.function.qualified_name)[-2:-1]) if site.function else ""
