"""The names that Go and the JVM give to files: an import path or a package, then the file's own name."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from posixpath import basename, dirname, join

from sdp_hook.errors import Unreadable
from sdp_hook.support.text import read_file, source_text

_COMMENT = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)")
_GO_MODULE = re.compile(r"^[ \t]*module\b[\s(]+[\"`]?([^\s\"`)]+)", re.MULTILINE)
_PACKAGE = r"package[ \t]+(?!object\b)([\w.`]+)"
_PACKAGES = re.compile(rf"^[ \t]*(?:{_PACKAGE}[;\s]*)+", re.MULTILINE)  # Scala chains them
_SOURCE_ROOT = re.compile(r"(?:.*/)?src/[^/]+/(?:java|kotlin|scala)[^/]*/|(?:.*?/)??src/|")


def _code(path: Path) -> str | None:
    try:
        return _COMMENT.sub("", source_text(read_file(path)))
    except Unreadable:
        return None


def go_names(root: Path, paths: Iterable[str]) -> dict[str, str | None]:
    """Each Go file's name in a profile, by the nearest go.mod. None if it is in no module."""

    @cache
    def import_path(folder: str) -> str | None:
        if found := _GO_MODULE.search(_code(root / folder / "go.mod") or ""):
            return found[1]
        outer = import_path(dirname(folder)) if folder else None
        return outer and join(outer, basename(folder))

    packages = {path: import_path(dirname(path)) for path in paths if path.endswith(".go")}
    return {path: package and join(package, basename(path)) for path, package in packages.items()}


def jvm_names(root: Path, path: str) -> set[str]:
    """What JaCoCo may call a file. Kotlin and Scala need not keep a package in the folder of its name."""
    code = _code(root / path)
    if code and (found := _PACKAGES.search(code)):
        package = ".".join(re.findall(_PACKAGE, found[0]))
        return {join(package.replace("`", "").replace(".", "/"), basename(path))}
    by_folder = _SOURCE_ROOT.sub("", path, count=1)
    return {by_folder} if code is None else {by_folder, basename(path)}
