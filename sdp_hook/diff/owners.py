"""Which function each line of a file belongs to."""

from collections.abc import Sequence

from sdp_hook.metrics.values import Function


def lines_by_function(functions: Sequence[Function]) -> list[list[int]]:
    """Each line goes to the innermost function around it. A callback shares its first line."""
    owners: dict[int, int] = {}
    for index, function in enumerate(functions):
        first = function.start + (function.start in owners)
        owners |= dict.fromkeys(range(first, function.end + 1), index)
    found = [[function.start] for function in functions]
    for number, index in owners.items():
        if number != functions[index].start:
            found[index].append(number)
    return found
