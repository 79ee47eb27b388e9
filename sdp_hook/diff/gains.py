"""The tokens that each edited line gained or lost. Type annotations and modifiers are not counted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.diff.alignment import differing_ranges
from sdp_hook.diff.brackets import CLOSERS, JAVASCRIPTS, OPENERS
from sdp_hook.diff.layout import plain_lines
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine

MODIFIERS = frozenset(
    """public private protected internal fileprivate static final const constexpr readonly override virtual
    sealed abstract inline explicit noexcept pub export""".split()
)
_TYPED_BY_COLON = JAVASCRIPTS | {"python", "php", "kotlin", "swift", "scala", "rust"}
_PLAIN_TYPES = frozenset(
    """int str float bool bytes list dict set frozenset tuple type object typing t string number boolean any
    unknown void never array mixed self""".split()
)
_AFTER_TYPES = frozenset({",", "=", ";", "{", "=>", ":"})


class Part(NamedTuple):
    """What an added line gained, or a removed line lost."""

    line: CodeLine
    tokens: Sequence[str]
    share: float  # of the line's tokens


def _type_end(tokens: Sequence[str], start: int) -> int:
    depth = 0
    for at in range(start, len(tokens)):
        token = tokens[at]
        if not depth and (token in CLOSERS or (token in _AFTER_TYPES and at > start)):
            return at
        depth += (token in OPENERS or token == "<") - (token in CLOSERS) - (token in (">", ">>")) * len(token)
    return len(tokens)


def _untyped(tokens: Sequence[str], language: str) -> list[str]:
    """`key: value` looks like `name: type`, so outside a parameter list a type must look like one too."""
    kept: list[str] = []
    brackets, at = [""], 0
    may_annotate = language in _TYPED_BY_COLON and tokens[0] not in ("case", "default", "if", "else")
    declares = not {"def", "function", "fun", "func", "fn", "constructor"}.isdisjoint(tokens)
    while at < len(tokens):
        token, at = tokens[at], at + 1
        following = tokens[at] if at < len(tokens) else ""
        if token in OPENERS:
            brackets.append(token)
        elif token in CLOSERS and len(brackets) > 1:
            brackets.pop()
        elif token == "lambda" or (token == "?" and following != ":" and language != "php"):
            may_annotate = False
        elif may_annotate and following and (token == ":" or (token, language) == ("->", "python")):
            end = _type_end(tokens, at)
            looks_typed = following in _PLAIN_TYPES or following[0].isupper() or declares
            is_sure = token == "->" or (brackets[-1] == "(" and (declares or language in JAVASCRIPTS))
            if is_sure or (brackets[-1] in ("", "(") and looks_typed and "(" not in tokens[at:end]):
                at = end
                continue
        elif token == "@" and following == "Override":
            at += 1
            continue
        if token not in MODIFIERS or language in ("python", "go"):
            kept.append(token)
    return kept


def _counted_tokens(lines: Sequence[CodeLine], language: str) -> list[list[str]]:
    texts = plain_lines(lines, language)
    return [_untyped(text.split(TOKEN_SEPARATOR), language) if text else [] for text in texts]


def _parts(lines: Sequence[CodeLine], tokens: list[list[str]], own: set[int]) -> Iterator[Part]:
    start = 0
    for line, listed in zip(lines, tokens, strict=True):
        found = [t for at, t in enumerate(listed, start) if at in own and t not in CLOSERS and t not in ",;"]
        if found:
            yield Part(line, found, len(found) / sum(t not in CLOSERS and t not in ",;" for t in listed))
        start += len(listed)


def _surplus(tokens: Sequence[str], span: range, others: Sequence[str]) -> Iterator[int]:
    available = Counter(others)
    for at in span:
        available[tokens[at]] -= 1
        if available[tokens[at]] < 0:
            yield at


def lost_and_gained(
    removed: Sequence[CodeLine], added: Sequence[CodeLine], language: str
) -> tuple[list[Part], list[Part]]:
    """For one hunk. Closing brackets, commas and semicolons are left out."""
    old_lines, new_lines = _counted_tokens(removed, language), _counted_tokens(added, language)
    old, new = ([token for line in lines for token in line] for lines in (old_lines, new_lines))
    lost: set[int] = set()
    gained: set[int] = set()
    for left, right in differing_ranges(old, new):
        lost.update(_surplus(old, left, new[right.start : right.stop]) if right else left)
        gained.update(_surplus(new, right, old[left.start : left.stop]) if left else right)
    return list(_parts(removed, old_lines, lost)), list(_parts(added, new_lines, gained))
