"""How often and how lately each file was changed and fixed, as of one commit.

Most features are ratios to the repository's own average: teams differ far more in how they commit than in
where their bugs are. None describes a person.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from posixpath import dirname

import numpy as np
from numpy.typing import NDArray

from sdp_hook.history.log import DAY, WINDOW, YEAR
from sdp_hook.history.timeline import GONE, Timeline

MIN_COMMITS = 20
# A commit to more source files than this is about the project, not about any one of them.
SWEEPING = 30
HALF_LIFE = YEAR
RECENT_HALF_LIFE = 90 * DAY

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class History:
    """The features of every file and folder. Each array's last place is one with no commits."""

    timeline: Timeline
    landed: int
    by_file: dict[str, Numbers]
    by_folder: dict[str, Numbers]

    def of(self, path: str, committed_as: str | None) -> dict[str, float]:
        file = self.timeline.file_at(committed_as, self.landed) if committed_as else GONE
        folder = self.timeline.folders.get(dirname(path), GONE)
        features = {name: round(float(values[file]), 3) for name, values in self.by_file.items()}
        features |= {name: round(float(values[folder]), 3) for name, values in self.by_folder.items()}
        # A file that git has not seen yet was written just now. It is not an old, quiet one.
        return features if committed_as else features | {"age": 0.0, "days_since_change": 0.0}


def _touches_in_view(timeline: Timeline, landed: int, now: int, ignored: Iterable[str]) -> NDArray[np.void]:
    touches = timeline.touches[: timeline.touches_after[landed]]
    counts = np.ones(len(timeline.units) + 1, bool)
    counts[[timeline.units[commit] for commit in ignored if commit in timeline.units]] = False
    in_view: NDArray[np.void] = touches[(touches["time"] >= now - WINDOW) & counts[touches["unit"]]]
    return in_view


def history_at(timeline: Timeline, landed: int, now: int, ignored: Iterable[str]) -> History | None:
    """After the first `landed` landings. None if too few commits fall in the window to say anything."""
    touches = _touches_in_view(timeline, landed, now, ignored)
    file, width, unit = touches["file"], touches["width"], touches["unit"]
    if np.count_nonzero(np.diff(unit, prepend=-1)) < MIN_COMMITS:
        return None

    def per_file(values: NDArray[np.generic]) -> Numbers:
        return np.bincount(file, values.astype(float), timeline.file_count + 1).astype(float)

    def per_folder(values: NDArray[np.generic]) -> Numbers:
        return np.bincount(touches["folder"], values.astype(float), len(timeline.folders) + 1).astype(float)

    def days_since(happened: NDArray[np.bool_]) -> Numbers:
        days = np.full(timeline.file_count + 1, WINDOW // DAY, float)
        np.minimum.at(days, file[happened], (age[happened] // DAY).astype(float))
        return days

    age = np.maximum(now - touches["time"], 0)
    focused = width <= SWEEPING
    fix = touches["fix"] & focused
    # A commit is one unit of work, shared among its files and fading with time.
    work = 0.5 ** (age / HALF_LIFE) / width
    activity, fixing = per_file(work), per_file(work * fix)
    recent = per_file(0.5 ** (age / RECENT_HALF_LIFE) / width)
    active = np.sort(activity[activity > 0])
    # The constants here and below pull a ratio of very few commits toward the ordinary.
    fix_share = (fixing[activity > 0].sum() + 0.5) / (active.sum() + 2)
    average_fixing = active.mean() * fix_share

    shared_work = work * (width > 1)
    partners_fixing = (np.bincount(unit, fixing[file])[unit] - fixing[file]) / np.maximum(width - 1, 1)
    files_in_folder = np.maximum(per_folder(1 / np.bincount(file)[file]), 1)
    by_file = {
        "activity": activity / active.mean(),
        "recent_activity": recent / recent[activity > 0].mean(),
        "activity_rank": np.searchsorted(active, activity) / len(active),
        "commits": per_file(focused & (age < YEAR)),
        "days_since_change": days_since(focused),
        "fixes": per_file(fix),
        "days_since_fix": days_since(fix),
        "fix_lean": (fixing + fix_share) / (activity + 1) / fix_share,
        "partner_fixes": per_file(partners_fixing * shared_work)
        / (per_file(shared_work) + 0.1)
        / average_fixing,
        "age": days_since(touches["new"]),
    }
    by_folder = {
        "folder_activity": per_folder(work) / files_in_folder / active.mean(),
        "folder_fixes": per_folder(work * fix) / files_in_folder / average_fixing,
        "folder_lean": (per_folder(work * fix) + 2 * fix_share) / (per_folder(work) + 2) / fix_share,
    }
    return History(timeline, landed, by_file, by_folder)
