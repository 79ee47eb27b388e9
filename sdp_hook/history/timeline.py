"""Every commit's touch on every file of a branch, following renames.

It is kept as columns of numbers that only grow at the end. They load from the cache with no parsing, take new
commits without reading the old, and are cut back to the fork after a rebase.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import count, islice
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook.history.log import Landing, Renamed, Unit

NONE = -1

if TYPE_CHECKING:
    Column = array[int]
else:
    Column = array  # Python 3.11 cannot subscript it


class Landings(NamedTuple):
    time: Column
    renamed_at: Column


class Brought(NamedTuple):
    """Every unit, as it was read."""

    landing: Column
    time: Column
    is_fix: Column


class Files(NamedTuple):
    """Those of each unit brought, judged or not."""

    brought: Column
    old: Column  # a path
    new: Column
    edited: Column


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


def _rows_of(column: Column, value: int) -> range:
    """In a column that never falls."""
    return range(bisect_left(column, value), bisect_left(column, value + 1))


def _empty_columns(type_codes: str) -> list[Column]:
    return [array(code) for code in type_codes]


def _extend(table: Iterable[Column], rows: Sequence[Sequence[int]]) -> None:
    for index, column in enumerate(table):
        column.fromlist([row[index] for row in rows])


def _cut(table: Iterable[Column], length: int) -> None:
    for column in table:
        del column[length:]


class Timeline:
    def __init__(self, since: int) -> None:
        self.since = since
        self.landings = Landings(*_empty_columns("qq"))
        self.brought = Brought(*_empty_columns("iqb"))
        self.files = Files(*_empty_columns("iiib"))
        self.units = Units(*_empty_columns("iqbii"))
        self.names = Names(*_empty_columns("iq"))
        self.touches = Touches(*_empty_columns("ii"))
        self.stays = Stays(*_empty_columns("iiiii"))
        self.paths: list[str] = []
        self.commits = [""]  # the first landing's parent, and then each landing
        self.brought_commits: list[str] = []  # each unit's, spaced; empty for a landing's own name alone

    def _columns(self) -> list[Column]:
        tables = self.landings, self.brought, self.files, self.units, self.names, self.touches, self.stays
        return [column for table in tables for column in table]

    def to_bytes(self) -> bytes:
        columns = self._columns()
        header = array("q", [self.since, *map(len, columns)])
        texts = "\0".join([*self.commits, *self.brought_commits, *self.paths])
        return b"".join([header, *columns, texts.encode(errors="surrogateescape")])

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> "Timeline":
        timeline, rest = cls(0), memoryview(stored)
        header, columns = array("q"), timeline._columns()
        for index, column in enumerate([header, *columns]):
            size = (header[index] if index else 1 + len(columns)) * column.itemsize
            column.frombytes(rest[:size])
            rest = rest[size:]
        timeline.since = header[0]
        texts = iter(str(rest, errors="surrogateescape").split("\0"))
        timeline.commits = list(islice(texts, len(timeline.landings.time) + 1))
        timeline.brought_commits = list(islice(texts, len(timeline.brought.time)))
        timeline.paths = list(texts)
        return timeline

    @cached_property
    def _landed(self) -> dict[str | None, int]:
        return dict(zip(self.commits, count()))

    @cached_property
    def path_numbers(self) -> dict[str, int]:
        return dict(zip(self.paths, count()))

    def landed(self, commit: str | None) -> int:
        """How many landings there are up to this one, or 0 if it is not among them."""
        return self._landed.get(commit, 0)

    def dates_up_to(self, commit: str) -> Sequence[int]:
        return self.landings.time[: self.landed(commit)]

    def commits_from(self, time: int) -> list[str]:
        return [commit for commit, at in zip(self.commits[1:], self.landings.time, strict=True) if at >= time]

    def first_since(self, since: int, landed: int) -> int:
        """Of the first `landed` landings, where those that are all from `since` on begin."""
        dates = self.landings.time
        while landed and dates[landed - 1] >= since:
            landed -= 1
        return landed

    def landing(self, index: int) -> Landing:
        brought, (_, olds, news, edited), paths = self.brought, self.files, self.paths

        def unit(number: int) -> Unit:
            rows = _rows_of(self.files.brought, number)
            files = [(paths[olds[row]], paths[news[row]], bool(edited[row])) for row in rows]
            commits = self.brought_commits[number].split() or [commit]
            return Unit(commits, brought.time[number], bool(brought.is_fix[number]), files)

        parent, commit = self.commits[index : index + 2]
        units = list(map(unit, _rows_of(brought.landing, index)))
        return Landing(commit, self.landings.time[index], parent or None, units)

    def units_named(self, commits: Collection[str]) -> set[int]:
        keys = set(map(key_of, commits))
        return {unit for unit, key in zip(*self.names, strict=True) if key in keys} if keys else set()

    def stays_after(self, landed: int) -> dict[int, int]:
        """Each path's stay."""
        return dict(zip(self.stays.path[: bisect_left(self.stays.landing, landed)], count()))

    def reads_as_if_from(self, since: int) -> bool:
        """False if it starts too late, or knows of an older rename that bears on the time since."""
        times, renames = self.landings
        return self.since <= since and not any(
            renamed < since <= time for renamed, time in zip(renames, times, strict=True)
        )

    def renamed(self) -> Renamed:
        stays, paths = self.stays, self.paths
        return {
            paths[path]: (paths[stays.renamed_to[stay]], self.landings.time[stays.landing[stay]])
            for path, stay in self.stays_after(len(self.landings.time)).items()
            if stays.renamed_to[stay] != NONE
        }

    def rewind(self, landed: int) -> None:
        for commit in self.commits[landed + 1 :]:
            self._landed.pop(commit, None)
        units, brought = bisect_left(self.units.landing, landed), bisect_left(self.brought.landing, landed)
        del self.commits[landed + 1 :], self.brought_commits[brought:]
        _cut(self.landings, landed)
        _cut(self.brought, brought)
        _cut(self.files, bisect_left(self.files.brought, brought))
        _cut(self.units, units)
        _cut(self.names, bisect_left(self.names.unit, units))
        _cut(self.touches, bisect_left(self.touches.unit, units))
        _cut(self.stays, bisect_left(self.stays.landing, landed))

    def extend(self, landings: Sequence[Landing], admits: Callable[[str], bool]) -> None:
        landed = len(self.landings.time)
        if landings and not landed:
            self.commits = [landings[0].parent or ""]
        self._landed.update(zip((landing.commit for landing in landings), count(landed + 1)))
        self.commits += [landing.commit for landing in landings]
        _extend(self.landings, [(each.time, each.renamed_at or each.time) for each in landings])
        units = [(index, unit) for index, landing in enumerate(landings, landed) for unit in landing.units]
        self._keep(units)
        self._follow(units, self.stays_after(landed), admits)

    def _keep(self, units: Sequence[tuple[int, Unit]]) -> None:
        numbers = self.path_numbers
        for path in dict.fromkeys(path for _, unit in units for file in unit.files for path in file[:2]):
            if path not in numbers:
                numbers[path] = len(self.paths)
                self.paths.append(path)
        files = [
            (number, numbers[old], numbers[new], edited)
            for number, (_, unit) in enumerate(units, len(self.brought.time))
            for old, new, edited in unit.files
        ]
        _extend(self.files, files)
        _extend(self.brought, [(landing, unit.time, unit.is_fix) for landing, unit in units])
        names = ((" ".join(unit.commits), self.commits[landing + 1]) for landing, unit in units)
        self.brought_commits += ["" if name == own else name for name, own in names]

    def _follow(
        self, units: Sequence[tuple[int, Unit]], current: dict[int, int], admits: Callable[[str], bool]
    ) -> None:
        numbers, stays = self.path_numbers, self.stays
        rows, names, touches = [], [], []

        def begin(landing: int, path: str, file: int, added_by: int, renamed_to: int) -> int:
            current[numbers[path]] = stay = len(stays.path)
            _extend(stays, [(landing, numbers[path], file, added_by, renamed_to)])
            return stay

        number = len(self.units.time)
        for landing, unit in units:
            width = touched = 0
            for old, new, edited in unit.files:
                counts = edited and admits(new or old)
                stay = current.get(numbers[old], NONE) if old else NONE
                file = NONE if stay == NONE else stays.file[stay]
                if old and old != new:
                    begin(landing, old, NONE, NONE, numbers[new] if new else NONE)
                if new and (file == NONE or old != new):
                    added_by = number if counts and not old else NONE
                    stay = begin(landing, new, len(stays.path) if file == NONE else file, added_by, NONE)
                width += counts
                if new and counts:
                    touched += 1
                    touches.append((number, stay))
            if touched:
                rows.append((landing, unit.time, unit.is_fix, width, touched))
                names += [(number, key_of(commit)) for commit in unit.commits]
                number += 1
        _extend(self.units, rows)
        _extend(self.names, names)
        _extend(self.touches, touches)
