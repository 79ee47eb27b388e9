"""What a change does to a file's code: the lines that it adds, removes and moves, apart from layout."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache, cached_property
from itertools import filterfalse
from typing import NamedTuple

from sdp_hook.diff.alignment import differing_ranges, in_order
from sdp_hook.diff.gains import Part, lost_and_gained
from sdp_hook.diff.imports import import_numbers
from sdp_hook.diff.layout import compare, is_punctuation, is_same_code, line_key, outline
from sdp_hook.diff.matching import matching_lines
from sdp_hook.diff.moves import FileLine, find_moves
from sdp_hook.diff.pairing import FunctionId, pair_functions
from sdp_hook.diff.strictness import Texts, second_look
from sdp_hook.metrics.values import CodeLine, Measurement


class Hunk(NamedTuple):
    removed: Sequence[CodeLine]
    added: Sequence[CodeLine]
    # The line of the new file that the hunk starts at, or follows if it only removes.
    anchor: CodeLine | None


class Origin(NamedTuple):
    """Where a function was before the change."""

    path: str | None  # the old path, if that is another file
    version: Measurement
    function: int  # an index into its functions
    removed: Sequence[CodeLine]  # all that the change removes from that version


class Edit:
    """Lines that only moved are in no hunk. The attributes that tell of them are set by `link_edits`."""

    def __init__(
        self,
        before: Measurement,
        after: Measurement,
        hunks: Sequence[Hunk],
        *,
        differs_elsewhere: bool = False,
    ) -> None:
        """`differs_elsewhere` says that what runs may have changed, though no line of code shows it."""
        self._differs_elsewhere = differs_elsewhere
        self.before, self.after, self.language = before, after, after.language or before.language
        self.moved: list[CodeLine] = []  # of the new file, wherever they came from
        self.departed: list[CodeLine] = []  # of the old file, which are now in another
        self.rearranged: dict[CodeLine, CodeLine] = {}  # for those that moved within the file, the old line
        self.origins: dict[int, Origin] = {}  # by the index of each function that is not new
        self._set_hunks(hunks)

    def _set_hunks(self, hunks: Sequence[Hunk]) -> None:
        self.hunks = [hunk for hunk in hunks if hunk.added or hunk.removed]
        self.added = [line for hunk in hunks for line in hunk.added]
        self.removed = [line for hunk in hunks for line in hunk.removed]
        self.size = len(self.added) + len(self.removed)

    def leave_out(self, removed: Container[CodeLine], added: Container[CodeLine]) -> None:
        """A hunk goes altogether if the lines that this leaves of it differ only in their layout."""
        hunks = []
        for hunk in self.hunks:
            old, new = (
                [line for line in hunk.removed if line not in removed],
                [line for line in hunk.added if line not in added],
            )
            if len(old + new) == len(hunk.removed) + len(hunk.added) or not is_same_code(old, new):
                hunks.append(Hunk(old, new, hunk.anchor))
        self._set_hunks(hunks)

    @property
    def moved_count(self) -> int:
        return len(self.moved) + len(self.departed)

    @property
    def changes_code(self) -> bool:
        """False only if we can show that nothing but comments and layout changed."""
        return bool(self.size or self.moved_count) or self._differs_elsewhere

    @cached_property
    def parts(self) -> list[tuple[list[Part], list[Part]]]:
        """For each hunk, what its removed lines lost and what its added lines gained."""
        return [lost_and_gained(self.before, hunk.removed, self.after, hunk.added) for hunk in self.hunks]

    @cached_property
    def gained(self) -> dict[int, int]:
        """For the number of each added line, how many tokens it gained."""
        counts = {part.line.number: len(part.tokens) for _, parts in self.parts for part in parts}
        return {line.number: counts.get(line.number, 0) for line in self.added}

    @cached_property
    def earlier_lines(self) -> dict[int, int]:
        """The old number of each line that stayed, moved within the file or replaced another."""
        old, new = self.before.code, self.after.code
        found = matching_lines(list(map(line_key, old)), list(map(line_key, new)), replaced=True)
        lines = {new[j]: old[i] for j, i in found.items()} | self.rearranged
        return {now.number: was.number for now, was in lines.items()}


def _identities(version: Measurement) -> list[tuple[str, str]]:
    """Each line's text and its function's name, so that no brace is taken for another function's."""
    names = [function.qualified_name for function in version.functions] + [""]  # the last is for OUTSIDE
    owners = [names[line.function] for line in version.code]
    # A line just above a function, such as a decorator, goes with it.
    return [
        (line.text, own or below)
        for line, own, below in zip(version.code, owners, [*owners[1:], ""], strict=False)
    ]


def unlinked_edit(before: Measurement, after: Measurement, read: Callable[[], Texts] | None = None) -> Edit:
    """A line that moved is still both removed and added. `read` gives the texts, for a second look."""
    old, new = before.code, after.code
    found = compare(old, new, differing_ranges(_identities(before), _identities(after)), after.language)
    ranges = in_order(found.edited, found.repunctuated)
    lost, gained = (
        outline(old[i] for a, _ in ranges for i in a),
        outline(new[j] for _, b in ranges for j in b),
    )
    # Even a file without code does something by coming or going, as an `__init__.py` does.
    differs_elsewhere = before.language != after.language or before.own_tests != after.own_tests
    is_kept = bool(before.language and after.language)
    if read and is_kept and len(lost) == len(gained) and outline(old) == outline(new):
        is_same, ranges = second_look(before, after, found, read())
        differs_elsewhere |= not (is_same or ranges)
    hunks = [
        Hunk(old[a.start : a.stop], new[b.start : b.stop], new[max(b.start - (not b), 0)] if new else None)
        for a, b in ranges
    ]
    worded = [
        Hunk([*filterfalse(is_punctuation, removed)], [*filterfalse(is_punctuation, added)], anchor)
        for removed, added, anchor in hunks
    ]
    # A line of punctuation counts only where nothing else changed.
    has_words = any(hunk.removed or hunk.added for hunk in worded)
    return Edit(before, after, worded if has_words else hunks, differs_elsewhere=differs_elsewhere)


def keep_own_part(edit: Edit, other_parent: Measurement) -> None:
    """Of a merge's edit, keeps what differs from the other parent too. The rest is that branch's work."""
    against_other = unlinked_edit(other_parent, edit.after)
    removed = set(map(line_key, against_other.removed))
    edit.leave_out(
        {line for line in edit.removed if line_key(line) not in removed},
        {*edit.added} - {*against_other.added},
    )


def _mark_moves(edits: Sequence[Edit], pairs: Mapping[FunctionId, FunctionId]) -> None:
    @cache
    def heads(file: int) -> set[int]:
        """The numbers of the lines that start a named function or import something."""
        version = edits[file].after
        return import_numbers(version) | {f.start for f in version.functions if not f.nameless}

    @cache
    def added(file: int) -> set[int]:
        return {line.number for line in edits[file].added}

    def may_move(source: FileLine, target: FileLine) -> bool:
        """Statements that change their order in a function that stayed in its place are an edit to it."""
        file, index = target.file, target.line.function
        if source.file != file or pairs.get((file, index)) != (file, source.line.function):
            return True
        return edits[file].after.functions[index].start in added(file)

    left: list[set[CodeLine]] = [set() for _ in edits]
    for source, target in find_moves(
        ((file, hunk.removed) for file, edit in enumerate(edits) for hunk in edit.hunks),
        ((file, hunk.added) for file, edit in enumerate(edits) for hunk in edit.hunks),
        lambda target: target.line.number in heads(target.file),
        may_move,
    ):
        left[source.file].add(source.line)
        edits[target.file].moved.append(target.line)
        if source.file == target.file:
            edits[target.file].rearranged[target.line] = source.line
        else:
            edits[source.file].departed.append(source.line)
    for edit, lines in zip(edits, left, strict=True):
        edit.leave_out(lines, set(edit.moved))


def link_edits(edits: Sequence[Edit], old_paths: Sequence[str]) -> None:
    """Finds the functions and lines that one change's edits carry over, within files and between them."""
    pairs = pair_functions([(edit.before, edit.after) for edit in edits])
    _mark_moves(edits, pairs)
    for (file, index), (old_file, old_index) in pairs.items():
        source, path = edits[old_file], None if old_file == file else old_paths[old_file]
        edits[file].origins[index] = Origin(path, source.before, old_index, source.removed)


def edit_between(before: Measurement, after: Measurement, read: Callable[[], Texts] | None = None) -> Edit:
    """For a change to this file alone."""
    edit = unlinked_edit(before, after, read)
    link_edits([edit], [""])
    return edit
