"""The past of each line of some files: from the cache, or else by replaying their patches."""

import zlib
from collections.abc import Collection

from sdp_hook.history.lines import FilePast, Line, LineHistory
from sdp_hook.history.past import Past
from sdp_hook.history.replay import Prepare, Replay, Work
from sdp_hook.support.cache import pack, unpack

# For this many files it is quicker to replay everything than to work out what they need.
MANY_FILES = 100


def _packed(past: FilePast) -> bytes:
    """Most lines are like others, so each kind is stored once, and so is each commit."""
    kinds = list(filter(None, dict.fromkeys(past.lines)))
    named = {commit for kind in kinds for commit in (kind.writer, *kind.commits, *kind.cuts)}
    commits = {commit: n for n, commit in enumerate(named.union(work.commit for work in past.work))}
    number, kind_numbers = commits.__getitem__, {kind: n for n, kind in enumerate([None, *kinds])}
    return pack(
        (
            [(commit, *past.known.get(commit, ())[1:]) for commit in commits],
            [(number(writer), [*map(number, own)], [*map(number, cuts)]) for writer, own, cuts in kinds],
            [*map(kind_numbers.__getitem__, past.lines)],
            [number(work.commit) for work in past.work],
        )
    )


def _unpacked(packed: bytes, now: int) -> FilePast:
    commits, stored_kinds, lines, work = unpack(packed)
    known = {row[0]: Work._make(row) for row in commits if len(row) > 1}
    name, none = [row[0] for row in commits].__getitem__, frozenset[str]()
    kinds = [
        Line(name(writer), frozenset(map(name, own)), frozenset(map(name, cuts)) if cuts else none)
        for writer, own, cuts in stored_kinds
    ]
    return FilePast([*map([None, *kinds].__getitem__, lines)], [known[name(n)] for n in work], known, now)


class FilePasts:
    def __init__(self, past: Past, prepare: Prepare | None) -> None:
        self._past, self._replay = past, Replay(past.workspace, past.branch, prepare)

    def _replayed(self, paths: Collection[str], landed: int, ignored: Collection[str]) -> LineHistory:
        history = LineHistory(self._replay.work, ignored)
        if len(paths) >= MANY_FILES:
            for _, steps in self._replay.every_step(landed):
                history.take(steps)
        else:
            for steps in self._replay.steps_behind(paths, landed, self._past.branch.touching):
                history.take(steps)
        return history

    def of(
        self, paths: Collection[str], landed: int, now: int, ignored: Collection[str]
    ) -> dict[str, FilePast]:
        """After the branch's first `landed` landings."""
        branch, cache = self._past.branch, self._past.workspace.cache
        rests_on = (self._past.stamp, branch[0].commit, now, sorted(ignored), len(paths) >= MANY_FILES)
        prefix = f"lines/{branch[landed - 1].commit}/{zlib.crc32(repr(rests_on).encode()):x}/"
        keys = {path: prefix + ascii(path) for path in paths}
        stored = cache.get(keys.values())
        if len(stored) == len(keys):
            return {path: _unpacked(stored[key], now) for path, key in keys.items()}
        history = self._replayed(paths, landed, ignored)
        found = {path: history.of(path, now) for path in paths}
        if cache.path and self._replay.is_whole:
            cache.put({key: _packed(found[path]) for path, key in keys.items() if key not in stored})
        return found
