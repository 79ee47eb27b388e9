"""Qualified names for the functions that lizard finds, from the declarations around them."""

from collections.abc import Iterator

from sdp_hook.metrics.reading import Reading, qualified
from sdp_hook.metrics.stream import Stream

DECLARATIONS = {
    "java": frozenset("class interface enum record".split()),
    "swift": frozenset("class struct enum extension actor var".split()),
    "go": frozenset({"func"}),
}
SWIFT_MEMBERS = frozenset("func var let subscript init static override final private public internal".split())


def _scopes(stream: Stream, language: str) -> Iterator[tuple[int, int, str]]:
    """The first line, the last line and the name of each type, Swift property or Go receiver."""
    tokens, done = stream.tokens, 0
    for at in stream.find(DECLARATIONS[language]):
        name, start = tokens[at + 1], at + 2
        if language == "go":
            start = stream.end_of(at + 1) + 1
            is_method = name == "(" and stream.start_of(stream.line_of(at)) == at and tokens[start + 1] == "("
            words = [tokens[word] for word in stream.level(at + 2)] if is_method else []
            name = next((word for word in reversed(words) if word.isidentifier()), "")
            if name and tokens[start].isidentifier():
                yield stream.line_of(at), stream.line_of(at), name
            continue
        if at < done or tokens[at - 1] == "." or not name.isidentifier() or name in SWIFT_MEMBERS:
            continue
        if tokens[at] == "record" and tokens[start] not in ("(", "<"):
            continue
        while tokens[start] == ".":
            name, start = f"{name}.{tokens[start + 1]}", start + 2
        for done in stream.level(start):
            if tokens[done] == "{":
                yield stream.line_of(at), stream.line_of(stream.end_of(done)), name
            if (
                tokens[done] in ("{", ";", "=")
                or tokens[done] in SWIFT_MEMBERS
                or tokens[done] in DECLARATIONS[language]
            ):
                break


def qualify(reading: Reading, language: str) -> None:
    # Of two that start together a type comes first, and then the longer function.
    scopes = [(first, -1, -last, name) for first, last, name in _scopes(Stream(reading.tokens), language)]
    spans = sorted(reading.spans, key=lambda span: (span.start, -span.end))
    scopes += [(span.start, index, -span.end, span.name) for index, span in enumerate(spans)]
    around: list[tuple[int, int, str, str]] = []
    for first, index, negated_last, name in sorted(scopes):
        last = -negated_last
        while around and (around[-1][1] < first or (around[-1][1] < last and around[-1][0] < first)):
            around.pop()
        _, _, outer_name, outer = around[-1] if around else (0, 0, "", "")
        # Swift's computed property is both a scope and a function.
        is_same = language == "swift" and name == outer_name and around[-1][0] == first
        full_name = outer if is_same else qualified(outer, name)
        around.append((first, last, name, full_name))
        if index >= 0:
            spans[index] = spans[index]._replace(qualified_name=full_name)
    reading.spans = spans
