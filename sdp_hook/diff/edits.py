"""What a change does to a file's code, leaving out comments, formatting and blocks that only moved."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from sdp_hook.diff.differences import differences
from sdp_hook.diff.gains import Part, lost_and_gained
from sdp_hook.diff.imports import any_imports, only_sorted
from sdp_hook.diff.layout import line_key, plain_lines, unwrapped
from sdp_hook.diff.moves import Side, strike_moves_between, strike_moves_within
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Measurement

_PUNCTUATION = f"(),;{TOKEN_SEPARATOR}"


class Hunk(NamedTuple):
    removed: Sequence[CodeLine]
    added: Sequence[CodeLine]
    # The line of the new file that the hunk starts at, or follows if it only removes.
    anchor: CodeLine | None
    # The anchor before the hunk was slid to fit the functions. Stored models' `touched_cyclomatic` counts it.
    rough_anchor: CodeLine | None = None


class Edit:
    def __init__(
        self,
        before: Measurement,
        after: Measurement,
        hunks: Sequence[Hunk],
        moved: Sequence[CodeLine] = (),
        departed: Sequence[CodeLine] = (),
    ) -> None:
        self.before, self.after, self.moved, self.departed = before, after, moved, departed
        self.moved_count = len(moved) + len(departed)
        self.hunks = [hunk for hunk in hunks if hunk.added or hunk.removed]
        self.added = [line for hunk in hunks for line in hunk.added]
        self.removed = [line for hunk in hunks for line in hunk.removed]
        self.size = len(self.added) + len(self.removed)
        self.changes_code = bool(self.size or self.moved_count)

    @property
    def language(self) -> str:
        return self.after.language or self.before.language

    @cached_property
    def parts(self) -> list[tuple[list[Part], list[Part]]]:
        """For each hunk, what its removed lines lost and what its added lines gained."""
        return [lost_and_gained(self.before, hunk.removed, self.after, hunk.added) for hunk in self.hunks]

    @cached_property
    def gained(self) -> dict[int, int]:
        """For the number of each added line, how many tokens it gained."""
        counts = {part.line.number: len(part.tokens) for _, parts in self.parts for part in parts}
        return {line.number: counts.get(line.number, 0) for line in self.added}


def _sides(file: int, edit: Edit) -> tuple[Side, Side]:
    return (
        Side(file, edit.before, [hunk.removed for hunk in edit.hunks]),
        Side(file, edit.after, [hunk.added for hunk in edit.hunks]),
    )


def _only(edit: Edit, removed: Callable[[CodeLine], object], added: Callable[[CodeLine], object]) -> Edit:
    hunks = [
        hunk._replace(removed=list(filter(removed, hunk.removed)), added=list(filter(added, hunk.added)))
        for hunk in edit.hunks
    ]
    return Edit(edit.before, edit.after, hunks, edit.moved, edit.departed)


def _remaining(edit: Edit, source: Side, target: Side) -> Edit:
    """What was not struck off. Of a hunk that lost lines, the rest may be only formatting."""

    def rest(hunk: Hunk) -> Hunk:
        removed = [line for line in hunk.removed if line.number in source.hunk_of]
        added = [line for line in hunk.added if line.number in target.hunk_of]
        if removed and added and len(removed) + len(added) < len(hunk.removed) + len(hunk.added):
            was, now = (unwrapped(plain_lines(lines, edit.language)) for lines in (removed, added))
            if was == now:
                removed = added = []
        return hunk._replace(removed=removed, added=added)

    moved = [line for line in edit.added if line.number not in target.hunk_of]
    return Edit(edit.before, edit.after, list(map(rest, edit.hunks)), sorted([*edit.moved, *moved]))


def without_moves(edits: Sequence[Edit]) -> list[Edit]:
    """Leave out the code that moved from one of these files to another."""
    if len(edits) < 2:
        return list(edits)
    sides = [_sides(file, edit) for file, edit in enumerate(edits)]
    strike_moves_between([source for source, _ in sides], [target for _, target in sides])
    return [_remaining(edit, *pair) for edit, pair in zip(edits, sides, strict=True)]


def _has_words(line: CodeLine) -> bool:
    return bool(line.text.strip(_PUNCTUATION))


def edit_between(before: Measurement, after: Measurement) -> Edit:
    old, new = before.code, after.code

    def anchor(span: range) -> CodeLine:
        return new[span.start if span else max(span.start - 1, 0)]

    hunks = [Hunk(old, new, new[0] if new else None)]
    if old and new:
        hunks = [
            Hunk(old[a.start : a.stop], new[b.start : b.stop], anchor(b), anchor(rough))
            for a, b, rough in differences(old, new, after.language)
        ]
    edit = Edit(before, after, hunks)
    if old and new and edit.hunks:
        source, target = _sides(0, edit)
        if any_imports(before, edit.removed) or any_imports(after, edit.added):
            for side, numbers in zip((source, target), only_sorted(before, after), strict=True):
                side.strike([line for line in side.left() if line.number in numbers])
        strike_moves_within(source, target)
        edit = _remaining(edit, source, target)
    # A line of punctuation counts only where nothing else changed.
    worded = _only(edit, _has_words, _has_words)
    return worded if worded.hunks else edit


def own_part(edit: Edit, other_parent: Measurement) -> Edit:
    """Of a merge's edit, what differs from the other parent too: the rest is that branch's work."""
    against_other = edit_between(other_parent, edit.after)
    added, removed = set(against_other.added), set(map(line_key, against_other.removed))
    return _only(edit, lambda line: line_key(line) in removed, added.__contains__)
