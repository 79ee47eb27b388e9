"""Java, read from its tokens: a method is a type, a name, parameters and a block."""

from collections.abc import Iterator

from sdp_hook.metrics.lexer import lex
from sdp_hook.metrics.reading import Reading, qualified
from sdp_hook.metrics.stream import Definition, Stream

DECISIONS = frozenset("if for while catch case && || ?".split())
TYPES = frozenset("class interface enum record".split())
NOT_NAMES = frozenset("if for while switch catch try synchronized".split())
NOT_RETURN_TYPES = frozenset("new record case".split())


def _end_of_head(stream: Stream, at: int) -> int:
    """The block or semicolon that ends a declaration, past its lists of bases or exceptions."""
    position = at
    for position in stream.level(at):
        if stream.tokens[position] in ("{", ";", "->"):
            break
    return position


def _declares_type(tokens: list[str], at: int) -> bool:
    """Not `Name.class`, nor a variable called `record`."""
    is_keyword = tokens[at] != "record" or tokens[at + 2][:1] in ("(", "<")
    return is_keyword and tokens[at - 1] != "." and tokens[at + 1].isidentifier()


def _is_method(tokens: list[str], name: int, type_name: str) -> bool:
    before = tokens[name - 1]
    if not tokens[name].replace("$", "_").isidentifier() or tokens[name] in NOT_NAMES:
        return False
    if before in NOT_RETURN_TYPES or before == ".":
        return False
    return tokens[name] == type_name or before.isidentifier() or before.endswith((">", "]"))


def _definitions(stream: Stream) -> Iterator[Definition]:
    tokens = stream.tokens
    scopes = [(stream.size, "", "")]  # the last token, the name, and the qualified name
    done = -1
    for at in stream.find(TYPES | {"(", "{"}):
        if at <= done:
            continue
        while scopes[-1][0] < at:
            scopes.pop()
        _, type_name, scope = scopes[-1]
        token, first, body = tokens[at], at - 1, None
        if token == "{":
            if type_name and tokens[first] == type_name:  # a record's compact constructor
                body = at
        elif token == "(":
            after = stream.end_of(at) + 1
            while tokens[after] == "[":  # `int f()[]`
                after = stream.end_of(after) + 1
            if tokens[after] in ("{", "throws") and _is_method(tokens, first, type_name):
                body = _end_of_head(stream, after)
            elif tokens[after] == "{" and tokens[first - 1] in ("{", ",") and tokens[first].isupper():
                # an enum's constant
                scopes.append((stream.end_of(after), "", qualified(scope, tokens[first])))
        elif _declares_type(tokens, at):
            first, body = at + 1, _end_of_head(stream, at + 2)
        if body is not None and tokens[done := body] == "{":
            name = tokens[first]
            scopes.append((stream.end_of(body), name if token in TYPES else "", qualified(scope, name)))
            if token not in TYPES:
                parameters = stream.parameter_count(at) if token == "(" else 0
                yield Definition(name, scopes[-1][2], first, body, scopes[-1][0], parameters)


def read(text: str) -> Reading:
    reading, _ = lex(text, "java")
    stream = Stream(reading.tokens)
    tokens = stream.tokens
    # A wildcard that the lexer left apart is no branch.
    decisions = [at for at in stream.find(DECISIONS) if tokens[at] != "?" or tokens[at - 1] not in ("<", ",")]
    stream.report(_definitions(stream), decisions, reading)
    return reading
