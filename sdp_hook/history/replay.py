"""Reads landings' steps from git or the cache: all of them, or those that some files' lines went through."""

import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.git.patches import commit_patches
from sdp_hook.history.activity import SWEEPING
from sdp_hook.history.branch import admitted_by, judged_files, width_of
from sdp_hook.history.log import Landing
from sdp_hook.history.steps import Rewrite, Step, authors_among, steps_from
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.cache import pack, unpack
from sdp_hook.support.threads import in_threads

# A batch's patches are in memory at once.
LANDINGS_PER_BATCH = 150
FILES_PER_BATCH = 600
LANDINGS_AT_ONCE = 1_000


class Work(NamedTuple):
    """One unit of work. A sweeping one is about the project, so it is no work on any file, and no fix."""

    commit: str
    time: int
    is_fix: bool
    width: int


class Request(NamedTuple):
    landing: Landing
    paths: frozenset[str]
    is_sweeping: bool

    @property
    def key(self) -> str:
        asked = repr((self.landing.parent, sorted(self.paths), [u.commits[0] for u in self.landing.units]))
        return f"steps/{self.landing.commit}/{self.is_sweeping:d}{zlib.crc32(asked.encode()):x}"


Prepare = Callable[[Sequence[Request]], None]
Touching = Callable[[str], Iterable[int]]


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


def _brought(request: Request) -> list[str]:
    """The commits of a merge that says nothing of its content, oldest first."""
    landing = request.landing
    units = sorted(landing.units, key=lambda unit: unit.time)
    return [
        unit.commits[0]
        for unit in units
        if len(units) > 1 and any(old in request.paths or new in request.paths for old, new, *_ in unit.files)
    ]


def _read(repository: git.Repository, batch: Sequence[Request]) -> dict[str, list[Step]]:
    paths = frozenset().union(*(request.paths for request in batch))
    brought = {commit: None for request in batch for commit in _brought(request)}
    parents = {request.landing.commit: request.landing.parent for request in batch}
    patches = commit_patches(repository, brought | parents, paths)
    found = {}
    for request in batch:
        landing = request.landing
        if landing.commit in patches:
            own = [p for p in patches[landing.commit] if p.old in request.paths or p.new in request.paths]
            units = {commit: patches.get(commit, []) for commit in _brought(request)}
            author = authors_among(landing.commit, units) if units else landing.units[0].commits[0]
            found[request.key] = steps_from(own, author, across_files=not request.is_sweeping)
    return found


def _unpacked(packed: bytes) -> list[Step]:
    return [
        Step(old, new, splices, moves, list(map(Rewrite._make, rewrites)))
        for old, new, splices, moves, rewrites in unpack(packed)
    ]


def _forgetting(request: Request) -> list[Step]:
    """Where a patch cannot be read, its files start afresh: a line's past may be unknown, but never wrong."""
    return [Step("", path, (), (), ()) for path in sorted(request.paths)]


class Replay:
    """The landings of one branch, oldest first."""

    def __init__(
        self, workspace: Workspace, landings: Sequence[Landing], prepare: Prepare | None = None
    ) -> None:
        self.workspace, self.landings, self._prepare = workspace, landings, prepare
        self.work: dict[str, Work] = {}  # of the landings read so far
        self.is_whole = True  # until a patch cannot be read
        self._requests: dict[int, Request] = {}
        self._known: dict[str, list[Step]] = {}

    def _request(self, index: int) -> Request:
        if index not in self._requests:
            landing, admits = self.landings[index], admitted_by(self.workspace.selection)
            paths: set[str] = set()
            for unit in landing.units:
                paths.update(path for file in judged_files(unit, admits) for path in file[:2] if path)
                if (width := width_of(unit, admits)) <= SWEEPING:
                    self.work[unit.commits[0]] = Work(unit.commits[0], unit.time, unit.is_fix, width)
            self._requests[index] = Request(landing, frozenset(paths), len(paths) > SWEEPING)
        return self._requests[index]

    def _steps(self, requests: Sequence[Request]) -> list[list[Step]]:
        repository, store = self.workspace.require_repository(), self.workspace.cache
        keys = [request.key for request in requests]
        found = {key: _unpacked(packed) for key, packed in store.get(keys).items()}
        missing = [
            request for request, key in zip(requests, keys, strict=True) if key not in found and request.paths
        ]
        if missing and self._prepare:
            self._prepare(missing)
        # Apart, or a sweeping commit would be read for every file of the others.
        apart = ((request for request in missing if request.is_sweeping == kind) for kind in (False, True))
        batches = [batch for kind in apart for batch in _batches(kind)]
        for fresh in in_threads(partial(_read, repository), batches):
            store.put({key: pack(steps) for key, steps in fresh.items()})
            found |= fresh
        self.is_whole &= all(request.key in found for request in missing)
        return [
            found[key] if key in found else _forgetting(request)
            for request, key in zip(requests, keys, strict=True)
        ]

    def every_step(self, landed: int | None = None) -> Iterator[tuple[Landing, list[Step]]]:
        indexes = range(len(self.landings))[:landed]
        for start in indexes[::LANDINGS_AT_ONCE]:
            requests = list(map(self._request, indexes[start : start + LANDINGS_AT_ONCE]))
            yield from zip((request.landing for request in requests), self._steps(requests), strict=True)

    def _requests_for(self, wanted: Mapping[str, int], touching: Touching) -> dict[int, Request]:
        """What must be read to follow each path through as many landings as it is given."""
        paths: dict[int, set[str]] = {}
        for path, landed in wanted.items():
            for index in touching(path):
                if index < landed:
                    paths.setdefault(index, set()).add(path)
        found = {}
        for index, own in sorted(paths.items()):
            request = self._request(index)
            if request.is_sweeping:
                files = (file[:2] for unit in request.landing.units for file in unit.files)
                renamed = {path for names in files if not own.isdisjoint(names) for path in names if path}
                request = request._replace(paths=frozenset(renamed))
            found[index] = request
        return found

    def steps_behind(self, paths: Collection[str], landed: int, touching: Touching) -> list[list[Step]]:
        """Enough steps to follow the paths' lines back, through renames and from the files that they left."""
        wanted = dict.fromkeys(paths, landed)
        while True:
            requests = self._requests_for(wanted, touching)
            unread = [request for request in requests.values() if request.key not in self._known]
            self._known.update(zip((request.key for request in unread), self._steps(unread), strict=True))
            found = {index: self._known[request.key] for index, request in requests.items()}
            earlier = wanted.copy()
            for index in reversed(found):
                for step in found[index]:
                    if earlier.get(step.new, 0) > index:
                        for source in {step.old, *(move[0] for move in step.moves)} - {""}:
                            earlier[source] = max(earlier.get(source, 0), index)
            if earlier == wanted:
                return list(found.values())
            wanted = earlier
