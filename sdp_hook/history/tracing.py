"""Follows some files' lines through their steps, starting from where an earlier run left off."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from sdp_hook.history.lines import UNTRACED, FilePast, Line, Traced, after_steps
from sdp_hook.history.replay import Replay, Work
from sdp_hook.history.steps import Step
from sdp_hook.history.timeline import NONE, Timeline
from sdp_hook.support.cache import Cache, pack, unpack


def _packed(landing: str, file: Traced, known: Mapping[str, Work]) -> bytes:
    """Most lines are like others, so each kind is stored once, and so is each commit."""
    kinds = list(filter(None, dict.fromkeys(file.lines)))
    named = {commit for kind in kinds for commit in (kind.writer, *kind.commits, *kind.cuts)}
    commits = {commit: n for n, commit in enumerate(named.union(file.editors))}
    number, kind_numbers = commits.__getitem__, {kind: n for n, kind in enumerate([None, *kinds])}
    return pack(
        (
            landing,
            [known.get(commit, [commit]) for commit in commits],
            [(number(writer), [*map(number, own)], [*map(number, cuts)]) for writer, own, cuts in kinds],
            [*map(kind_numbers.__getitem__, file.lines)],
            [*map(number, file.editors)],
        )
    )


def _unpacked(packed: bytes, known: dict[str, Work]) -> tuple[str, Traced]:
    """The work that it names is added to `known`."""
    landing, commits, stored_kinds, lines, editors = unpack(packed)
    known.update((row[0], Work._make(row)) for row in commits if len(row) > 1)
    name, none = [row[0] for row in commits].__getitem__, frozenset[str]()
    kinds = [
        Line(name(writer), frozenset(map(name, own)), frozenset(map(name, cuts)) if cuts else none)
        for writer, own, cuts in stored_kinds
    ]
    return landing, Traced([*map([None, *kinds].__getitem__, lines)], [*map(name, editors)])


class Trace:
    """One search back from some files' last edits, no further than the landing `first`.

    The cache keeps each file as its last edit left it, so a later run replays only the edits since.
    """

    def __init__(
        self,
        timeline: Timeline,
        replay: Replay,
        cache: Cache,
        stamp: str,
        first: int,
        ignored: Collection[str],
    ) -> None:
        self._timeline, self._replay, self._cache = timeline, replay, cache
        self._first, self._ignored = first, ignored
        rests_on = repr((stamp, timeline.commit_of(first), sorted(ignored)))
        self._prefix = f"lines/{zlib.crc32(rests_on.encode()):x}/"
        self._seen: set[int] = set()
        # For each landing: the files to follow through it with their paths afterwards, and its steps.
        self._wanted: dict[int, dict[int, str]] = defaultdict(dict)
        self._steps: dict[int, list[Step]] = {}
        # For each landing, the files that the cache has as it left them.
        self._stored: dict[int, dict[int, Traced]] = defaultdict(dict)

    def _key(self, edit: int) -> str:
        return self._prefix + ascii(self._timeline.path_after(edit))

    def _go_back(self, edits: Collection[int]) -> set[int]:
        """Notes what must be replayed to reach some edits. Returns the landings that it adds files to."""
        timeline, grown = self._timeline, set()
        packed = self._cache.get(map(self._key, edits))
        for last in edits:
            key, file = self._key(last), timeline.edits.file[last]
            stored_at, stored = _unpacked(packed[key], self._replay.work) if key in packed else ("", UNTRACED)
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

    def _replayed(self, edits: Iterable[int]) -> dict[int, Traced]:
        """By file. Only a patch tells which other files lines came from, so patches are read in rounds."""
        sources: dict[int, dict[str, int]] = {}
        while unseen := set(edits) - self._seen:
            grown = sorted(self._go_back(unseen))
            self._steps |= self._replay.steps({landing: self._wanted[landing] for landing in grown})
            sources |= {landing: self._sources(landing) for landing in grown}
            edits = [edit for landing in grown for edit in sources[landing].values()]

        files: dict[int, Traced] = {}
        file_of = self._timeline.edits.file
        for landing in sorted({*self._steps, *self._stored}):
            if wanted := self._wanted[landing]:
                before = {path: files.get(file_of[edit], UNTRACED) for path, edit in sources[landing].items()}
                after = after_steps(before, self._steps[landing], wanted.values(), self._ignored)
                files |= {file: after[path] for file, path in wanted.items()}
            files |= self._stored[landing]
        return files

    def pasts(self, last_edits: Mapping[str, int], now: int) -> dict[str, FilePast]:
        """For each path, given the last edit to its file."""
        timeline, unknown = self._timeline, FilePast([], [], self._replay.work, now)
        edits = {p: e for p, e in last_edits.items() if e != NONE and timeline.landing_of(e) >= self._first}
        files, found, fresh = self._replayed(edits.values()), dict.fromkeys(last_edits, unknown), {}
        for path, edit in edits.items():
            file, landing = timeline.edits.file[edit], timeline.landing_of(edit)
            found[path] = unknown._replace(lines=files[file].lines, work=unknown.recent(files[file].editors))
            if self._cache.path and not self._replay.unreadable and file in self._wanted[landing]:
                fresh[self._key(edit)] = _packed(timeline.commit_of(landing), files[file], unknown.known)
        self._cache.put(fresh)
        return found
