"""The plan for a scan: every line of the riskiest functions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from sdp_hook import git
from sdp_hook.analysis.contents import open_contents
from sdp_hook.analysis.testing.pairing import usual_tests
from sdp_hook.diff.proposals import Moment
from sdp_hook.git.commits import head_and_time
from sdp_hook.history.past import Past
from sdp_hook.probing import tree
from sdp_hook.probing.past_fixes import lines_of_fixes
from sdp_hook.probing.plans import Line, Plan, Subject, owners_of, plan_of, untested_in
from sdp_hook.report import Report
from sdp_hook.sources.workspace import Workspace

MOST_FUNCTIONS = 100
# So many are finished before the next are begun, or a scan would never go deep into the riskiest.
FUNCTIONS_AT_ONCE = 10


def _subjects(workspace: Workspace, report: Report) -> list[Subject]:
    riskiest = {(function.path, function.start) for function in report.functions[:MOST_FUNCTIONS]}
    languages, by_file = {finding.path: finding.language for finding in report.files}, defaultdict(list)
    for function in report.functions:
        by_file[function.path].append(function)
    subjects = []
    for shown in dict.fromkeys(function.path for function in report.functions[:MOST_FUNCTIONS]):
        path, functions = shown if workspace.repository else workspace.relative(Path(shown)), by_file[shown]
        lines = {n: Line() for n, owner in owners_of(functions).items() if (shown, owner.start) in riskiest}
        untested = untested_in(function.coverage for function in functions)
        if file := tree.read(workspace.root / path):
            subjects.append(Subject(path, languages[shown], file, functions, lines, untested, ()))
    return subjects


def plan_scan(workspace: Workspace, report: Report) -> Plan:
    """`report` ranks all the functions of the scan."""
    subjects, repository = _subjects(workspace, report), workspace.repository
    if repository is None or not subjects:
        return plan_of(report, subjects, FUNCTIONS_AT_ONCE)
    head, now = head_and_time(repository)
    moment, past, paths = (
        Moment(head, None, now),
        Past(workspace, head, now),
        [each.path for each in subjects],
    )
    pasts, tests = past.lines(paths, moment), usual_tests(workspace, past, moment, paths)
    committed = {entry.path: entry for entry in git.tree_entries(repository, head, paths)} if head else {}
    with open_contents(repository) as contents:

        def with_its_past(subject: Subject) -> Subject:
            path, old = subject.path, committed.get(subject.path)
            of_fixes: Mapping[int, Line] = {}
            if old:
                of_fixes = lines_of_fixes(repository, contents, old, pasts.get(path), subject.file.content)
            usual: Sequence[str] = tests[path].usual if path in tests else ()
            lines = {number: of_fixes.get(number, line) for number, line in subject.lines.items()}
            return subject._replace(lines=lines, tests=usual)

        return plan_of(report, map(with_its_past, subjects), FUNCTIONS_AT_ONCE)
