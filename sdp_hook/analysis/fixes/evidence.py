"""What the past says about one edited file: the fixes that the edit touches, and where to read."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from sdp_hook.analysis.fixes.citations import NARROW, Citation, closest, fixes_among, fixes_to
from sdp_hook.analysis.scoring.places import places_in_change, with_revert_first
from sdp_hook.diff.edits import Edit
from sdp_hook.diff.imports import import_numbers
from sdp_hook.diff.layout import code_numbers, line_key, says_something
from sdp_hook.diff.touched import Touched, touched_functions
from sdp_hook.history.lines import FilePast
from sdp_hook.history.log import DAY, YEAR
from sdp_hook.metrics.values import CodeLine
from sdp_hook.report import Finding, PastFix, Place

# In a long function, a fix more lines away than this has seldom anything to do with an edit.
NEAR = 10
# The same touch to this many lines is a rename, and rewrites no fix.
RENAME = 3
MAX_BEARING = 3
# Fewer lines than this of a wide fix were most likely only adapted to it.
FEW_LINES = 3
# Under None the past of the edited file, and under its old path that of each file that a function came from.
Pasts = Mapping[str | None, FilePast]


class Evidence(NamedTuple):
    places: Sequence[Place]
    fixes: Sequence[Citation] = ()
    recent: Sequence[Citation] = ()  # if no fix is close, the latest other work
    near: Collection[str] = ()  # the commits whose code lies beside an edit


def after_edit(edit: Edit, past: FilePast) -> FilePast:
    """The same past, numbered as the new version is."""
    return past.renumbered({new - 1: old - 1 for new, old in edit.earlier_lines.items()})


def _says_something(line: CodeLine) -> bool:
    """An `else` is anybody's, as a bracket is."""
    return says_something(line) and line_key(line).strip("{}:") != "else"


def touches_a_fix(edit: Edit, past: FilePast) -> bool:
    """Whether it removes a line that descends from a fix, or writes beside one."""
    numbers = {line.number for line in edit.removed}
    later = after_edit(edit, past)
    beside = {line.number + step for line in edit.added for step in (-1, 1)}
    return bool(fixes_among([*past.through(sorted(numbers), 0), *later.through(sorted(beside), 0)]))


def _removed_logic(edit: Edit) -> list[CodeLine]:
    """Without the imports that a fix happened to need, and the lines in which only a name changes."""
    if not edit.removed:
        return []
    imports = import_numbers(edit.before)
    touches = {part.line: (*part.tokens,) for lost, _ in edit.parts for part in lost if part.share < 1}
    counts = Counter(touches.values())
    renamed = {line for line, tokens in touches.items() if counts[tokens] >= RENAME and len(tokens) == 1}
    return [
        line
        for line in edit.removed
        if _says_something(line) and line.number not in imports and line not in renamed
    ]


def _rewritten_in(past: FilePast, removed: Sequence[tuple[CodeLine, str | None]]) -> Iterator[Citation]:
    """For each function, the fixes that wrote the lines which it loses, or the lines that these replaced."""
    written: dict[str, Counter[str | None]] = defaultdict(Counter)
    for line, function in removed:
        own = past.line(line.number)
        for commit in own.commits:
            written[commit][function] += commit == own.writer
    standing = Counter(line.writer for line in past.lines if line) if written else Counter()
    for work in fixes_among(past.recent(written)):
        is_whole = 2 * written[work.commit].total() >= standing[work.commit]
        yield from (Citation(work, "lines", *pair, is_whole) for pair in written[work.commit].most_common())


def _rewritten(
    edit: Edit, touched: Sequence[Touched], pasts: Pasts, added: Container[str]
) -> Iterator[Citation]:
    """A line that is among those `added` anywhere in the change has only moved."""
    names = {each.before: each.after.qualified_name for each in touched if not each.came_from}
    owners = [names.get(function, function.qualified_name) for function in edit.before.functions]
    removed = [
        (line, owners[line.function] if line.function >= 0 else None)
        for line in _removed_logic(edit)
        if line.text not in added
    ]
    yield from _rewritten_in(pasts[None], removed)
    for each in (each for each in touched if each.came_from):
        removed = [
            (line, each.after.qualified_name)
            for line in each.removed
            if _says_something(line) and line.text not in added
        ]
        yield from _rewritten_in(pasts[each.came_from], removed)


def _to_function(edit: Edit, touched: Touched, pasts: Pasts) -> list[Citation]:
    """The fixes to its code as it was. One that changed only its comments or docstring is not among them."""
    if touched.before is None:
        return []
    numbers = touched.before_lines
    if not touched.came_from:
        first, last = touched.before.start, touched.before.end
        code = (line for line in edit.before.code if first <= line.number <= last)
        numbers = sorted(code_numbers(code).intersection(numbers))
    function = touched.before._replace(qualified_name=touched.after.qualified_name)
    return fixes_to(function, numbers, pasts[touched.came_from])


def _recent_work(edit: Edit, touched: Sequence[Touched], pasts: Pasts) -> list[Citation]:
    """The latest commit of the last year to write lines that the change removes, else to edit a function."""
    past = pasts[None]
    written = Counter(past.line(line.number).writer for line in _removed_logic(edit))
    found = [Citation(work, "lines", None, written[work.commit]) for work in past.recent(written)[:1]]
    for each in touched:
        if each.before:
            own = pasts[each.came_from].through(each.before_lines, each.before.start)
            found += [Citation(work, "function", each.after.qualified_name) for work in own[:1]]
    return [citation for citation in found if past.now - citation.work.time < YEAR][:1]


def _near(edit: Edit, touched: Touched, past: FilePast) -> set[str]:
    """The commits whose code lies close to an edit, within one function."""
    first, last = touched.after.start, touched.after.end
    edited = (line.number for hunk in edit.hunks for line in hunk.added or filter(None, [hunk.anchor]))
    near = {n + step for n in edited if first <= n <= last for step in range(-NEAR, NEAR + 1)}
    numbers = [number for number in near if first < number <= last]
    return {work.commit for work in after_edit(edit, past).through(numbers, first)}


def evidence_on(finding: Finding, edit: Edit, pasts: Pasts, added: Container[str]) -> Evidence:
    """`added` holds the text of every line that the whole change adds."""
    touched = touched_functions(edit)
    rewritten = list(_rewritten(edit, touched, pasts, added))
    by_function = [_to_function(edit, each, pasts) for each in touched]
    places = places_in_change(
        edit,
        touched,
        [{citation.work.commit for citation in found} for found in by_function],
        {citation.function for citation in rewritten if citation.lines},
        frozenset(finding.coverage.untested_lines if finding.coverage else ()),
    )
    if finding.change and (revert := finding.change.revert):
        places = with_revert_first(places, revert.fix.function, revert.line)
    if not edit.changes_code:
        return Evidence(places)
    # A commit to several of the functions is cited for the one that is read first.
    rank = {place.function: index for index, place in enumerate(places)}
    order = sorted(range(len(touched)), key=lambda i: rank.get(touched[i].after.qualified_name, len(places)))
    fixes = closest([*rewritten, *(citation for i in order for citation in by_function[i])], pasts[None])
    if all(citation.overlap == "file" for citation in fixes):
        return Evidence(places, fixes, _recent_work(edit, [touched[i] for i in order], pasts))
    return Evidence(places, fixes, near=_near(edit, touched[order[0]], pasts[None]) if order else ())


def bearing_fixes(finding: Finding, fixes: Sequence[PastFix], evidence: Evidence) -> list[PastFix]:
    """What a warning may name: the fix reverted, else those rewritten, else those near an edit."""
    if finding.undone:
        return [finding.undone]
    fixes = [fix for fix in fixes if fix.files <= NARROW or (fix.is_whole and fix.lines >= FEW_LINES)]
    rewritten = sorted((fix for fix in fixes if fix.lines), key=lambda fix: not fix.is_whole)
    first = evidence.places[0].function
    beside = [fix for fix in fixes if first and fix.function == first and fix.commit in evidence.near]
    return (rewritten or beside)[:MAX_BEARING]


def most_telling(finding: Finding, bearing: Sequence[PastFix]) -> PastFix | None:
    """A fix whose test the change touches says most, and after that one with a test to run."""

    def has_test(fix: PastFix, *states: str) -> bool:
        return any(test.case and test.is_guard and test.state in states for test in fix.tests or ())

    # A fix that the change only comes near is worth a line if it is recent, or leads to a test.
    worthy = [
        fix
        for fix in bearing
        if finding.undone or fix.lines or fix.days_ago * DAY < YEAR or has_test(fix, "kept", "edited")
    ]
    return max(worthy, key=lambda f: (has_test(f, "edited", "removed"), has_test(f, "kept")), default=None)
