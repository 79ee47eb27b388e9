"""The one object that other code asks about a branch's past."""

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook import git
from sdp_hook.diff.proposals import Moment
from sdp_hook.git.dates import latest_credible
from sdp_hook.history.activity import MIN_COMMITS, Activity
from sdp_hook.history.fix_rules import FixRules, is_guess
from sdp_hook.history.hunks import PastHunk
from sdp_hook.history.ignored import ignored_at, ignored_in_work_tree
from sdp_hook.history.log import SWEEPING, WINDOW, YEAR, Landing, Log, Unit, cut_at, window_start
from sdp_hook.history.queries import Queries
from sdp_hook.history.records import Prepare, Records
from sdp_hook.history.steps import Step
from sdp_hook.history.timeline import NONE, Timeline, rows_of
from sdp_hook.report import HistoryState
from sdp_hook.sources.workspace import Workspace

# Most commits need no line followed, so this is imported late.
if TYPE_CHECKING:
    from sdp_hook.history.lines import FilePast, Work

LANDINGS_AT_ONCE = 1_000
PARTIAL = (
    "This partial clone lacks old versions of files, so past fixes may be missed "
    "(git fetch --refetch --no-filter)."
)


class Lookup(NamedTuple):
    """The work on each file as of one moment, or why there is none to go by."""

    history: Activity | None
    state: HistoryState
    notes: tuple[str, ...] = ()


class FileWork(NamedTuple):
    """What one unit of work did to one file."""

    unit: Unit
    path: str  # as the unit left it or, if it deleted the file, found it
    edit: int  # its row in the timeline


def _without(state: HistoryState, cause: str) -> Lookup:
    return Lookup(None, state, (f"Scored without history: {cause}.",))


def _checksum(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"


class Past:
    """The branch that ends at `tip`, read once, for any moment from `earliest` on.

    `prepare` hears of the patches before git is asked for them. `every_commit` suits a search among
    recent commits: nothing before `earliest` is read, no pull request is kept whole, and all files count.
    """

    def __init__(
        self,
        workspace: Workspace,
        tip: str | None,
        earliest: int,
        prepare: Prepare | None = None,
        *,
        every_commit: bool = False,
    ) -> None:
        self.workspace, self.tip, self.earliest = workspace, tip, earliest
        self.rules = FixRules(workspace)
        self.records, self._every_commit = Records(workspace, prepare), every_commit
        self._since = earliest if every_commit else window_start(earliest)
        self._ignored_at: dict[str, frozenset[str]] = {}

    @cached_property
    def _stamp(self) -> str:
        """Differs with all that the timeline rests on, apart from its commits."""
        shallow = sorted(git.shallow_commits(self.workspace.require_repository()))
        rules = self.rules.stamp, self.workspace.selection, self._every_commit
        return _checksum((rules, self._since, shallow, latest_credible()))

    def _holdings(self, timeline: Timeline) -> bytes:
        """A timeline that lacks renames holds only until the partial clone fetches anything more."""
        packs = self.workspace.require_repository().common_dir / "objects" / "pack"
        return _checksum(any(timeline.units.lacks_renames) and sorted(packs.glob("*.pack"))).encode()

    def _admits(self) -> Callable[[str], bool]:
        reason_to_skip = self.workspace.selection.reason_to_skip
        return bool if self._every_commit else cache(lambda path: bool(path) and not reason_to_skip(path))

    @cached_property
    def _whole_timeline(self) -> Timeline:
        """Each work tree keeps its last one, and brings it up to date. It may run on past the tip."""
        repository, store = self.workspace.require_repository(), self.workspace.cache
        key, timeline = f"timeline/{repository.git_dir.name!a}/{self._stamp}", Timeline()
        if stored := store.get([key]).get(key):
            found = Timeline.from_bytes(memoryview(stored)[len(self._holdings(timeline)) :])
            timeline = found if stored.startswith(self._holdings(found)) else timeline
        if self.tip and not timeline.landed(self.tip):
            graph = git.commit_graph(repository, self.tip, self._since, timeline.dates_up_to)
            landings = Log(self.workspace, self.rules, graph).landings(
                self.tip, every_commit=self._every_commit
            )
            timeline.extend(landings, self._admits())
            store.put({key: self._holdings(timeline) + timeline.to_bytes()})
        return timeline

    @cached_property
    def _timeline(self) -> Timeline:
        """Empty where there is no history to use. `activity` says why."""
        if self.workspace.repository and self.workspace.use_history:
            with suppress(git.GitError):
                return self._whole_timeline
        return Timeline()

    @cached_property
    def _queries(self) -> Queries:
        return Queries(self._timeline, self.records)

    @cached_property
    def _cut_at(self) -> int | None:
        return cut_at(self.workspace.require_repository(), self.tip, self._since) if self.tip else None

    @property
    def is_shallow(self) -> bool:
        """Whether a shallow clone lacks commits that the earliest moment needs."""
        return self._cut_at is not None and self._cut_at >= self.earliest - WINDOW

    @property
    def is_partial(self) -> bool:
        """Whether a partial clone has lacked the contents that any answer so far needed."""
        units = self._timeline.units
        stop = rows_of(units.landing, 0, self._timeline.landed(self.tip)).stop
        return bool(self.records.unanswerable) or 1 in units.lacks_renames[:stop]

    def is_whole(self, moment: Moment) -> bool:
        """Whether every fix before the moment could be seen, as far as any answer so far has needed."""
        is_cut = self._cut_at is not None and self._cut_at >= moment.now - WINDOW
        is_read = moment.base is None or self._timeline.landed(moment.base) > 0
        return self.workspace.use_history and is_read and not (is_cut or self.is_partial)

    def qualified(self, lookup: Lookup) -> Lookup:
        """What a report should say of its history, once it has asked for all the patches that it needs."""
        if lookup.state == "shallow" or not self.is_partial:
            return lookup
        return Lookup(lookup.history, "partial", (*lookup.notes, PARTIAL))

    def ignored(self, commit: str | None) -> frozenset[str]:
        """The commits in `.git-blame-ignore-revs`, as of a commit or else in the work tree."""
        repository, timeline = self.workspace.require_repository(), self._timeline
        if commit is None:
            return ignored_in_work_tree(repository, self.workspace.cache)
        if commit not in self._ignored_at:
            # Git is asked once for all the commits that may be judged.
            landed = 0 if self._ignored_at else timeline.landed(self.tip)
            others = map(timeline.commit_of, range(timeline.first_since(self.earliest, landed), landed))
            self._ignored_at |= ignored_at(repository, list({commit, *others}))
        return self._ignored_at[commit]

    def activity(self, moment: Moment) -> Lookup:
        """How often and how lately each file had been changed and fixed."""
        if not self.workspace.use_history:
            return Lookup(None, "none")
        if self.workspace.repository is None:
            return _without("none", self.workspace.why_no_repository)
        try:
            if moment.base and self._cut_at is not None and self._cut_at >= moment.now - WINDOW:
                return _without("shallow", "this clone is shallow (git fetch --unshallow)")
            timeline = self._whole_timeline
        except git.GitError as error:
            return _without("none", str(error))
        activity = Activity(timeline, timeline.landed(moment.base), moment.now, self.ignored(moment.commit))
        if not activity.is_enough:
            return _without("none", f"under {MIN_COMMITS} commits to source files in {WINDOW // YEAR} years")
        return Lookup(activity, "full")

    def _file_work(self, unit: Unit, edit: int) -> FileWork:
        edits = self._timeline.edits
        return FileWork(unit, self._timeline.names[edits.new[edit] or edits.old[edit]], edit)

    def _work_back_from(self, last: int, moment: Moment, *, fixes_only: bool) -> Iterator[FileWork]:
        timeline, edits, units = self._timeline, self._timeline.edits, self._timeline.units
        ignored = frozenset() if last == NONE else self.ignored(moment.commit)
        landed = timeline.landed(moment.base)
        for edit in timeline.back_from(last):
            row = edits.unit[edit]
            is_work = edits.edited[edit] and units.width[row] <= SWEEPING
            is_wanted = units.time[row] >= moment.now - WINDOW and (
                not fixes_only or timeline.verdict(row, landed)
            )
            if is_work and is_wanted and ignored.isdisjoint((unit := timeline.unit(row, landed)).commits):
                yield self._file_work(unit, edit)

    def _last_edit(self, path: str, moment: Moment) -> int:
        return self._timeline.last_edit(path, self._timeline.landed(moment.base))

    def work_on(self, path: str, moment: Moment) -> Iterator[FileWork]:
        """The units that edited a file, newest first and none of them sweeping."""
        return self._work_back_from(self._last_edit(path, moment), moment, fixes_only=False)

    def fixes_to(self, path: str, moment: Moment) -> Iterator[FileWork]:
        """The part of `work_on` that is taken for fixes before any patch is read."""
        return self._work_back_from(self._last_edit(path, moment), moment, fixes_only=True)

    def work_before(self, work: FileWork, moment: Moment) -> Iterator[FileWork]:
        """As `work_on`, for a file that may since have gone."""
        return self._work_back_from(self._timeline.edits.previous[work.edit], moment, fixes_only=False)

    def files_of(self, commit: str) -> list[FileWork]:
        """The files that a unit of work edited, source and tests alike."""
        timeline, row = self._timeline, self._timeline.unit_row(commit)
        if row is None:
            return []
        unit, edits = timeline.unit(row), rows_of(timeline.edits.unit, row)
        return [self._file_work(unit, edit) for edit in edits if timeline.edits.edited[edit]]

    def hunks(self, work: Sequence[FileWork]) -> list[list[PastHunk]]:
        """For each. There are none where a partial clone lacks the patch, which `is_partial` then says."""
        return [hunks or [] for hunks in self._queries.hunks([each.edit for each in work])]

    def _is_borne_out(self, commit: str, verdict: int, width: int) -> bool:
        is_disproved = is_guess(verdict) and commit in self._queries.disproved
        return bool(verdict) and width <= SWEEPING and not is_disproved

    def real_fixes(self, units: Iterable[Unit]) -> set[str]:
        """The commits of those that citations and labels take for fixes. This may read their patches."""
        fixes = [unit for unit in units if unit.is_fix]
        rows = (self._timeline.unit_row(unit.commit) for unit in fixes)
        self._queries.check_fixes(row for row in rows if row is not None)
        return {unit.commit for unit in fixes if self._is_borne_out(unit.commit, unit.verdict, unit.width)}

    def is_real_fix(self, unit: Unit) -> bool:
        return bool(self.real_fixes([unit]))

    def units_since(self, commit: str | None, moment: Moment) -> list[Unit]:
        """From the moment's base back to one of the branch's commits, or else as far as was read."""
        timeline = self._timeline
        rows = rows_of(timeline.units.landing, timeline.landed(commit), timeline.landed(moment.base))
        return [timeline.unit(row, timeline.landed(moment.base)) for row in reversed(rows)]

    def parent_of(self, commit: str) -> str | None:
        """The commit to compare a unit of work with."""
        row = self._timeline.unit_row(commit)
        return None if row is None else self._timeline.unit(row).parent

    def path_now(self, path: str, commit: str, moment: Moment) -> str | None:
        """What the file that had this path in a unit is called at the moment's base. None if it is gone."""
        timeline = self._timeline
        row = timeline.unit_row(commit)
        return path if row is None else timeline.path_now(path, row, timeline.landed(moment.base)) or None

    def renames_since(self, commit: str) -> dict[str, str]:
        """For each file that has moved since one of the branch's commits, its path then and at the tip."""
        then = self._timeline.landed(commit)
        return self._timeline.renames(then, self._timeline.landed(self.tip)) if then else {}

    def _work_among(self, commits: Iterable[str], landed: int) -> dict[str, "Work"]:
        """As it was known after so many landings, since a changelog may call it a fix only later."""
        from sdp_hook.history.lines import Work

        timeline, units, found = self._timeline, self._timeline.units, {}
        for commit in commits:
            if (row := timeline.unit_row(commit)) is not None and (width := units.width[row]) <= SWEEPING:
                is_fix = self._is_borne_out(commit, timeline.verdict(row, landed), width)
                found[commit] = Work(commit, units.time[row], is_fix, width)
        return found

    def lines(self, paths: Collection[str], moment: Moment) -> dict[str, "FilePast"]:
        """The past of each line of some files, as they are at the moment's base."""
        from sdp_hook.history.lines import FilePast
        from sdp_hook.history.tracing import Trace

        timeline, landed = self._timeline, self._timeline.landed(moment.base)
        first = timeline.first_since(window_start(moment.now), landed)
        if not paths or first == landed:
            return {}
        stamp = self._stamp + self._holdings(timeline).decode()
        trace = Trace(
            timeline, self._queries, self.workspace.cache, stamp, first, self.ignored(moment.commit)
        )
        files = trace.files({path: timeline.last_edit(path, landed) for path in paths})
        # What was traced through a patch that the clone lacks would stay wrong after a fetch.
        if not self.records.unanswerable:
            trace.save()
        blank = FilePast([], [], self._work_among(trace.named, landed), moment.now)
        return {
            path: blank._replace(lines=f.lines, work=blank.recent(f.editors)) for path, f in files.items()
        }

    @cached_property
    def landings(self) -> list[Landing]:
        """Every landing that was read, oldest first."""
        timeline = self._whole_timeline
        return list(map(timeline.landing, range(timeline.landed(self.tip))))

    def latest_landings(self, count: int) -> list[Landing]:
        """The last few landings up to the tip, oldest first."""
        return list(map(self._timeline.landing, range(self._timeline.landed(self.tip))[-count:]))

    def replay(self, landings: Sequence[Landing]) -> Iterator[tuple[Landing, list[Step]]]:
        """What each of some landings did to the lines of every judged file."""
        for start in range(0, len(landings), LANDINGS_AT_ONCE):
            batch = landings[start : start + LANDINGS_AT_ONCE]
            steps = self._queries.steps(
                dict.fromkeys(self._timeline.landed(each.commit) - 1 for each in batch)
            )
            yield from zip(batch, steps.values(), strict=True)
