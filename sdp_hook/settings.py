"""What a team has chosen. `sources.settings_files` reads these values, and `api` sets options over them."""

from pathlib import Path
from typing import NamedTuple

GATES = ("never", "high", "elevated")


class Patterns(NamedTuple):
    """As in `.gitignore`. `include` overrides our defaults; `exclude` overrides everything."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class Settings(NamedTuple):
    patterns: Patterns = Patterns()
    fail_on: str = "never"
    fix_pattern: str | None = None
    model: Path | None = None
