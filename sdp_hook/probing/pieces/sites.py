"""What each language's finder hands back. Offsets count the bytes of a file's text as UTF-8."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple


class Span(NamedTuple):
    start: int
    end: int

    def of(self, source: bytes) -> bytes:
        return source[self.start : self.end]


class Splice(NamedTuple):
    span: Span
    text: bytes


def inserting(offset: int, text: bytes) -> Splice:
    return Splice(Span(offset, offset), text)


class Site(NamedTuple):
    kind: Literal["condition", "operand", "call"]
    code: Span
    # The text in `removal` is a template, with `%b` for `kept`. None if the site only informs `left_alone`.
    removal: Splice | None
    kept: Span | None = None
    keyword: str = ""  # as in `Gap`
    callee: Span | None = None  # a call without its last arguments
    governs: Sequence[Span] = ()  # what a condition chooses between
    whole: Span | None = None  # all the operands that an operand is joined to


class Found(NamedTuple):
    sites: Sequence[Site]
    # Makes any use of the file fail. Where code runs as it is loaded, this passes a syntax check,
    # so that a linter or a compiler in the command cannot stand in for tests that load another copy.
    breakage: Splice
    # By the line that opens a block, what makes running the block fail.
    traps: Mapping[int, Splice]
    # Assertions that are no calls, and code that is compiled only for some platforms or options.
    set_aside: Sequence[Span] = ()


BROKEN = b'"sdp-scan broke this on purpose"'
NO_SYNTAX = b"\n) ] } " + BROKEN + b"\n"
