"""Keeps `#if` branches that each open the same brace from unbalancing a file."""

import re

_LEXEME = r"""(?xms)^[ \t]*\#[ \t]*(?P<directive>\w+)(?P<condition>(?:\\\n|[^\n])*)
    |/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n]){1,4}'
    |[{}()]"""
# Unequal, so that the `) {` of a split condition does not cancel out.
_WEIGHTS = {"{": 1000, "}": -1000, "(": 1, ")": -1}
_RIVALS = re.compile(r"\#[ \t]*(?:el|if[ \t]+(?:0|false)\b)")


class _Conditional:
    def __init__(self) -> None:
        self.branch_start = self.balance = self.kept_balance = 0
        self.dead = False
        self.directives: list[tuple[int, int]] = []
        self.rivals: list[tuple[int, int]] = []

    def end_branch(self, end: int) -> None:
        if self.balance and (self.dead or self.kept_balance):
            self.rivals.append((self.branch_start, end))
        else:
            self.kept_balance += self.balance
        self.balance = 0


def without_rival_branches(text: str) -> str:
    """Blank each unbalanced branch but the first live one. Balanced branches all stay, as do line numbers."""
    if not _RIVALS.search(text):
        return text
    blanked: list[tuple[int, int]] = []
    stack = [_Conditional()]
    for match in re.finditer(_LEXEME, text):
        directive = match["directive"]
        if directive is None:
            stack[-1].balance += _WEIGHTS.get(match[0], 0)
            continue
        if directive.startswith("if"):
            stack.append(_Conditional())
        elif directive.startswith(("el", "endif")) and len(stack) > 1:
            stack[-1].end_branch(match.start())
        else:
            continue
        current = stack[-1]
        current.directives.append(match.span())
        current.branch_start = match.end()
        current.dead = match["condition"].split()[:1] in (["0"], ["false"])
        if directive == "endif":
            stack.pop()
            stack[-1].balance += current.kept_balance
            if current.rivals:
                blanked += current.rivals + current.directives

    pieces, position = [], 0
    for start, end in sorted(blanked):
        if end > position:
            pieces += [text[position:start], "\n" * text.count("\n", max(start, position), end)]
            position = end
    return "".join([*pieces, text[position:]])
