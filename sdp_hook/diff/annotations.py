"""Code without its type annotations and modifiers, which add to a line's length and not to what it does."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Measurement
from sdp_hook.sources.languages import JAVASCRIPTS

OPENERS, CLOSERS = frozenset(["(", "[", "{", "${", "#{"]), frozenset(")]}")
MODIFIERS = frozenset(
    """public private protected internal fileprivate static final const constexpr readonly override virtual
    sealed abstract inline explicit noexcept pub export""".split()
)
MAX_SIGNATURE_LINES = 100
_TYPED_BY_COLON = JAVASCRIPTS | {"python", "php", "kotlin", "swift", "scala", "rust"}
_PLAIN_TYPES = frozenset(
    "int float bool string number boolean object any unknown void never array mixed self".split()
)
_AFTER_TYPES = frozenset({",", "=", ";", "{", "=>", ":"})
_NOT_DECLARATIONS = frozenset("case default if elif else while for with try except finally class".split())


def _signature_lines(version: Measurement, lines: Sequence[CodeLine]) -> set[int]:
    """The numbers of the lines that name these lines' functions and list their parameters."""
    numbers = set()
    for index in {line.function for line in lines} - {-1}:
        at, depth = bisect_left(version.code, (version.functions[index].start,)), 0
        for line in version.code[at : at + MAX_SIGNATURE_LINES]:
            numbers.add(line.number)
            depth += line.text.count("(") - line.text.count(")")
            if depth <= 0 or line.text.endswith("{"):
                break
    return numbers


def _type_end(tokens: Sequence[str], start: int, depth: int = 0) -> tuple[int, int]:
    """Where the type stops, and how many of its brackets are still open there."""
    for at in range(start, len(tokens)):
        token = tokens[at]
        if depth <= 0 and (token in CLOSERS or (token in _AFTER_TYPES and at > start)):
            return at, 0
        depth += (token in OPENERS or token == "<") - (token in CLOSERS) - (token in (">", ">>")) * len(token)
    return len(tokens), depth


def _without_php_types(tokens: Sequence[str]) -> list[str]:
    """They stand before the variable."""
    kept: list[str] = []
    for token in tokens:
        while token[0] == "$" and kept and (kept[-1].isidentifier() or kept[-1] in ("?", "|", "\\")):
            kept.pop()
        kept.append(token)
    return kept


class _Colon(NamedTuple):
    bracket: str  # the innermost one around it, if any
    following: str
    maybe_type: Sequence[str]
    is_assigned: bool


def _starts_type(colon: _Colon, line: CodeLine, in_signature: bool, language: str) -> bool:
    bracket, following, maybe_type, is_assigned = colon
    if bracket not in ("", "("):
        return False
    if in_signature:
        return following not in ("function", "async", "(") or language != "javascript"
    if bracket:
        return language in JAVASCRIPTS
    # `key: value,` looks much like `name: Type`.
    looks_typed = language == "python" or following in _PLAIN_TYPES or following[0].isupper()
    return is_assigned or (looks_typed and "(" not in maybe_type and not line.text.endswith(","))


def _untyped(
    tokens: Sequence[str], line: CodeLine, in_signature: bool, depth: int, language: str
) -> tuple[list[str], int]:
    """`depth` is how many brackets of a type are open as the line starts. Also gives that for the next."""
    kept: list[str] = []
    brackets = [""]
    at, depth = _type_end(tokens, 0, depth) if depth > 0 else (0, 0)
    may_annotate = language in _TYPED_BY_COLON and tokens[0] not in _NOT_DECLARATIONS
    in_signature = in_signature or "def" in tokens[:2]
    while at < len(tokens):
        token, at = tokens[at], at + 1
        following = tokens[at] if at < len(tokens) else ""
        if token in OPENERS:
            brackets.append(token)
        elif token in CLOSERS and len(brackets) > 1:
            brackets.pop()
        elif token == "lambda" or (
            token == "?" and following != ":" and not (in_signature and language == "php")
        ):
            may_annotate = False
        elif token == "@" and following == "Override":
            at += 1
            continue
        elif (token == ":" or (token, language) == ("->", "python")) and may_annotate and following:
            end, unclosed = _type_end(tokens, at)
            colon = _Colon(brackets[-1], following, tokens[at:end], "=" in tokens[end : end + 1])
            if kept and kept[-1][-1] != '"' and _starts_type(colon, line, in_signature, language):
                at, depth = end, unclosed
                if language == "python" and len(kept) == 1 and end == len(tokens) and not in_signature:
                    kept = []  # the line only declares a type
                continue
        if token not in MODIFIERS or language in ("python", "go"):
            kept.append(token)
    if language == "php" and (in_signature or tokens[0] in MODIFIERS):
        kept = _without_php_types(kept)
    return kept, depth


def working_tokens(version: Measurement, lines: Sequence[CodeLine]) -> Iterator[list[str]]:
    """For each of a hunk's lines, with one style of quotes. Markup and comments that tools obey have none."""
    signatures, depth = _signature_lines(version, lines), 0
    for line in lines:
        kept: list[str] = []
        if line.counted and (
            tokens := list(filter(None, line.text.replace("'", '"').split(TOKEN_SEPARATOR)))
        ):
            kept, depth = _untyped(tokens, line, line.number in signatures, depth, version.language)
        yield kept
