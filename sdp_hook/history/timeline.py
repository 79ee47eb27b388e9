"""Every commit's touch on every file of a branch, following renames.

It is kept as columns of numbers that only grow at the end. They load from the cache with no parsing, take new
commits without reading the old, and are cut back to the fork after a rebase.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple, TypeAlias

from sdp_hook.history.log import Landing, Renamed, Unit

NONE = -1

Column: TypeAlias = "array[int]"


class Landings(NamedTuple):
    key: Column
    time: Column
    renamed_at: Column


class Units(NamedTuple):
    """Only those that touched a file."""

    landing: Column
    time: Column
    is_fix: Column
    width: Column  # the source files that it edited or deleted
    touched: Column  # and of those, the ones that it left


class Names(NamedTuple):
    unit: Column
    key: Column


class Touches(NamedTuple):
    unit: Column
    stay: Column


class Stays(NamedTuple):
    """Each is a file's time under one path, or a path's time with no file."""

    landing: Column
    path: Column
    file: Column  # the file's first stay, or NONE
    added_by: Column  # a unit, for a file's first stay
    renamed_to: Column  # a path, for a stay with no file


def key_of(commit: str) -> int:
    """Enough of its name to tell it from every other."""
    return int(commit[:15] or "0", 16)


def _empty_columns(type_codes: str) -> list[Column]:
    return [array(code) for code in type_codes]


def _append(table: Iterable[Column], *row: int) -> None:
    for column, value in zip(table, row, strict=True):
        column.append(value)


def _cut(table: Iterable[Column], length: int) -> None:
    for column in table:
        del column[length:]


class Timeline:
    def __init__(self, since: int) -> None:
        self.since = since
        self.landings = Landings(*_empty_columns("qqq"))
        self.units = Units(*_empty_columns("iqbii"))
        self.names = Names(*_empty_columns("iq"))
        self.touches = Touches(*_empty_columns("ii"))
        self.stays = Stays(*_empty_columns("iiiii"))
        self.paths: list[str] = []

    def _columns(self) -> list[Column]:
        return [*self.landings, *self.units, *self.names, *self.touches, *self.stays]

    def to_bytes(self) -> bytes:
        columns = self._columns()
        header = array("q", [self.since, *map(len, columns)])
        paths = "".join(f"{path}\0" for path in self.paths).encode(errors="surrogateescape")
        return b"".join([header, *columns, paths])

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Timeline":
        timeline, rest = cls(0), memoryview(stored)
        header, columns = array("q"), timeline._columns()
        for index, column in enumerate([header, *columns]):
            size = (header[index] if index else 1 + len(columns)) * column.itemsize
            column.frombytes(rest[:size])
            rest = rest[size:]
        timeline.since = header[0]
        timeline.paths = str(rest, errors="surrogateescape").split("\0")[:-1]
        return timeline

    @cached_property
    def _landed(self) -> dict[int, int]:
        return dict(zip(self.landings.key, count(1)))

    @cached_property
    def path_numbers(self) -> dict[str, int]:
        return dict(zip(self.paths, count()))

    def landed(self, commit: str | None) -> int:
        """How many landings there are up to this one, or 0 if it is not among them."""
        return self._landed.get(key_of(commit or ""), 0)

    def dates_up_to(self, commit: str) -> Sequence[int]:
        return self.landings.time[: self.landed(commit)]

    def commits_from(self, time: int) -> list[str]:
        """Abbreviated."""
        return [
            f"{key:015x}" for key, at in zip(self.landings.key, self.landings.time, strict=True) if at >= time
        ]

    def units_named(self, commits: Collection[str]) -> set[int]:
        keys = set(map(key_of, commits))
        return {unit for unit, key in zip(*self.names, strict=True) if key in keys} if keys else set()

    def stays_after(self, landed: int) -> dict[int, int]:
        """Each path's stay."""
        return dict(zip(self.stays.path[: bisect_left(self.stays.landing, landed)], count()))

    def reads_as_if_from(self, since: int) -> bool:
        """False if it starts too late, or knows of an older rename that bears on the time since."""
        _, times, renames = self.landings
        return self.since <= since and not any(
            renamed < since <= time for renamed, time in zip(renames, times, strict=True)
        )

    def renamed(self) -> Renamed:
        stays, paths = self.stays, self.paths
        return {
            paths[path]: (paths[stays.renamed_to[stay]], self.landings.time[stays.landing[stay]])
            for path, stay in self.stays_after(len(self.landings.key)).items()
            if stays.renamed_to[stay] != NONE
        }

    def rewind(self, landed: int) -> None:
        for key in self.landings.key[landed:]:
            self._landed.pop(key, None)
        units = bisect_left(self.units.landing, landed)
        _cut(self.landings, landed)
        _cut(self.units, units)
        _cut(self.names, bisect_left(self.names.unit, units))
        _cut(self.touches, bisect_left(self.touches.unit, units))
        _cut(self.stays, bisect_left(self.stays.landing, landed))

    def extend(self, landings: Iterable[Landing], admits: Callable[[str], bool]) -> None:
        current, admits = self.stays_after(len(self.landings.key)), cache(admits)
        for landing in landings:
            for unit in landing.units:
                self._add_unit(unit, current, admits)
            self._landed[key_of(landing.commit)] = len(self.landings.key) + 1
            _append(self.landings, key_of(landing.commit), landing.time, landing.renamed_at or landing.time)

    def _number(self, path: str) -> int:
        if path not in self.path_numbers:
            self.path_numbers[path] = len(self.paths)
            self.paths.append(path)
        return self.path_numbers[path]

    def _add_unit(self, unit: Unit, current: dict[int, int], admits: Callable[[str], bool]) -> None:
        landing, number, stays = len(self.landings.key), len(self.units.time), self.stays

        def begin(path: str, file: int, added_by: int, renamed_to: int) -> int:
            current[self._number(path)] = stay = len(stays.path)
            _append(stays, landing, self._number(path), file, added_by, renamed_to)
            return stay

        width = touched = 0
        for old, new, edited in unit.files:
            counts = edited and admits(new or old)
            stay = current.get(self._number(old), NONE) if old else NONE
            file = NONE if stay == NONE else stays.file[stay]
            if old and old != new:
                begin(old, NONE, NONE, self._number(new) if new else NONE)
            if new and (file == NONE or old != new):
                added_by = number if counts and not old else NONE
                stay = begin(new, len(stays.path) if file == NONE else file, added_by, NONE)
            width += counts
            if new and counts:
                touched += 1
                _append(self.touches, number, stay)
        if touched:
            _append(self.units, landing, unit.time, unit.is_fix, width, touched)
            for commit in unit.commits:
                _append(self.names, number, key_of(commit))
