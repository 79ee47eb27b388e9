"""Names for the functions that lizard finds, from the tokens around them."""

from collections import defaultdict
from collections.abc import Iterator

from sdp_hook.metrics.reading import ANONYMOUS, Outline, ParsedFile, callback_name, qualified
from sdp_hook.metrics.stream import Stream

# The keywords that start a type, or in Swift a property with a block.
DECLARATIONS = {
    "swift": frozenset("class struct enum extension actor var".split()),
    "dart": frozenset("class mixin enum extension".split()),
    "groovy": frozenset("class interface trait enum record".split()),
    "solidity": frozenset("contract library".split()),
}
# Where a declaration without a block is sure to have ended.
ENDS = frozenset("; = func let subscript init deinit import protocol case".split())
Scope = tuple[int, int, str]  # its first token, its last token and its name


def _declared_scopes(stream: Stream, keywords: frozenset[str]) -> Iterator[Scope]:
    tokens, ends = stream.tokens, keywords | ENDS
    for at in stream.find(keywords):
        name, start = tokens[at + 1], at + 2
        if tokens[at - 1] in (".", "import") or not name.isidentifier() or name in ends:
            continue
        while tokens[start] == ".":
            name, start = f"{name}.{tokens[start + 1]}", start + 2
        end = next((end for end in stream.level(start) if tokens[end] == "{" or tokens[end] in ends), at)
        if tokens[end] == "{":
            yield at, stream.end_of(end), name


def _zig_scopes(stream: Stream) -> Iterator[Scope]:
    """A type is a value, as in `const Point = packed struct(u8) { ... }`."""
    tokens = stream.tokens
    for at in stream.find(("struct", "enum", "union", "opaque")):
        sign = at - 1 - (tokens[at - 1] in ("packed", "extern"))
        body = stream.end_of(at + 1) + 1 if tokens[at + 1] == "(" else at + 1
        if tokens[sign] == "=" and tokens[body] == "{":
            yield at, stream.end_of(body), tokens[sign - 1]


def _objective_c_scopes(stream: Stream) -> Iterator[Scope]:
    tokens, start = stream.tokens, None
    for at in stream.find(("@",)):
        if tokens[at + 1] == "implementation":
            start = at
        elif tokens[at + 1] == "end" and start is not None:
            yield start, at, tokens[start + 2]
            start = None


def _scopes(stream: Stream, language: str) -> Iterator[Scope]:
    if language == "zig":
        return _zig_scopes(stream)
    if language == "objectivec":
        return _objective_c_scopes(stream)
    return _declared_scopes(stream, DECLARATIONS.get(language, frozenset()))


def _lua_path(tokens: list[str], last: int) -> list[str]:
    """The names in the likes of `a.b:c`, which ends at this token."""
    first = last
    while tokens[first - 1] in (".", ":") and tokens[first - 2].isidentifier():
        first -= 2
    return tokens[first : last + 1 : 2] if tokens[last].isidentifier() else []


def _named_in_lua(outline: Outline, stream: Stream, keyword: int, call: int | None) -> Outline:
    """`call` is the bracket that opens the arguments among which the function stands, if any."""
    tokens, last = stream.tokens, keyword + 1
    while tokens[last + 1] in (".", ":"):
        last += 2
    outline = outline._replace(parameters=stream.parameter_count(last + (tokens[last] != "(")))
    path = _lua_path(tokens, last) or (_lua_path(tokens, keyword - 2) if tokens[keyword - 1] == "=" else [])
    if path:
        return outline._replace(name=path[-1], qualified_name=".".join(path), nameless=False)
    name = "returned function" if tokens[keyword - 1] == "return" else ANONYMOUS
    if tokens[keyword - 2 : keyword] == ["]", "="]:
        name = f"[{tokens[keyword - 3]}]"
    elif call is not None and tokens[keyword - 1] in ("(", ","):
        first = tokens[call + 1]
        name = callback_name(_lua_path(tokens, call - 1), first[1:-1] if first[0] in "\"'" else None)
    return outline._replace(name=name, qualified_name=name, nameless=True)


def _lua_outlines(outlines: list[Outline], stream: Stream) -> Iterator[Outline]:
    """lizard keeps only a part of `a.b:c`, and names no callback."""
    keywords: defaultdict[int, list[tuple[int, int | None]]] = defaultdict(list)
    open_calls: list[int] = []
    for at in stream.find(("function", "(")):
        while open_calls and stream.end_of(open_calls[-1]) < at:
            open_calls.pop()
        if stream.tokens[at] == "(":
            open_calls.append(at)
        else:
            keywords[stream.line_of(at)].append((at, open_calls[-1] if open_calls else None))
    for outline in outlines:
        on_line = keywords[outline.start]
        yield _named_in_lua(outline, stream, *on_line.pop(0)) if on_line else outline


def name_functions(parsed: ParsedFile, language: str) -> None:
    stream = Stream(parsed.tokens)
    outlines = sorted(parsed.outlines, key=lambda outline: (outline.start, -outline.end))
    if language == "lua":
        outlines = list(_lua_outlines(outlines, stream))
    # Of two that start together a type comes first, and then the longer function.
    scopes = [
        (stream.line_of(first), -1, -stream.line_of(last), name)
        for first, last, name in _scopes(stream, language)
    ]
    scopes += [(o.start, index, -o.end, o.qualified_name) for index, o in enumerate(outlines)]
    around: list[tuple[int, int, str, str]] = []
    for first, index, negated_last, name in sorted(scopes):
        while around and around[-1][1] < -negated_last:
            around.pop()
        outer_first, _, outer_name, outer = around[-1] if around else (0, 0, "", "")
        # A computed property in Swift is both a scope and a function.
        is_property = language == "swift" and (name, first) == (outer_name, outer_first)
        full_name = outer if is_property else qualified(outer, name)
        if index >= 0:
            outlines[index] = outlines[index]._replace(qualified_name=full_name)
        # Lines alone cannot tell whether a one-line function holds another, and mostly it does not.
        if index < 0 or (outlines[index].is_scope and first < -negated_last):
            around.append((first, -negated_last, name, full_name))
    parsed.outlines = outlines
