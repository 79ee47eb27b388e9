"""What a program knows beyond the report."""

from collections.abc import Mapping
from typing import NamedTuple

from sdp_hook.report import Finding, Level


class Context(NamedTuple):
    colour: bool = False
    lowest: Level = "low"  # the level from which files were shown
    files_url: str | None = None  # a file's address is this, a slash and its path
    standing: Mapping[str, Finding] = {}  # each changed file, scored as it stands
    label: str = ""
    in_full: int | None = None  # how many risky files get their reasons; the rest are folded away
    max_bytes: int | None = None
