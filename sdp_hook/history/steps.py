"""What one landing did to each line: its patch, boiled down to numbers that can be cached and replayed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from sdp_hook.git.patches import FilePatch
from sdp_hook.sources.languages import language_of

Mark = TypeVar("Mark")
# The index of each line that holds code, and its text without spaces.
Code = list[tuple[int, bytes]]

# Fewer like lines in a row are a coincidence, not a move.
SHORTEST_MOVE = 3
# Boilerplate can be removed in thousands of places. Trying each would be quadratic.
MOVE_CANDIDATES = 8
NO_HEIR = -1
_FORMATTING = b"\"'(),;"


class Rewrite(NamedTuple):
    """One commit's part in one hunk. Comments, blank lines and lines that only moved are not in it."""

    by: str  # empty if only the layout changed
    start: int  # where the hunk lies in the new file
    end: int
    lost: Sequence[int]  # indexes in the old file
    written: Sequence[int]  # and in the new
    heirs: Sequence[int]  # for each lost line, the written one that took its place


class Step(NamedTuple):
    old: str  # empty for a new file
    new: str  # empty for a deleted one
    splices: Sequence[tuple[int, int, int]]  # at this index, so many lines went and so many came
    moves: Sequence[tuple[str, int, int]]  # from this file and index, to this index
    rewrites: Sequence[Rewrite]


class _Hunk(NamedTuple):
    patch: FilePatch
    start: int
    end: int
    removed: Code
    added: Code


def code_of(path: str) -> Callable[[Sequence[bytes], int], Code]:
    """A patch is too little to parse, so a comment is known by how its line starts."""
    hashes = language_of(path) in ("python", "ruby", None)
    openers = (b"#",) if hashes else (b"//", b"/*", b"*/", b"* ", b"*\t", b"<!--")

    def code(lines: Sequence[bytes], first: int) -> Code:
        stripped = enumerate(map(bytes.strip, lines), first)
        return [
            (index, text.translate(None, b" \t"))
            for index, text in stripped
            if text and text != b"*" and not text.startswith(openers)
        ]

    return code


def _hunks(patch: FilePatch) -> Iterator[_Hunk]:
    code, shift = code_of(patch.new or patch.old), 0
    for position, removed, added in patch.hunks:
        yield _Hunk(
            patch, position, position + len(added), code(removed, position - shift), code(added, position)
        )
        shift += len(added) - len(removed)


def _moves(hunks: Sequence[_Hunk]) -> Iterator[tuple[FilePatch, int, FilePatch, int]]:
    """Runs of lines that left one place and came to another. Each line moves once."""
    removed = [(text, hunk.patch, index) for hunk in hunks for index, text in hunk.removed]
    if len(removed) < SHORTEST_MOVE:
        return
    added = [(text, hunk.patch, index) for hunk in hunks for index, text in hunk.added]
    old, new = [line[0] for line in removed], [line[0] for line in added]
    places: dict[tuple[bytes, ...], list[int]] = defaultdict(list)
    for at, run in enumerate(zip(*(old[n:] for n in range(SHORTEST_MOVE)), strict=False)):
        places[run].append(at)
    taken: set[int] = set()

    def length(source: int, target: int) -> int:
        n = 0
        while source + n not in taken and old[source + n : source + n + 1] == (
            new[target + n : target + n + 1] or None
        ):
            n += 1
        return n

    target = 0
    while target < len(new):
        count = 0
        if candidates := places.get(tuple(new[target : target + SHORTEST_MOVE])):
            count, source = max((length(at, target), at) for at in candidates[:MOVE_CANDIDATES])
            # Closing brackets alone are alike everywhere.
            if count >= SHORTEST_MOVE and sum(map(len, new[target : target + count])) >= 30:
                taken.update(range(source, source + count))
                for n in range(count):
                    yield *removed[source + n][1:], *added[target + n][1:]
            else:
                count = 0
        target += count or 1


def _heirs(lost: Code, written: Code) -> list[int]:
    """By position if that leaves no doubt, and otherwise by the names that two lines share."""
    if len(lost) == len(written) or len(written) == 1:
        return [written[min(n, len(written) - 1)][0] for n in range(len(lost))]
    if not (lost and written):
        return [NO_HEIR] * len(lost)
    names = re.compile(rb"\w{3,}").findall
    holders: dict[bytes, list[int]] = defaultdict(list)
    for index, text in written:
        for name in set(names(text)):
            holders[name].append(index)
    heirs = []
    for _, text in lost:
        own = dict.fromkeys(names(text))
        votes = Counter(index for name in own for index in holders.get(name, [])[:MOVE_CANDIDATES])
        heir, shared = max(votes.items(), key=lambda vote: vote[1], default=(NO_HEIR, 0))
        heirs.append(heir if 2 * shared >= len(own) else NO_HEIR)
    return heirs


def _bare(code: Code) -> bytes:
    return b"".join(text for _, text in code).translate(None, _FORMATTING)


Authors = Callable[[FilePatch, bytes, bool], str]


def authors_among(landing: str, units: Mapping[str, Sequence[FilePatch]]) -> Authors:
    """Which of a merge's commits, given oldest first, added or removed a line. Failing that, the merge."""
    found: dict[tuple[str, bytes, bool], str] = {}
    for commit, patches in units.items():
        for hunk in (hunk for patch in patches for hunk in _hunks(patch)):
            path = hunk.patch.new or hunk.patch.old
            found |= {(path, text, True): commit for _, text in hunk.added}
            for _, text in hunk.removed:
                found.setdefault((path, text, False), commit)

    def author(patch: FilePatch, text: bytes, added: bool) -> str:
        return found.get((patch.new, text, added)) or found.get((patch.old, text, added), landing)

    return author


def _rewrites(hunk: _Hunk, lost: Code, written: Code, author: Authors | str) -> Iterator[Rewrite]:
    if not (lost or written):
        return
    if lost and written and _bare(lost) == _bare(written):
        author = ""
    heirs = dict(zip((index for index, _ in lost), _heirs(lost, written), strict=True))
    parts: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, code in enumerate((lost, written)):
        for index, text in code:
            if isinstance(author, str):
                parts[author][side].append(index)
            elif text.strip(b"{}[](),;"):  # anybody may have written a bracket
                parts[author(hunk.patch, text, bool(side))][side].append(index)
    for by, (went, came) in parts.items():
        yield Rewrite(by, hunk.start, hunk.end, went, came, [heirs[index] for index in went])


def steps_from(patches: Sequence[FilePatch], author: Authors | str, *, across_files: bool) -> list[Step]:
    by_file = [list(_hunks(patch)) for patch in patches]
    groups = [[hunk for hunks in by_file for hunk in hunks]] if across_files else by_file
    left: set[tuple[str, int]] = set()
    arrived: dict[str, dict[int, tuple[str, int, int]]] = defaultdict(dict)
    for source, old_index, target, new_index in (move for group in groups for move in _moves(group)):
        left.add((source.old, old_index))
        arrived[target.new][new_index] = (source.old, old_index, new_index)

    steps = []
    for patch, hunks in zip(patches, by_file, strict=True):
        moves = arrived[patch.new]
        rewrites: list[Rewrite] = []
        for hunk in hunks:
            lost = (
                [line for line in hunk.removed if (patch.old, line[0]) not in left] if left else hunk.removed
            )
            written = [line for line in hunk.added if line[0] not in moves] if moves else hunk.added
            rewrites += _rewrites(hunk, lost, written, author)
        splices = [(position, len(removed), len(added)) for position, removed, added in patch.hunks]
        steps.append(Step(patch.old, patch.new, splices, list(moves.values()), rewrites))
    return steps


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
        for source, old_index, new_index in step.moves:
            after[new_index] = mark_at(earlier[source], old_index)
        if step.new:
            files[step.new] = after
        yield step, before, after
