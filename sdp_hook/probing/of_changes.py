"""The plan for a change: its added lines, past fixes' lines in the functions that it edits, and all of it."""

from collections.abc import Mapping, Sequence
from functools import cache, partial

from sdp_hook import git
from sdp_hook.analysis.contents import Contents
from sdp_hook.diff.changes import read_change
from sdp_hook.diff.edits import Edit
from sdp_hook.diff.proposals import Proposal
from sdp_hook.diff.touched import touched_functions
from sdp_hook.history.past import Past
from sdp_hook.probing import tree
from sdp_hook.probing.copying import INDEX, stored_file
from sdp_hook.probing.halves import whole_change
from sdp_hook.probing.past_fixes import lines_of_fixes
from sdp_hook.probing.patches import File
from sdp_hook.probing.plans import Line, Plan, Subject, owners_of, plan_of, untested_in
from sdp_hook.report import Finding, Report, ScoredFunction
from sdp_hook.sources.work_tree import IN_WORK_TREE
from sdp_hook.sources.workspace import Workspace

MOST_GAPS = 5
LIKELIEST_TESTS = 5


def _likeliest(finding: Finding, report: Report) -> list[str]:
    tests = finding.explanation and finding.explanation.tests
    own = [*tests.changed, *tests.usual] if tests else []
    others = [each.path for each in report.tests_to_run if each.why == "changed" or not own]
    return list(dict.fromkeys([*own, *others]))[:LIKELIEST_TESTS]


def _is_missing_from(text: str, code: str) -> bool:
    return code not in text


def _lines(edit: Edit, functions: Sequence[ScoredFunction], of_fixes: Mapping[int, Line]) -> dict[int, Line]:
    touched = {(each.after.start, each.after.end) for each in touched_functions(edit)}
    edited = {number for number, owner in owners_of(functions).items() if (owner.start, owner.end) in touched}
    lines = {number: line for number, line in of_fixes.items() if number in edited}
    for hunk in edit.hunks:
        replaced = "".join(token for line in hunk.removed for token in line.text.split())
        lines |= dict.fromkeys(
            (line.number for line in hunk.added), Line(partial(_is_missing_from, replaced))
        )
    return lines


def _version(proposal: Proposal) -> str | None:
    """Only a change that ends in the work tree has a file there for its new side."""
    if proposal.moment.commit:
        return proposal.moment.commit
    return None if any(each.new.blob == IN_WORK_TREE for each in proposal.versions) else INDEX


def plan_change(workspace: Workspace, proposal: Proposal, report: Report, *, in_place: bool) -> Plan:
    """`report` is of this change, and explains every file."""
    repository, moment = workspace.require_repository(), proposal.moment
    edited = {file.path: file for file in read_change(workspace, proposal.versions).files}
    findings = [finding for finding in report.files if finding.path in edited]
    versions = {each.new.path: each for each in proposal.versions}
    old_paths = [path for finding in findings if (path := edited[finding.path].old_path)]
    pasts = Past(workspace, moment.base, moment.now).lines(old_paths, moment)
    tests = {finding.path: _likeliest(finding, report) for finding in findings}
    # A checkout may have other line ends than git stores.
    in_tree = {each.new for each in proposal.versions if in_place or each.new.blob == IN_WORK_TREE}
    with git.open_blobs(repository) as blobs:
        contents = Contents(repository, blobs)

        @cache
        def read(entry: git.Entry) -> File:
            present = tree.read(workspace.root / entry.path) if entry in in_tree else None
            return present or stored_file(repository, blobs, entry)

        def subject(finding: Finding) -> Subject:
            path, edit, (new, old, _) = finding.path, edited[finding.path].edit, versions[finding.path]
            functions = finding.explanation.functions if finding.explanation else ()
            of_fixes = lines_of_fixes(repository, contents, old, pasts.get(old.path), read(new).content)
            lines = _lines(edit, functions, of_fixes)
            untested = untested_in([finding.coverage, *(function.coverage for function in functions)])
            return Subject(path, finding.language, read(new), functions, lines, untested, tests[path])

        plan = plan_of(report, map(subject, findings))
        if whole := whole_change(workspace, proposal, [edited[f.path] for f in findings], read, tests):
            files = {finding.path: read(versions[finding.path].new) for finding in findings}
            plan = plan._replace(trials=[whole, *plan.trials], files=files)
    return plan._replace(version=_version(proposal), most_gaps=MOST_GAPS)
