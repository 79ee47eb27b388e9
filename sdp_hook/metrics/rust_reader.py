"""Rust, read from its tokens, so that functions inside macros such as `cfg_if!` are found too."""

from collections.abc import Iterator
from zlib import crc32

from sdp_hook.metrics.lexer import lex
from sdp_hook.metrics.reading import ParsedFile, qualified
from sdp_hook.metrics.stream import Definition, Stream

BRANCHES = frozenset("if for while loop && || ? else match".split())
BEFORE_AN_ITEM = frozenset(["", "{", "}", ";", "]", "(", "unsafe", "default"])
BEFORE_A_VALUE = frozenset("move return async in as".split())
ITEMS = frozenset("fn mod impl trait struct enum union where".split())
STATEMENTS = frozenset("let const static use type".split())
TEST_ATTRIBUTES = frozenset("test bench rstest test_case".split())


def _needs_test(stream: Stream, at: int) -> bool:
    """Whether the `cfg` predicate that starts here holds only in a test build."""
    tokens = stream.tokens
    if tokens[at] not in ("cfg", "all", "any") or tokens[at + 1] != "(":
        return tokens[at] == "test"
    parts = [_needs_test(stream, part) for part in stream.level(at + 2) if tokens[part - 1] in "(,"]
    return any(parts) and (tokens[at] != "any" or all(parts))


def _marks_test(stream: Stream, opener: int) -> bool:
    tokens, at = stream.tokens, opener + 1
    if tokens[at] == "cfg":
        return _needs_test(stream, at)
    while tokens[at + 1] == "::":  # `tokio::test`
        at += 2
    return tokens[at] in TEST_ATTRIBUTES


def _item_end(stream: Stream, start: int) -> int:
    """The last token of the item, statement, field or arm that starts here."""
    tokens, last, kind = stream.tokens, start - 1, ""
    for at in stream.outside_angles(start):
        token, last = tokens[at], stream.end_of(at)
        if token in ITEMS or (token in STATEMENTS and not kind):
            kind = token
        if token == ";" or (token == "," and not kind):
            break
        if token == "{" and kind not in STATEMENTS and tokens[last + 1] not in ("else", ",", ";", "=>", "."):
            break
    return last


def _tests(stream: Stream) -> Iterator[range]:
    tokens, done, first, attribute_end = stream.tokens, 0, 0, -2
    for at in stream.find(("#",)):
        is_inner = tokens[at + 1] == "!"
        opener = at + 1 + is_inner
        if at < done or tokens[opener] != "[":
            continue
        if at != attribute_end + 1 or is_inner:
            first = at
        attribute_end = -2 if is_inner else stream.end_of(opener)
        if _marks_test(stream, opener):
            last = stream.end_of(max(stream.level(at))) if is_inner else _item_end(stream, attribute_end + 1)
            done = last + 1
            yield range(first, done)


def _without_tests(parsed: ParsedFile, text: str) -> Stream:
    """Take out the tests, with the comments and blank lines that lead up to them."""
    stream = Stream(parsed.tokens)
    tests = list(_tests(stream)) if "test" in text or "bench" in text else []
    for test in reversed(tests):
        first = stream.line_of(test.start - 1) + 1 if test.start else 1
        while first in parsed.continued_lines:
            first += 1
        last = stream.line_of(test[-1]) if len(test) < stream.size else text.count("\n") + 1
        for line in range(min(first, stream.line_of(test.start)), last + 1):
            start = stream.start_of(line)
            del parsed.tokens[line][max(test.start - start, 0) : test.stop - start]
            if not parsed.tokens[line]:
                del parsed.tokens[line]
                parsed.uncounted_lines.add(line)
    if not tests:
        return stream
    words = (word for test in tests for word in stream.tokens[test.start : test.stop])
    parsed.own_tests = crc32("\t".join(words).encode(errors="replace")) or 1
    return Stream(parsed.tokens)


def _implemented_type(stream: Stream, keyword: int, body: int) -> str:
    name = ""
    for at in stream.outside_angles(keyword + 1):
        token = stream.tokens[at]
        if at >= body or token in ("where", "+"):
            break
        if token.isidentifier():
            name = "" if token == "for" else token
    return name


def _definitions(stream: Stream) -> Iterator[Definition]:
    tokens, done = stream.tokens, 0
    scopes = [(stream.size, "")]
    for at in stream.find({"fn", "impl", "trait", "mod"}):
        keyword, name = tokens[at], tokens[at + 1]
        if name in ("$", "#"):  # a macro's variable
            name += tokens[at + 2]
        if at < done or (tokens[at - 1] not in BEFORE_AN_ITEM if keyword == "impl" else name == "("):
            continue
        parameters = None
        for done in stream.outside_angles(at + 1):
            if tokens[done] in ("{", ";"):
                break
            if tokens[done] == "(" and parameters is None:
                parameters = done
        if done <= at or tokens[done] != "{":
            continue
        while scopes[-1][0] < at:
            scopes.pop()
        if keyword == "impl":
            name = _implemented_type(stream, at, done)
        last, full_name = stream.end_of(done), qualified(scopes[-1][1], name, "::")
        scopes.append((last, full_name))
        if keyword == "fn" and parameters is not None:
            yield Definition(name, full_name, at, done, last, stream.parameter_count(parameters))


def _later_arms(stream: Stream, keyword: int) -> list[int]:
    """The arms of a `match` but its first. Its subject may hold blocks, but none of them has arms."""
    tokens = stream.tokens
    for at in stream.level(keyword + 1):
        if tokens[at] in (";", "=>", "match"):
            break
        if tokens[at] == "{" and (arms := [arm for arm in stream.level(at + 1) if tokens[arm] == "=>"]):
            return arms[1:]
    return []


def _decisions(stream: Stream) -> Iterator[int]:
    """Not `for<'a>`, `impl A for B`, `?Sized`, `&&T` or a closure's `||`. `let ... else` is one."""
    tokens = stream.tokens
    for at in stream.find(BRANCHES):
        token, before = tokens[at], tokens[at - 1]
        after_name = before[-1:].isalnum() and before not in BEFORE_A_VALUE
        if token == "match":
            yield from _later_arms(stream, at)
        elif token == "else":
            if before != "}":
                yield at
        elif token == "for":
            if not (after_name or before == ">" or tokens[at + 1] == "<"):
                yield at
        elif token.isalpha() or after_name or before.endswith((")", "]", "}", '"', "'", "?", "_")):
            yield at


def read(text: str) -> ParsedFile:
    parsed, _ = lex(text, "rust")
    stream = _without_tests(parsed, text)
    stream.report(_definitions(stream), list(_decisions(stream)), parsed)
    return parsed
