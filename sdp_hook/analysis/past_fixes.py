"""Which earlier fixes a change, a file or a function has to do with."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.run import Scene
from sdp_hook.diff.edits import Edit
from sdp_hook.diff.imports import import_lines
from sdp_hook.diff.owners import lines_by_function
from sdp_hook.diff.touched import Touched
from sdp_hook.history.lines import FilePast
from sdp_hook.history.log import DAY, YEAR, Unit
from sdp_hook.history.replay import Work
from sdp_hook.history.titles import title_of
from sdp_hook.metrics.values import CodeLine, Function
from sdp_hook.report import Overlap, PastFix

MAX_PAST_FIXES = 5
# In a long function, a fix more lines away than this has seldom anything to do with an edit.
NEAR = 10
OVERLAPS: tuple[Overlap, ...] = ("lines", "function", "file")


class Citation(NamedTuple):
    """A past commit whose subject has not been looked up yet."""

    work: Work
    overlap: Overlap
    function: str | None = None
    lines: int = 0
    is_whole: bool = False


def _fixes(work: Iterable[Work]) -> list[Work]:
    return [each for each in work if each.is_fix]


def closest(citations: Iterable[Citation], past: FilePast) -> list[Citation]:
    """The first for each fix, and the file's latest after them."""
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
    return closest((c for index in first for c in fixes_to(functions[index], numbers[index], past)), past)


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


def _says_something(line: CodeLine) -> bool:
    """Which of two like brackets a commit wrote is a matter of opinion."""
    return any(map(str.isalnum, line.text)) and line.text not in ("end", "else", "}\telse\t{", "else\t:")


def _removed_logic(edit: Edit) -> list[CodeLine]:
    """An import that a fix happened to need is no part of it."""
    code = edit.before.code
    imports = (
        {code[at].number for span in import_lines(edit.before) for at in span} if edit.removed else set()
    )
    return [line for line in edit.removed if _says_something(line) and line.number not in imports]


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
    """For each function, those that wrote the lines which it loses, or the lines that these once replaced."""
    names = {each.before: each.after.qualified_name for each in touched}
    written: dict[str, Counter[str | None]] = defaultdict(Counter)
    for line in _removed_logic(edit):
        function = edit.before.functions[line.function] if line.function >= 0 else None
        name, own = names.get(function, function.qualified_name) if function else None, past.line(line.number)
        for commit in own.commits:
            written[commit][name] += commit == own.writer
    left = Counter(
        past.line(line.number).writer for line in edit.before.code if written and _says_something(line)
    )
    return [
        Citation(work, "lines", name, count, 2 * written[work.commit].total() >= left[work.commit])
        for work in _fixes(past.recent(written))
        for name, count in written[work.commit].most_common()
    ]


def cited(scene: Scene, citations: Sequence[Sequence[Citation]]) -> list[list[PastFix]]:
    """Looks up all their subjects at once."""
    commits = sorted({citation.work.commit for found in citations for citation in found})
    messages = git.commit_messages(scene.run.workspace.require_repository(), commits) if commits else {}

    def fix(citation: Citation) -> PastFix:
        work = citation.work
        days_ago, subject = max(scene.moment.now - work.time, 0) // DAY, title_of(messages[work.commit])
        return PastFix(work.commit, work.time, days_ago, subject, *citation[1:])

    return [list(map(fix, found)) for found in citations]


def cited_unit(scene: Scene, unit: Unit) -> PastFix:
    ((fix,),) = cited(scene, [[Citation(Work(unit.commit, unit.time, True, 1), "lines")]])
    return fix


def fixes_near(edit: Edit, touched: Sequence[Touched], later: FilePast) -> set[str]:
    """Those whose code lies close to an edit, in its function. `later` is numbered as the new version."""
    edited = [line.number for hunk in edit.hunks for line in hunk.added or filter(None, [hunk.anchor])]
    near = {number + step for number in edited for step in range(-NEAR, NEAR + 1)}
    functions = (each.after for each in touched if each.before)
    return {
        work.commit
        for f in functions
        for work in later.through([n for n in range(f.start + 1, f.end + 1) if n in near], f.start)
    }
