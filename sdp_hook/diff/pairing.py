"""Which function of the old code each function of the new code was, in its own file or in another."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property

from sdp_hook.metrics.values import TOKEN_SEPARATOR, Measurement

# A line or word that more functions than this share says nothing about which is which.
MAX_SHARERS = 8
# Short functions are alike by chance, so one that changed both its file and its name needs this many lines.
FEWEST_LINES = 3

# A position in the caller's list of files, and an index into that file's functions.
FunctionId = tuple[int, int]


class _File:
    def __init__(self, number: int, version: Measurement) -> None:
        self.number, self.version = number, version

    @cached_property
    def texts(self) -> defaultdict[int, list[str]]:
        found = defaultdict(list)
        for line in self.version.code:
            found[line.function].append(line.text)
        return found


class _Candidate:
    """A function, and the things by which it may be known again."""

    def __init__(self, file: _File, index: int) -> None:
        self.file, self.index, self.function = file, index, file.version.functions[index]

    def name(self) -> Hashable:
        return self.function.qualified_name

    def whole(self) -> Hashable:
        return self.name(), *self.file.texts[self.index]

    def signature(self) -> Hashable:
        return self.name(), *self.file.texts[self.index][:1]

    def lines(self) -> set[str]:
        return {
            text for text in self.file.texts[self.index] if TOKEN_SEPARATOR in text and text.strip("{}(),;\t")
        }

    def words(self) -> set[str]:
        tokens = TOKEN_SEPARATOR.join(self.file.texts[self.index]).split(TOKEN_SEPARATOR)
        return {token for token in tokens if token[-1:].isalnum() or len(token) > 3}


def _likeness_needed(old: _Candidate, new: _Candidate, across_names: float) -> float:
    """The share of their content that two functions must have in common. A name in common stands for some."""
    was, now = old.function, new.function
    same_name = was.name == now.name
    if old.file.number == new.file.number:
        return (
            0 if old.name() == new.name() and not now.nameless else across_names * (0.6 if same_name else 1)
        )
    if same_name and not now.nameless:
        return 0.6
    return 0.8 if min(len(old.lines()), len(new.lines())) >= FEWEST_LINES else 2


class _Pairing:
    """Pairs old functions with new ones, each at most once. Each step takes those still unpaired."""

    def __init__(self, old: Iterable[_Candidate], new: Iterable[_Candidate]) -> None:
        self.old, self.new = dict.fromkeys(old), dict.fromkeys(new)
        self.earlier: dict[FunctionId, FunctionId] = {}

    def _pair(self, old: _Candidate, new: _Candidate) -> None:
        if old in self.old and new in self.new:
            self.earlier[new.file.number, new.index] = old.file.number, old.index
            del self.old[old], self.new[new]

    def by_key(self, key: Callable[[_Candidate], Hashable], *, in_order: bool = False) -> None:
        """Those with equal keys. Where several share a key, they pair off only if `in_order`."""
        groups: defaultdict[Hashable, tuple[list[_Candidate], ...]] = defaultdict(lambda: ([], []))
        for side, unpaired in enumerate((self.old, self.new) if self.old and self.new else ()):
            for each in unpaired:
                groups[key(each)][side].append(each)
        for old, new in groups.values():
            if in_order or len(old) == len(new) == 1:
                for pair in zip(old, new, strict=False):
                    self._pair(*pair)

    def by_likeness(self, content: Callable[[_Candidate], set[str]], across_names: float) -> None:
        if not (self.old and self.new):
            return
        contents, holders = {old: content(old) for old in self.old}, defaultdict(list)
        for old, items in contents.items():
            for item in items:
                holders[item].append(old)
        scored = []
        for new in self.new:
            items = content(new)
            rivals = dict.fromkeys(
                old for item in sorted(items) if len(holders[item]) <= MAX_SHARERS for old in holders[item]
            )
            for old in rivals:
                share = 2 * len(items & contents[old]) / (len(items) + len(contents[old]))
                if share >= (needed := _likeness_needed(old, new, across_names)):
                    scored.append(((bool(needed), -share, abs(old.index - new.index)), old, new))
        for _, old, new in sorted(scored, key=lambda score: score[0]):
            self._pair(old, new)


def _candidates(number: int, version: Measurement) -> list[_Candidate]:
    file = _File(number, version)
    return [_Candidate(file, index) for index in range(len(version.functions))]


def pair_functions(versions: Sequence[tuple[Measurement, Measurement]]) -> dict[FunctionId, FunctionId]:
    """Takes each file before and after. For each function that is not new, gives the one that it was."""
    between_files = _Pairing((), ())
    for number, (before, after) in enumerate(versions):
        pairing = _Pairing(_candidates(number, before), _candidates(number, after))
        pairing.by_key(_Candidate.name)
        pairing.by_key(_Candidate.whole, in_order=True)
        pairing.by_key(_Candidate.signature)
        pairing.by_likeness(_Candidate.lines, across_names=0.5)
        pairing.by_likeness(_Candidate.words, across_names=0.75)
        pairing.by_key(_Candidate.name, in_order=True)
        between_files.old |= pairing.old
        between_files.new |= pairing.new
        between_files.earlier |= pairing.earlier
    if len(versions) > 1:
        between_files.by_key(_Candidate.whole, in_order=True)
        between_files.by_likeness(_Candidate.lines, across_names=1)
    return between_files.earlier
