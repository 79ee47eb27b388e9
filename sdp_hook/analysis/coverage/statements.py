"""Which lines make up one statement. coverage.py, Jest and others list only one line of each."""

from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Measurement

_OPENERS = frozenset(["(", "[", "{", "${", "#{", "#[", "?[", "@[", "@{"])
_CLOSERS = frozenset(")]}")
_JOINERS = frozenset(". ?. &. -> ? ?? ?: || && + and or".split())  # at either side of a line break
_UNFINISHED = _JOINERS | frozenset(", = += -= => - * / % == != === !==".split())
_BEFORE_A_VALUE = frozenset("= ( [ , ? ?? || && return".split())
_WITHOUT_BLOCKS_IN_BRACES = frozenset({"python", "lua"})


class _Bracket(NamedTuple):
    statement: list[CodeLine]  # the one that opened it
    is_block: bool  # it holds statements of its own, rather than a part of this one


def statements_in(file: Measurement, text: Sequence[str]) -> list[list[CodeLine]]:
    """Each statement's lines, without those of the blocks inside it or those that hold only punctuation."""
    statements: list[list[CodeLine]] = []
    statement: list[CodeLine] = []
    brackets: list[_Bracket] = []
    previous = ""
    for line in file.code:
        tokens = line.text.split(TOKEN_SEPARATOR)
        follows_backslash = line.number > 1 and text[line.number - 2].endswith("\\")
        if brackets and (not brackets[-1].is_block or tokens[0] in _CLOSERS):
            statement = brackets[-1].statement
        elif not (statements and (previous in _UNFINISHED or tokens[0] in _JOINERS or follows_backslash)):
            statements.append(statement := [])
        if any(map(str.isalnum, line.text)):
            statement.append(line)
        for token in tokens:
            if token in _OPENERS:
                is_in_value = bool(brackets) and not brackets[-1].is_block
                is_value = previous in _BEFORE_A_VALUE or (previous == ":" and is_in_value)
                is_block = token == "{" and not is_value and file.language not in _WITHOUT_BLOCKS_IN_BRACES
                brackets.append(_Bracket(statement, is_block))
            elif token in _CLOSERS and brackets:
                statement = brackets.pop().statement
            previous = token
    return [statement for statement in statements if statement]
