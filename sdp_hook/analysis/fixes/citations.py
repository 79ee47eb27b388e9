"""Which earlier fixes a file or a function has had, and what to call them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.run import Scene
from sdp_hook.history.lines import FilePast, Work
from sdp_hook.history.log import DAY, Unit
from sdp_hook.history.titles import title_of
from sdp_hook.metrics.owners import lines_by_function
from sdp_hook.metrics.values import Function
from sdp_hook.report import Overlap, PastFix

MAX_PAST_FIXES = 5
# A fix to more source files than this is only partly about any one of them.
NARROW = 5
OVERLAPS: tuple[Overlap, ...] = ("lines", "function", "file")


class Citation(NamedTuple):
    """A past commit whose subject has not been looked up yet."""

    work: Work
    overlap: Overlap
    function: str | None = None
    lines: int = 0
    is_whole: bool = False


def fixes_among(work: Iterable[Work]) -> list[Work]:
    return [each for each in work if each.is_fix]


def closest(citations: Iterable[Citation], past: FilePast) -> list[Citation]:
    """The first for each fix, and the file's latest after them."""
    found: dict[str, Citation] = {}
    for citation in (*citations, *(Citation(work, "file") for work in fixes_among(past.work))):
        found.setdefault(citation.work.commit, citation)
    order = sorted(found.values(), key=lambda c: (OVERLAPS.index(c.overlap), -c.work.time, c.work.commit))
    return order[:MAX_PAST_FIXES]


def fixes_to(function: Function, numbers: Sequence[int], past: FilePast) -> list[Citation]:
    found = fixes_among(past.through(numbers, function.start))
    return [Citation(work, "function", function.qualified_name) for work in found]


def fixes_in_file(functions: Sequence[Function], first: Iterable[int], past: FilePast) -> list[Citation]:
    """Those to the functions with the given indexes come first."""
    numbers = lines_by_function(functions)
    return closest((c for index in first for c in fixes_to(functions[index], numbers[index], past)), past)


def cited(scene: Scene, citations: Sequence[Sequence[Citation]]) -> list[list[PastFix]]:
    """Looks up all their subjects at once."""
    commits = sorted({citation.work.commit for found in citations for citation in found})
    messages = git.commit_messages(scene.run.workspace.require_repository(), commits) if commits else {}

    def fix(citation: Citation) -> PastFix:
        work = citation.work
        days_ago, subject = max(scene.moment.now - work.time, 0) // DAY, title_of(messages[work.commit])
        return PastFix(work.commit, work.time, days_ago, subject, *citation[1:], files=work.width)

    return [list(map(fix, found)) for found in citations]


def cited_units(scene: Scene, units: Sequence[Unit]) -> list[PastFix]:
    work = [Work(unit.commit, unit.time, is_fix=True, width=unit.width) for unit in units]
    return cited(scene, [[Citation(each, "lines") for each in work]])[0]
