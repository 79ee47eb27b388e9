"""The history that a run may use, and why it sometimes has none."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.history.activity import MIN_COMMITS, History, history_at
from sdp_hook.history.log import WINDOW, YEAR, Landing, covers_window, ignored_commits, read_landings
from sdp_hook.history.timeline import Timeline, build_timeline
from sdp_hook.report import HistoryState
from sdp_hook.sources.workspace import Workspace


class Lookup(NamedTuple):
    history: History | None
    state: HistoryState
    notes: tuple[str, ...] = ()


def _without(state: HistoryState, cause: str) -> Lookup:
    return Lookup(None, state, (f"Scored without history: {cause}.",))


@dataclass(frozen=True)
class Past:
    """The branch that ends at `tip`, read once, for any moment from `earliest` on."""

    workspace: Workspace
    tip: str | None
    earliest: int

    @cached_property
    def landings(self) -> list[Landing]:
        if self.tip is None:
            return []
        repository, pattern = self.workspace.require_repository(), self.workspace.settings.fix_pattern
        return read_landings(repository, self.tip, self.earliest - WINDOW, self.workspace.cache, pattern)

    @cached_property
    def _timeline(self) -> Timeline:
        return build_timeline(self.landings, self.workspace.selection.admits)

    @cached_property
    def _landed(self) -> dict[str | None, int]:
        return {landing.commit: count for count, landing in enumerate(self.landings, 1)}

    def after(self, commit: str | None, now: int, judged: str | None) -> Lookup:
        """History up to a first-parent commit of the branch. `judged` is None for uncommitted work."""
        repository = self.workspace.repository
        if not self.workspace.use_history:
            return Lookup(None, "none")
        if repository is None:
            return _without("none", self.workspace.why_no_repository)
        if commit and not covers_window(repository, commit, now):
            return _without("shallow", "this clone is shallow (git fetch --unshallow)")
        try:
            timeline = self._timeline
        except git.GitError as error:
            return _without("none", str(error))
        history = history_at(timeline, self._landed.get(commit, 0), now, ignored_commits(repository, judged))
        if history is None:
            return _without("none", f"under {MIN_COMMITS} commits to source files in {WINDOW // YEAR} years")
        return Lookup(history, "full")
