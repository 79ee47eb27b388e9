"""Where lizard would misread a language, it is shown other tokens. Halstead's counts use the real ones."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from sdp_hook.metrics.stream import Stream

Correction = tuple[int, Sequence[str]]  # a token's position, and what takes its place
ZIG_TYPES = frozenset("error struct enum union opaque switch".split())  # each has braces of its own


def _swift(stream: Stream) -> Iterator[Correction]:
    """A keyword that labels an argument declares nothing, and `if case` is one branch."""
    tokens = stream.tokens
    for at in stream.find(("protocol", "enum", "func", "case", ",")):
        before, word, after = tokens[at - 1], tokens[at], tokens[at + 1]
        is_label = word in ("protocol", "enum") and (
            before in (".", "import") or not after.strip("`").isidentifier()
        )
        if (
            is_label
            or (word == "func" and (after == ":" or before == "import"))
            or (word == "case" and before in ("if", "guard", "while", "for", ","))
        ):
            yield at, ["_"]
        elif word == "," and after == "{":  # lizard passes over the token after a comma
            yield at, [",", "_"]
    yield from _swift_parameters(stream)


def _swift_parameters(stream: Stream) -> Iterator[Correction]:
    """lizard takes the comma in `Result<A, B>` for one between parameters, so it is shown a name for each."""
    tokens = stream.tokens
    keywords = ("func", "init", "init?", "init!", "subscript")
    for at in stream.find(keywords):
        if tokens[at - 1] in (".", "import", "(", ",") or tokens[at + 1] == ":":
            continue
        opener = next((sign for sign in stream.level(at + 1) if tokens[sign] in ("(", "{", *keywords)), at)
        count = sum(tokens[sign] == ":" for sign in stream.level(opener + 1)) if tokens[opener] == "(" else 0
        if count:
            yield opener, ["(", "a", *[",", "a"] * (count - 1)]
            yield from ((inside, []) for inside in range(opener + 1, stream.end_of(opener)))


def _body(stream: Stream, start: int, keyword: str) -> int | None:
    """The block that follows a signature, past any that belong to its return type."""
    in_type = False
    for at in stream.level(start):
        token = stream.tokens[at]
        if token in (";", ",", "=") or (token == keyword and stream.tokens[at + 1] != "("):
            break
        if token == "{" and not in_type:
            return at
        in_type = token != "{" and (in_type or (keyword == "fn" and token in ZIG_TYPES))
    return None


def _signatures(stream: Stream, keyword: str, also: str = "") -> Iterator[Correction]:
    """lizard takes the first brace after the keyword for a body, even where there is none."""
    tokens = stream.tokens
    for at in stream.find({keyword, also} - {""}):
        name = at + 1 + (tokens[at + 1] == "@")  # Zig's `@"any name"`
        has_parameters = tokens[name + 1] == "("
        start = stream.end_of(name + 1) + 1 if has_parameters else name + 1
        body = None if tokens[name] == "(" else _body(stream, start, keyword)
        yield at, [keyword if body else "_"]
        if body:
            yield from ((between, []) for between in chain(range(at + 1, name), range(start, body)))
            if not has_parameters:
                yield body, ["(", ")", "{"]


def _objective_c(stream: Stream) -> Iterator[Correction]:
    """A pointer to a function, or a macro between a signature and its body, hides the functions after it."""
    tokens = stream.tokens
    for at, token in enumerate(tokens):
        if token == "(" and tokens[at + 1] in ("*", "^") and tokens[stream.end_of(at) + 1] == "(":
            yield from ((part, []) for part in range(at, stream.end_of(at) + 1))
        elif token == "__attribute__" or (token.isupper() and "_" in token):
            last = stream.end_of(at + 1) if tokens[at + 1] == "(" else at
            follows_signature = tokens[at - 1] == ")" or (
                tokens[at - 1].isidentifier() and tokens[at - 2] == ")"
            )
            if follows_signature and tokens[last + 1] == "{":
                yield from ((macro, []) for macro in range(at, last + 1))


CORRECTIONS: dict[str, Callable[[Stream], Iterator[Correction]]] = {
    "swift": _swift,
    "objectivec": _objective_c,
    "solidity": lambda stream: _signatures(stream, "function", also="modifier"),
    "zig": lambda stream: _signatures(stream, "fn"),
}


def corrected(tokens: Sequence[str], language: str) -> Iterator[str]:
    if language not in CORRECTIONS:
        return iter(tokens)
    places = [index for index, token in enumerate(tokens) if not token.isspace()]
    shown: list[Sequence[str]] = [(token,) for token in tokens]
    for at, replacement in CORRECTIONS[language](Stream({1: [tokens[index] for index in places]})):
        shown[places[at]] = [*replacement, *"\n" * tokens[places[at]].count("\n")]
    return chain.from_iterable(shown)
