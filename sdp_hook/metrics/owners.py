"""Which function each line of a file belongs to."""

from collections.abc import Sequence

from sdp_hook.metrics.reading import Outline
from sdp_hook.metrics.values import Function


def owner_by_line(functions: Sequence[Function | Outline]) -> dict[int, int]:
    """The index of the innermost function on each line that is in one. Functions come in the file's order.

    A nested function leaves its first line to the function around it, which usually passes it somewhere.
    """
    owners: dict[int, int] = {}
    for index, function in enumerate(functions):
        first = function.start + (function.start in owners)
        owners |= dict.fromkeys(range(first, function.end + 1), index)
    return owners


def lines_by_function(functions: Sequence[Function | Outline]) -> list[list[int]]:
    """The lines that each function owns, and its first line even where another function owns that."""
    lines = [[function.start] for function in functions]
    for number, index in owner_by_line(functions).items():
        if number != functions[index].start:
            lines[index].append(number)
    return lines
