"""What one landing did to each line: its patch, boiled down to numbers that can be cached and replayed."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from sdp_hook.diff.imports import is_import
from sdp_hook.diff.layout import is_same_code, line_key, rewrapped_lines
from sdp_hook.diff.matching import successors
from sdp_hook.diff.moves import FileLine, find_moves
from sdp_hook.diff.unparsed import PatchEdit, Replacement, patch_edit
from sdp_hook.git.patches import FilePatch
from sdp_hook.metrics.values import CodeLine
from sdp_hook.sources.languages import language_of

Mark = TypeVar("Mark")
# Takes a file's patch, one of its lines, and whether that was added. Gives the commit that did it.
Authors = Callable[[FilePatch, CodeLine, bool], str]

# How the lines start that open a function. A bare string is most often one of Go's imports.
_HEAD = r"""(?:def|func|fn|function|public|private|protected)\t|"[^"]*"$"""


class Rewrite(NamedTuple):
    """One commit's part in one hunk. Comments, blank lines and lines that only moved are not in it."""

    by: str  # empty where lines were only joined to others
    start: int  # where the hunk lies in the new file
    end: int
    lost: Sequence[int]  # indexes in the old file
    written: Sequence[int]  # and in the new
    successors: Sequence[int | None]  # for each lost line, the new one that took its place


class Step(NamedTuple):
    old: str  # empty for a new file
    new: str  # empty for a deleted one
    splices: Sequence[tuple[int, int, int]]  # at this index, so many lines went and so many came
    # The lines among those that only moved or were laid out anew: from this file and index, to this index.
    moves: Sequence[tuple[str, int, int]]
    rewrites: Sequence[Rewrite]


def _has_words(line: CodeLine) -> bool:
    return bool(line.text.strip("{}[](),;\t"))


def _is_head(patches: Sequence[FilePatch], moved: FileLine) -> bool:
    patch = patches[moved.file]
    return bool(re.match(_HEAD, moved.line.text)) or is_import(
        moved.line, language_of(patch.new or patch.old)
    )


def authors_among(landing: str, units: Mapping[str, Sequence[FilePatch]]) -> Authors:
    """Which of a merge's commits, given oldest first, added or removed a line. Failing that, the merge."""
    found: dict[tuple[str, str, bool], str] = {}
    for commit, patch in ((commit, patch) for commit, patches in units.items() for patch in patches):
        for _, removed, added in patch_edit(patch).replacements:
            found |= {(patch.new, line_key(line), True): commit for line in added}
            for line in removed:
                found.setdefault((patch.new or patch.old, line_key(line), False), commit)

    def author(patch: FilePatch, line: CodeLine, added: bool) -> str:
        key = line_key(line)
        return found.get((patch.new, key, added)) or found.get((patch.old, key, added), landing)

    return author


def _rewrites(patch: FilePatch, replacement: Replacement, author: Authors | str) -> Iterator[Rewrite]:
    position, removed, added = replacement
    found = successors([line.text for line in removed], [line.text for line in added]) if removed else {}
    successor = {removed[i].number - 1: added[j].number - 1 for i, j in found.items()}
    parts: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, lines in enumerate((removed, added)):
        if isinstance(author, str):
            parts[author][side].extend([line.number - 1 for line in lines])
            continue
        for line in filter(_has_words, lines):  # anybody may have written a bracket
            parts[author(patch, line, bool(side))][side].append(line.number - 1)
    end = added[-1].number if added else position
    for by, (lost, written) in parts.items():
        yield Rewrite(by, position, end, lost, written, [successor.get(index) for index in lost])


def _moves(
    patches: Sequence[FilePatch], edits: Sequence[PatchEdit], files: Sequence[int]
) -> Iterator[tuple[FileLine, FileLine]]:
    removed = ((file, each.removed) for file in files for each in edits[file].replacements)
    added = ((file, each.added) for file in files for each in edits[file].replacements)
    return find_moves(removed, added, partial(_is_head, patches))


def _unmoved(edit: PatchEdit, left: Container[int], arrived: Container[int]) -> PatchEdit:
    """Without the lines that moved. What a move leaves of a hunk may be mere brackets or layout."""
    rest = PatchEdit([], [*edit.relaid])
    for position, removed, added in edit.replacements:
        old, new = (
            [line for line in removed if line.number not in left],
            [line for line in added if line.number not in arrived],
        )
        if len(old + new) < len(removed) + len(added) and (
            is_same_code(old, new) or not any(map(_has_words, old + new))
        ):
            rest.relaid.extend(rewrapped_lines(old, new))
        else:
            rest.replacements.append(Replacement(position, old, new))
    return rest


def _step(
    patch: FilePatch, edit: PatchEdit, moves: list[tuple[str, int, int]], author: Authors | str
) -> Step:
    rewrites = [rewrite for each in edit.replacements for rewrite in _rewrites(patch, each, author)]
    carried = set()
    for old, new in edit.relaid:
        source, target = old.number - 1, new.number - 1
        if target in carried:
            rewrites.append(Rewrite("", target, target + 1, [source], [], [target]))
        else:
            moves.append((patch.old, source, target))
            carried.add(target)
    splices = [(position, len(removed), len(added)) for position, removed, added in patch.hunks]
    return Step(patch.old, patch.new, splices, moves, rewrites)


def steps_from(patches: Sequence[FilePatch], author: Authors | str, *, across_files: bool) -> list[Step]:
    """Lines are followed `across_files` unless the landing is sweeping."""
    edits, files = [patch_edit(patch, is_sweeping=not across_files) for patch in patches], range(len(patches))
    groups = [files] if across_files else zip(files)
    moves = [move for group in groups for move in _moves(patches, edits, group)]
    left: list[set[int]] = [set() for _ in files]
    arrived: list[dict[int, tuple[str, int, int]]] = [{} for _ in files]
    for (source, _, old), (target, _, new) in moves:
        left[source].add(old.number)
        arrived[target][new.number] = patches[source].old, old.number - 1, new.number - 1
    unmoved = [_unmoved(edits[file], left[file], arrived[file]) for file in files]
    # To change the order of some statements is work on them, which shows where a commit does nothing else.
    only_reorders = not any(edit.replacements for edit in unmoved) and all(
        a.file == b.file and b.line.indent and not _is_head(patches, b) for a, b in moves
    )
    if not (only_reorders and across_files):
        edits = unmoved
    return [_step(patches[file], edits[file], list(arrived[file].values()), author) for file in files]


def mark_at(lines: Sequence[Mark | None], index: int) -> Mark | None:
    """A file's list reaches only as far as its last edit."""
    return lines[index] if 0 <= index < len(lines) else None


def advance(
    files: dict[str, list[Mark | None]], steps: Sequence[Step]
) -> Iterator[tuple[Step, Sequence[Mark | None], list[Mark | None]]]:
    """Carries a mark on each line through one landing.

    Yields each file's marks before and after. The caller marks the lines that were written.
    """
    earlier = {step.old: files.pop(step.old, []) for step in steps}
    for step in steps:
        before = earlier[step.old]
        after = before.copy()
        for position, removed, added in step.splices:
            after += [None] * (position + removed - len(after))
            after[position : position + removed] = [None] * added
        reach = [*(rewrite.end for rewrite in step.rewrites), *(move[2] + 1 for move in step.moves)]
        after += [None] * (max(reach, default=0) - len(after))
        for source, old_index, new_index in step.moves:
            after[new_index] = mark_at(earlier[source], old_index)
        if step.new:
            files[step.new] = after
        yield step, before, after


def revived_steps(rows: Sequence[Any]) -> list[Step]:
    """From the plain lists that the cache holds."""
    return [Step._make([*fields, list(map(Rewrite._make, rewrites))]) for *fields, rewrites in rows]
