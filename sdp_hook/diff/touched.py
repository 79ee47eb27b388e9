"""The functions that an edit touches, each paired with what it was before."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from sdp_hook.diff.edits import Edit
from sdp_hook.metrics.reading import ANONYMOUS
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Function, Measurement

# A line or word that more functions than this share says nothing about which is which.
MAX_SHARERS = 8


class Touched(NamedTuple):
    after: Function
    before: Function | None  # None if the old version of the file did not have it
    added: Sequence[CodeLine]
    removed: Sequence[CodeLine]  # numbered as in the old version
    came_from: str | None = None  # the old path of the other file that `before` was in


def _by_function(lines: Iterable[CodeLine]) -> defaultdict[int, list[CodeLine]]:
    found = defaultdict(list)
    for line in lines:
        found[line.function].append(line)
    return found


class _Version:
    def __init__(self, measurement: Measurement) -> None:
        self.functions, self.code = measurement.functions, measurement.code
        self.unpaired = dict.fromkeys(range(len(self.functions)))
        self._lines: dict[int, list[CodeLine]] = {}

    def texts(self, index: int) -> tuple[str, ...]:
        self._lines = self._lines or _by_function(self.code)
        return tuple(line.text for line in self._lines.get(index, ()))

    def name(self, index: int) -> str | None:
        function = self.functions[index]
        return None if function.name == ANONYMOUS else function.qualified_name

    def whole(self, index: int) -> Hashable:
        return self.functions[index].qualified_name, self.texts(index)

    def signature(self, index: int) -> Hashable:
        return self.name(index) and (self.name(index), self.texts(index)[:1])

    def lines(self, index: int) -> set[str]:
        return {text for text in self.texts(index) if TOKEN_SEPARATOR in text and text.strip("{}(),;\t")}

    def words(self, index: int) -> set[str]:
        tokens = TOKEN_SEPARATOR.join(self.texts(index)).split(TOKEN_SEPARATOR)
        return {token for token in tokens if token[-1:].isalnum() or len(token) > 3}

    def grouped(self, key: Callable[["_Version", int], Hashable]) -> dict[Hashable, list[int]]:
        groups = defaultdict(list)
        for index in self.unpaired:
            if found := key(self, index):
                groups[found].append(index)
        return groups


class _Pairing:
    """Pairs old functions with new ones, each at most once, the surest first."""

    def __init__(self, edit: Edit) -> None:
        self.old, self.new = _Version(edit.before), _Version(edit.after)
        self.earlier: dict[int, int] = {}

    def _pair(self, i: int, j: int) -> None:
        if i in self.old.unpaired and j in self.new.unpaired:
            self.earlier[j] = i
            del self.old.unpaired[i], self.new.unpaired[j]

    def by_key(self, key: Callable[[_Version, int], Hashable], *, in_order: bool = False) -> None:
        if self.old.unpaired and self.new.unpaired:
            old = self.old.grouped(key)
            for value, new in self.new.grouped(key).items():
                if value in old and (in_order or len(old[value]) == len(new) == 1):
                    for i, j in zip(old[value], new, strict=False):
                        self._pair(i, j)

    def by_likeness(self, content: Callable[[_Version, int], set[str]], across_names: float) -> None:
        """Functions of different names must share that much of their content."""
        if not (self.old.unpaired and self.new.unpaired):
            return
        old, holders = {i: content(self.old, i) for i in self.old.unpaired}, defaultdict(list)
        for i, items in old.items():
            for item in items:
                holders[item].append(i)
        scored = []
        for j in self.new.unpaired:
            items, name = content(self.new, j), self.new.functions[j].name
            rivals = Counter(i for item in items if len(holders[item]) <= MAX_SHARERS for i in holders[item])
            for i in rivals:
                share = 2 * len(items & old[i]) / (len(items) + len(old[i]))
                same_name = self.new.name(j) is not None and self.new.name(j) == self.old.name(i)
                needed = across_names * (0.6 if name == self.old.functions[i].name else 1)
                if same_name or share >= needed:
                    scored.append((-share - same_name, abs(i - j), i, j))
        for _, _, i, j in sorted(scored):
            self._pair(i, j)

    def by_place(self, edit: Edit) -> None:
        """A callback whose whole body was rewritten still has its unedited first line."""
        added, removed = {line.number for line in edit.added}, {line.number for line in edit.removed}
        for hunk in edit.hunks:
            if hunk.removed and hunk.added:
                i, j = hunk.removed[0].function, hunk.added[0].function
                if i in self.old.unpaired and j in self.new.unpaired:
                    old, new = self.old.functions[i], self.new.functions[j]
                    if old.name == new.name and old.start not in removed and new.start not in added:
                        self._pair(i, j)


def earlier_functions(edit: Edit) -> dict[int, int]:
    """For the index of each function that was there before, its old index."""
    pairing = _Pairing(edit)
    pairing.by_key(_Version.name)
    pairing.by_key(_Version.whole, in_order=True)
    pairing.by_key(_Version.signature)
    pairing.by_likeness(_Version.lines, across_names=0.5)
    pairing.by_place(edit)
    pairing.by_likeness(_Version.words, across_names=0.75)
    pairing.by_key(_Version.name, in_order=True)
    return pairing.earlier


@lru_cache(maxsize=16)  # several features and facts ask about each edit
def touched_functions(edit: Edit) -> Sequence[Touched]:
    """In the order of the file. A function that was deleted whole is not among them."""
    added, removed = _by_function(edit.added), _by_function(edit.removed)
    if max(added.keys() | removed.keys(), default=-1) < 0:
        return []
    earlier, old = earlier_functions(edit), edit.before.functions
    touched = []
    for index, function in enumerate(edit.after.functions):
        was = earlier.get(index)
        lost = [] if was is None else removed.get(was, [])
        if lost or index in added:
            touched.append(Touched(function, None if was is None else old[was], added.get(index, []), lost))
    return touched
