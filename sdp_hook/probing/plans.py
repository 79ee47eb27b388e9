"""Which pieces to try, and in what order."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from sdp_hook.errors import Unreadable
from sdp_hook.probe_report import Gap, NotProbed
from sdp_hook.probing.patches import Edits, File
from sdp_hook.probing.pieces import NOT_PROBED, PROBED, SourceFile
from sdp_hook.report import Coverage, Report, ScoredFunction


class Trial(NamedTuple):
    """One thing to take out. Its files are made only in its turn, since a large change has thousands."""

    gap: Gap  # what to report if no test notices
    tests: Sequence[str]  # the files that are likeliest to notice
    edits: Callable[[], Edits]
    breakages: Callable[[], Iterable[tuple[str, File]]]  # each file that the tests must be shown to load
    new_cases: Sequence[tuple[str, Edits]] = ()  # each name, with an edit that fails the case if it runs


class Plan(NamedTuple):
    trials: Sequence[Trial]
    files: Mapping[str, File]  # those that hold the pieces, as they were read
    not_probed: Sequence[NotProbed]
    version: str | None = None  # the commit to probe, or INDEX, or None for the work tree
    most_gaps: int | None = None


class Line(NamedTuple):
    """Who wrote a line: a past fix, or else the change."""

    # Whether its writer brought a piece, which is given without white space, and did not just keep it.
    brought: Callable[[str], bool] = lambda code: False
    fix: str | None = None
    fix_subject: str = ""


class Subject(NamedTuple):
    """A file, and all that bears on the choice of its pieces."""

    path: str
    language: str
    file: File
    functions: Sequence[ScoredFunction]
    lines: Mapping[int, Line]  # those to probe, by number
    untested: Collection[int]
    tests: Sequence[str]


class _Group(NamedTuple):
    """The trials in one function, or in what a file has outside its functions."""

    risk: float
    trials: Sequence[Trial]


def owners_of(functions: Sequence[ScoredFunction]) -> dict[int, ScoredFunction]:
    """By line, the innermost function. A callback's first line is mostly the code around it."""
    outer_first = sorted(functions, key=lambda function: (function.start, -function.end))
    owners: dict[int, ScoredFunction] = {}
    for function in outer_first:
        owners.setdefault(function.start, function)
        owners |= dict.fromkeys(range(function.start + 1, function.end + 1), function)
    return owners


def untested_in(coverages: Iterable[Coverage | None]) -> set[int]:
    return {line for coverage in coverages if coverage for line in coverage.untested_lines}


def _trial(subject: Subject, source: SourceFile, number: int, owner: ScoredFunction | None) -> Trial | None:
    path, file, line = subject.path, subject.file, subject.lines[number]
    if (site := source.piece_on(number, line.brought)) is None:
        return None
    code = source.code(site)
    gap = Gap(
        path, number, owner.qualified_name if owner else None, site.kind, code=code, keyword=site.keyword
    )
    if line.fix:
        is_from_fix = line.brought(code.replace(" ", ""))
        gap = gap._replace(fix=line.fix, fix_subject=line.fix_subject, is_from_fix=is_from_fix)
    return Trial(
        gap,
        subject.tests,
        lambda: {path: file._replace(content=source.without(site))},
        lambda: [(path, file._replace(content=source.broken()))],
    )


def _groups(subject: Subject) -> list[_Group]:
    """Raises Unreadable."""
    source, owners = (
        SourceFile(subject.path, subject.language, subject.file.content),
        owners_of(subject.functions),
    )
    risks = {function.start: function.risk for function in subject.functions}
    by_start: dict[int, list[Trial]] = defaultdict(list)
    for number in sorted(subject.lines.keys() - subject.untested):
        if trial := _trial(subject, source, number, owner := owners.get(number)):
            by_start[owner.start if owner else 0].append(trial)
    return [_Group(risks.get(start, 0.0), _fixes_first(trials)) for start, trials in by_start.items()]


def _fixes_first(trials: Iterable[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: trial.gap.fix is None)


def _spread(groups: Sequence[_Group]) -> list[Trial]:
    """Each function's first piece, then each one's second, and so on."""
    turns = zip_longest(*(group.trials for group in groups))
    return [trial for turn in turns for trial in _fixes_first(filter(None, turn))]


def plan_of(report: Report, subjects: Iterable[Subject], functions_at_once: int | None = None) -> Plan:
    groups, files = [], {}
    not_probed = [NotProbed(*item) for item in report.unread]
    not_probed += [NotProbed(file.path, NOT_PROBED) for file in report.files if file.language not in PROBED]
    for subject in (subject for subject in subjects if subject.language in PROBED):
        try:
            if found := _groups(subject):
                groups += found
                files[subject.path] = subject.file
        except Unreadable as error:
            not_probed.append(NotProbed(subject.path, str(error)))
    groups.sort(key=lambda group: -group.risk)
    step = functions_at_once or len(groups) or 1
    trials = [
        trial for start in range(0, len(groups), step) for trial in _spread(groups[start : start + step])
    ]
    return Plan(trials, files, not_probed)
