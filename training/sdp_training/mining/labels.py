"""Which files and changes a fix came back to within a year.

A label says that a commit whose message reads as a fix touched the code. It does not say that the code
held the bug, and a bug that nobody fixed has no label.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sdp_hook.git.patches import FilePatch
from sdp_hook.history.activity import SWEEPING
from sdp_hook.history.log import YEAR, Landing, Unit
from sdp_hook.metrics.values import CodeLine
from sdp_hook.sources.languages import language_of

HORIZON = YEAR
_HASH_COMMENT = re.compile(rb"\s*(?:#|$)")
_SLASH_COMMENT = re.compile(rb"\s*(?://|/\*|\*(?:/|\s|$)|$)")


class Origin(NamedTuple):
    """One file's part in one landing."""

    commit: str
    time: int
    path: str


class Owner(NamedTuple):
    origin: Origin
    line: int


@dataclass(frozen=True)
class Replay:
    lines_added: dict[Origin, int]
    # The lines that a fix rewrote, by the numbers that they had when they were written.
    rewritten: dict[Origin, set[int]]

    def later_fixed(self, origin: Origin, code: Sequence[CodeLine]) -> bool:
        """A patch cannot tell a docstring or the inside of a block comment from code, but a reader can."""
        numbers = self.rewritten.get(origin)
        return numbers is not None and any(
            not numbers.isdisjoint(range(line.number, line.number + line.text.count("\n") + 1))
            for line in code
        )


def _fixed_by(unit: Unit, admits: Callable[[str], bool]) -> list[tuple[str, str]]:
    edited = [(old, new) for old, new, edited in unit.files if unit.is_fix and edited and admits(new or old)]
    return edited if len(edited) <= SWEEPING else []


def fixed_paths(landing: Landing, admits: Callable[[str], bool]) -> set[str]:
    return {new or old for unit in landing.units for old, new in _fixed_by(unit, admits)}


def files_later_fixed(later: Sequence[Landing], now: int, admits: Callable[[str], bool]) -> set[str]:
    """By the names that the files had before the first of the `later` landings."""
    original: dict[str, str | None] = {}
    fixed = set()
    for unit in (unit for landing in later if landing.time <= now + HORIZON for unit in landing.units):
        fixed |= {original.get(old, old) for old, _ in _fixed_by(unit, admits)}
        original |= {new: original.get(old, old) for old, new, _ in unit.files if old != new}
    return {path for path in fixed if path}


def _content(path: str) -> Callable[[bytes], bytes]:
    """A line without its spaces, or nothing if it is blank or a comment."""
    comment = _HASH_COMMENT if language_of(path) in ("python", "ruby") else _SLASH_COMMENT
    return lambda line: b"" if comment.match(line) else b"".join(line.split())


def replay(
    history: Iterable[tuple[Landing, list[FilePatch] | None]], admits: Callable[[str], bool]
) -> Replay:
    """SZZ in one pass: track who owns each line, and blame the owner when a fix rewrites it."""
    owners: dict[str, list[Owner | None]] = {}
    result = Replay({}, {})
    for landing, patches in history:
        if patches is None:
            for old, new, _ in (file for unit in landing.units for file in unit.files):
                owners[old], owners[new] = [], []
            continue
        fixed = fixed_paths(landing, admits)
        removed: dict[bytes, deque[tuple[str, Owner | None]]] = defaultdict(deque)
        added: list[tuple[bytes, list[Owner | None], int, Origin]] = []
        for patch, lines in [(patch, owners.pop(patch.old, [])) for patch in patches]:
            path = patch.new or patch.old
            origin, content = Origin(landing.commit, landing.time, path), _content(path)
            for position, gone, come in patch.hunks:
                lines += [None] * (position + len(gone) - len(lines))
                for line, owner in zip(gone, lines[position : position + len(gone)], strict=True):
                    removed[content(line)].append((path, owner))
                lines[position : position + len(gone)] = [None] * len(come)
                added += [(content(line), lines, position + i, origin) for i, line in enumerate(come)]
            if patch.new:
                owners[patch.new] = lines
                result.lines_added[origin] = sum(len(hunk.added) for hunk in patch.hunks)

        removed.pop(b"", None)
        for text, lines, index, origin in added:
            if text:  # a line that only moved keeps its owner
                lines[index] = removed[text].popleft()[1] if removed[text] else Owner(origin, index + 1)
        for path, owner in (line for rewritten in removed.values() for line in rewritten):
            if owner and path in fixed and landing.time <= owner.origin.time + HORIZON:
                result.rewritten.setdefault(owner.origin, set()).add(owner.line)
    return result
