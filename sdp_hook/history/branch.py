"""A stretch of a timeline, as the landings that it was made from. Only those that are asked for are built."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import overload

from sdp_hook.history.log import Landing, Unit
from sdp_hook.history.timeline import Timeline
from sdp_hook.sources.selection import Selection

Admits = Callable[[str], bool]


@cache
def admitted_by(selection: Selection) -> Admits:
    """For the paths of a `Unit`, which are all of source files or else empty."""
    return cache(lambda path: bool(path) and selection.reason_to_skip(path) is None)


def judged_files(unit: Unit, admits: Admits) -> list[tuple[str, str, bool]]:
    return [file for file in unit.files if admits(file[0]) or admits(file[1])]


def width_of(unit: Unit, admits: Admits) -> int:
    return sum(edited for _, _, edited in judged_files(unit, admits))


class Branch(Sequence[Landing]):
    """Oldest first."""

    def __init__(self, timeline: Timeline, span: range, admits: Admits) -> None:
        self._timeline, self._span, self.admits = timeline, span, admits
        self._landing = cache(timeline.landing)
        self._touching: dict[str, list[int]] = {}

    def __len__(self) -> int:
        return len(self._span)

    @overload
    def __getitem__(self, index: int) -> Landing: ...
    @overload
    def __getitem__(self, index: slice) -> list[Landing]: ...
    def __getitem__(self, index: int | slice) -> Landing | list[Landing]:
        if isinstance(index, slice):
            return list(map(self._landing, self._span[index]))
        return self._landing(self._span[index])

    def landed(self, commit: str | None) -> int:
        """How many landings there are up to this one, or 0 if it is not among them."""
        index = self._timeline.landed(commit) - 1
        return index + 1 - self._span.start if index in self._span else 0

    @cached_property
    def _rows_by_path(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for row, (old, new) in enumerate(
            zip(self._timeline.files.old, self._timeline.files.new, strict=True)
        ):
            found[new].append(row)
            if old != new:
                found[old].append(row)
        return found

    def touching(self, path: str) -> list[int]:
        """The landings that name a path, as either name of a file."""
        timeline, span = self._timeline, self._span
        if path not in self._touching and path in timeline.path_numbers:
            rows = self._rows_by_path[timeline.path_numbers[path]]
            landings = {timeline.brought.landing[timeline.files.brought[row]] for row in rows}
            self._touching[path] = sorted(index - span.start for index in landings if index in span)
        return self._touching.get(path, [])
