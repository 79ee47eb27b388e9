"""Swift, whose functions lizard finds among the tokens that we give it.

lizard's own tokens take a `//` or a quote in a regex literal for the start of a comment or a string.
The tree-sitter grammar fails on such literals too, and gives up on some large files altogether.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from lizard_languages.swift_literals import literal_spans, string_parts

from sdp_hook.metrics.lexer import by_line
from sdp_hook.metrics.lizard_reader import find_functions, reader_for
from sdp_hook.metrics.reading import ParsedFile

# Cut as lizard cuts them. A question mark keeps a space before it, since only with one does it branch.
_TOKEN = re.compile(
    r"""(?:(?![ \t]\?)[^\S\n])*+(\w++[?!]?|[\n(),{}]|//[^\n]*|`\w+`|[ \t]?\?\??
    |\#(?!(?:if|elseif|else|endif|sourceLocation|warning|error)\b)\w+
    |:=|::|\*\*|<<=|>>=|\|\||&&|[=!]==?|[-=]>|\+\+|--|[-+<>^&|]=|\.\.\.|\S|\Z)""",
    re.VERBOSE,
)
# A bare slash opens a regex where no value comes before it and no space after it, so that it cannot divide.
_LITERAL_START = re.compile(
    r"""(?=[/\#"])(?:(?P<remarks>//[^\n]*(?:\n[ ]*+//[^\n]*)*+) | /\* | (?<!\#)\#*+"
    |(?P<regex>(?<!\#)(?P<fence>\#++)/(?s:.*?)(?:/(?P=fence)|\Z)
        |(?<![^\s(\[{,:;=])(?<!func[ ])(?<!operator[ ])/(?![\s),\]])(?:\\.|[^/\\\n])++/))""",
    re.VERBOSE,
)
_BRANCHES = {" ?": "?", "\t?": "?", " ??": "||", "\t??": "||"}  # with what lizard is shown for each
_AWAITING = frozenset(
    {"if", "guard", "while", "case", "let", "var"}
)  # what these lead to may be on the next line
# Only a statement with one of these can open a function, close one or branch.
_TELLING = frozenset(
    "{ } func init init? init! subscript deinit protocol enum if guard while for catch case && ||".split()
).union(_BRANCHES)


def _split(text: str, start: int, end: int) -> list[str]:
    """A literal that starts with no quote is given one, which marks it as an operand and as no comment."""
    tokens: list[str] = []
    position = start
    while found := _LITERAL_START.search(text, position, end):
        first, position = found.span()
        if found["remarks"]:
            continue
        tokens += _TOKEN.findall(text, start, first)
        if found["regex"]:
            tokens.append(f'"{found[0]}')
        else:
            _, _, position = next(literal_spans(text, first, end))
            tokens += [text[first:position]] if found[0] == "/*" else _string(text, first, position)
        start = position
    return tokens + _TOKEN.findall(text, start, end)


def _string(text: str, start: int, end: int) -> Iterator[str]:
    for is_code, first, last in string_parts(text, start, end):
        if is_code:
            yield from _split(text, first, last)
        else:
            yield text[first:last] if first == start else f'"{text[first:last]}'


def _surely_parts_statements(last: str, first: str) -> bool:
    """Takes the tokens on either side of a line break."""
    may_end = last[-1] in '{})]"' or (last[-1].isalnum() and last not in _AWAITING)
    return may_end and (first[0].isalpha() or first in ("_", "@", "}"))


def _statements(lines: Mapping[int, Sequence[str]]) -> Iterator[list[int]]:
    """Line numbers, in groups that a statement runs out of only by a brace. Directives are in none."""
    numbers: list[int] = []
    for number, words in lines.items():
        if words[0] == "#":
            continue
        if numbers and _surely_parts_statements(lines[numbers[-1]][-1], words[0]):
            yield numbers
            numbers = []
        numbers.append(number)
    yield numbers


def _shown_to_lizard(lines: Mapping[int, Sequence[str]]) -> list[str]:
    """lizard is slow for each token, and over half of them are in statements that tell it nothing."""
    shown: list[str] = []
    reached = 1
    for numbers in _statements(lines):
        if all(_TELLING.isdisjoint(lines[number]) for number in numbers):
            if shown[-1:] == ["{"]:
                # By its first token lizard tells a property's getter from a list of accessors.
                shown.append("@" if lines[numbers[0]][0] == "@" else "_")
            continue
        for number in numbers:
            shown += ["\n"] * (number - reached)
            words = [_BRANCHES.get(word, word) for word in lines[number] if word != "?"]
            shown += ['""' if "\n" in word else word for word in words]
            reached = number
    return shown


def read(text: str) -> ParsedFile:
    parsed, _ = by_line(filter(None, _split(text, 0, len(text))))
    shown = _shown_to_lizard(parsed.tokens)
    for words in parsed.tokens.values():
        if not _BRANCHES.keys().isdisjoint(words):
            words[:] = [word.strip() if word in _BRANCHES else word for word in words]
    find_functions(shown, reader_for("swift"), "swift", parsed)
    return parsed
