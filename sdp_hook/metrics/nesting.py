"""How many control structures surround each line.

It goes by indentation, which means the same with braces, without them and with `end`.
"""

from collections.abc import Iterable, Mapping, Sequence

CONTROL_WORDS = frozenset(
    """if else elif elsif elseif unless for foreach while until loop do repeat switch match when
    select guard try catch except finally begin rescue ensure with""".split()
)
# A control word opens a structure only after one of these. Elsewhere it is a modifier or a member's name.
LEAD_INS = frozenset({"", "}", "=", "=>", "return", "async"})
# Lines that may stand as far left as the structure that they are in.
OUTDENTED = frozenset({"{", ")", "#", "case", "default"})


def indents_of(lines: Sequence[str], numbers: Iterable[int]) -> dict[int, int]:
    """The columns of the lines with these numbers."""
    return {n: len(line := lines[n - 1].expandtabs()) - len(line.lstrip()) for n in numbers}


def _opens_structure(tokens: Sequence[str], control: frozenset[str]) -> bool:
    if tokens[0] in control:
        return True
    pairs = zip(["", *tokens], tokens, strict=False)
    return any(token in control and (before in LEAD_INS or token == "do") for before, token in pairs)


def nesting_by_line(
    indents: Mapping[int, int], tokens: Mapping[int, Sequence[str]], reserved: frozenset[str]
) -> dict[int, int]:
    """A line that opens a structure counts as inside it."""
    control = CONTROL_WORDS & reserved
    open_indents: list[int] = []
    depths = {}
    for number in sorted(tokens):
        indent, words = indents[number], tokens[number]
        if open_indents and open_indents[-1] >= indent and words[0] not in OUTDENTED:
            is_label = indent == 0 and words[-1] == ":" and len(words) == 2 and words[0] not in reserved
            while open_indents and open_indents[-1] >= indent and not is_label:
                open_indents.pop()
        if not control.isdisjoint(words) and _opens_structure(words, control):
            open_indents.append(indent)
        depths[number] = len(open_indents)
    return depths
