"""What every reader hands back. All counting is done from this, so each metric has one definition."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

ANONYMOUS = "(anonymous)"


class Span(NamedTuple):
    """A function as its reader sees it. `cyclomatic` leaves out the functions nested in it."""

    name: str
    start: int
    end: int
    cyclomatic: int
    parameters: int


@dataclass
class Reading:
    spans: list[Span] = field(default_factory=list)
    outside_decisions: int = 0
    tokens: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    comment_lines: set[int] = field(default_factory=set)
    # Lines that only continue a string: they are code, but start no token.
    continued_lines: set[int] = field(default_factory=set)

    def add_token(self, line: int, token: str) -> None:
        self.tokens[line].append(token)
        if "\n" in token:
            self.continued_lines.update(range(line + 1, line + token.rstrip().count("\n") + 1))

    def add_comment(self, line: int, comment: str) -> None:
        self.comment_lines.update(range(line, line + comment.rstrip().count("\n") + 1))
