"""What `sdp-scan --fixes` returns."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class ListedFix(NamedTuple):
    """Its paths are as the fix left them."""

    commit: str
    time: int
    subject: str
    why: str  # the rule that decided it
    files: Sequence[str]
    tests: Sequence[str]


class Export(NamedTuple):
    name: str
    tickets: int  # that it lists
    commits: int  # that name one of them


class FixesReport(NamedTuple):
    commit: str | None
    history: str
    years: int  # how far back we look
    commits: int  # to source files within the scopes. A merged pull request counts as one
    fixes: Sequence[ListedFix]  # those that will be shown, newest first
    rules: Mapping[str, int]  # how many of all the fixes each decided, the largest count first
    exports: Sequence[Export] = ()
    notes: Sequence[str] = ()

    @property
    def total(self) -> int:
        return sum(self.rules.values())
