"""How often and how lately each file was changed and fixed, as of one commit.

Most features are ratios to the repository's own average: teams differ far more in how they commit than in
where their bugs are. None describes a person.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import compress, takewhile
from math import fsum

from sdp_hook.history.log import DAY, SWEEPING, WINDOW, YEAR
from sdp_hook.history.timeline import NONE, Timeline, rows_of

MIN_COMMITS = 20
HALF_LIFE = YEAR
RECENT_HALF_LIFE = 90 * DAY


def _total(weights: Sequence[float], units: Iterable[int]) -> float:
    return sum(map(weights.__getitem__, units))


class Activity:
    """The work in the window that ends with the first `landed` landings.

    The repository's averages are worked out once, and a file's own features when they are asked for.
    """

    def __init__(self, timeline: Timeline, landed: int, now: int, ignored: Collection[str]) -> None:
        self._timeline, self._landed, self._now = timeline, landed, now
        self._folders: dict[str, dict[str, float]] = {}
        self._fixing_in_unit: dict[int, float] = {}
        first, units = timeline.first_since(now - WINDOW, landed), timeline.units
        self._span = rows_of(units.landing, first, landed)
        # A side branch can bring work from before the window.
        too_old = map((now - WINDOW).__gt__, units.time[self._span.start : self._span.stop])
        self._left_out = {*compress(self._span, too_old), *timeline.units_named(ignored)}

        # Each unit's weight, which is 0 outside the window.
        self._work, self._recent = self._fading(HALF_LIFE), self._fading(RECENT_HALF_LIFE)
        self._fixing = [0.0] * len(self._work)
        self._verdicts = timeline.verdicts(landed)
        for unit in compress(range(len(self._work)), self._verdicts):
            if units.width[unit] <= SWEEPING:
                self._fixing[unit] = self._work[unit]

        # The unit, file and path of each edit that counts.
        edits, rows = timeline.edits, timeline.edits_in(first, landed)
        counts = bytearray(rows.start) + edits.counts[rows.start : rows.stop]
        for unit in filter(self._span.__contains__, self._left_out):
            for edit in rows_of(edits.unit, unit):
                counts[edit] = False
        columns = edits.unit, edits.file, edits.path
        self._units, self._files, self._paths = (list(compress(column, counts)) for column in columns)
        self.is_enough = len(set(self._units)) >= MIN_COMMITS
        self._file_work, self._file_fixing = self._by_file(self._work), self._by_file(self._fixing)

        self._ranked = sorted(self._file_work.values())
        all_work, files = fsum(self._ranked), len(self._ranked) or 1
        self._mean_work, self._mean_recent = all_work / files, _total(self._recent, self._units) / files
        # The constants here and below pull a ratio of very few commits toward the ordinary.
        self._fix_share = (fsum(self._file_fixing.values()) + 0.5) / (all_work + 2)
        self._mean_fixing = self._mean_work * self._fix_share

    def _fading(self, half_life: int) -> list[float]:
        """A unit of work weighs 1, which is shared among its files and fades with time."""
        units, now, span = self._timeline.units, self._now, self._span
        times, widths = units.time[span.start : span.stop], units.width[span.start : span.stop]
        weights = [0.0] * span.start + [
            (0.5 ** ((now - time) / half_life) if time < now else 1) / (width or 1)
            for time, width in zip(times, widths, strict=True)
        ]
        for unit in filter(span.__contains__, self._left_out):
            weights[unit] = 0.0
        return weights

    def _by_file(self, weights: Sequence[float]) -> dict[int, float]:
        totals = dict.fromkeys(self._files, 0.0)
        for unit, file in zip(self._units, self._files, strict=True):
            totals[file] += weights[unit]
        return totals

    @cached_property
    def _edits_by_folder(self) -> dict[str, list[int]]:
        """As places in the lists of edits that count."""
        found: dict[str, list[int]] = defaultdict(list)
        of_path = {path: found[self._timeline.names[path].rpartition("/")[0]] for path in set(self._paths)}
        for place, path in enumerate(self._paths):
            of_path[path].append(place)
        return found

    @cached_property
    def _edit_counts(self) -> Counter[int]:
        return Counter(self._files)

    def _folder_features(self, folder: str) -> dict[str, float]:
        places = self._edits_by_folder.get(folder, ())
        units = [self._units[place] for place in places]
        work, fixing = _total(self._work, units), _total(self._fixing, units)
        # A file that moved counts in each folder by its share of commits there.
        files = max(fsum(1 / self._edit_counts[self._files[place]] for place in places), 1)
        return {
            "folder_activity": work / files / self._mean_work,
            "folder_fixes": fixing / files / self._mean_fixing,
            "folder_lean": (fixing + 2 * self._fix_share) / (work + 2) / self._fix_share,
        }

    def _partner_fixes(self, file: int, units: Sequence[int]) -> float:
        """How much the files that change with this one get fixed."""
        widths, totals = self._timeline.units.width, self._fixing_in_unit
        shared, own = [unit for unit in units if widths[unit] > 1], self._file_fixing.get(file, 0.0)
        for unit in set(shared).difference(totals):
            files = self._files[bisect_left(self._units, unit) : bisect_left(self._units, unit + 1)]
            totals[unit] = sum(map(self._file_fixing.__getitem__, files))
        partners = sum((totals[unit] - own) / (widths[unit] - 1) * self._work[unit] for unit in shared)
        return partners / (_total(self._work, shared) + 0.1) / self._mean_fixing

    def _days_since(self, units: Iterable[int]) -> int:
        latest = max(map(self._timeline.units.time.__getitem__, units), default=self._now - WINDOW)
        return max(self._now - latest, 0) // DAY

    def of(self, path: str, committed_as: str | None) -> dict[str, float]:
        """The features of a file that is now at `path`, and had the other path at the last commit."""
        timeline, edits, units = self._timeline, self._timeline.edits, self._timeline.units
        last = timeline.last_edit(committed_as, self._landed)
        file = NONE if last == NONE else edits.file[last]
        in_window = takewhile(lambda edit: edits.unit[edit] in self._span, timeline.back_from(last))
        own_edits = [edit for edit in in_window if edits.edited[edit] and self._work[edits.unit[edit]]]
        own = [edits.unit[edit] for edit in reversed(own_edits)]
        focused = [unit for unit in own if units.width[unit] <= SWEEPING]
        fixes = [unit for unit in focused if self._verdicts[unit]]
        was_added = own_edits[-1:] == [file] and not edits.old[file]
        # A script that is in no average has its own work all the same.
        work = self._file_work.get(file) or _total(self._work, own)
        folder = path.rpartition("/")[0]
        if folder not in self._folders:
            self._folders[folder] = self._folder_features(folder)
        features = {
            "activity": work / self._mean_work,
            "recent_activity": _total(self._recent, own) / self._mean_recent,
            "activity_rank": bisect_left(self._ranked, work) / len(self._ranked),
            "commits": sum(self._now - units.time[unit] < YEAR for unit in focused),
            "fixes": len(fixes),
            "fix_lean": (_total(self._fixing, fixes) + self._fix_share) / (work + 1) / self._fix_share,
            "partner_fixes": self._partner_fixes(file, own),
            "days_since_change": self._days_since(focused),
            "days_since_fix": self._days_since(fixes),
            "age": self._days_since(own[:1] if was_added else ()),
            **self._folders[folder],
        }
        if not committed_as:
            # A file that git has not seen yet was written just now. It is not an old, quiet one.
            features |= {"age": 0, "days_since_change": 0}
        return {name: round(float(value), 3) for name, value in features.items()}
