"""A file's tokens in one list with their brackets paired, for finding C's functions and Swift's types."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, compress, count
from typing import NamedTuple

from sdp_hook.metrics.reading import Outline, ParsedFile

_BRACKETS = frozenset("()[]{}")


class Definition(NamedTuple):
    """A function, by positions in a stream."""

    name: str
    qualified_name: str
    first: int
    body: int
    last: int
    parameters: int


class Stream:
    def __init__(self, lines: Mapping[int, Sequence[str]]) -> None:
        # The padding lets a reader look a little past either end.
        self.tokens = [*chain.from_iterable(lines.values()), *[""] * 4]
        self.size = len(self.tokens) - 4
        self._numbers = list(lines)
        self._starts = list(accumulate(map(len, lines.values()), initial=0))
        self.closers = self._pair_brackets()

    def _pair_brackets(self) -> dict[int, int]:
        """Braces pair among themselves, so a stray round bracket spoils no more than its own block."""
        closers, tokens = {}, self.tokens
        blocks: list[tuple[int, list[int]]] = []
        groups: list[int] = []
        for at in self.find(_BRACKETS):
            token = tokens[at]
            if token in "([":
                groups.append(at)
            elif token in ")]":
                if groups:
                    closers[groups.pop()] = at
            elif token == "{":
                blocks.append((at, groups))
                groups = []
            elif blocks:
                opener, groups = blocks.pop()
                closers[opener] = at
        return closers | {opener: self.size - 1 for opener, _ in blocks}

    def find(self, wanted: Container[str]) -> list[int]:
        return list(compress(count(), map(wanted.__contains__, self.tokens)))

    def line_of(self, at: int) -> int:
        return self._numbers[bisect_right(self._starts, at) - 1]

    def start_of(self, line: int) -> int:
        """The position of the first token on or after a line."""
        return self._starts[bisect_left(self._numbers, line)]

    def end_of(self, at: int) -> int:
        return self.closers.get(at, at)

    def level(self, at: int) -> Iterator[int]:
        """Positions from here to the end of the enclosing brackets. A group shows only its opener."""
        tokens, closers = self.tokens, self.closers
        while at < self.size and tokens[at] not in (")", "]", "}"):
            yield at
            at = closers.get(at, at) + 1

    def outside_angles(self, at: int) -> Iterator[int]:
        """As `level`, without type arguments. It ends with the statement even if a `<` was a comparison."""
        depth = 0
        for position in self.level(at):
            token = self.tokens[position]
            if token == "<":
                depth += 1
            elif token == ">" and depth:
                depth -= 1
            elif not depth or token == ";":
                yield position
            elif token == "{" and self.tokens[self.end_of(position) + 1] not in (">", ","):
                depth = 0
                yield position

    def parameter_count(self, opener: int) -> int:
        last = self.end_of(opener) - 1
        if last <= opener or (last == opener + 1 and self.tokens[last] == "void"):
            return 0
        commas = sum(self.tokens[at] == "," for at in self.outside_angles(opener + 1))
        return commas + (self.tokens[last] not in (",", "..."))

    def report(self, definitions: Iterable[Definition], decisions: list[int], parsed: ParsedFile) -> None:
        """Give each decision to the innermost function whose body holds it."""
        decisions.sort()
        ordered = sorted(definitions, key=lambda definition: definition.body)
        counts = [0] * len(ordered) + [len(decisions)]
        around: list[int] = []
        for index, definition in enumerate(ordered):
            while around and ordered[around[-1]].last < definition.body:
                around.pop()
            counts[index] = bisect_left(decisions, definition.last + 1) - bisect_left(
                decisions, definition.body
            )
            counts[around[-1] if around else -1] -= counts[index]
            around.append(index)
        parsed.outside_decisions = counts.pop()
        parsed.outlines = [
            Outline(
                d.name, self.line_of(d.first), self.line_of(d.last), 1 + own, d.parameters, d.qualified_name
            )
            for d, own in zip(ordered, counts, strict=True)
        ]
