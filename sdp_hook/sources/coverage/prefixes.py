"""Works out where a report's paths start.

A file's name alone proves nothing, since `utils.py` is everywhere. But a report's paths all differ from the
repository's in the same few ways, so each proposes a shift, and the shifts that explain the most paths win.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from posixpath import normpath, splitext
from typing import NamedTuple

from sdp_hook.sources.languages import language_of

# These two keep the search linear. A path with more namesakes proposes nothing, but follows the others.
MAX_NAMESAKES = 16
MAX_SHIFTS = 64

_DEPENDENCY = re.compile(
    r"(?:^|/)(?:(?:site|dist)-packages|node_modules|bower_components|vendor|third[-_]?party|_deps|gems"
    r"|\.cargo|pkg/mod|usr/(?:local/)?(?:include|lib))/"
)
_COMMON_NAMES = frozenset(
    "__init__ __main__ app base cli cmd common config conftest constants core errors helpers include index "
    "internal lib main mod models pkg setup source src test tests types util utils".split()
)


class Shift(NamedTuple):
    """Each part is empty or ends with a slash."""

    dropped: str  # from the front of the report's path
    added: str  # in its place


Hits = dict[str, str]  # the report's path, and the repository's


def endings(path: str) -> Iterator[str]:
    """From the file's name to the whole path."""
    cut = len(path)
    while cut > 0:
        cut = path.rfind("/", 0, cut)
        yield path[cut + 1 :]


def _rare_names(path: str) -> set[str]:
    return set(splitext(path)[0].split("/")) - _COMMON_NAMES - {".."}


class Tree:
    """The repository's files. `root` is its absolute path, with a slash at the end."""

    def __init__(self, root: str, paths: Collection[str]) -> None:
        self.root, self.paths = root, frozenset(paths)
        self.name = root.split("/")[-2]

    @cached_property
    def _by_ending(self) -> Mapping[str, list[str]]:
        index = defaultdict(list)
        for path in self.paths:
            for ending in endings(path):
                index[ending].append(path)
        return index

    def locate(self, names: Iterable[str], near: str, guesses_per_file: int = 1) -> dict[str, set[str]]:
        """The files that each name may mean. `near` is the report's own path in the repository, if any."""
        left = set(names)
        found: dict[str, set[str]] = defaultdict(set)
        here = {name for name in left if name.startswith(self.root)}
        for name, path in self._hits(Shift(self.root, ""), here).items():
            found[name].add(path)
        left -= here
        hits = {shift: self._hits(shift, left) for shift in self._proposals(left, near)}
        while leaders := self._leaders(hits, left, near):
            is_first = not found and len({shift.dropped for shift in leaders}) == 1
            settled: set[str] = set()
            for shift in leaders:
                explained = hits.pop(shift)
                new = explained.keys() & left
                scope = {name for name in left if _applies(shift, name)}
                is_plain = is_first and (not shift.dropped or near.startswith(shift.added))
                if self._is_convincing(shift, new, scope, is_plain, guesses_per_file):
                    # What else lies in the checkout's folder is a copy, a dependency or untracked.
                    settled |= scope if shift.dropped.startswith("/") else new
                    for name in new:
                        found[name].add(explained[name])
                if not shift.dropped:  # Reports from several folders were joined: shared names are in doubt.
                    for name in explained.keys() & found.keys():
                        found[name].add(explained[name])
            left -= settled
        return found

    def _hits(self, shift: Shift, names: Iterable[str]) -> Hits:
        moved = ((name, shift.added + name[len(shift.dropped) :]) for name in names if _applies(shift, name))
        tidied = ((name, normpath(path) if "../" in path else path) for name, path in moved)
        return {name: path for name, path in tidied if path in self.paths}

    def _proposals(self, names: Collection[str], near: str) -> set[Shift]:
        votes = Counter(shift for name in names for shift in self._shifts_for(name, near))
        best = sorted(filter(self._is_allowed, votes), key=lambda shift: (-votes[shift], shift))[:MAX_SHIFTS]
        return {*best, *(Shift("", folder) for folder in _folders_above(near))}

    def _shifts_for(self, name: str, near: str) -> set[Shift]:
        shifts, longest = set(), ""
        for ending in endings(name):
            if ending not in self._by_ending:
                break
            longest = ending
            homes = (folder for folder in _folders_above(near) if folder + ending in self.paths)
            shifts |= {Shift(name.removesuffix(ending), folder) for folder in homes}
        if longest and len(namesakes := self._by_ending[longest]) <= MAX_NAMESAKES:
            shifts |= {Shift(name.removesuffix(longest), path.removesuffix(longest)) for path in namesakes}
        return shifts

    def _is_allowed(self, shift: Shift) -> bool:
        if shift.dropped.startswith("/"):
            return not _DEPENDENCY.search(shift.dropped)
        return shift.dropped.replace("../", "") in ("", f"{self.name}/")

    def _leaders(self, hits: Mapping[Shift, Hits], left: set[str], near: str) -> list[Shift]:
        """The shifts that best explain the names that are left. Several, if nothing tells them apart."""
        new = {shift: names for shift in hits if (names := hits[shift].keys() & left)}
        most = max(map(len, new.values()), default=0)
        ranks = {
            shift: (
                bool(shift.dropped) and not shift.added,
                len(shift.added) if near.startswith(shift.added) else -1,
                max(name.count("/") for name in names) - shift.dropped.count("/"),
            )
            for shift, names in new.items()
            if len(names) == most
        }
        top = max(ranks.values(), default=None)
        best = [shift for shift in ranks if ranks[shift] == top]
        outermost = [a for a in best if not any(_is_inside(a, b) for b in best)]
        # In /build/shop/utils.py, shop may be the checkout or a package.
        checkouts = [a for a in ranks if self._is_checkout(a) and any(_is_inside(a, b) for b in outermost)]
        return outermost + [a for a in checkouts if any(new[a] == new[b] for b in outermost)]

    def _is_convincing(
        self,
        shift: Shift,
        explained: Collection[str],
        scope: Iterable[str],
        is_plain: bool,
        guesses_per_file: int,
    ) -> bool:
        """Whether another project's files are unlikely to fit as well by chance."""
        shared = [_rare_names(name[len(shift.dropped) :]) for name in explained]
        expected = (
            sum(1 for name in scope if language_of(name) and not _DEPENDENCY.search(name)) / guesses_per_file
        )
        if any(len(names) > 1 for names in shared):
            return len(explained) >= min(expected, len(self.paths)) / 20
        return len(explained) >= expected / 4 and (is_plain or len(set().union(*shared)) > 2)

    def _is_checkout(self, shift: Shift) -> bool:
        *_, outer, folder, _ = f"//{shift.dropped}".split("/")
        return not shift.added and folder in (outer, self.name)


def _folders_above(path: str) -> list[str]:
    return [path.removesuffix(ending) for ending in endings(path)] or [""]


def _applies(shift: Shift, name: str) -> bool:
    return name.startswith(shift.dropped) if shift.dropped else not name.startswith("/")


def _is_inside(inner: Shift, outer: Shift) -> bool:
    return inner.dropped != outer.dropped and _applies(outer, inner.dropped)
