"""Which of the repository's functions a name or a line means."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook.analysis.suspects.frames import name_parts
from sdp_hook.analysis.suspects.paths import shared_ending
from sdp_hook.analysis.suspects.tree import Tree
from sdp_hook.metrics.values import Function

# What compilers add to the names of closures, coroutines and optimised copies.
_COMPILERS_OWN = re.compile(
    r"::(?:h[0-9a-f]{16}|\{|\$_).*|\.(?:func\d|isra|part|constprop|cold)\b.*"
    r"|(?:<|lambda\$)(\w+)(?:>[a-z]__|\$).*"
)


class Site(NamedTuple):
    path: str
    function: Function | None
    line: int | None

    @property
    def owner(self) -> str:
        """The class or function that its function is in, if any."""
        return "".join(name_parts(self.function.qualified_name)[-2:-1]) if self.function else ""


def _holds(function: Function, line: int | None) -> bool:
    return line is not None and function.start <= line <= function.end


def at_line(tree: Tree, path: str, line: int) -> Site:
    """The innermost function that has a name of its own."""
    around = [function for function in tree.functions(path) if _holds(function, line)]
    innermost = max(around, key=lambda function: (not function.nameless, function.start), default=None)
    return Site(path, innermost, line if 0 < line <= len(tree.lines(path)) else None)


def _called(tree: Tree, paths: Sequence[str], parts: Sequence[str], line: int | None) -> list[Site]:
    """The functions that share most of a name. Among overloads, the line decides."""
    fits: dict[tuple[bool, int], list[Site]] = defaultdict(list)
    for path in paths:
        for function in (function for function in tree.functions(path) if parts[-1] in function.name):
            if shared := shared_ending(parts, name_parts(function.qualified_name)):
                holds = _holds(function, line)
                fits[holds, shared].append(Site(path, function, line if holds else None))
    return fits[max(fits)] if fits else []


def named_in(tree: Tree, paths: Sequence[str], name: str, line: int | None) -> list[Site]:
    """A closure's name holds that of the function around it, but a class's is not its constructor's."""
    parts = name_parts(name)
    for end in range(len(parts), 0, -1):
        sites = _called(tree, paths, parts[:end], line)
        if sites := [site for site in sites if end == len(parts) or site.owner != parts[end - 1]]:
            return sites
    return []


def _is_within(tree: Tree, site: Site, scopes: Sequence[str]) -> bool:
    """With no file to go by, `json::Parser::read` must not pass for our own `read`."""
    if scopes and site.owner:
        if site.owner not in scopes:
            return False
        scopes = scopes[: scopes.index(site.owner)]
    modules = {*re.split(r"[/.]", site.path.lower()), *tree.project_names}
    if not scopes or scopes[-1].lower() in modules:
        return True
    declared = rf"\b(?:namespace|module|mod|package|class|struct) +[\w.:\\]*\b{re.escape(scopes[-1])}\b"
    return bool(re.search(declared, "\n".join(tree.lines(site.path))))


def source_parts(name: str) -> list[str]:
    """Those of a printed name that the source has too."""
    return name_parts(_COMPILERS_OWN.sub(r"\1", name))


def named_among(tree: Tree, holders: Sequence[str], parts: Sequence[str]) -> list[Site]:
    """For a name with no file. Tests and vendored code are measured only if the rest lacks it."""
    for paths in (list(filter(tree.is_own_source, holders)), holders):
        tree.measure(paths)
        if sites := [
            site for site in _called(tree, paths, parts, None) if _is_within(tree, site, parts[:-1])
        ]:
            return sites
    return []
