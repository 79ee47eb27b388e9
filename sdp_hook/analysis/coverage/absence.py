"""What it means that no report lists a file.

Many tools list only the files that a test loaded, so the least tested files are the ones that they leave out.
But a report is silent about another language or another package too, and there its silence means nothing.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from posixpath import commonpath, dirname
from typing import NamedTuple

from sdp_hook.analysis.coverage.versions import Version
from sdp_hook.metrics.values import OUTSIDE
from sdp_hook.report import is_within
from sdp_hook.sources.coverage.values import ByFile, Lines, Measured
from sdp_hook.sources.languages import language_of

# One tool measures both languages of each pair, which projects mix freely.
_MEASURED_AS = {"typescript": "javascript", "cpp": "c"}

# How the name of a file ends if it makes its folder a package, which has a test run of its own.
_JVM_BUILDS = ("pom.xml", "build.gradle", "build.gradle.kts", "build.sbt")
_MANIFESTS = {
    **dict.fromkeys(("java", "kotlin", "scala", "groovy"), _JVM_BUILDS),
    **dict.fromkeys(("javascript", "vue", "svelte"), ("package.json",)),
    "python": ("pyproject.toml", "setup.cfg", "setup.py"),
    "go": ("go.mod",),
    "rust": ("Cargo.toml",),
    "csharp": (".csproj",),
    "ruby": ("Gemfile", ".gemspec"),
    "php": ("composer.json",),
    "swift": ("Package.swift",),
    "dart": ("pubspec.yaml",),
    "zig": ("build.zig",),
    "solidity": ("foundry.toml", "package.json"),
}

# These can keep a whole file out of a report, however well it is tested.
_FILE_LEFT_OUT = re.compile(
    r"(?:istanbul|[cv]8) ignore file|coverage:ignore-file|ExcludeFromCodeCoverage|@codeCoverageIgnore\b"
    r"|coverage\(off\)"
)


def _measured_language(path: str) -> str:
    language = language_of(path) or ""
    return _MEASURED_AS.get(language, language)


class _Reach(NamedTuple):
    """The part of the repository that one report speaks for, in one language."""

    newest: Measured  # of its entries, which stands for the report
    folder: str  # it holds the report and all that the report lists
    package: str  # the one that it measures, or the folder around several
    spans_packages: bool

    def holds(self, path: str, package: str) -> bool:
        if not is_within(path, frozenset({self.folder})):
            return False
        # A run that spans packages is the whole workspace's, so a package that it lacks has no tests.
        return (
            is_within(package, frozenset({self.package})) if self.spans_packages else package == self.package
        )


class Reaches:
    """Which reports would have listed a file, had a test loaded it."""

    def __init__(self, root: Path, by_file: ByFile) -> None:
        self._root, self._by_file = root.resolve(), by_file
        self._package = cache(self._find_package)
        self._reaches = cache(self._find_reaches)

    def _find_package(self, folder: str, language: str) -> str:
        with suppress(OSError):
            names = os.listdir(self._root / folder)  # noqa: PTH208
            if any(name.endswith(_MANIFESTS.get(language, ())) for name in names):
                return folder
        return self._package(dirname(folder), language) if folder else ""

    def _folder_around(self, report: Path, paths: Collection[str]) -> str:
        place = report.parent.resolve()
        if not place.is_relative_to(self._root):
            return ""
        return commonpath([place.relative_to(self._root).as_posix(), *paths])

    def _find_reaches(self, language: str) -> list[_Reach]:
        by_report: dict[Path, list[tuple[str, Measured]]] = defaultdict(list)
        for path, said in self._by_file.items():
            if _measured_language(path) == language:
                for measured in said:
                    by_report[measured.report].append((path, measured))
        reaches = []
        for report, listed in by_report.items():
            newest = max((measured for _, measured in listed), key=lambda each: each.written)
            folder = self._folder_around(report, [path for path, _ in listed])
            packages = list({self._package(dirname(path), language) for path, _ in listed})
            reaches.append(_Reach(newest, folder, commonpath(packages), spans_packages=len(packages) > 1))
        return reaches

    def reports_for(self, path: str) -> list[Measured]:
        """The newest entry of each."""
        language = _measured_language(path)
        if not (language and (reaches := self._reaches(language))):
            return []
        package = self._package(dirname(path), language)
        return [reach.newest for reach in reaches if reach.holds(path, package)]


def lines_never_loaded(version: Version) -> Lines:
    """The lines of a file's functions. Other lines may be types or declarations, which no test could run."""
    if any(map(_FILE_LEFT_OUT.search, version.text)):
        return {}
    lines = (line for statement in version.statements for line in statement)
    return {line.number: False for line in lines if line.counted and line.function != OUTSIDE}
