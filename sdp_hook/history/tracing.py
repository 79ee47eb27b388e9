"""Follows some files' lines through their steps, starting from where an earlier run left off."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from sdp_hook.history.lines import UNTRACED, Line, Traced, after_steps
from sdp_hook.history.queries import Queries
from sdp_hook.history.steps import Step
from sdp_hook.history.timeline import NONE, Timeline
from sdp_hook.support.cache import Cache, pack, unpack


def _packed(landing: str, file: Traced, named: Collection[str], disproved: set[str]) -> bytes:
    """Most lines are like others, so each kind is stored once, and so is each commit."""
    kinds = list(filter(None, dict.fromkeys(file.lines)))
    number = {commit: n for n, commit in enumerate(named)}.__getitem__
    kind_numbers = {kind: n for n, kind in enumerate([None, *kinds])}
    return pack(
        (
            landing,
            list(named),
            list(disproved.intersection(named)),
            [(number(writer), [*map(number, own)], [*map(number, cuts)]) for writer, own, cuts in kinds],
            [*map(kind_numbers.__getitem__, file.lines)],
            [*map(number, file.editors)],
        )
    )


def _commits_in(file: Traced) -> set[str]:
    kinds = filter(None, set(file.lines))
    return {commit for kind in kinds for commit in (kind.writer, *kind.commits, *kind.cuts)}.union(
        file.editors
    )


class Trace:
    """One search back from some files' last edits, no further than the landing `first`.

    The cache keeps each file as its last edit left it, so a later run replays only the edits since.
    """

    def __init__(
        self,
        timeline: Timeline,
        queries: Queries,
        cache: Cache,
        stamp: str,
        first: int,
        ignored: Collection[str],
    ) -> None:
        self._timeline, self._queries, self._cache = timeline, queries, cache
        self._first, self._ignored = first, ignored
        rests_on = repr((stamp, timeline.commit_of(first), sorted(ignored)))
        self._prefix = f"lines/{zlib.crc32(rests_on.encode()):x}/"
        self._seen: set[int] = set()
        # For each landing: the files to follow through it with their paths afterwards, and its steps.
        self._wanted: dict[int, dict[int, str]] = defaultdict(dict)
        self._steps: dict[int, list[Step]] = {}
        # For each landing, the files that the cache has as it left them.
        self._stored: dict[int, dict[int, Traced]] = defaultdict(dict)
        self._fresh: dict[str, bytes] = {}
        self.named: set[str] = set()  # the commits that the traced files name

    def _key(self, edit: int) -> str:
        return self._prefix + ascii(self._timeline.path_after(edit))

    def _unpacked(self, packed: bytes) -> tuple[str, Traced]:
        landing, commits, disproved, stored_kinds, lines, editors = unpack(packed)
        self.named.update(commits)
        self._queries.disproved.update(disproved)
        name, none = commits.__getitem__, frozenset[str]()
        kinds = [
            Line(name(writer), frozenset(map(name, own)), frozenset(map(name, cuts)) if cuts else none)
            for writer, own, cuts in stored_kinds
        ]
        return landing, Traced([*map([None, *kinds].__getitem__, lines)], [*map(name, editors)])

    def _go_back(self, edits: Collection[int]) -> set[int]:
        """Notes what must be replayed to reach some edits. Returns the landings that it adds files to."""
        timeline, grown = self._timeline, set()
        packed = self._cache.get(map(self._key, edits))
        for last in edits:
            key, file = self._key(last), timeline.edits.file[last]
            stored_at, stored = self._unpacked(packed[key]) if key in packed else ("", UNTRACED)
            for edit in timeline.back_from(last):
                landing = timeline.landing_of(edit)
                if edit in self._seen or landing < self._first:
                    break
                self._seen.add(edit)
                # A merge may edit a file several times, and only the last edit leaves it as it landed.
                if file not in self._wanted[landing]:
                    if timeline.commit_of(landing) == stored_at and self._key(edit) == key:
                        self._stored[landing][file] = stored
                        break
                    self._wanted[landing][file] = timeline.path_after(edit)
                    grown.add(landing)
        return grown

    def _sources(self, landing: int) -> dict[str, int]:
        """The files that the wanted ones took their lines from: each one's path and last edit beforehand."""
        timeline, previous = self._timeline, self._timeline.edits.previous
        paths = set(self._wanted[landing].values())
        steps = [step for step in self._steps[landing] if step.new in paths]
        paths.update((step.old for step in steps), (move[0] for step in steps for move in step.moves))
        own = timeline.edits_in(landing, landing + 1)
        before = (previous[edit] for edit in own if NONE < previous[edit] < own.start)
        return {path: edit for edit in before if (path := timeline.path_after(edit)) in paths}

    def _gather(self, last_edits: Iterable[int]) -> None:
        """The steps of some files, and of every file that any of their lines moved out of."""
        pending = set(last_edits)
        while pending:
            landings = sorted(self._go_back(pending))
            self._steps |= self._queries.steps({landing: self._wanted[landing] for landing in landings})
            pending = {edit for landing in landings for edit in self._sources(landing).values()} - self._seen

    def _replayed(self) -> dict[int, Traced]:
        """By file."""
        files: dict[int, Traced] = {}
        file_of = self._timeline.edits.file
        for landing in sorted({*self._steps, *self._stored}):
            if wanted := self._wanted[landing]:
                sources = self._sources(landing).items()
                before = {path: files.get(file_of[edit], UNTRACED) for path, edit in sources}
                after = after_steps(before, self._steps[landing], wanted.values(), self._ignored)
                files |= {file: after[path] for file, path in wanted.items()}
            files |= self._stored[landing]
        return files

    def files(self, last_edits: Mapping[str, int]) -> dict[str, Traced]:
        """For each path, given the last edit to its file."""
        timeline = self._timeline
        edits = {p: e for p, e in last_edits.items() if e != NONE and timeline.landing_of(e) >= self._first}
        self._gather(edits.values())
        files, found = self._replayed(), dict.fromkeys(last_edits, UNTRACED)
        for path, edit in edits.items():
            file, landing = timeline.edits.file[edit], timeline.landing_of(edit)
            found[path] = files[file]
            if file in self._wanted[landing]:
                self.named |= (named := _commits_in(files[file]))
                packed = _packed(timeline.commit_of(landing), files[file], named, self._queries.disproved)
                self._fresh[self._key(edit)] = packed
        return found

    def save(self) -> None:
        self._cache.put(self._fresh)
