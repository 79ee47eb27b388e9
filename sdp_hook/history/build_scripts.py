"""Source files that build, check or package a project. A repair to these alone is no bug fix."""

from functools import lru_cache

_FOLDERS = frozenset(".github .ci .circleci .buildkite buildsrc build-logic".split())
_ENDINGS = (".gradle", ".gradle.kts", ".sbt", ".gemspec", ".podspec", ".rake")
_STEMS = frozenset("noxfile conanfile magefile gulpfile gruntfile hatch_build".split())
_TOOLS = frozenset("webpack rollup vite esbuild tsup babel eslint jest vitest karma".split())
_HOLD_PACKAGES = ("packages", "libs", "plugins", "bindings")


@lru_cache(maxsize=1 << 14)
def is_build_script(path: str) -> bool:
    """A program may have a `setup.py` or a `build.rs` of its own, so these count only where tools look."""
    *folders, name = path.lower().split("/")
    stem, *suffixes = name.split(".")
    if name == "setup.py":
        return folders in ([], ["python"]) or (len(folders) == 2 and folders[0] in _HOLD_PACKAGES)
    if name in ("build.rs", "build.zig"):
        return "src" not in folders
    if name == "conf.py":
        return folders[:1] in (["doc"], ["docs"])
    if folders == ["project"] and name.endswith(".scala"):  # sbt's
        return True
    return (
        not _FOLDERS.isdisjoint(folders)
        or name.endswith(_ENDINGS)
        or stem in _STEMS
        or (name == "package.swift" and not folders)
        or (stem in _TOOLS and ("config" in suffixes or "conf" in suffixes))
    )
