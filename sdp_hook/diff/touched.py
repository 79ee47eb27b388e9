"""The functions that an edit touches, each with what it was before."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from sdp_hook.diff.edits import Edit
from sdp_hook.diff.layout import line_key
from sdp_hook.metrics.owners import lines_by_function
from sdp_hook.metrics.values import CodeLine, Function, Measurement


class Touched(NamedTuple):
    """`before`, `before_lines` and `removed` are numbered as in the old version of the file that held it."""

    after: Function
    before: Function | None  # None if it is new
    added: Sequence[CodeLine]
    removed: Sequence[CodeLine]
    moved: Sequence[CodeLine] = ()  # its lines that came from elsewhere
    came_from: str | None = None  # the old path, if it was in another file
    before_lines: Sequence[int] = ()  # the numbers of the lines that it owned


def _by_function(lines: Iterable[CodeLine]) -> defaultdict[int, list[CodeLine]]:
    found = defaultdict(list)
    for line in lines:
        found[line.function].append(line)
    return found


def _code(version: Measurement, index: int) -> list[str]:
    function = version.functions[index]
    start, end = (bisect_left(version.code, (number,)) for number in (function.start, function.end + 1))
    return [line_key(line) for line in version.code[start:end] if line.function == index]


@lru_cache(maxsize=16)  # several features and facts ask about each edit
def touched_functions(edit: Edit) -> Sequence[Touched]:
    """In the order of the file. A function that was deleted whole, or only moved whole, is not among them."""
    added, moved = _by_function(edit.added), _by_function(edit.moved)
    moved_out = {line.function for line in (*edit.departed, *edit.rearranged.values())}
    removed, owned = _by_function(edit.removed), cache(lambda: lines_by_function(edit.before.functions))
    touched = []
    for index, function in enumerate(edit.after.functions):
        if index not in edit.origins:
            if added[index] or moved[index]:
                touched.append(Touched(function, None, added[index], [], moved[index]))
            continue
        path, version, was, all_removed = edit.origins[index]
        lost = [line for line in all_removed if line.function == was] if path else removed[was]
        in_a_move = moved[index] or path or was in moved_out
        if added[index] or lost or (in_a_move and _code(version, was) != _code(edit.after, index)):
            numbers = lines_by_function(version.functions) if path else owned()
            touched.append(
                Touched(
                    function, version.functions[was], added[index], lost, moved[index], path, numbers[was]
                )
            )
    return touched
