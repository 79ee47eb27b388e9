"""The sites in a C or C++ file, from its tokens."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sdp_hook.errors import Unreadable
from sdp_hook.metrics.lexer import lex
from sdp_hook.probing.pieces.sites import BROKEN, Found, Site, Span, Splice, inserting

_GAP = re.compile(r"(?:\s|\\\n)*+")
_CONDITIONAL = re.compile(rb"(?m)^[ \t]*+#[ \t]*+(if|endif)")
# An include guard, or the body of a library that is one header.
_WRAPS_THE_FILE = re.compile(rb"\s*#\s*if(?:ndef\s+(\w+)\s+#\s*define\s+\1\b|.*_IMPLEMENTATION\b)")
CLOSERS = {"(": ")", "[": "]", "{": "}"}
JOINERS = (".", "->", "::")
NO_CALLEES = frozenset(
    """if while for switch return sizeof typedef throw delete new goto case else do catch using void int char
    long short unsigned signed float double bool auto struct asm __asm__ __attribute__ decltype""".split()
)
# Between these and `||` there is no operand to speak of: they bind less tightly.
LOOSER = frozenset({",", "?", ":", ";", "=", "+=", "-=", "|=", "&=", "^="})
NEUTRAL = {"||": b"((%b) && 0)", "&&": b"((%b) || 1)"}
NEVER = b"(%b) && 0"
TRAP = b" *(volatile int *)0 = 0; "


class Token(NamedTuple):
    text: str
    span: Span
    line: int


def _tokens(source: bytes) -> Iterator[Token]:
    """The lexer tells only each token's line, so its place is found by walking along. No directives."""
    text = source.decode()
    parsed, joined = lex(text, "c")
    comments = deque(comment for _, comment in parsed.comments)
    position, offset, is_directive = 0, 0, False
    for line, words in parsed.tokens.items():
        is_directive = words[0] == "#" or (is_directive and line in joined)
        for word in words:
            start = position
            while (gap := _GAP.match(text, start)) and comments and text.startswith(comments[0], gap.end()):
                start = gap.end() + len(comments.popleft())
            if (start := text.find(word, start)) < 0:
                raise Unreadable("it could not be parsed")
            offset += len(text[position:start].encode())
            span = Span(offset, offset + len(word.encode()))
            position, offset = start + len(word), span.end
            if not is_directive:
                yield Token(word, span, line)


class _Finder:
    def __init__(self, source: bytes) -> None:
        self.tokens = list(_tokens(source))
        self.closer: dict[int, int] = {}  # for the index of each opening bracket
        opened: list[int] = []
        for index, token in enumerate(self.tokens):
            if token.text in CLOSERS:
                opened.append(index)
            elif opened and token.text == CLOSERS[self.word(opened[-1])]:
                self.closer[opened.pop()] = index

    def word(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def span(self, first: int, last: int) -> Span:
        return Span(self.tokens[first].span.start, self.tokens[last].span.end)

    def outermost(self, first: int, stop: int) -> Iterator[int]:
        """The indexes from `first` on, without what lies inside brackets."""
        while first < stop:
            yield first
            first = self.closer.get(first, first) + 1

    def statement_end(self, first: int) -> int:
        if self.word(first) == "{" and first in self.closer:
            return self.closer[first]
        ends = (i for i in self.outermost(first, len(self.tokens)) if self.word(i) in (";", "{", "}"))
        end = next(ends, len(self.tokens) - 1)
        return self.closer.get(end, end)

    def operands(self, first: int, stop: int) -> Iterator[Site]:
        """Of the loosest `||` or `&&` in an expression, and then of those within each operand."""
        waiting = [(first, stop)]
        while waiting:
            first, stop = waiting.pop()
            outer = list(self.outermost(first, stop))
            words = {self.word(index) for index in outer}
            keyword = next((operator for operator in NEUTRAL if operator in words), None)
            if len(outer) == 1 and self.word(first) == "(":
                waiting.append((first + 1, stop - 1))
            elif (loose := next((i for i in outer if self.word(i) in LOOSER), 0)) and self.word(loose) == "?":
                span, branches = self.span(first, loose - 1), self.span(loose, stop - 1)
                yield Site("condition", span, Splice(span, NEVER), span, governs=[branches])
                waiting.append((first, loose))
            elif keyword and LOOSER.isdisjoint(words):
                cuts = [first - 1, *(index for index in outer if self.word(index) == keyword), stop]
                for before, after in pairwise(cuts):
                    if after > before + 1:
                        span, whole = self.span(before + 1, after - 1), self.span(first, stop - 1)
                        yield Site(
                            "operand", span, Splice(span, NEUTRAL[keyword]), span, keyword, whole=whole
                        )
                        waiting.append((before + 1, after))

    def branch(self, index: int) -> Iterator[Site]:
        first, stop = index + 2, self.closer.get(index + 1, 0)
        if self.word(index + 1) != "(" or stop <= first or stop + 1 == len(self.tokens):
            return
        governs = [self.span(stop + 1, end := self.statement_end(stop + 1))]
        if self.word(end + 1) == "else" and self.word(end + 2):
            governs.append(self.span(end + 2, self.statement_end(end + 2)))
        span = self.span(first, stop - 1)
        declares = not {";", "="}.isdisjoint(map(self.word, self.outermost(first, stop)))
        is_constant = stop == first + 1 and self.word(first) in ("0", "1", "true", "false")
        removal = None if declares or is_constant else Splice(span, NEVER)
        yield Site("condition", span, removal, span, governs=governs)
        yield from self.operands(first, stop)

    def call(self, first: int) -> Iterator[Site]:
        """If the statement that starts here is a chain of names and brackets that ends in arguments."""
        name = first + 3 if [self.word(first + step) for step in range(3)] == ["(", "void", ")"] else first
        if not self.word(name).isidentifier() or self.word(name) in NO_CALLEES:
            return
        index, arguments = name + 1, None
        while True:
            if self.word(index) in JOINERS and self.word(index + 1).isidentifier():
                index, arguments = index + 2, None
            elif self.word(index) in ("(", "[") and index in self.closer:
                index, arguments = self.closer[index] + 1, index if self.word(index) == "(" else None
            else:
                break
        if arguments and self.word(index) == ";":
            span, callee = self.span(first, index), self.span(name, arguments - 1)
            yield Site("call", span, Splice(span, b"while (0) %b"), span, callee=callee)

    def bodies(self) -> Iterator[int]:
        """The opening brace of each function: one that follows parameters, and is in no other function."""
        index, has_parameters = 0, False
        while index < len(self.tokens):
            word = self.word(index)
            if word == "{" and has_parameters and index in self.closer:
                yield index
                index, has_parameters = self.closer[index], False
            elif word == "(":
                index, has_parameters = self.closer.get(index, index), True
            elif word in (";", "{", "}"):
                has_parameters = False
            index += 1

    def follows_label(self, index: int) -> bool:
        return self.word(index - 1) == ":" and self.word(index - 3) in ("case", "::", ";", "{", "}", ":")

    def sites(self, body: int) -> Iterator[Site]:
        for index in range(body + 1, self.closer[body]):
            word = self.word(index)
            if word in ("if", "while"):
                yield from self.branch(index)
            elif word in ("return", "=") and self.word(end := self.statement_end(index + 1)) == ";":
                yield from self.operands(index + 1, end)
            if word in ("if", "while", "for") and index + 1 in self.closer:
                yield from self.call(self.closer[index + 1] + 1)
            elif self.word(index - 1) in (";", "{", "}", "else") or self.follows_label(index):
                yield from self.call(index)


def _conditional(source: bytes) -> Iterator[Span]:
    """What stands between `#if` and `#endif`, which may not be compiled here at all."""
    opened: list[re.Match[bytes]] = []
    for directive in _CONDITIONAL.finditer(source):
        if directive[1] == b"if":
            opened.append(directive)
        elif opened and not _WRAPS_THE_FILE.match(source, (start := opened.pop()).start()):
            yield Span(start.start(), directive.end())


def find(source: bytes) -> Found:
    finder = _Finder(source)
    bodies = list(finder.bodies())
    return Found(
        [site for body in bodies for site in finder.sites(body)],
        inserting(0, b"#error " + BROKEN + b"\n"),
        {brace.line: inserting(brace.span.end, TRAP) for brace in (finder.tokens[body] for body in bodies)},
        list(_conditional(source)),
    )
