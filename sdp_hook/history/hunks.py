"""What a commit did to a file, as the statements that went and came, with their neighbours.

Line numbers go out of date with the next commit. These can be looked for in any later version of the file.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from sdp_hook.diff.alignment import differing_ranges
from sdp_hook.diff.layout import line_key, says_something
from sdp_hook.diff.unparsed import code_lines
from sdp_hook.git.patches import CONTEXT, Excerpt, FilePatch
from sdp_hook.metrics.values import OUTSIDE, CodeLine
from sdp_hook.sources.languages import language_of

# It stands for the start and the end of a file.
EDGE = CodeLine(0, 0, OUTSIDE, "")


class PastHunk(NamedTuple):
    """A neighbour is None if the patch shows only brackets or comments on that side.

    The lines that came have their numbers in the commit's own version of the file.
    """

    above: CodeLine | None
    was: Sequence[CodeLine]
    now: Sequence[CodeLine]
    below: CodeLine | None


def statements(lines: Iterable[bytes], language: str | None) -> list[CodeLine]:
    """The lines of code that are more than punctuation."""
    return list(filter(says_something, code_lines(lines, language)))


def strict_key(line: CodeLine, language: str | None) -> str:
    """In Python, a line at another depth is another statement."""
    return " " * line.indent + line_key(line) if language == "python" else line_key(line)


def _hunks_in(excerpt: Excerpt, language: str | None) -> Iterator[PastHunk]:
    """Hunks with only brackets between them are one, and a line that was only laid out anew is in none."""
    lines = statements((line[1:-1] for line in excerpt.lines), language)
    reaches_the_end = any(line[:1] != b" " for line in excerpt.lines[-CONTEXT:])
    above, old, new = None if excerpt.position else EDGE, list[CodeLine](), list[CodeLine]()
    numbers = list(accumulate((line[:1] != b"-" for line in excerpt.lines), initial=excerpt.position))
    for line in [*lines, EDGE if reaches_the_end else None]:
        sign = excerpt.lines[line.number - 1][:1] if line and line.number else b" "
        if line and sign != b" ":
            (new if sign == b"+" else old).append(line._replace(number=numbers[line.number]))
            continue
        framed = [above, *new, line]
        keys = ([strict_key(each, language) for each in side] for side in (old, new))
        for was, now in differing_ranges(*keys) if old or new else ():
            changed = old[was.start : was.stop], new[now.start : now.stop]
            yield PastHunk(framed[now.start], *changed, framed[now.stop + 1])
        above, old, new = line, [], []


def stored_hunks(patches: Sequence[Sequence[FilePatch]]) -> dict[str, list[Any]]:
    """For the record of one portion: by each file's new path, or its old one if it was deleted."""

    def stored(line: CodeLine | None) -> tuple[int, str, int] | None:
        return line and (line.number, line.text, line.indent)

    return {
        patch.new or patch.old: [
            (stored(hunk.above), [*map(stored, hunk.was)], [*map(stored, hunk.now)], stored(hunk.below))
            for excerpt in patch.excerpts
            for hunk in _hunks_in(excerpt, language_of(patch.new or patch.old))
        ]
        for patch in patches[0]
    }


def revived_hunks(rows: Sequence[Any]) -> list[PastHunk]:
    """Those of one file."""

    def line(stored: tuple[int, str, int]) -> CodeLine:
        number, text, indent = stored
        return CodeLine(number, 0, OUTSIDE, text, indent)

    return [
        PastHunk(above and line(above), [*map(line, was)], [*map(line, now)], below and line(below))
        for above, was, now, below in rows
    ]
