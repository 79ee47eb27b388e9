"""Finds code that only moved: whole blocks, and long runs that went to another function."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from sdp_hook.diff.alignment import differing_ranges, pairs_between
from sdp_hook.diff.indentation import BLOCK_OPENERS
from sdp_hook.diff.layout import line_key, plain_lines, unwrapped
from sdp_hook.metrics.reading import ANONYMOUS
from sdp_hook.metrics.values import CodeLine, Measurement

# Anything shorter (`}`, `return`) is more likely a coincidence than a move.
SHORTEST_LINE = 12
SHORTEST_RUN = 3
# How many blocks of one name are tried for each that arrives.
MAX_RIVALS = 20
_DECORATORS = ("@", "#\t[", "[", "template\t")


class Side:
    """One version of a file, with the lines that it alone has. Those found to have moved are struck off."""

    def __init__(self, file: int, version: Measurement, hunks: Sequence[Sequence[CodeLine]]) -> None:
        self.file, self.version, self.code, self.hunks = file, version, version.code, hunks
        self.hunk_of = {line.number: index for index, lines in enumerate(hunks) for line in lines}

    def left(self) -> list[CodeLine]:
        return [line for lines in self.hunks for line in lines if line.number in self.hunk_of]

    def strike(self, lines: Sequence[CodeLine], hunk: int | None = None) -> None:
        """The diff may have taken a like line next to the block, such as a `}`, for one of its own."""
        owed = Counter(line.text for line in lines if self.hunk_of.pop(line.number, None) is None)
        for line in self.hunks[hunk] if owed and hunk is not None else ():
            if owed[line.text] > 0 and self.hunk_of.pop(line.number, None) is not None:
                owed[line.text] -= 1

    def shows(self, block: Sequence[CodeLine], moved: Sequence[CodeLine]) -> bool:
        """Whether the rest of the block would still count. A decorator that stayed behind is in no hunk."""
        return all(line.number in self.hunk_of for line in set(block).difference(moved))

    def position(self, number: int) -> int:
        return bisect_left(self.code, (number,))

    @cached_property
    def named(self) -> dict[int, tuple[str, int]]:
        """The name and last line of the function that starts on each line."""
        return {f.start: (f.name, f.end) for f in self.version.functions if f.name != ANONYMOUS}

    def home(self, line: CodeLine) -> tuple[int, str]:
        """The file and the named function that a line is in."""
        functions, index = self.version.functions, line.function
        while index >= 0 and (functions[index].name == ANONYMOUS or functions[index].end < line.number):
            outer = self.code[min(self.position(functions[index].start), len(self.code) - 1)].function
            index = outer if outer < index else -1
        return self.file, functions[index].name if index >= 0 else ""

    def title(self, line: CodeLine) -> str | None:
        """What to know a block by, if one may start here. Inside a function, order matters."""
        if line.number in self.named:
            return self.named[line.number][0]
        outside = line.function < 0 or self.version.functions[line.function].start == line.number
        return line_key(line) if outside and line.text[0] not in ")]}" else None

    def block(self, head: CodeLine) -> Sequence[CodeLine]:
        """A function, or a line with all that is indented under it. Empty for a line that stands alone."""
        code, start = self.code, self.position(head.number)
        end = start + 1
        if head.number in self.named:
            end = self.position(self.named[head.number][1] + 1)
        else:
            while end < len(code) and (
                code[end].indent > head.indent
                or (
                    code[end].indent == head.indent
                    and (code[end].text[0] in ")]}" or code[end].text in "{ end")
                )
            ):
                end += 1
            if end == start + 1:
                return ()
        while (
            start and code[start - 1].text.startswith(_DECORATORS) and code[start - 1].indent == head.indent
        ):
            start -= 1
        return code[start:end]

    def spelled(self, block: Sequence[CodeLine]) -> list[str]:
        return plain_lines(block, self.version.language)


def _shape(side: Side, block: Sequence[CodeLine]) -> list[int]:
    """Each line's level of indentation, where that has a meaning."""
    if side.version.language not in BLOCK_OPENERS:
        return [0] * len(block)
    levels = {indent: level for level, indent in enumerate(sorted({line.indent for line in block}))}
    return [levels[line.indent] for line in block]


def _shared(
    source: Side, old: Sequence[CodeLine], target: Side, new: Sequence[CodeLine]
) -> tuple[Sequence[CodeLine], Sequence[CodeLine]]:
    """The lines that two blocks have in common, in the same order."""
    old_texts, new_texts = source.spelled(old), target.spelled(new)
    if old_texts != new_texts:
        if unwrapped(old_texts) == unwrapped(new_texts):
            return old, new
    else:
        old_texts = [f"{level} {text}" for level, text in zip(_shape(source, old), old_texts, strict=True)]
        new_texts = [f"{level} {text}" for level, text in zip(_shape(target, new), new_texts, strict=True)]
    pairs = list(pairs_between(differing_ranges(old_texts, new_texts), len(old)))
    return [old[i] for i, _ in pairs], [new[j] for _, j in pairs]


def _strike_likest(
    rivals: Sequence[tuple[Side, CodeLine]], target: Side, hunk: int, new: Sequence[CodeLine]
) -> None:
    """Of the blocks that the rivals head, the one that shares most with `new`, if that is over half."""
    best, best_share = None, 0.5
    for source, line in rivals:
        old_hunk = source.hunk_of.get(line.number)
        if old_hunk is None or (source.file, old_hunk) == (target.file, hunk):
            continue
        old = source.block(line)
        left, arrived = _shared(source, old, target, new)
        share = (len(left) + len(arrived)) / (len(old) + len(new))
        if share > best_share and source.shows(old, left) and target.shows(new, arrived):
            best, best_share = (source, old_hunk, left, arrived), share
        if share == 1:
            break
    if best:
        source, old_hunk, left, arrived = best
        source.strike(left, old_hunk)
        target.strike(arrived, hunk)


def _strike_blocks(sources: Sequence[Side], targets: Sequence[Side]) -> None:
    gone: defaultdict[str, list[tuple[Side, CodeLine]]] = defaultdict(list)
    for source in sources:
        for line in source.left()[::-1]:
            if title := source.title(line):
                gone[title].append((source, line))
    for target in targets:
        for head in target.left():
            rivals = gone.get(target.title(head) or "")
            if not rivals or head.number not in target.hunk_of or not (new := target.block(head)):
                continue
            while rivals and rivals[-1][1].number not in rivals[-1][0].hunk_of:
                rivals.pop()
            _strike_likest(rivals[: -MAX_RIVALS - 1 : -1], target, target.hunk_of[head.number], new)


def _runs(side: Side) -> Iterator[tuple[tuple[str, ...], Sequence[CodeLine]]]:
    for lines in side.hunks:
        keys = [line_key(line) for line in lines]
        for at in range(len(lines) - SHORTEST_RUN + 1):
            run = tuple(keys[at : at + SHORTEST_RUN])
            if sum(map(len, run)) >= 2 * SHORTEST_LINE:
                yield run, lines[at : at + SHORTEST_RUN]


def _strike_runs(sources: Sequence[Side], targets: Sequence[Side]) -> None:
    """Runs overlap, so one that moved may start with lines that the run before it struck off."""
    gone: defaultdict[tuple[str, ...], list[tuple[Side, Sequence[CodeLine]]]] = defaultdict(list)
    for source in sources:
        for key, run in reversed(list(_runs(source))):
            gone[key].append((source, run))
    for target in targets if gone else ():
        for key, run in _runs(target):
            rivals = gone.get(key, [])
            while rivals and rivals[-1][1][-1].number not in rivals[-1][0].hunk_of:
                rivals.pop()
            if rivals and run[-1].number in target.hunk_of:
                source, old = rivals[-1]
                if source.home(old[1]) != target.home(run[1]):
                    source.strike(old)
                    target.strike(run)


def _loose_lines(side: Side) -> tuple[list[CodeLine], list[str]]:
    """The lines outside functions that head no block, each known by its text and the line it is under."""
    lines, keys, code, heads = [], [], side.code, list[CodeLine]()
    for line, following in zip(code, [*code[1:], code[-1]], strict=True):
        while heads and heads[-1].indent >= line.indent:
            heads.pop()
        if following.indent > line.indent:
            heads.append(line)
        elif line.function < 0 and not line.text.startswith((")", "]", "}", *_DECORATORS)):
            lines.append(line)
            keys.append(f"{line_key(heads[-1]) if heads else ''}\n{line_key(line)}")
    return lines, keys


def _outside(side: Side) -> list[CodeLine]:
    return [line for line in side.left() if line.function < 0]


def _strike_overtaken(source: Side, target: Side) -> None:
    """When a block moves past a constant, the diff says that the constant moved."""
    if {line_key(line) for line in _outside(source)}.isdisjoint(map(line_key, _outside(target))):
        return
    (old, old_keys), (new, new_keys) = _loose_lines(source), _loose_lines(target)
    for i, j in pairs_between(differing_ranges(old_keys, new_keys), len(old)):
        old_hunk, new_hunk = source.hunk_of.get(old[i].number), target.hunk_of.get(new[j].number)
        if None not in (old_hunk, new_hunk) and old_hunk != new_hunk:
            source.strike([old[i]])
            target.strike([new[j]])


def strike_moves_within(source: Side, target: Side) -> None:
    if source.hunk_of and target.hunk_of:
        _strike_blocks([source], [target])
        _strike_runs([source], [target])
        _strike_overtaken(source, target)


def strike_moves_between(sources: Sequence[Side], targets: Sequence[Side]) -> None:
    _strike_blocks(sources, targets)
    _strike_runs(sources, targets)
    gone: defaultdict[str, list[tuple[Side, CodeLine]]] = defaultdict(list)
    for source in sources:
        for line in _outside(source):
            if len(key := line_key(line)) >= SHORTEST_LINE:
                gone[key].append((source, line))
    for target in targets:
        for line in _outside(target):
            if (rivals := gone.get(line_key(line))) and rivals[-1][0].file != target.file:
                source, old = rivals.pop()
                source.strike([old])
                target.strike([line])
