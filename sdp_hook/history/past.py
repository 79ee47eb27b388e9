"""The history that a run may use, and why it sometimes has none."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import dropwhile
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook import git
from sdp_hook.diff.proposals import Moment
from sdp_hook.git.dates import latest_credible
from sdp_hook.history.activity import MIN_COMMITS, SWEEPING, History, history_at
from sdp_hook.history.branch import Branch, admitted_by, width_of
from sdp_hook.history.log import (
    WINDOW,
    YEAR,
    Landing,
    Unit,
    cut_at,
    ignored_at_each,
    ignored_commits,
    read_landings,
    under_landed_names,
)
from sdp_hook.history.timeline import Timeline
from sdp_hook.report import HistoryState
from sdp_hook.sources.workspace import Workspace

if TYPE_CHECKING:
    from sdp_hook.history.file_pasts import FilePasts
    from sdp_hook.history.lines import FilePast
    from sdp_hook.history.replay import Prepare, Replay
    from sdp_hook.history.steps import Step


class Lookup(NamedTuple):
    history: History | None
    state: HistoryState
    notes: tuple[str, ...] = ()


def _without(state: HistoryState, cause: str) -> Lookup:
    return Lookup(None, state, (f"Scored without history: {cause}.",))


class Past:
    """The branch that ends at `tip`, read once, for any moment from `earliest` on."""

    def __init__(
        self, workspace: Workspace, tip: str | None, earliest: int, prepare: "Prepare | None" = None
    ) -> None:
        """`prepare` hears of each round of patches before git is asked for them."""
        self._prepare = prepare
        self.workspace, self.tip, self.earliest = workspace, tip, earliest
        self._since = earliest - WINDOW
        self._patterns = (workspace.settings.fix_pattern, workspace.settings.extra_fix_pattern)

    def _read(self, tip: str, known: Timeline) -> list[Landing]:
        repository = self.workspace.require_repository()
        graph = git.commit_graph(repository, tip, self._since, known.dates_up_to)
        return read_landings(repository, graph, tip, self.workspace.cache, self._patterns)

    @cached_property
    def branch(self) -> Branch:
        timeline = self._timeline
        landed = timeline.landed(self.tip)
        span = range(timeline.first_since(self._since, landed), landed)
        return Branch(timeline, span, admitted_by(self.workspace.selection))

    @cached_property
    def landings(self) -> list[Landing]:
        """Oldest first."""
        return self.branch[:]

    @cached_property
    def stamp(self) -> bytes:
        """Of all that a branch's past rests on, apart from its commits."""
        shallow = sorted(git.shallow_commits(self.workspace.require_repository()))
        rests_on = (self._patterns, self.workspace.selection, shallow, latest_credible())
        return zlib.crc32(repr(rests_on).encode()).to_bytes(4)

    @cached_property
    def _timeline(self) -> Timeline:
        """Each work tree keeps its last one, and brings it up to date."""
        cache, key = self.workspace.cache, f"timeline/{self.workspace.require_repository().git_dir.name!a}"
        stored, stamp = cache.get([key]).get(key, b""), self.stamp
        timeline = Timeline.from_bytes(memoryview(stored)[len(stamp) :]) if stored.startswith(stamp) else None
        # One that reaches much further back would slow every run.
        if (
            timeline is None
            or timeline.since < self._since - YEAR
            or not timeline.reads_as_if_from(self._since)
        ):
            timeline = Timeline(self._since)
        elif self.tip is None or timeline.landed(self.tip):
            return timeline
        landings = self._read(self.tip, timeline) if self.tip else []
        fork = timeline.landed(landings[0].parent) if landings else 0
        timeline = timeline if fork else Timeline(self._since)
        timeline.rewind(fork)
        landings = list(under_landed_names(landings, timeline.renamed()))
        timeline.extend(landings, admitted_by(self.workspace.selection))
        cache.put({key: stamp + timeline.to_bytes()})
        return timeline

    @cached_property
    def _cut_at(self) -> int | None:
        return cut_at(self.workspace.require_repository(), self.tip, self._since) if self.tip else None

    @cached_property
    def _ignored_at_landings(self) -> dict[str, frozenset[str]]:
        commits = self._timeline.commits_from(self.earliest)
        listed = ignored_at_each(self.workspace.require_repository(), commits)
        return dict(zip(commits, listed, strict=True))

    def ignored(self, judged: str | None) -> frozenset[str]:
        """`ignored_commits`, with one question to git for all the branch's commits."""
        if judged and self._timeline.landed(judged) and judged in self._ignored_at_landings:
            return self._ignored_at_landings[judged]
        return ignored_commits(self.workspace.require_repository(), judged, self.workspace.cache)

    def activity(self, moment: Moment) -> Lookup:
        """How often and how lately each file had been changed and fixed."""
        commit, judged, now = moment
        if not self.workspace.use_history:
            return Lookup(None, "none")
        if self.workspace.repository is None:
            return _without("none", self.workspace.why_no_repository)
        try:
            if commit and self._cut_at is not None and self._cut_at >= now - WINDOW:
                return _without("shallow", "this clone is shallow (git fetch --unshallow)")
            timeline = self._timeline
        except git.GitError as error:
            return _without("none", str(error))
        history = history_at(timeline, timeline.landed(commit), now, self.ignored(judged))
        if history is None:
            return _without("none", f"under {MIN_COMMITS} commits to source files in {WINDOW // YEAR} years")
        return Lookup(history, "full")

    @cached_property
    def _readable(self) -> Branch:
        if self.workspace.repository and self.workspace.use_history:
            with suppress(git.GitError):  # scoring has already said why there is no history
                return self.branch
        return Branch(Timeline(0), range(0), bool)

    @cached_property
    def _pasts(self) -> "FilePasts":
        from sdp_hook.history.file_pasts import FilePasts  # imported late: a silent hook reads no lines

        return FilePasts(self, self._prepare)

    def lines(self, paths: Collection[str], moment: Moment) -> dict[str, "FilePast"]:
        """The files as they are at the moment's base."""
        base, judged, now = moment
        if not (paths and (landed := self._readable.landed(base))):
            return {}
        return self._pasts.of(paths, landed, now, self.ignored(judged))

    def work_on(self, path: str, moment: Moment) -> Iterator[tuple[Unit, str]]:
        """The work that edited a file, newest first and none of it sweeping, with the file's name then."""
        branch, (base, _, now) = self._readable, moment
        landed = branch.landed(base)
        while path:
            name, path = path, ""
            for index in reversed([i for i in branch.touching(name) if i < landed]):
                for unit in reversed(branch[index].units):
                    for old, _, edited in (file for file in unit.files if file[1] == name):
                        is_recent = unit.time >= now - WINDOW
                        if edited and is_recent and width_of(unit, branch.admits) <= SWEEPING:
                            yield unit, name
                        if old != name:
                            path, landed = old or "/", index  # no file has that name, so the search ends
                if path:
                    break

    def renames_since(self, commit: str) -> Iterator[dict[str, str]]:
        """The old and new paths of each unit of work after one of the branch's commits, oldest first."""
        later = self._readable[landed:] if (landed := self._readable.landed(commit)) else ()
        for unit in (unit for landing in later for unit in sorted(landing.units, key=lambda unit: unit.time)):
            yield {old: new for old, new, _ in unit.files if old and new and old != new}

    def fixes_to(self, path: str, moment: Moment) -> Iterator[tuple[Unit, str]]:
        """The part of `work_on` whose messages say that they are fixes."""
        return ((unit, name) for unit, name in self.work_on(path, moment) if unit.is_fix)

    def path_now(self, path: str, commit: str, moment: Moment) -> str | None:
        """What the file that had this path in a unit of work is called at the base. None if it was deleted."""
        branch = self._readable
        units = (unit for landing in branch[: branch.landed(moment.base)] for unit in landing.units)
        for unit in dropwhile(lambda unit: unit.commits[0] != commit, units):
            path = next((new for old, new, _ in unit.files if old and old == path), path)
        return path or None

    def parent_of(self, commit: str) -> str | None:
        """The commit to compare a unit of work with."""
        if landed := self._readable.landed(commit):
            return self._readable[landed - 1].parent
        return next(iter(git.named_parents(self.workspace.require_repository(), commit)), None)

    @cached_property
    def _replay(self) -> "Replay":
        return self._pasts._replay

    def replay(self, landings: Sequence[Landing]) -> Iterator[tuple[Landing, list["Step"]]]:
        """What each of some of `self.landings` did to every line of the judged files."""
        replay = type(self._replay)(self.workspace, landings)
        replay.work = self._replay.work
        return replay.every_step()

    @property
    def fixes(self) -> frozenset[str]:
        """Those among the work replayed so far."""
        return frozenset(commit for commit, work in self._replay.work.items() if work.is_fix)

    @property
    def is_shallow(self) -> bool:
        return self._cut_at is not None
