"""The pull requests and commits that a change is made of."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from sdp_hook import git
from sdp_hook.diff.proposals import Moment
from sdp_hook.history.log import Unit
from sdp_hook.history.past import Past
from sdp_hook.history.titles import request_of, title_of
from sdp_hook.report import Landed
from sdp_hook.sources.workspace import Workspace


class Span:
    """The `commits` are all those after a change's base, on any branch, up to its `tip`."""

    def __init__(self, workspace: Workspace, base: str, tip: str, commits: Mapping[str, git.Commit]) -> None:
        self._workspace, self.tip, self.commits = workspace, tip, commits
        now = git.commit_time(workspace.require_repository(), tip)
        self.earliest = min(now, git.commit_time(workspace.require_repository(), base))
        self.past, self.end = Past(workspace, tip, self.earliest), Moment(tip, tip, now)
        self._pasts = dict.fromkeys(self._first_parents(tip), self.past)

    def _first_parents(self, commit: str | None) -> Iterator[str]:
        """Back to the first that is before the span."""
        while commit:
            yield commit
            commit = self.commits[commit].first_parent if commit in self.commits else None

    @cached_property
    def units(self) -> list[Unit]:
        """Newest first. A merge that only brings in what the base already has is not among them."""
        *_, start = self._first_parents(self.tip)
        units = self.past.units_since(None if start in self.commits else start, self.end)
        return [unit for unit in units if all(commit in self.commits for commit in unit.commits)]

    def landed(self, commit: str) -> Landed:
        time, _, message, _ = self.commits[commit]
        return Landed(commit, time, title_of(message), request_of(message))

    def past_up_to(self, commit: str) -> Past:
        """A `Past` knows only its own line of first parents, so a side branch needs another."""
        if commit not in self._pasts:
            side = Past(self._workspace, commit, self.earliest)
            self._pasts = dict.fromkeys(self._first_parents(commit), side) | self._pasts
        return self._pasts[commit]

    def restore_timeline(self) -> None:
        """The cache keeps the branch that was read last. Were that a side branch, the next hook would pay."""
        if any(past is not self.past for past in self._pasts.values()):
            Past(self._workspace, self.tip, self.earliest).latest_landings(1)
