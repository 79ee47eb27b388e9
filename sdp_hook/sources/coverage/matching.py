"""Which of the repository's files each entry of a report is. An entry that may be several is none.

- Paths go by the prefix to drop or add that explains most of them: see `prefixes`.
- JVM classes go by the file's name and the package that it declares, and then by the module.
- Go's import paths go by the `module` line of the nearest go.mod, or as paths outside any module.

A tie goes to the folder that holds the report. Paths from Windows match in any letter case.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from posixpath import basename, commonpath, normpath
from urllib.parse import parse_qs, unquote

from sdp_hook.sources.coverage.packages import go_names, jvm_names
from sdp_hook.sources.coverage.prefixes import Tree
from sdp_hook.sources.coverage.values import BadReport, Entry, Parsed

MAX_GUESSES = 2_000_000  # Cobertura's source roots times its files

_DRIVE = re.compile(r"^(?://\?)?/?([A-Za-z]:)(?:/|$)")


def _without_scheme(url: str) -> str:
    """SourceLink names a file by its address on a host. Azure's addresses hold the path in their query."""
    address, _, query = url.partition("//")[2].partition("?")
    return "/".join(["", unquote(address), *parse_qs(query).get("path", ())])


def _tidy(name: str) -> str:
    """With forward slashes, and one at the front if it is absolute."""
    if name.startswith("file://"):
        name = unquote(name[7:])
    elif name.startswith(("https://", "http://")):
        name = _without_scheme(name)
    return normpath(_DRIVE.sub(r"/\1/", name.replace("\\", "/"))).replace("//", "/")


def _guesses(name: str, source_roots: Sequence[str]) -> list[str]:
    if name.startswith("/") or not source_roots:
        return [name]
    return [normpath(f"{root.rstrip('/')}/{name}") for root in source_roots]


def _nearest(paths: Collection[str], near: str) -> Collection[str]:
    """A report inside a module is about that module."""
    depths = {path: len(commonpath([path, near])) for path in paths}
    deepest = max(depths.values(), default=0)
    return [path for path in paths if depths[path] == deepest]


class Matcher:
    def __init__(self, root: Path, paths: Collection[str]) -> None:
        self.root, self.paths = root.resolve(), paths

    def match(self, parsed: Parsed, report: Path) -> tuple[list[tuple[str, Entry]], list[Entry]]:
        """The entries that are surely one of our files, each with its path, and the other entries."""
        place = report.parent.resolve() / report.name
        near = place.relative_to(self.root).as_posix() if place.is_relative_to(self.root) else ""
        names = [entry.name for entry in parsed.entries]
        if parsed.naming == "go":
            meanings = self._by_import_path(names, near)
        elif parsed.naming == "jvm":
            meanings = self._by_package(parsed, near)
        else:
            meanings = self._by_path(names, parsed.source_roots, self.paths, near)
        pairs = list(zip(parsed.entries, meanings, strict=True))
        matched, others = [], []
        for entry, paths in pairs:
            if len(paths) == 1 and entry.name not in parsed.mixed:
                matched.append((min(paths), entry))
            else:
                others.append(entry)
        if matched:
            return matched, others
        entry, paths = next((pair for pair in pairs if pair[1]), pairs[0])
        example = _guesses(_tidy(entry.name), [_tidy(root) for root in parsed.source_roots[:1]])[0][:300]
        rivals = [*sorted(paths), "a namesake"][:2]
        cause = f"may be {' or '.join(rivals)}" if paths else "has no sure match"
        raise BadReport(
            f"matches no source file in {self.root} (its {example} {cause}): "
            "write it in this repository, with paths from the root"
        )

    def _by_path(
        self, names: Sequence[str], source_roots: Sequence[str], paths: Collection[str], near: str
    ) -> list[Collection[str]]:
        if len(names) * len(source_roots) > MAX_GUESSES:
            raise BadReport(f"has more than the limit of {MAX_GUESSES:,} source roots times files: split it")
        from_windows = any("\\" in name or _DRIVE.match(name) for name in (*names, *source_roots))
        fold = str.lower if from_windows else str
        spellings = _grouped((fold(path), path) for path in paths)
        roots = [fold(_tidy(root)) for root in source_roots]
        guesses = [_guesses(fold(_tidy(name)), roots) for name in names]
        tree = Tree(fold(_tidy(self.root.as_posix())).rstrip("/") + "/", spellings)
        found = tree.locate((guess for some in guesses for guess in some), fold(near), len(roots) or 1)
        return [
            {path for guess in some for key in found.get(guess, ()) for path in spellings[key]}
            for some in guesses
        ]

    def _by_import_path(self, names: Sequence[str], near: str) -> list[Collection[str]]:
        in_modules = go_names(self.root, self.paths)
        named = _grouped((name, path) for path, name in in_modules.items() if name)
        found = {name: _nearest(named[name], near) for name in names if name in named}
        # Outside a module, Go writes the absolute path, perhaps after an underscore, or the one in GOPATH.
        absolute = [name for name in names if _tidy(name.removeprefix("_")).startswith("/")]
        tidied = [name.removeprefix("_") for name in absolute]
        found |= zip(absolute, self._by_path(tidied, (), in_modules, near), strict=True)
        others = [name for name in names if name not in found]
        loose = [path for path, name in in_modules.items() if not name]
        found |= zip(others, self._by_path(others, ["/"], loose, near), strict=True)
        return [found[name] for name in names]

    def _by_package(self, parsed: Parsed, near: str) -> list[Collection[str]]:
        wanted = {basename(entry.name) for entry in parsed.entries}
        files = (path for path in self.paths if basename(path) in wanted)
        pairs = [(name, path) for path in files for name in jvm_names(self.root, path)]
        named = _grouped(pairs)
        in_module = _grouped(
            (f"{part}:{name}", path) for name, path in pairs for part in path.split("/")[:-1]
        )
        copies = Counter(entry.name for entry in parsed.entries)
        found = []
        for name, _, module, _ in parsed.entries:
            # A class that several modules have goes by the module's name alone.
            paths = in_module.get(f"{module}:{name}") or (named.get(name) if copies[name] == 1 else None)
            found.append(_nearest(paths or (), near))
        return found


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    groups = defaultdict(set)
    for key, path in pairs:
        groups[key].add(path)
    return groups
