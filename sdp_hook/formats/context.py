"""What a program knows beyond the report."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from sdp_hook.report import Finding


class Context(NamedTuple):
    colour: bool = False
    gate: str = "never"
    files_url: str | None = None  # a file's address is this, a slash and its path
    commit_url: str | None = None  # and a commit's is this, a slash and its name
    standing: Mapping[str, Finding] = {}  # each changed file, scored as it stands
    label: str = ""
    from_here: Callable[[str], str] = str  # a path, as seen from the current folder
    in_full: int | None = None  # how many risky files get their reasons; the rest are folded away
    top: int | None = None  # how many of a run of commits are shown
    max_bytes: int | None = None
