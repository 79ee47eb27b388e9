"""Every edit to every file of a branch. This is the one place that follows a file through its renames.

It is kept as tables of numbers that only grow at the end. They load from the cache with no parsing, take new
commits without reading the old, and are cut back to the fork after a rebase. Landings, units and edits are
known by their rows in these tables, and a file by the row of its first edit.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress, count
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook.git import Commit
from sdp_hook.history.fix_rules import NAMED_FIX, NO_FIX, Judgement, commit_key, is_guess
from sdp_hook.history.log import Landing, Logged, Unit

NONE = -1

if TYPE_CHECKING:
    Column = array[int]
else:
    Column = array  # Python 3.11 cannot subscript it


class Landings(NamedTuple):
    commit: Column  # commits and paths are stored as their places in `Timeline.names`
    parent: Column
    time: Column


class Units(NamedTuple):
    landing: Column
    commit: Column
    parent: Column
    merged: Column
    time: Column
    verdict: Column  # as it was known when the unit landed. `Timeline.verdict` knows of later entries
    width: Column
    lacks_renames: Column


class Fingerprints(NamedTuple):
    unit: Column
    value: Column


class Keys(NamedTuple):
    """The pull requests, tickets and commits by which a changelog's entry may name a unit."""

    unit: Column
    value: Column
    is_request: Column
    is_open: Column  # whether an entry may still make the unit a fix


class Namings(NamedTuple):
    """Each row is the first entry to name a unit. What later ones say of it is only an aside."""

    landing: Column  # that wrote the entry
    unit: Column
    is_fix: Column


class Edits(NamedTuple):
    """Each row is what one unit did to one file."""

    unit: Column
    old: Column  # the two paths, as the unit's commit has them
    new: Column
    path: Column  # where the file then is on our branch, which may have renamed it meanwhile
    file: Column
    previous: Column  # the same file's edit before this one, or NONE
    edited: Column  # false for a plain rename, and for the second copy of a cherry-picked commit
    judged: Column  # false for tests, vendored code and files that may not be source
    counts: Column  # whether it is work on a judged file that is still there afterwards


class Latest(NamedTuple):
    """The newest edit so far to each file, and the newest to leave a file at each path."""

    of_file: dict[int, int]
    at_path: dict[int, int]


def rows_of(column: Column, first: int, stop: int | None = None) -> range:
    """The rows that hold one value, or those from `first` up to `stop`, in a column that never falls."""
    return range(bisect_left(column, first), bisect_left(column, first + 1 if stop is None else stop))


def _empty_columns(type_codes: str) -> list[Column]:
    return [array(code) for code in type_codes]


def _key_value(key: str) -> int:
    return int.from_bytes(key.encode()) % (2**61 - 1)


def _append(table: Iterable[Column], *row: int) -> None:
    for column, value in zip(table, row, strict=True):
        column.append(value)


class Timeline:
    def __init__(self) -> None:
        self.landings = Landings(*_empty_columns("iiq"))
        self.units = Units(*_empty_columns("iiiiqbib"))
        self.fingerprints = Fingerprints(*_empty_columns("iq"))
        self.edits = Edits(*_empty_columns("iiiiiibbb"))
        self.keys = Keys(*_empty_columns("iqbb"))
        self.namings = Namings(*_empty_columns("iib"))
        self.names = [""]
        self._latest = 0, Latest({}, {})

    def _columns(self) -> list[Column]:
        return [*self.landings, *self.units, *self.fingerprints, *self.edits, *self.keys, *self.namings]

    def to_bytes(self) -> bytes:
        columns, names = self._columns(), "\0".join(self.names).encode(errors="surrogateescape")
        return b"".join([array("q", map(len, columns)), *columns, names])

    @classmethod
    def from_bytes(cls, stored: bytes | memoryview) -> "Timeline":
        timeline, rest = cls(), memoryview(stored)
        lengths, columns = array("q"), timeline._columns()
        for index, column in enumerate([lengths, *columns]):
            size = (lengths[index - 1] if index else len(columns)) * column.itemsize
            column.frombytes(rest[:size])
            rest = rest[size:]
        timeline.names = str(rest, errors="surrogateescape").split("\0")
        return timeline

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.names, count()))

    @cached_property
    def _landed(self) -> dict[int, int]:
        return dict(zip(self.landings.commit, count(1)))

    @cached_property
    def _unit_rows(self) -> dict[int, int]:
        return dict(zip(self.units.commit, count()))

    @cached_property
    def _named_in(self) -> dict[int, int]:
        """For each unit that an entry made a fix, the landing that wrote the entry."""
        namings = self.namings
        return dict(compress(zip(namings.unit, namings.landing, strict=True), namings.is_fix))

    @cached_property
    def _key_rows(self) -> dict[int, list[int]]:
        rows: dict[int, list[int]] = {}
        for row, value in enumerate(self.keys.value):
            rows.setdefault(value, []).append(row)
        return rows

    @cached_property
    def _named_units(self) -> set[int]:
        return set(self.namings.unit)

    def landed(self, commit: str | None) -> int:
        """How many landings there are up to this one, or 0 if it is not among them."""
        return self._landed.get(self._numbers.get(commit or "", NONE), 0)

    def dates_up_to(self, commit: str) -> Sequence[int]:
        return self.landings.time[: self.landed(commit)]

    def first_since(self, since: int, landed: int) -> int:
        """Among the first `landed` landings, the one after the last that is older than `since`."""
        dates = self.landings.time
        return next((index + 1 for index in reversed(range(landed)) if dates[index] < since), 0)

    def commit_of(self, landing: int) -> str:
        return self.names[self.landings.commit[landing]]

    def landing_of(self, edit: int) -> int:
        return self.units.landing[self.edits.unit[edit]]

    def path_after(self, edit: int) -> str:
        return self.names[self.edits.path[edit]]

    def path_before(self, edit: int) -> str:
        previous = self.edits.previous[edit]
        return self.names[self.edits.old[edit]] if previous == NONE else self.path_after(previous)

    def edits_in(self, first: int, stop: int) -> range:
        """The edits of a run of landings."""
        units = rows_of(self.units.landing, first, stop)
        return rows_of(self.edits.unit, units.start, units.stop)

    def verdict(self, row: int, landed: int | None = None) -> int:
        """A unit's, as it was known after the first `landed` landings, or else after all."""
        named_in = self._named_in.get(row)
        is_named = named_in is not None and (landed is None or named_in < landed)
        return NAMED_FIX if is_named else self.units.verdict[row]

    def verdicts(self, landed: int) -> Column:
        """The same for every unit at once."""
        verdicts, namings = self.units.verdict[:], self.namings
        for unit in compress(namings.unit[: bisect_left(namings.landing, landed)], namings.is_fix):
            verdicts[unit] = NAMED_FIX
        return verdicts

    def unit(self, row: int, landed: int | None = None) -> Unit:
        units, edits, names = self.units, self.edits, self.names
        commits = [names[number] for number in (units.commit[row], units.merged[row]) if number]
        own = rows_of(edits.unit, row)
        files = [(names[edits.old[edit]], names[edits.new[edit]], bool(edits.edited[edit])) for edit in own]
        parent = names[units.parent[row]] or None
        return Unit(commits, parent, units.time[row], self.verdict(row, landed), files, units.width[row])

    def landing(self, row: int, landed: int | None = None) -> Landing:
        units = [self.unit(unit, landed) for unit in rows_of(self.units.landing, row)]
        parent = self.names[self.landings.parent[row]] or None
        return Landing(self.commit_of(row), self.landings.time[row], parent, units)

    def unit_row(self, commit: str) -> int | None:
        return self._unit_rows.get(self._numbers.get(commit, NONE))

    def units_named(self, commits: Collection[str]) -> set[int]:
        """A merge is known by its own name, and by the tip of what it merged."""
        numbers = {self._numbers[commit] for commit in commits if commit in self._numbers}
        columns = (self.units.commit, self.units.merged) if numbers else ()
        return {row for column in columns for row in compress(count(), map(numbers.__contains__, column))}

    def _latest_after(self, landed: int) -> Latest:
        if self._latest[0] != landed:
            stop = self.edits_in(0, landed).stop
            columns = self.edits.file[:stop], self.edits.path[:stop]
            self._latest = landed, Latest(*(dict(zip(column, count())) for column in columns))
        return self._latest[1]

    def last_edit(self, path: str | None, landed: int) -> int:
        """Of the file that is at a path after the first `landed` landings, or NONE."""
        latest = self._latest_after(landed)
        edit = latest.at_path.get(self._numbers.get(path, NONE)) if path else None
        return NONE if edit is None or latest.of_file[self.edits.file[edit]] != edit else edit

    def back_from(self, edit: int) -> Iterator[int]:
        """An edit and all earlier ones to the same file, newest first."""
        while edit != NONE:
            yield edit
            edit = self.edits.previous[edit]

    def _path_of_file(self, edit: int, landed: int) -> str:
        return self.path_after(self._latest_after(landed).of_file[self.edits.file[edit]])

    def renames(self, first: int, landed: int) -> dict[str, str]:
        """For each file that a run of landings moved, its paths before and after them."""
        edits = self.edits_in(first, landed)
        earliest = (edit for edit in edits if self.edits.previous[edit] < edits.start)
        paths = ((self.path_before(edit), self._path_of_file(edit, landed)) for edit in earliest)
        return {old: new for old, new in paths if old and new and old != new}

    def path_now(self, path: str, unit: int, landed: int) -> str:
        """Where the file that had this path in a unit is after the landings. Empty if it was deleted."""
        edits, number = self.edits, self._numbers.get(path, NONE)
        own, stop = rows_of(edits.unit, unit), self.edits_in(0, landed).stop
        # The file is known by the unit's own edit to it, or else by the next edit that starts from the path.
        for column, end in ((edits.new, min(own.stop, stop)), (edits.old, stop)):
            with suppress(ValueError):
                return self._path_of_file(column.index(number, own.start, end), landed)
        return path

    def _number(self, name: str | None) -> int:
        number = self._numbers.setdefault(name or "", len(self.names))
        if number == len(self.names):
            self.names.append(name or "")
        return number

    def _cut_back(self, landed: int) -> None:
        units = bisect_left(self.units.landing, landed)
        lengths = [
            (self.landings, landed),
            (self.units, units),
            (self.fingerprints, bisect_left(self.fingerprints.unit, units)),
            (self.edits, self.edits_in(0, landed).stop),
            (self.keys, bisect_left(self.keys.unit, units)),
            (self.namings, bisect_left(self.namings.landing, landed)),
        ]
        for table, length in lengths:
            for column in table:
                del column[length:]

    def _continues(self, old: int, new: int, latest: Latest, is_merged_in: bool) -> tuple[int, int]:
        """For an edit from one path to another: the file's previous edit, and its path on our branch."""
        edits, named = self.edits, old or new
        edit = latest.at_path.get(named)
        if edit is None and is_merged_in and old:
            with suppress(ValueError):  # it may have been renamed in the very first edit that we know of
                edit = edits.old.index(old)
        if edit is not None:
            previous = latest.of_file[edits.file[edit]]
            path = edits.path[previous]
            if path == named:
                return previous, new
            # A side branch knows a file by its old name, if our branch renamed it before the merge.
            if is_merged_in and old and path:
                return previous, path if old == new else new
        return NONE, new

    def _rows_of_keys(self, keys: Iterable[str]) -> list[int]:
        """A pull request's number stands for that request, and not for later work that mentions it."""
        found = []
        for key in keys:
            rows = self._key_rows.get(_key_value(key), [])
            found += [row for row in rows if self.keys.is_request[row]] or rows
        return found

    def _is_catching_up(self, judgement: Judgement) -> bool:
        """Whether every fix that a commit wrote in the changelog is that of an earlier pull request."""
        return bool(judgement.entries) and all(
            judgement.request not in references
            and any(self.keys.is_request[row] for row in self._rows_of_keys(references))
            for references in judgement.entries
        )

    def _add_key(self, unit: int, key: str, *, is_request: bool, is_open: bool) -> None:
        value = _key_value(key)
        # Most runs add a commit that names nothing, and never need the index.
        if "_key_rows" in vars(self):
            self._key_rows.setdefault(value, []).append(len(self.keys.value))
        _append(self.keys, unit, value, is_request, is_open)

    def _add_names(self, unit: int, logged: Logged, judgement: Judgement) -> None:
        """Records what a new unit is known by, and then what its entries say of the units so far."""
        verdict, landing = self.units.verdict[unit], self.units.landing[unit]
        is_open = judgement.is_open and (verdict == NO_FIX or is_guess(verdict))
        if judgement.request:
            self._add_key(unit, judgement.request, is_request=True, is_open=is_open)
        if is_open:
            for key in {*judgement.tickets, *map(commit_key, [logged.commit, *logged.merged])}:
                self._add_key(unit, key, is_request=False, is_open=True)
        # Work that is listed as a feature and as a fix too is left to its message.
        for keys, is_fix in ((judgement.names_others, False), (judgement.names_fixes, True)):
            for row in self._rows_of_keys(keys):
                named = self.keys.unit[row]
                # Whether a commit's own entries make it a fix has been settled.
                if (
                    self.keys.is_open[row]
                    and named not in self._named_units
                    and not (is_fix and named == unit)
                ):
                    self._named_units.add(named)
                    _append(self.namings, landing, named, is_fix)

    def _add(self, logged: Logged, latest: Latest, admits: Callable[[str], bool], is_repeat: bool) -> None:
        commit, facts, record, fingerprints, _ = logged
        edits, unit, landing = self.edits, len(self.units.time), len(self.landings.time) - 1
        is_merged_in, width = commit != self.commit_of(landing), 0
        for old_path, new_path, edited, is_source in record.files:
            is_admitted = admits(old_path) or admits(new_path)
            if not (is_source or is_admitted):
                continue
            row, old, new = len(edits.unit), self._number(old_path), self._number(new_path)
            previous, path = self._continues(old, new, latest, is_merged_in)
            file = row if previous == NONE else edits.file[previous]
            edited, judged = edited and not is_repeat, is_source and is_admitted
            _append(
                edits, unit, old, new, path, file, previous, edited, judged, edited and judged and new > 0
            )
            latest.of_file[file] = latest.at_path[path] = row
            width += edited and judged
        names = map(self._number, (commit, *(*facts.parents, "", "")[:2]))
        time = min(facts.time, self.landings.time[landing])
        judgement = record.judgement or Judgement(NO_FIX)
        verdict = judgement.without_entries if self._is_catching_up(judgement) else judgement.verdict
        _append(self.units, landing, *names, time, verdict, width, record.lacks_renames)
        self._add_names(unit, logged, judgement)
        for fingerprint in fingerprints:
            _append(self.fingerprints, unit, fingerprint)

    def extend(
        self, landings: Sequence[tuple[str, Commit, Sequence[Logged]]], admits: Callable[[str], bool]
    ) -> None:
        """Adds landings after their parent, in place of any that were there. Without it, they replace all."""
        fork = self.landed(landings[0][1].first_parent) if landings else 0
        self._cut_back(fork)
        self._forget("_key_rows", "_named_units")
        latest, known = self._latest_after(fork), set(self.fingerprints.value)
        for commit, facts, units in landings:
            _append(self.landings, self._number(commit), self._number(facts.first_parent), facts.time)
            for unit in units:
                # A commit that was cherry-picked comes a second time when its own branch is merged.
                is_repeat = unit.commit != commit and unit.fingerprints[0] in known
                self._add(unit, latest, admits, is_repeat)
                known.update(unit.fingerprints)
        self._latest = fork + len(landings), latest
        self._forget("_landed", "_unit_rows", "_named_in")

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)
