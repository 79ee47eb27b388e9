"""Which pieces to try, and in what order."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.testing.pairing import usual_tests
from sdp_hook.diff.changes import FileEdit, read_change
from sdp_hook.diff.matching import matching_lines
from sdp_hook.diff.proposals import Moment, Proposal
from sdp_hook.diff.touched import touched_functions
from sdp_hook.errors import Unreadable
from sdp_hook.git.commits import head_and_time
from sdp_hook.history.lines import FilePast
from sdp_hook.history.past import Past
from sdp_hook.history.titles import title_of
from sdp_hook.probe_report import Gap, NotProbed
from sdp_hook.probing import tree
from sdp_hook.probing.copying import INDEX, stored_file
from sdp_hook.probing.halves import whole_change
from sdp_hook.probing.patches import File
from sdp_hook.probing.pieces import SourceFile
from sdp_hook.probing.trial import Trial
from sdp_hook.report import Coverage, Finding, Report, ScoredFunction
from sdp_hook.sources.work_tree import IN_WORK_TREE
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.text import source_text

GAPS_IN_A_CHANGE = 5
FUNCTIONS_IN_A_SCAN = 100
# A scan finishes so many functions before it starts on the next, or it would never go deep into the riskiest.
FUNCTIONS_AT_ONCE = 10
LIKELIEST_TESTS = 5


class Plan(NamedTuple):
    trials: Sequence[Trial]
    files: Mapping[str, File]  # those that hold the pieces, as they were read
    not_probed: Sequence[NotProbed]
    version: str | None = None  # the commit to probe, or INDEX, or None for the work tree
    most_gaps: int | None = None


class Subject(NamedTuple):
    """A file, and all that bears on the choice of its pieces."""

    path: str
    language: str
    file: File
    functions: Sequence[ScoredFunction]
    lines: Collection[int]  # the numbers of those to probe
    fixes: Mapping[int, str]  # by line, the past fix that wrote it
    untested: Collection[int]
    tests: Sequence[str]
    replaced: Mapping[int, Sequence[str]] = {}  # by line, the old lines whose place its hunk takes


class _Group(NamedTuple):
    """The trials in one function, or in what a file has outside its functions."""

    risk: float
    trials: Sequence[Trial]


def _owners(functions: Sequence[ScoredFunction]) -> dict[int, ScoredFunction]:
    """By line, the innermost function."""
    outer_first = sorted(functions, key=lambda function: (function.start, -function.end))
    return {line: function for function in outer_first for line in range(function.start, function.end + 1)}


def _trial(subject: Subject, source: SourceFile, line: int, owner: ScoredFunction | None) -> Trial | None:
    if (site := source.piece_on(line, subject.replaced.get(line, ()))) is None:
        return None
    path, file, name = subject.path, subject.file, owner.qualified_name if owner else None
    return Trial(
        Gap(
            path,
            line,
            name,
            site.kind,
            code=source.code(site),
            keyword=site.keyword,
            fix=subject.fixes.get(line),
        ),
        subject.tests,
        lambda: {path: file._replace(content=source.without(site))},
        lambda: [(path, file._replace(content=source.broken()))],
    )


def _groups(subject: Subject) -> list[_Group]:
    """Raises Unreadable."""
    source, owners = (
        SourceFile(subject.path, subject.language, subject.file.content),
        _owners(subject.functions),
    )
    by_start: dict[int, list[Trial]] = defaultdict(list)
    risks = {function.start: function.risk for function in subject.functions}
    for line in sorted(set(subject.lines) - set(subject.untested), key=lambda n: (n not in subject.fixes, n)):
        if trial := _trial(subject, source, line, owner := owners.get(line)):
            by_start[owner.start if owner else 0].append(trial)
    return [_Group(risks.get(start, 0.0), trials) for start, trials in by_start.items()]


def _spread(groups: Sequence[_Group]) -> list[Trial]:
    """Each function's first piece, then each one's second, and so on."""
    return [trial for turn in zip_longest(*(group.trials for group in groups)) for trial in turn if trial]


def _plan(workspace: Workspace, report: Report, subjects: Iterable[Subject], at_once: int | None) -> Plan:
    groups, files = [], {}
    not_probed = [NotProbed(*item) for item in report.unread]
    for subject in subjects:
        try:
            if found := _groups(subject):
                groups += found
                files[subject.path] = subject.file
        except Unreadable as error:
            not_probed.append(NotProbed(subject.path, str(error)))
    groups.sort(key=lambda group: -group.risk)
    step = at_once or len(groups) or 1
    trials = [
        trial for start in range(0, len(groups), step) for trial in _spread(groups[start : start + step])
    ]
    fixes = sorted({trial.gap.fix for trial in trials if trial.gap.fix})
    messages = git.commit_messages(workspace.require_repository(), fixes) if fixes else {}
    titled = [
        t._replace(gap=t.gap._replace(fix_subject=title_of(messages.get(t.gap.fix or "", ""))))
        for t in trials
    ]
    return Plan(titled, files, not_probed)


def _untested(coverages: Iterable[Coverage | None]) -> set[int]:
    return {line for coverage in coverages if coverage for line in coverage.untested_lines}


def _lines_of_fixes(past: FilePast | None, old: bytes, new: bytes) -> dict[int, str]:
    """By their numbers in the new version, the lines that are still as a fix wrote them."""
    if past is None:
        return {}
    fixes = {work.commit for work in past.recent(past.known) if work.is_fix}
    kept = matching_lines(source_text(old).split("\n"), source_text(new).split("\n")) if fixes else {}
    writers = {now + 1: past.line(then + 1).writer for now, then in kept.items()}
    return {line: writer for line, writer in writers.items() if writer in fixes}


def _likeliest(finding: Finding, report: Report) -> list[str]:
    tests = finding.explanation and finding.explanation.tests
    own = [*tests.changed, *tests.usual] if tests else []
    others = [each.path for each in report.tests_to_run if each.why == "changed" or not own]
    return list(dict.fromkeys([*own, *others]))[:LIKELIEST_TESTS]


def _changed_subject(
    finding: Finding, edited: FileEdit, file: File, fixes: Mapping[int, str], tests: Sequence[str]
) -> Subject:
    edit, functions = edited.edit, finding.explanation.functions if finding.explanation else ()
    touched = {(each.after.start, each.after.end) for each in touched_functions(edit)}
    owners = _owners(functions)
    near = {n: fix for n, fix in fixes.items() if n in owners and (owners[n].start, owners[n].end) in touched}
    replaced: dict[int, Sequence[str]] = {}
    for hunk in edit.hunks:
        old = ["".join(line.text.split()) for line in hunk.removed]
        replaced |= dict.fromkeys((line.number for line in hunk.added), old)
    untested = _untested([finding.coverage, *(function.coverage for function in functions)])
    return Subject(
        finding.path, edit.language, file, functions, {*replaced, *near}, near, untested, tests, replaced
    )


def _version(repository: git.Repository, proposal: Proposal) -> str | None:
    """Only a change that ends in the work tree has a file there for its new side."""
    if proposal.moment.commit:
        return proposal.moment.commit
    return None if any(each.new.blob == IN_WORK_TREE for each in proposal.versions) else INDEX


def for_change(workspace: Workspace, proposal: Proposal, report: Report, *, in_place: bool) -> Plan:
    """Its added lines, and past fixes' lines in the functions that it edits. `report` explains every file."""
    repository, moment = workspace.require_repository(), proposal.moment
    edited = {file.path: file for file in read_change(workspace, proposal.versions).files}
    findings = [finding for finding in report.files if finding.path in edited]
    versions = {each.new.path: each for each in proposal.versions}
    old_paths = [path for finding in findings if (path := edited[finding.path].old_path)]
    pasts = Past(workspace, moment.base, moment.now).lines(old_paths, moment)
    tests = {finding.path: _likeliest(finding, report) for finding in findings}
    with git.open_blobs(repository) as blobs:
        in_tree = {each.new for each in proposal.versions if in_place or each.new.blob == IN_WORK_TREE}
        known: dict[git.Entry, File] = {}

        def read(entry: git.Entry) -> File:
            if entry not in known:
                present = tree.read(workspace.root / entry.path) if entry in in_tree else None
                known[entry] = present or stored_file(repository, blobs, entry)
            return known[entry]

        def subject(finding: Finding) -> Subject:
            new, old, _ = versions[finding.path]
            before = read(old).content if old.is_file else b""
            fixes = _lines_of_fixes(pasts.get(old.path), before, read(new).content)
            return _changed_subject(finding, edited[finding.path], read(new), fixes, tests[finding.path])

        plan = _plan(workspace, report, map(subject, findings), None)
        if whole := whole_change(workspace, proposal, [edited[f.path] for f in findings], read, tests):
            files = {finding.path: read(versions[finding.path].new) for finding in findings}
            plan = plan._replace(trials=[whole, *plan.trials], files=files)
    return plan._replace(version=_version(repository, proposal), most_gaps=GAPS_IN_A_CHANGE)


def _scanned_past(
    workspace: Workspace, files: Mapping[str, File]
) -> tuple[dict[str, dict[int, str]], dict[str, Sequence[str]]]:
    """By path, the lines of past fixes and the usual tests."""
    if (repository := workspace.repository) is None:
        return {}, {}
    head, now = head_and_time(repository)
    moment, past, fixes = Moment(head, None, now), Past(workspace, head, now), {}
    with git.open_blobs(repository) as blobs:
        pasts = past.lines(list(files), moment)
        for entry in git.tree_entries(repository, head, list(pasts)) if head and pasts else ():
            with suppress(Unreadable):
                fixes[entry.path] = _lines_of_fixes(
                    pasts[entry.path], blobs.read(entry.blob), files[entry.path].content
                )
    return fixes, {
        path: tests.usual for path, tests in usual_tests(workspace, past, moment, list(files)).items()
    }


def for_scan(workspace: Workspace, report: Report) -> Plan:
    """Every line of the riskiest functions. `report` ranks all of them."""

    def from_root(shown: str) -> str:
        return shown if workspace.repository else workspace.relative(Path(os.path.abspath(shown)))  # noqa: PTH100

    by_file = defaultdict(list)
    for function in report.functions:
        by_file[from_root(function.path)].append(function)
    riskiest = {(f.path, f.start) for f in report.functions[:FUNCTIONS_IN_A_SCAN]}
    chosen = [path for path, own in by_file.items() if (own[0].path, own[0].start) in riskiest]
    files = {path: file for path in chosen if (file := tree.read(workspace.root / path))}
    languages = {from_root(finding.path): finding.language for finding in report.files}
    fixes, tests = _scanned_past(workspace, files)

    def subject(path: str) -> Subject:
        functions = by_file[path]
        lines = [line for line, owner in _owners(functions).items() if (owner.path, owner.start) in riskiest]
        untested = _untested(function.coverage for function in functions)
        return Subject(
            path,
            languages[path],
            files[path],
            functions,
            lines,
            fixes.get(path, {}),
            untested,
            tests.get(path, ()),
        )

    return _plan(workspace, report, map(subject, files), FUNCTIONS_AT_ONCE)
