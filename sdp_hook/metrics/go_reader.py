"""Go, read from its tokens: `func` starts a function if a block follows its signature."""

from collections.abc import Iterator

from sdp_hook.metrics.lexer import lex
from sdp_hook.metrics.reading import ANONYMOUS, ParsedFile, qualified
from sdp_hook.metrics.stream import Definition, Stream

DECISIONS = frozenset("if for case && ||".split())


def _body_after(stream: Stream, parameters: int) -> int | None:
    """A signature ends with its line, but for what is in brackets."""
    tokens, previous = stream.tokens, stream.end_of(parameters)
    for at in stream.level(previous + 1):
        if tokens[at] in (",", ";", "=", ":") or stream.line_of(at) != stream.line_of(previous):
            break
        if tokens[at] == "{" and tokens[previous] not in ("struct", "interface"):
            return at
        previous = stream.end_of(at)
    return None


def _definitions(stream: Stream) -> Iterator[Definition]:
    tokens, done = stream.tokens, -1
    scopes = [(stream.size, "")]
    for at in stream.find({"func"}):
        first = stream.start_of(stream.line_of(at))
        # After these it is an element's type, as in `[]func(){a, b}`.
        if at < done or (tokens[at - 1] in ("]", "chan", "*") and first != at):
            continue
        while scopes[-1][0] < at:
            scopes.pop()
        scope, name, parameters = scopes[-1][1], ANONYMOUS, at + 1
        after = stream.end_of(parameters) + 1
        is_declaration = not scope and (tokens[at - 1] == ";" or first == at)
        if tokens[parameters] != "(":
            name, parameters = tokens[at + 1], stream.end_of(at + 2) + 1 if tokens[at + 2] == "[" else at + 2
        elif (
            is_declaration
            and tokens[after].isidentifier()
            and tokens[after] != "func"
            and tokens[after + 1] == "("
        ):
            receiver = [tokens[word] for word in stream.level(at + 2) if tokens[word].isidentifier()]
            scope, name, parameters = "".join(receiver[-1:]), tokens[after], after + 1
        elif tokens[at - 1] == "=" and tokens[first] == "var" and tokens[first + 2] != ",":
            name = tokens[first + 1]
        if tokens[parameters] == "(" and (body := _body_after(stream, parameters)):
            done = body
            scopes.append((stream.end_of(body), qualified(scope, name)))
            yield Definition(
                name, scopes[-1][1], at, body, scopes[-1][0], _parameter_count(stream, parameters)
            )


def _parameter_count(stream: Stream, opener: int) -> int:
    parts = [stream.tokens[at] for at in stream.level(opener + 1)]  # a `<` here is a channel's arrow
    return parts[:-1].count(",") + 1 if parts else 0


def read(text: str) -> ParsedFile:
    parsed, _ = lex(text, "go")
    stream = Stream(parsed.tokens)
    stream.report(_definitions(stream), stream.find(DECISIONS), parsed)
    return parsed
