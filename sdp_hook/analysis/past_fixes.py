"""Which earlier fixes a change, a file or a function has to do with."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.run import Scene
from sdp_hook.diff.edits import Edit
from sdp_hook.diff.imports import import_lines
from sdp_hook.diff.owners import lines_by_function
from sdp_hook.diff.shortening import says_something
from sdp_hook.diff.touched import Touched
from sdp_hook.history.lines import FilePast
from sdp_hook.history.log import DAY, YEAR
from sdp_hook.history.replay import Work
from sdp_hook.history.titles import title_of
from sdp_hook.metrics.values import CodeLine, Function
from sdp_hook.report import Overlap, PastFix

MAX_PAST_FIXES = 5
OVERLAPS: tuple[Overlap, ...] = ("lines", "function", "file")


class Citation(NamedTuple):
    """A past commit whose subject has not been looked up yet."""

    work: Work
    overlap: Overlap
    function: str | None = None
    lines: int = 0


def _fixes(work: Iterable[Work]) -> list[Work]:
    return [each for each in work if each.is_fix]


def _closest(citations: Iterable[Citation], past: FilePast) -> list[Citation]:
    """One for each fix, and the file's latest after them."""
    found: dict[str, Citation] = {}
    for citation in (*citations, *(Citation(work, "file") for work in _fixes(past.work))):
        found.setdefault(citation.work.commit, citation)
    order = sorted(found.values(), key=lambda c: (OVERLAPS.index(c.overlap), -c.work.time, c.work.commit))
    return order[:MAX_PAST_FIXES]


def fixes_to(function: Function, numbers: Sequence[int], past: FilePast) -> list[Citation]:
    found = _fixes(past.through(numbers, function.start))
    return [Citation(work, "function", function.qualified_name) for work in found]


def fixes_in_file(functions: Sequence[Function], first: Iterable[int], past: FilePast) -> list[Citation]:
    """Those to the functions with the given indexes come first."""
    numbers = lines_by_function(functions)
    return _closest((c for index in first for c in fixes_to(functions[index], numbers[index], past)), past)


def fixes_by_function(edit: Edit, touched: Sequence[Touched], past: FilePast) -> list[list[Citation]]:
    """For each touched function, the fixes to its code as it was."""
    numbers: dict[Function, list[int]] = {each.before: [] for each in touched if each.before}
    for line in edit.before.code:
        if line.function >= 0 and (function := edit.before.functions[line.function]) in numbers:
            numbers[function] += range(line.number, line.number + line.text.count("\n") + 1)
    return [
        fixes_to(each.before._replace(qualified_name=each.after.qualified_name), numbers[each.before], past)
        if each.before
        else []
        for each in touched
    ]


def _removed_logic(edit: Edit) -> list[CodeLine]:
    """An import that a fix happened to need is no part of it."""
    code = edit.before.code
    imports = (
        {code[at].number for span in import_lines(edit.before) for at in span} if edit.removed else set()
    )
    return [line for line in edit.removed if says_something(line) and line.number not in imports]


def recent_work(edit: Edit, touched: Sequence[Touched], past: FilePast) -> list[Citation]:
    """The latest commit of the last year to write lines that the change removes, else to edit a function."""
    written = Counter(past.line(line.number).writer for line in _removed_logic(edit))
    found = [Citation(work, "lines", None, written[work.commit]) for work in past.recent(written)[:1]]
    for each in touched:
        if each.before:
            own = past.through(range(each.before.start, each.before.end + 1), each.before.start)
            found += [Citation(work, "function", each.after.qualified_name) for work in own[:1]]
    return [citation for citation in found if past.now - citation.work.time < YEAR][:1]


def fixes_rewritten(edit: Edit, touched: Sequence[Touched], past: FilePast) -> list[Citation]:
    """Those that wrote the lines which the change removes, or the lines that these once replaced."""
    names = {each.before: each.after.qualified_name for each in touched}
    places: dict[str, Counter[str | None]] = {}
    written: Counter[str] = Counter()
    for line in _removed_logic(edit):
        function = edit.before.functions[line.function] if line.function >= 0 else None
        own = past.line(line.number)
        written[own.writer] += 1
        for commit in own.commits:
            name = names.get(function, function.qualified_name) if function else None
            places.setdefault(commit, Counter())[name] += 1
    return [
        Citation(work, "lines", places[work.commit].most_common(1)[0][0], written[work.commit])
        for work in _fixes(past.recent(places))
    ]


def fixes_in_change(
    rewritten: Sequence[Citation], by_function: Sequence[Sequence[Citation]], past: FilePast
) -> list[Citation]:
    return _closest([*rewritten, *(citation for found in by_function for citation in found)], past)


def _subjects(scene: Scene, citations: Iterable[Citation]) -> Mapping[str, str]:
    commits = sorted({citation.work.commit for citation in citations})
    messages = git.commit_messages(scene.run.workspace.require_repository(), commits) if commits else {}
    return {commit: title_of(message) for commit, message in messages.items()}


def cited(scene: Scene, citations: Sequence[Sequence[Citation]]) -> list[list[PastFix]]:
    """Looks up all their subjects at once."""
    subjects, now = (
        _subjects(scene, (citation for found in citations for citation in found)),
        scene.moment.now,
    )
    return [
        [
            PastFix(
                work.commit,
                work.time,
                max(now - work.time, 0) // DAY,
                subjects[work.commit],
                overlap,
                function,
                lines,
            )
            for work, overlap, function, lines in found
        ]
        for found in citations
    ]
