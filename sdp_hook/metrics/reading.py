"""What every reader hands back. All counting is done from this, so each metric has one definition."""

from collections import defaultdict
from typing import NamedTuple

ANONYMOUS = "(anonymous)"


class Span(NamedTuple):
    """A function as its reader sees it. `cyclomatic` leaves out the functions nested in it."""

    name: str
    start: int
    end: int
    cyclomatic: int
    parameters: int
    qualified_name: str


class Reading:
    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.outside_decisions = 0
        self.tokens: defaultdict[int, list[str]] = defaultdict(list)
        self.comment_lines: set[int] = set()
        # Lines that only continue a string: they are code, but start no token.
        self.continued_lines: set[int] = set()
        # Lines that are not even blank: a component's markup, or tests beside the code.
        self.uncounted_lines: set[int] = set()
        self.own_tests = 0

    def add_token(self, line: int, token: str) -> None:
        self.tokens[line].append(token)
        if "\n" in token:
            self.continued_lines.update(range(line + 1, line + token.rstrip().count("\n") + 1))

    def add_comment(self, line: int, comment: str) -> None:
        self.comment_lines.update(range(line, line + comment.rstrip().count("\n") + 1))

    def take_functions(self, other: "Reading") -> None:
        self.spans, self.outside_decisions = other.spans, other.outside_decisions


def qualified(scope: str, name: str, separator: str = ".") -> str:
    return f"{scope}{separator}{name}" if scope and name else scope or name
