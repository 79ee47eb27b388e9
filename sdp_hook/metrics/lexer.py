"""Splits brace languages into tokens where lizard does, so that Halstead's counts stay comparable."""

import re
from collections.abc import Iterable
from functools import cache

from sdp_hook.metrics.reading import ParsedFile

_SIGNS = r"::|:=|\*\*|<<=|>>=|\|\||&&|[=!]==?|[-=]>|\+\+|--|[-+<>^&|]=|\.\.\.|\\\n|\S"
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_TEXT_BLOCK = r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:"""|\Z)'
_CHARACTER = r"'(?:[^'\\\n]|\\[^\n][\w{}]*+)'"
_INTERPOLATED = r'(?<=\w)"(?:\$\$|\$\{(?:[^{}\n]++|\{[^{}\n]*+\})*+\}|[^"\\\n]|\\.)*+"?'
_ACCENTS = r"\u0300-\u036f"  # when saved apart from their letters
_COMMENT = r"/\*.*?(?:\*/|\Z)"
# Comments in Rust and Scala may nest. Where one does, this finds only its opener.
_FLAT_COMMENT = r"/\*(?:(?:[^*/]++|\*(?!/)|/(?!\*))*+\*/)?"
_RAW_STRING = r"""[bc]?r(?:"[^"]*+"?|\#".*?(?:"\#|\Z)|\#+")"""
_FRACTION = r"\d*\.\d+(?:[eE][-+]?\d+)?|\d+\."
# Each pattern ends a comment or a string that is left open, so that no text is searched twice.
_LITERALS = {
    "c": rf"""{_COMMENT}|//(?:[^\n\\]++|\\\n?)*+|{_STRING}|'(?:[^'\\\n]|\\.){{0,12}}'
        |(?:u8|[uUL])?R"(?:\(.*?(?:\)"|\Z)|[^\s()\\"]{{1,16}}\()
        |{_FRACTION}|\d\w*+(?:'\w+)+""",
    "go": rf"{_COMMENT}|//[^\n]*|{_STRING}|{_CHARACTER}|`[^`]*+`?",
    "java": rf"""{_COMMENT}|//[^\n]*|{_TEXT_BLOCK}|{_STRING}|{_CHARACTER}|{_FRACTION}""",
    # A run of comment lines is one token, which is quicker: documentation is half of many a Rust file.
    "rust": rf"""{_FLAT_COMMENT}|//[^\n]*(?:\n[ ]*+//[^\n]*)*+|"(?:[^"\\]++|\\.)*+"?|{_RAW_STRING}|r\#\w+
        |{_CHARACTER}|'\w+""",
    "scala": rf'''{_FLAT_COMMENT}|//[^\n]*|""".*?(?:"""(?!")|\Z)|{_INTERPOLATED}|{_STRING}|{_CHARACTER}''',
}
LEXED = frozenset(_LITERALS)
# What no regular expression without groups can find the end of: a nesting comment, or a fenced string.
_OPENER = re.compile(r'/\*|[bc]?r(#*)"|\w*R"([^\s()\\"]+)\(')
_COMMENT_EDGE = re.compile(r"/\*|\*/")


@cache
def _pattern(language: str) -> re.Pattern[str]:
    common = rf"""[A-Za-z_][\w{_ACCENTS}]*+(?!["\#])|[\n(),;{{}}]"""
    return re.compile(
        rf"[^\S\n]*+({common}|{_LITERALS[language]}|\w[\w{_ACCENTS}]*|{_SIGNS})", re.VERBOSE | re.DOTALL
    )


def _end_of(opener: re.Match[str], text: str) -> int:
    if opener[0] != "/*":
        fence = f'"{opener[1]}' if opener[2] is None else f'){opener[2]}"'
        end = text.find(fence, opener.end())
        return end + len(fence) if end >= 0 else len(text)
    depth = 0
    for edge in _COMMENT_EDGE.finditer(text, opener.start()):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return edge.end()
    return len(text)


def _split_one_by_one(text: str, pattern: re.Pattern[str]) -> list[str]:
    tokens, position = [], 0
    while match := pattern.match(text, position):
        token, position = match[1], match.end()
        if token[-1] in '*"(' and (opener := _OPENER.fullmatch(text, match.start(1), position)):
            position = _end_of(opener, text)
            token = text[opener.start() : position]
        tokens.append(token)
    return tokens


def _split(text: str, language: str) -> list[str]:
    pattern, text = _pattern(language), text.rstrip()
    tokens: list[str] = pattern.findall(text)
    opened = set(filter(_OPENER.match, set(tokens)))
    if any(map(_OPENER.fullmatch, opened)):
        tokens = _split_one_by_one(text, pattern)
        opened = set(filter(_OPENER.match, tokens))
    # A leading quote marks Rust's raw string as a literal.
    raw = {token for token in opened if token[0] != "/"} if language == "rust" else None
    return [f'"{token}' if token in raw else token for token in tokens] if raw else tokens


def lex(text: str, language: str) -> tuple[ParsedFile, set[int]]:
    """Tokens and comments by line, and the lines that carry on the one before without a real line break."""
    return by_line(_split(text, language))


def by_line(tokens: Iterable[str]) -> tuple[ParsedFile, set[int]]:
    """As `lex`, for a text that is already split into tokens, comments and line breaks."""
    parsed, joined = ParsedFile(), set[int]()
    line = 1
    words: list[str] = []
    for token in [*tokens, "\n"]:
        if token == "\n":
            if words:
                parsed.tokens[line] = words
                words = []
            line += 1
        elif "\n" not in token and ("/" not in token or token[:2] not in ("//", "/*")):
            words.append(token)
        else:
            breaks = token.count("\n")
            if token[0] == "/":
                parsed.add_comment(line, token)
            elif token != "\\\n":
                words.append(token)
                parsed.continued_lines.update(range(line + 1, line + token.rstrip().count("\n") + 1))
            if breaks:
                if words:
                    parsed.tokens[line] = words
                    words = []
                joined.update(range(line + 1, line + breaks + 1))
                line += breaks
    return parsed, joined
