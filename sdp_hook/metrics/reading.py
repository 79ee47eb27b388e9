"""What every reader hands back. All counting is done from this, so each metric has one definition."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

ANONYMOUS = "(anonymous)"
SILENCER = "sdp-scan: ignore"
LONGEST_QUALIFIER = 200  # or names would grow with the square of their nesting


class Outline(NamedTuple):
    """A function as its reader sees it. `cyclomatic` leaves out the functions nested in it."""

    name: str
    start: int
    end: int
    cyclomatic: int
    parameters: int
    qualified_name: str
    nameless: bool = False

    @property
    def is_scope(self) -> bool:
        """Whether the functions in it are named after it. `describe("Basket")` tells enough for that."""
        return not self.nameless or self.name.endswith('")')


class ParsedFile:
    def __init__(self) -> None:
        self.outlines: list[Outline] = []
        self.outside_decisions = 0
        self.tokens: defaultdict[int, list[str]] = defaultdict(list)
        self.comments: list[tuple[int, str]] = []  # each with its first line
        self.comment_lines: set[int] = set()
        # Lines that only continue a string: they are code, but start no token.
        self.continued_lines: set[int] = set()
        # Lines that are not even blank: a component's markup, or tests beside the code.
        self.uncounted_lines: set[int] = set()
        self.markup: dict[int, list[str]] = {}  # a component's tokens outside its scripts
        self.own_tests = 0
        self.silenced = False

    def add_token(self, line: int, token: str) -> None:
        self.tokens[line].append(token)
        if "\n" in token:
            self.continued_lines.update(range(line + 1, line + token.rstrip().count("\n") + 1))

    def add_comment(self, line: int, comment: str) -> None:
        self.comments.append((line, comment))
        self.comment_lines.update(range(line, line + comment.rstrip().count("\n") + 1))
        if SILENCER in comment:
            # The marker must follow the comment's sign, and not be quoted, so that prose silences nothing.
            marker = rf"""(?m)(?:(?<![`"'])(?:#|//|/\*)|^[ \t]*\*)[ \t*]*{SILENCER}(?![\w-])"""
            self.silenced |= re.search(marker, comment) is not None

    def take_functions(self, other: "ParsedFile") -> None:
        self.outlines, self.outside_decisions = other.outlines, other.outside_decisions


def callback_name(callee: Sequence[str], title: str | None) -> str:
    """`items.map callback`, or `it("adds tax")` if the first argument of the call is a string."""
    if callee and title is not None:
        return f'{".".join(callee[-3:])}("{" ".join(title.split())[:LONGEST_QUALIFIER]}")'
    return f"{'.'.join(callee[-2:])} callback".lstrip()


def qualified(scope: str, name: str, separator: str = ".") -> str:
    if not name:
        return scope
    if len(scope) > LONGEST_QUALIFIER:
        scope = scope[-LONGEST_QUALIFIER:].partition(separator)[2]
    return f"{scope}{separator}{name}" if scope else name
