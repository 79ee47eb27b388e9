"""Statements that changed block, in languages where indentation alone says so."""

from collections.abc import Collection, Mapping, Sequence

from sdp_hook.diff.layout import bracket_balance
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine

# The last tokens of lines that open a block.
BLOCK_OPENERS = {"python": {":"}, "scala": set(": = => then do else try finally yield match { with".split())}
TOP = -1


def _parents(code: Sequence[CodeLine], language: str) -> dict[int, int]:
    """For the position of each statement, that of the statement whose block it is in."""
    parents, enclosing, depth, last = {}, [TOP], 0, ""
    string_end = 0
    for at, line in enumerate(code):
        continues = depth > 0 or line.number == string_end
        if at and line.indent > code[enclosing[-1]].indent and last not in BLOCK_OPENERS[language]:
            continues = True
        if not continues:
            while enclosing[-1] != TOP and code[enclosing[-1]].indent >= line.indent:
                enclosing.pop()
            parents[at] = enclosing[-1]
            enclosing.append(at)
        if language == "python":
            depth = max(0, depth + bracket_balance(line))
        last, string_end = line.text.rpartition(TOKEN_SEPARATOR)[2], line.number + line.text.count("\n")
    return parents


def changed_block(
    old: Sequence[CodeLine], new: Sequence[CodeLine], pairs: Mapping[int, int], language: str
) -> Collection[tuple[int, int]]:
    """Of the unedited lines, paired old to new, those that left one unedited block for another."""
    if all(old[i].indent == new[j].indent for i, j in pairs.items()):
        return ()
    old_parents, new_parents = _parents(old, language), _parents(new, language)
    paired = {TOP: TOP, **pairs}
    unedited = set(paired.values())

    def has_braces(code: Sequence[CodeLine], parent: int) -> bool:
        return parent != TOP and code[parent].text.endswith("{")

    return [
        (i, j)
        for i, j in pairs.items()
        if (was := old_parents.get(i)) in paired
        and (now := new_parents.get(j)) in unedited
        and paired[was] != now
        # Between braces, and among the cases of a match, indentation is free.
        and (language == "python" or not new[j].text.startswith(("case\t", "}", ")", ".")))
        and not (has_braces(old, was) and has_braces(new, now))
        and (
            language == "python"
            or any(p != TOP and not has_braces(c, p) for c, p in ((old, was), (new, now)))
        )
    ]
