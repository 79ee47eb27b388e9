"""The answer to "which commit caused this?". Formats and the API read these values."""

from collections.abc import Sequence
from typing import NamedTuple

DEFAULT_SUSPECTS = 5


class Location(NamedTuple):
    """Where one frame of a trace lies in the commit that was searched from."""

    number: int  # from 1, among the frames in the repository. A name that is defined twice has two locations.
    path: str
    function: str | None
    line: int | None  # None if the trace gives none, or one that is not in this function


class Suspect(NamedTuple):
    commit: str
    date: str  # such as 2026-05-01, in UTC
    subject: str
    pull_request: str | None  # such as #12, or GitLab's !12
    why: Sequence[str]


class SuspectsReport(NamedTuple):
    commit: str
    base: str | None  # None if the last year was searched
    searched: int  # how many commits
    frames: Sequence[Location]  # innermost first
    suspects: Sequence[Suspect]  # the likeliest first
    notes: Sequence[str] = ()
