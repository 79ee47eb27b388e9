"""How often and how lately each file was changed and fixed, as of any commit on a branch."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from posixpath import dirname

import numpy as np
from numpy.typing import NDArray

from sdp_hook.history.log import DAY, WINDOW, YEAR, Landing

MIN_COMMITS = 20
# A commit to more source files than this is about the project, not about any one of them.
SWEEPING = 30
RECENT_HALF_LIFE = 90 * DAY
GONE = -1

Numbers = NDArray[np.float64]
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


@dataclass(frozen=True)
class History:
    """The features of every file at one moment. Each array's last place is a file with no commits."""

    timeline: Timeline
    landed: int
    by_file: dict[str, Numbers]
    by_folder: dict[str, Numbers]
    overall: dict[str, float]

    def of(self, path: str, committed_as: str | None) -> dict[str, float]:
        is_new = committed_as is None
        file = self.timeline.file_at(committed_as, self.landed) if committed_as else GONE
        folder = self.timeline.folders.get(dirname(path), GONE)
        features = {name: float(values[file]) for name, values in self.by_file.items()}
        features |= {name: float(values[folder]) for name, values in self.by_folder.items()}
        # A file that git has not seen yet was written just now. It is not an old, quiet one.
        return features | self.overall | ({"age": 0.0, "days_since_change": 0.0} if is_new else {})


def history_at(timeline: Timeline, landed: int, now: int, ignored: Iterable[str] = ()) -> History | None:
    """After the first `landed` landings. None if too few commits fall in the window to say anything."""
    touches = timeline.touches[: timeline.touches_after[landed]]
    counts = np.ones(max(timeline.units.values(), default=0) + 1, bool)
    counts[[timeline.units[commit] for commit in ignored if commit in timeline.units]] = False
    touches = touches[(touches["time"] >= now - WINDOW) & counts[touches["unit"]]]
    starts_unit = np.diff(touches["unit"], prepend=-1) != 0
    if starts_unit.sum() < MIN_COMMITS:
        return None

    age = np.maximum(now - touches["time"], 0)
    focused = touches["width"] <= SWEEPING
    fix = touches["fix"] & focused
    weight = 0.5 ** (age / YEAR) / touches["width"]

    def total(values: NDArray[np.generic], by: str = "file") -> Numbers:
        size = timeline.file_count if by == "file" else len(timeline.folders)
        return np.bincount(touches[by], values.astype(float), size + 1).astype(float)

    def days_since(happened: NDArray[np.bool_]) -> Numbers:
        days = np.full(timeline.file_count + 1, WINDOW // DAY, float)
        np.minimum.at(days, touches["file"][happened], (age[happened] // DAY).astype(float))
        return days

    activity, fix_activity = total(weight), total(weight * fix)
    recent = total(0.5 ** (age / RECENT_HALF_LIFE) / touches["width"])
    appearances = total(np.ones(len(touches)))
    typical = activity.sum() / np.count_nonzero(activity)
    typical_weighted = (activity**2).sum() / activity.sum()
    fix_share = (fix_activity.sum() + 0.5) / (activity.sum() + 2)
    files_in_folder = np.maximum(total(1 / appearances[touches["file"]], "folder").round(6), 1)
    unit = np.cumsum(starts_unit) - 1

    def partners(v):
        own = v[touches["file"]]
        others = (np.bincount(unit, own)[unit] - own) / np.maximum(touches["width"] - 1, 1)
        return total(others * weight * (touches["width"] > 1)) / (
            total(weight * (touches["width"] > 1)) + 0.1
        )

    by_file = {
        "activity": activity,
        "recent_activity": recent,
        "fix_activity": fix_activity,
        "rel_activity": activity / typical,
        "relw_activity": activity / typical_weighted,
        "rel_recent": recent / typical,
        "rel_fix": fix_activity / typical / fix_share,
        "rank_activity": np.searchsorted(np.sort(activity[activity > 0]), activity)
        / np.count_nonzero(activity),
        "fix_lean": (fix_activity + fix_share) / (activity + 1) / fix_share,
        "sqrt_activity": total(0.5 ** (age / YEAR) / np.sqrt(touches["width"])),
        "decayed_commits": total(0.5 ** (age / YEAR) * focused),
        "decayed_fixes": total(0.5 ** (age / YEAR) * fix),
        "commits": total(focused & (age < YEAR)),
        "commits3": total(focused),
        "fixes": total(fix),
        "fixes1": total(fix & (age < YEAR)),
        "focus": total(1 / touches["width"]) / np.maximum(appearances, 1),
        "partners": partners(activity) / typical,
        "partner_fixes": partners(fix_activity) / typical / fix_share,
        "days_since_change": days_since(focused),
        "days_since_fix": days_since(fix),
        "age": days_since(touches["new"]),
    }
    by_folder = {
        "folder_activity": total(weight, "folder") / files_in_folder / typical,
        "folder_fixes": total(weight * fix, "folder") / files_in_folder / typical / fix_share,
        "folder_fix_abs": total(weight * fix, "folder") / files_in_folder,
        "folder_lean": (total(weight * fix, "folder") + 2 * fix_share)
        / (total(weight, "folder") + 2)
        / fix_share,
    }
    return History(
        timeline, landed, by_file, by_folder, {"fix_share": float(fix_share), "typical": float(typical)}
    )
