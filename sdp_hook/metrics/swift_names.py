"""Qualified names for the Swift functions that lizard finds, from the declarations around them."""

from collections.abc import Iterator

from sdp_hook.metrics.reading import ParsedFile, qualified
from sdp_hook.metrics.stream import Stream

DECLARATIONS = frozenset("class struct enum extension actor var".split())
# Where a declaration without a block is sure to have ended.
ENDS = DECLARATIONS | frozenset("; = func let subscript init deinit import protocol case".split())


def _scopes(stream: Stream) -> Iterator[tuple[int, int, str]]:
    """The first line, the last line and the name of each type, and of each property with a block."""
    tokens = stream.tokens
    for at in stream.find(DECLARATIONS):
        name, start = tokens[at + 1], at + 2
        if tokens[at - 1] in (".", "import") or not name.isidentifier() or name in ENDS:
            continue
        while tokens[start] == ".":
            name, start = f"{name}.{tokens[start + 1]}", start + 2
        end = next((end for end in stream.level(start) if tokens[end] == "{" or tokens[end] in ENDS), at)
        if tokens[end] == "{":
            yield stream.line_of(at), stream.line_of(stream.end_of(end)), name


def qualify(parsed: ParsedFile) -> None:
    # Of two that start together a type comes first, and then the longer function.
    scopes = [(first, -1, -last, name) for first, last, name in _scopes(Stream(parsed.tokens))]
    outlines = sorted(parsed.outlines, key=lambda outline: (outline.start, -outline.end))
    scopes += [(outline.start, index, -outline.end, outline.name) for index, outline in enumerate(outlines)]
    around: list[tuple[int, int, str, str]] = []
    for first, index, negated_last, name in sorted(scopes):
        while around and around[-1][1] < -negated_last:
            around.pop()
        outer_first, _, outer_name, outer = around[-1] if around else (0, 0, "", "")
        # A computed property is both a scope and a function.
        full_name = outer if (name, first) == (outer_name, outer_first) else qualified(outer, name)
        around.append((first, -negated_last, name, full_name))
        if index >= 0:
            outlines[index] = outlines[index]._replace(qualified_name=full_name)
    parsed.outlines = outlines
