"""Which of the repository's files a path means, when another machine printed it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from posixpath import basename, splitext
from typing import NamedTuple
from urllib.parse import unquote

from sdp_hook.analysis.suspects.frames import Frame
from sdp_hook.analysis.suspects.tree import Tree
from sdp_hook.sources.languages import JAVASCRIPTS, language_of

# What follows one of these in a path is a library's, unless that library is this very project.
_INSTALLED = re.compile(
    r".*(?:-packages|node_modules(?:/@[^/]+)?|/python[\d.]+|/Lib|/gems|/ruby/[\d.]+|/vendor/[^/]+|/perl5"
    r"|/registry/src/[^/]+|/pkg/mod/[^@]*(?=/)|/(?:local|lib|sdk)/go[\d.-]*/src|/rustc"
    r"|^/usr/(?:lib|include|share)|^/lib|/sysdeps)/|^(?:package|dart|node):"
)
_ON_THE_JVM = ("java", "kotlin", "scala", "groovy")


class Files(NamedTuple):
    paths: Sequence[str]
    is_settled: bool  # by the path alone. If not, only a function of the frame's name shows that it is ours


def stem(path: str) -> str:
    return splitext(basename(path))[0].lower()


def shared_ending(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = list(zip(reversed(one), reversed(other), strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _parts(path: str) -> list[str]:
    """Of a path that holds spaces, only the last piece is read from a trace."""
    return [part for part in path.lower().rpartition(" ")[2].split("/") if part.strip(".")] or [""]


class Paths:
    def __init__(self, tree: Tree, renamed: Mapping[str, str]) -> None:
        """`renamed` gives today's path for the earlier ones, which a trace of an older version holds."""
        self._tree = tree
        self._by_stem: dict[str, dict[str, str]] = defaultdict(dict)
        for spelling, path in (*renamed.items(), *((path, path) for path in tree.files)):
            if path in tree.files:
                self._by_stem[stem(spelling.rpartition(" ")[2])][spelling] = path

    def _is_in_package(self, path: str, frame: Frame) -> bool:
        """The JVM prints no folders, and the package in the name stands for them."""
        if language_of(path) not in _ON_THE_JVM or "/" in frame.path:
            return True
        package = frame.name.rpartition("/")[2].split(".")[:-2]
        declared = re.findall(r"(?m)^package +([\w.]+)", "\n".join(self._tree.lines(path)))
        is_in_folders = shared_ending(package, path.split("/")[:-1]) == len(package)
        return is_in_folders or ".".join(package) == ".".join(declared)

    def files_of(self, frame: Frame) -> Files:
        """Those that share most of the path's ending."""
        written = re.sub(r"^https?://[^/]*", ".", unquote(frame.path).replace("\\", "/"))
        inside = _INSTALLED.sub("", written)
        parts = _parts(inside)
        library = re.sub(r"[@-]v?\d.*", "", parts[0]) if inside != written else None
        fits: dict[tuple[bool, int], list[str]] = defaultdict(list)
        for spelling, path in self._by_stem.get(stem(parts[-1]), {}).items():
            own = _parts(spelling)
            if library and library not in own[:-1] and library not in self._tree.project_names:
                continue
            may_be_compiled = {language_of(path), language_of(parts[-1])} <= JAVASCRIPTS
            if (own[-1] == parts[-1] or may_be_compiled) and self._is_in_package(path, frame):
                shared, needed = shared_ending(parts, own), 1 if library else min(len(parts), len(own), 2)
                fits[shared >= needed, shared].append(path)
        shares_enough, _ = best = max(fits, default=(False, 0))
        return Files(fits[best], shares_enough and len(fits[best]) == 1)
