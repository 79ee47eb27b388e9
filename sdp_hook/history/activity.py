"""How often and how lately each file was changed and fixed, as of one commit.

Most features are ratios to the repository's own average: teams differ far more in how they commit than in
where their bugs are. None describes a person.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import compress
from math import fsum
from operator import mul

from sdp_hook.history.log import DAY, WINDOW, YEAR
from sdp_hook.history.timeline import NONE, Timeline

MIN_COMMITS = 20
# A commit to more source files than this is about the project, not about any one of them.
SWEEPING = 30
HALF_LIFE = YEAR
RECENT_HALF_LIFE = 90 * DAY


def _total(values: Sequence[float], units: Sequence[int]) -> float:
    return sum(map(values.__getitem__, units))


class History:
    """The repository's averages are worked out at once, and a file's own features when they are asked for.

    Sums over files and stays are exact, so their order, which depends on the cache, changes nothing.
    """

    def __init__(self, timeline: Timeline, landed: int, now: int, units: range, left_out: set[int]) -> None:
        self._timeline, self._now = timeline, now
        self._stay_at = timeline.stays_after(landed)
        self._folders: dict[str, dict[str, float]] = {}
        self._unit_fixing: dict[int, float] = {}

        def fading(half_life: int) -> list[float]:
            """A commit is one unit of work, shared among its files and fading with time."""
            values = [0.0] * units.start
            values += [
                0.5 ** ((now - time) / half_life) / width if time < now else 1 / width
                for time, width in zip(times, widths, strict=True)
            ]
            for unit in left_out:
                values[unit] = 0.0
            return values

        _, times, fixes, widths, touched = (column[units.start : units.stop] for column in timeline.units)
        self._work, self._recent = fading(HALF_LIFE), fading(RECENT_HALF_LIFE)
        self._fixing = [0.0] * units.stop
        for unit, width in compress(zip(units, widths, strict=True), fixes):
            if width <= SWEEPING:
                self._fixing[unit] = self._work[unit]

        start, stop = (bisect_left(timeline.touches.unit, unit) for unit in (units.start, units.stop))
        self._units: dict[int, list[int]] = defaultdict(list)
        self._stays: dict[int, list[int]] = defaultdict(list)
        by_stay = self._units
        for unit, stay in zip(*(column[start:stop] for column in timeline.touches), strict=True):
            if unit not in left_out:
                by_stay[stay].append(unit)
        for stay in by_stay:
            self._stays[timeline.stays.file[stay]].append(stay)
        self._activity = {file: _total(self._work, self._units_of(file)) for file in self._stays}

        self._active = sorted(self._activity.values())
        all_work = fsum(self._active)
        all_recent, all_fixing = (
            sum(map(mul, v[units.start :], touched)) for v in (self._recent, self._fixing)
        )
        self._mean_activity, self._mean_recent = all_work / len(self._active), all_recent / len(self._active)
        # The constants here and below pull a ratio of very few commits toward the ordinary.
        self._fix_share = (all_fixing + 0.5) / (all_work + 2)
        self._mean_fixing = self._mean_activity * self._fix_share

    def _units_of(self, file: int) -> list[int]:
        stays = self._stays.get(file, ())
        if len(stays) == 1:
            return self._units[stays[0]]
        return sorted(unit for stay in stays for unit in self._units[stay])

    def _file(self, path: str | None) -> int:
        stay = self._stay_at.get(self._timeline.path_numbers.get(path or "", NONE))
        return NONE if stay is None else self._timeline.stays.file[stay]

    @cached_property
    def _file_fixing(self) -> dict[int, float]:
        return {file: _total(self._fixing, self._units_of(file)) for file in self._stays}

    @cached_property
    def _stay_fixing(self) -> dict[int, float]:
        """Of the whole file."""
        return {stay: self._file_fixing[file] for file, stays in self._stays.items() for stay in stays}

    @cached_property
    def _stays_by_folder(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for stay in self._units:
            found[self._timeline.paths[self._timeline.stays.path[stay]].rpartition("/")[0]].append(stay)
        return found

    def _folder_features(self, folder: str) -> dict[str, float]:
        stays = self._stays_by_folder.get(folder, ())
        work, fixing = (
            fsum(_total(v, self._units[stay]) for stay in stays) for v in (self._work, self._fixing)
        )
        # A file that moved counts in each folder by its share of commits there.
        file_of = self._timeline.stays.file
        files = max(fsum(len(self._units[stay]) / len(self._units_of(file_of[stay])) for stay in stays), 1)
        return {
            "folder_activity": work / files / self._mean_activity,
            "folder_fixes": fixing / files / self._mean_fixing,
            "folder_lean": (fixing + 2 * self._fix_share) / (work + 2) / self._fix_share,
        }

    def _partner_fixes(self, own: float, units: Sequence[int]) -> float:
        _, _, _, widths, touched = self._timeline.units
        touches, totals, fixing_of = self._timeline.touches, self._unit_fixing, self._stay_fixing.__getitem__
        shared = [unit for unit in units if widths[unit] > 1]
        for unit in set(shared).difference(totals):
            start = bisect_left(touches.unit, unit)
            totals[unit] = sum(map(fixing_of, touches.stay[start : start + touched[unit]]))
        partners = sum([(totals[unit] - own) / (widths[unit] - 1) * self._work[unit] for unit in shared])
        return partners / (_total(self._work, shared) + 0.1) / self._mean_fixing

    def _events(self, file: int) -> dict[str, list[int]]:
        """The dates that each count of days is taken from."""
        _, times, fixes, widths, _ = self._timeline.units
        units = self._units_of(file)
        focused = [unit for unit in units if widths[unit] <= SWEEPING]
        return {
            "days_since_change": [times[unit] for unit in focused],
            "days_since_fix": [times[unit] for unit in focused if fixes[unit]],
            "age": [times[unit] for unit in units[:1] if unit == self._timeline.stays.added_by[file]],
        }

    def of(self, path: str, committed_as: str | None) -> dict[str, float]:
        file = self._file(committed_as)
        units, events, activity = self._units_of(file), self._events(file), self._activity.get(file, 0.0)
        fixing, folder = self._file_fixing.get(file, 0.0), path.rpartition("/")[0]
        if folder not in self._folders:
            self._folders[folder] = self._folder_features(folder)
        features = {
            "activity": activity / self._mean_activity,
            "recent_activity": _total(self._recent, units) / self._mean_recent,
            "activity_rank": bisect_left(self._active, activity) / len(self._active),
            "commits": sum(self._now - time < YEAR for time in events["days_since_change"]),
            "fixes": len(events["days_since_fix"]),
            "fix_lean": (fixing + self._fix_share) / (activity + 1) / self._fix_share,
            "partner_fixes": self._partner_fixes(fixing, units),
            **{name: max(self._now - max(at) if at else WINDOW, 0) // DAY for name, at in events.items()},
            **self._folders[folder],
        }
        if not committed_as:
            # A file that git has not seen yet was written just now. It is not an old, quiet one.
            features |= {"age": 0, "days_since_change": 0}
        return {name: round(float(value), 3) for name, value in features.items()}


def history_at(timeline: Timeline, landed: int, now: int, ignored: Collection[str]) -> History | None:
    """After the first `landed` landings. None if too few commits fall in the window to say anything."""
    since = now - WINDOW
    first = timeline.first_since(since, landed)
    units = range(*(bisect_left(timeline.units.landing, landing) for landing in (first, landed)))
    left_out = set(compress(units, map(since.__gt__, timeline.units.time[units.start : units.stop])))
    left_out.update(filter(units.__contains__, timeline.units_named(ignored)))
    return (
        History(timeline, landed, now, units, left_out) if len(units) - len(left_out) >= MIN_COMMITS else None
    )
