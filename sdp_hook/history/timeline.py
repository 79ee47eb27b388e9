"""Every commit's touch on every file of a branch, following renames."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from posixpath import dirname

import numpy as np
from numpy.typing import NDArray

from sdp_hook.history.log import Landing

GONE = -1

# `width` is the number of source files that the commit edited.
TOUCH = np.dtype(
    [
        ("file", int),
        ("folder", int),
        ("unit", int),
        ("time", int),
        ("width", int),
        ("fix", bool),
        ("new", bool),
    ]
)


@dataclass(frozen=True)
class Timeline:
    """Files are numbered, and keep their number through renames."""

    touches: NDArray[np.void]
    # How many touches the first n landings made.
    touches_after: Sequence[int]
    # For each path, the landings that gave it to a file, or took it away.
    holders: dict[str, list[tuple[int, int]]]
    folders: dict[str, int]
    units: dict[str, int]
    file_count: int

    def file_at(self, path: str, landed: int) -> int:
        holders = self.holders.get(path, [])
        index = bisect_left(holders, (landed, GONE - 1))
        return holders[index - 1][1] if index else GONE


def build_timeline(landings: Sequence[Landing], admits: Callable[[str], bool]) -> Timeline:
    admits = cache(admits)
    current: dict[str, int] = {}
    holders: dict[str, list[tuple[int, int]]] = defaultdict(list)
    folders: dict[str, int] = {}
    touches: list[tuple[int, int, int, int, int, bool, bool]] = []
    units: dict[str, int] = {}
    touches_after, file_count, unit_count = [0], 0, 0
    for index, landing in enumerate(landings):
        moved: set[str] = set()
        for unit in landing.units:
            unit_count += 1
            units |= dict.fromkeys(unit.commits, unit_count)
            width = sum(edited and admits(new or old) for old, new, edited in unit.files)
            for old, new, edited in unit.files:
                file = current.pop(old, None)
                if file is None or old != new:
                    moved.update((old, new))
                if file is None:
                    file, file_count = file_count, file_count + 1
                if new:
                    current[new] = file
                if new and edited and admits(new):
                    folder = folders.setdefault(dirname(new), len(folders))
                    touches.append((file, folder, unit_count, unit.time, width, unit.is_fix, not old))
        for path in moved:
            holders[path].append((index, current.get(path, GONE)))
        touches_after.append(len(touches))
    return Timeline(np.array(touches, TOUCH), touches_after, dict(holders), folders, units, file_count)
