"""What a team has chosen. `sources.settings_files` reads these values, and `api` sets options over them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

GATES = ("never", "high", "elevated", "untested")


class Patterns(NamedTuple):
    """As in `.gitignore`. `include` overrides our defaults; `exclude` overrides everything."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class Settings(NamedTuple):
    patterns: Patterns = Patterns()
    fail_on: str = "never"
    fix_pattern: str | None = None
    model: Path | None = None
    extra_fix_pattern: str | None = None
    coverage: tuple[Path, ...] = ()
    # For "change", "file" and "function": the risk at which each level starts. Holds only what was set.
    # For "change", "skim" is the risk of a whole change below which it may be skimmed.
    thresholds: Mapping[str, Mapping[str, float]] = {}
    careful: tuple[str, ...] = ()  # patterns of the paths that always call for a careful review
    issues: tuple[Path, ...] = ()  # trackers' exports, which say which tickets are bugs
    not_fixes: tuple[str, ...] = ()  # commits' names, in lower case and perhaps abbreviated
    untested_from: str = "high"  # the level from which the `untested` gate looks
    fixes: tuple[str, ...] = ()  # commits that are always fixes, named as in `not_fixes`
