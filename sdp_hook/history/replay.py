"""Reads landings' steps from git or the cache, and checks each supposed fix against its patch."""

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.git.patches import FilePatch, commit_patches
from sdp_hook.history.fix_patches import repairs_a_bug
from sdp_hook.history.fix_rules import GUESSED_FIX
from sdp_hook.history.log import SWEEPING, Landing, Unit
from sdp_hook.history.steps import Rewrite, Step, authors_among, steps_from
from sdp_hook.history.timeline import Timeline, rows_of
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.cache import pack, unpack
from sdp_hook.support.workers import packed_in_parallel

# A batch's patches are in memory at once.
LANDINGS_PER_BATCH = 50
FILES_PER_BATCH = 150


class Work(NamedTuple):
    """A unit that is not sweeping, once its patch has been read."""

    commit: str
    time: int
    is_fix: bool
    width: int


class Request(NamedTuple):
    """What to read of one landing."""

    landing: Landing
    paths: frozenset[str]
    is_sweeping: bool  # if so, no line is followed from one file to another
    units: Sequence[Unit]  # those that touched the paths, oldest first
    guessed_fixes: Mapping[str, frozenset[str]]  # among the units, each with all its judged paths

    @property
    def key(self) -> str:
        guesses = [(commit, sorted(paths)) for commit, paths in self.guessed_fixes.items()]
        asked = repr((self.landing.parent, sorted(self.paths), [u.commit for u in self.units], guesses))
        return f"steps/{self.landing.commit}/{self.is_sweeping:d}{zlib.crc32(asked.encode()):x}"

    @property
    def paths_read(self) -> frozenset[str]:
        return self.paths.union(*self.guessed_fixes.values())

    @property
    def parents(self) -> dict[str, str | None]:
        """The commits whose patches are read. A landing's own patch serves for its only unit."""
        units = (u for u in self.units if len(self.landing.units) > 1 or u.commit in self.guessed_fixes)
        return {unit.commit: unit.parent for unit in units} | {self.landing.commit: self.landing.parent}


class Answer(NamedTuple):
    steps: list[Step]
    disproved: list[str]  # the guessed fixes whose patches repair no bug


Prepare = Callable[[Sequence[Request]], None]


def _batches(requests: Iterable[Request]) -> Iterator[list[Request]]:
    batch: list[Request] = []
    files = 0
    for request in requests:
        batch.append(request)
        files += len(request.paths)
        if len(batch) >= LANDINGS_PER_BATCH or files >= FILES_PER_BATCH:
            yield batch
            batch, files = [], 0
    if batch:
        yield batch


def _answer(request: Request, patches: Mapping[str, Sequence[FilePatch]]) -> Answer:
    def within(commit: str, paths: Collection[str]) -> list[FilePatch]:
        return [patch for patch in patches[commit] if patch.old in paths or patch.new in paths]

    landing, paths = request.landing, request.paths
    author = (
        authors_among(landing.commit, {unit.commit: within(unit.commit, paths) for unit in request.units})
        if len(landing.units) > 1
        else landing.units[0].commit
    )
    return Answer(
        steps_from(within(landing.commit, paths), author, across_files=not request.is_sweeping),
        [commit for commit, own in request.guessed_fixes.items() if not repairs_a_bug(within(commit, own))],
    )


def _read(repository: git.Repository, batch: Sequence[Request]) -> dict[str, bytes]:
    """Packed answers, by the keys of the requests whose patches could be read."""
    parents = {commit: parent for request in batch for commit, parent in request.parents.items()}
    paths = frozenset().union(*(request.paths_read for request in batch))
    patches = commit_patches(repository, parents, paths, exact=True)
    return {r.key: pack(_answer(r, patches)) for r in batch if r.parents.keys() <= patches.keys()}


def _unpacked(packed: bytes) -> Answer:
    rows, disproved = unpack(packed)
    steps = [Step._make([*fields, list(map(Rewrite._make, rewrites))]) for *fields, rewrites in rows]
    return Answer(steps, disproved)


class Replay:
    def __init__(
        self, workspace: Workspace, timeline: Timeline, prepare: Prepare | None, unreadable: set[str]
    ) -> None:
        """Each landing whose patches cannot be read is added to `unreadable`."""
        self._workspace, self._timeline, self._prepare = workspace, timeline, prepare
        self._answers: dict[str, Answer] = {}
        self._asked: set[str] = set()  # what git could not show once, it would fail on in every round
        self.work: dict[str, Work] = {}  # of the landings read so far
        self.unreadable = unreadable

    def _paths_in(self, edits: Sequence[int]) -> frozenset[str]:
        """Every name that some edits' files have, on our branch and in the commits that made the edits."""
        timeline, (_, old, new, path, *_) = self._timeline, self._timeline.edits
        names = {timeline.names[column[edit]] for edit in edits for column in (old, new, path)}
        return frozenset(names.union(map(timeline.path_before, edits)) - {""})

    def _request(self, row: int, files: Collection[int] | None) -> Request:
        timeline, edits = self._timeline, self._timeline.edits
        landing, own = timeline.landing(row), timeline.edits_in(row, row + 1)
        judged = [edit for edit in own if edits.judged[edit]]
        is_sweeping = len(self._paths_in(judged)) > SWEEPING
        wanted = [edit for edit in own if edits.file[edit] in files] if files else []
        # A line may have come from any other file, so all are read unless they are too many.
        if not (is_sweeping and 0 < len(files or ()) <= SWEEPING):
            wanted += judged
        first = rows_of(timeline.units.landing, row).start
        units = {unit: landing.units[unit - first] for unit in sorted({edits.unit[edit] for edit in wanted})}
        guessed_fixes = {
            unit.commit: self._paths_in([e for e in rows_of(edits.unit, number) if edits.judged[e]])
            for number, unit in units.items()
            if unit.verdict == GUESSED_FIX and unit.width <= SWEEPING
        }
        in_order = sorted(units.values(), key=lambda unit: unit.time)
        return Request(landing, self._paths_in(wanted), is_sweeping, in_order, guessed_fixes)

    def _learn(self, requests: Mapping[str, Request]) -> None:
        cache, answers = self._workspace.cache, self._answers
        stored = cache.get(key for key in requests if key not in answers)
        answers |= {key: _unpacked(packed) for key, packed in stored.items()}
        missing = [
            r for key, r in requests.items() if r.paths and key not in answers and key not in self._asked
        ]
        self._asked.update(requests)
        if missing and self._prepare:
            self._prepare(missing)
        # These are read apart, or a sweeping commit would be read for every file of the others.
        apart = ((request for request in missing if request.is_sweeping == kind) for kind in (False, True))
        batches = [batch for kind in apart for batch in _batches(kind)]
        read = partial(_read, self._workspace.require_repository())
        for fresh in packed_in_parallel(self._workspace.jobs, read, batches):
            cache.put(fresh)
            answers |= {key: _unpacked(packed) for key, packed in fresh.items()}

    def steps(self, wanted: Mapping[int, Collection[int] | None]) -> dict[int, list[Step]]:
        """For each landing, the steps of at least the given files, or else of all that are judged."""
        requests = {row: self._request(row, files) for row, files in wanted.items()}
        keys = [request.key for request in requests.values()]
        self._learn(dict(zip(keys, requests.values(), strict=True)))
        found = {}
        for key, (row, request) in zip(keys, requests.items(), strict=True):
            if request.paths and key not in self._answers:
                self.unreadable.add(request.landing.commit)
            # Where a patch cannot be read, its files start afresh: a line's past is unknown, and not wrong.
            afresh = (Step("", path, (), (), ()) for path in sorted(request.paths))
            found[row], disproved = self._answers.get(key) or (list(afresh), [])
            for unit in request.units:
                if unit.width <= SWEEPING:
                    is_fix = unit.is_fix and unit.commit not in disproved
                    self.work[unit.commit] = Work(unit.commit, unit.time, is_fix, unit.width)
        return found
