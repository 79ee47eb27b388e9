"""C and C++, read before the preprocessor: a function is a name, its parameters, qualifiers and a block.

Macros defeat the grammars, and lizard loses its place at a `<`. Nothing here has to know what a `<` means.
"""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from sdp_hook.metrics.lexer import lex
from sdp_hook.metrics.reading import ParsedFile, qualified
from sdp_hook.metrics.stream import Definition, Stream

DECISIONS = frozenset("if for while catch case && || and or ?".split())
DECIDING_DIRECTIVES = (["if"], ["ifdef"], ["elif"])
TYPES = frozenset("auto bool char short int long signed unsigned float double void const volatile".split())
# Words that take brackets without being a function's name.
NOT_NAMES = TYPES | frozenset(
    """if for while switch catch return sizeof alignas _Alignas decltype typeof __typeof__ noexcept throw
    requires explicit static_assert asm __asm__ __attribute__ __attribute __declspec __pragma
    _Pragma""".split()
)
QUALIFIERS = frozenset("const volatile noexcept override final try & &&".split())
SCOPES = frozenset("class struct union enum namespace".split())
ACCESS = frozenset("public private protected signals slots Q_SIGNALS Q_SLOTS".split())
AFTER_LAMBDA_PARAMETERS = ("{", "mutable", "noexcept", "->")
LONGEST_NAME = 64  # tokens


class Head(NamedTuple):
    """What may turn out to start a function. Its name is the tokens from `first` up to `end`."""

    first: int
    end: int
    parameters: int


def _is_macro(name: str) -> bool:
    return name.isupper() or name.startswith("__")


def _head(stream: Stream, opener: int) -> Head | None:
    """The function that these brackets would declare."""
    tokens, closer = stream.tokens, stream.end_of(opener)
    name = tokens[opener - 1]
    is_declarator = tokens[closer + 1] in ("(", "[") and tokens[closer + 2] != "["
    if (is_declarator and tokens[opener + 1] in ("*", "&")) or (name.isupper() and tokens[closer - 1] == ")"):
        # `void (*pick(int))(int)`, or a macro around the whole signature
        inside = list(stream.level(opener + 1))
        if inside and tokens[inside[-1]] == "(" and all(tokens[at] != "," for at in inside):
            named = tokens[inside[-1] - 1]
            if named.isidentifier() and named not in NOT_NAMES:
                return Head(inside[-1] - 1, inside[-1], inside[-1])
    if tokens[closer + 1] == "(" and tokens[closer - 1].isidentifier():  # `int (max)(int a)`, but no pointer
        return None if tokens[closer - 2] == "*" else Head(closer - 1, closer, closer + 1)
    at = _before_arguments(tokens, opener - 1)
    return Head(at, at + 1, opener) if tokens[at].isidentifier() and tokens[at] not in NOT_NAMES else None


def _before_arguments(tokens: list[str], at: int) -> int:
    """Step back over the template arguments that end here, if any do."""
    if tokens[at] == ">":
        depth = 0
        for before in range(at, max(at - LONGEST_NAME, 0), -1):
            depth += (tokens[before] == ">") - (tokens[before] == "<")
            if not depth:
                return before - 1
    return at


def _operator(stream: Stream, at: int) -> Head | None:
    for end in range(at + 2, min(at + LONGEST_NAME, stream.size)):
        if stream.tokens[end] == "(":
            return Head(at, end, end)
        if stream.tokens[end - 1] in (";", "{"):
            break
    return None


def _definition(stream: Stream, head: Head, body: int, scope: str) -> Definition:
    tokens = stream.tokens
    name = "".join(
        f" {word}" if word.isidentifier() else word for word in tokens[head.first : head.end]
    ).strip()
    first = head.first
    if tokens[first - 1] == "~":
        name, first = f"~{name}", first - 1
    path = [name]
    while tokens[first - 1] == "::":
        owner = _before_arguments(tokens, first - 2)
        if not tokens[owner].isidentifier() or tokens[owner] in TYPES:
            break
        first = owner
        path.append(tokens[owner])
    last = stream.end_of(body)
    while tokens[last + 1] == "catch":  # a function-try-block
        last = min(stream.end_of(stream.end_of(last + 2) + 1), stream.size - 1)
    full_name = qualified(scope, "::".join(reversed(path)), "::")
    return Definition(name, full_name, first, body, last, stream.parameter_count(head.parameters))


def _type_name(stream: Stream, keyword: int, body: int) -> str:
    """The last name before the bases, since macros come first."""
    name = ""
    for at in stream.outside_angles(keyword + 1):
        token = stream.tokens[at]
        if at >= body or token == ":":
            break
        if token.isidentifier() and token != "final" and stream.tokens[at + 1] != "(":
            name = f"{name}::{token}" if stream.tokens[at - 1] == "::" else token
    return name


def _replaces(stream: Stream, head: Head | None, found: Head) -> bool:
    """Tell `ANNOTATION(x) void f()` from `void f() ANNOTATION(x)`."""
    tokens = stream.tokens
    may_trail = _is_macro(tokens[found.first]) or tokens[found.first] in ("pre", "post")  # contracts
    if head is None or not may_trail or tokens[head.first].isupper():
        return True
    before = tokens[found.first - 1]
    return before != ")" and before not in QUALIFIERS


def _blocks(stream: Stream, at: int, end: int) -> Iterator[tuple[Head | None, int | None, int]]:
    """Each block among these declarations, with its function's head or else its `class` or like keyword."""
    tokens = stream.tokens
    head = old_style = keyword = None
    # Past `->`, `requires` or `:`, nothing can change what is being declared.
    settled = False
    while at < end:
        token = tokens[at]
        if token == "{":
            following = tokens[stream.end_of(at) + 1]
            if not (settled and head and following in (",", "{", "...", "&&", "||")):
                yield old_style if tokens[at - 1] == ";" else head, keyword, at
                head = old_style = keyword = None
                settled = False
        elif token in (";", "}") or (token == ":" and tokens[at - 1] in ACCESS):
            head = keyword = None
            settled = False
        elif settled or token == "[":
            pass
        elif token == "(" or token == "operator":
            found = _head(stream, at) if token == "(" else _operator(stream, at)
            if found and found.first - 1 != keyword and _replaces(stream, head, found):
                if (
                    not tokens[found.first].endswith(("_ENUM", "_OPTIONS"))
                    or tokens[found.first - 1] in TYPES
                ):
                    head = found
                at = max(at, found.parameters) if found.parameters > stream.end_of(at) else at
                if tokens[stream.end_of(at) + 1].isidentifier():
                    old_style = head  # `f(a) int a; {`
        elif token in SCOPES:
            head = None
            if tokens[at - 1] not in ("<", ",", "enum"):
                keyword = at
        elif token == "typedef" or (token == "@" and tokens[at + 1] in ("interface", "implementation")):
            head, settled = None, tokens[at + 1] not in SCOPES
        elif token in (":", "->", "requires"):
            settled = head is not None or (token == ":" and keyword is not None)
        elif head and not token.isidentifier() and token not in QUALIFIERS:
            head = None
        at = stream.closers.get(at, at) + 1


def _local_types(stream: Stream, keywords: list[int], function: Definition) -> Iterator[tuple[int, int]]:
    """The keyword and the body of each class defined in a function."""
    tokens, index = stream.tokens, bisect_left(keywords, function.body)
    while index < len(keywords) and (keyword := keywords[index]) < function.last:
        index += 1
        if tokens[keyword + 1] == "{" or tokens[keyword + 2] in ("{", ":", "final"):
            ends = (at for at in stream.level(keyword) if tokens[at] in ("{", ";"))
            body = next(ends, function.last)
            if tokens[body] == "{":
                yield keyword, body
            index = bisect_left(keywords, stream.end_of(body), index)


def _definitions(stream: Stream) -> Iterator[Definition]:
    tokens, keywords = stream.tokens, stream.find(("class", "struct"))
    pending = [(0, stream.size, "")]

    def enter(keyword: int, body: int, scope: str) -> None:
        name = "" if tokens[keyword] == "namespace" else _type_name(stream, keyword, body)
        pending.append((body + 1, stream.end_of(body), qualified(scope, name, "::")))

    while pending:
        start, end, scope = pending.pop()
        for head, keyword, body in _blocks(stream, start, end):
            if head:
                function = _definition(stream, head, body, scope)
                yield function
                for local in _local_types(stream, keywords, function):
                    enter(*local, function.qualified_name)
            elif keyword is not None:
                if tokens[keyword] != "enum":
                    enter(keyword, body, scope)
            elif tokens[body - 1] not in ("=", ")", "]"):  # `extern "C"`, or a macro for a namespace
                pending.append((body + 1, stream.end_of(body), scope))


def _is_reference(tokens: list[str], at: int) -> bool:
    """Whether this `&&` declares a reference or takes a label's address."""
    before, after = tokens[at - 1], tokens[at + 1]
    return (
        before in TYPES
        or before in ("(", "=", ",", "{", "operator")
        or after in (">", ")", ",", ";", "{")
        or (after.isidentifier() and tokens[at + 2] == "=")
    )


def _decisions(stream: Stream, definitions: list[Definition], directives: list[int]) -> list[int]:
    tokens = stream.tokens
    # Among declarations, a lambda's parameters included, `&&` is a reference.
    in_body = bytearray(len(tokens))
    for function in definitions:
        in_body[function.body : function.last] = b"\1" * (function.last - function.body)
    # A directive goes with the token before it.
    decisions = [at if in_body[at] else -1 for at in (stream.start_of(line) - 1 for line in directives)]
    for opener, closer in stream.closers.items():
        if (
            tokens[opener - 1] == "]"
            and tokens[opener] == "("
            and tokens[closer + 1] in AFTER_LAMBDA_PARAMETERS
        ):
            in_body[opener:closer] = bytes(closer - opener)
    return decisions + [
        at
        for at in stream.find(DECISIONS)
        if tokens[at] not in ("&&", "and") or (in_body[at] and not _is_reference(tokens, at))
    ]


def read(text: str) -> ParsedFile:
    parsed, joined = lex(text, "c")
    lines, code, conditions = text.split("\n"), {}, []
    in_directive, previous = False, 0
    for number, words in parsed.tokens.items():
        if not (in_directive and joined.issuperset(range(previous + 1, number + 1))):
            in_directive = words[0] == "#"
            if not in_directive:
                code[number] = words
            elif words[1:2] in DECIDING_DIRECTIVES:
                conditions.append(number)
            elif words[1:2] == ["define"] and words[3:4] == ["("] and f"{words[2]}(" not in lines[number - 1]:
                words[2] += " "  # with a space before its bracket, a macro takes no arguments
        previous = number

    stream = Stream(code)
    definitions = list(_definitions(stream))
    stream.report(definitions, _decisions(stream, definitions, conditions), parsed)
    return parsed
