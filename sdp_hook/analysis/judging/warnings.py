"""Explains the changed files that will be shown. A silent hook never comes here."""

import sys
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sdp_hook.analysis.coverage import Ran, with_added_coverage
from sdp_hook.analysis.fixes.citations import MAX_PAST_FIXES, cited
from sdp_hook.analysis.fixes.evidence import Evidence, after_edit, bearing_fixes, evidence_on, most_telling
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.scoring.findings import in_order, to_show
from sdp_hook.analysis.scoring.functions import riskiest_first, scored_functions
from sdp_hook.analysis.scoring.reasons import explained
from sdp_hook.analysis.testing.of_fixes import Follower, names_removed
from sdp_hook.analysis.testing.pairing import tests_for
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.analysis.testing.to_run import tests_to_run, with_tests
from sdp_hook.diff.changes import Change
from sdp_hook.diff.proposals import Proposal
from sdp_hook.diff.touched import touched_functions
from sdp_hook.features.subjects import ChangeSubject, FileSubject
from sdp_hook.history.lines import FilePast
from sdp_hook.report import Explanation, Finding, PastFix, Report, ScoredFunction
from sdp_hook.support.background import meanwhile


class _File(NamedTuple):
    """One file that will be explained, with what its past says."""

    finding: Finding
    subject: ChangeSubject
    past: FilePast
    evidence: Evidence
    fixes: Sequence[PastFix]  # a reverted one comes first
    recent: PastFix | None


def _origins(subject: ChangeSubject) -> set[str]:
    return {each.came_from for each in touched_functions(subject.file.edit) if each.came_from}


def _files(scene: Scene, findings: Sequence[Finding], subjects: Mapping[str, ChangeSubject]) -> list[_File]:
    old_paths = {
        path for subject in subjects.values() for path in (subject.old_path, *_origins(subject)) if path
    }
    pasts, unseen = scene.past.lines(old_paths, scene.moment), FilePast((), (), {}, scene.moment.now)
    files = []
    for finding in findings:
        subject = subjects[finding.path]
        past = pasts.get(subject.old_path or "", unseen)
        elsewhere = {path: pasts.get(path, unseen) for path in _origins(subject)}
        evidence = evidence_on(
            finding, subject.file.edit, {None: past} | elsewhere, subject.change.files_adding
        )
        files.append(_File(finding, subject, past, evidence, (), None))

    def with_citations(file: _File, commits: Sequence[PastFix]) -> _File:
        count, undone = len(file.evidence.fixes), file.finding.undone
        fixes, recent = commits[:count], next(iter(commits[count:]), None)
        if undone:
            fixes = [undone, *(fix for fix in fixes if fix.commit != undone.commit)][:MAX_PAST_FIXES]
        return file._replace(fixes=fixes, recent=recent)

    return list(
        map(with_citations, files, cited(scene, [[*f.evidence.fixes, *f.evidence.recent] for f in files]))
    )


def _functions(
    scene: Scene, files: Sequence[_File], ran: Mapping[str, Ran]
) -> dict[str, list[ScoredFunction]]:
    subjects = [file.subject for file in files]
    standing = [FileSubject(s.path, s.old_path, s.measurement, s.history) for s in subjects]
    later = {file.subject.path: after_edit(file.subject.file.edit, file.past) for file in files}
    scored, found = scored_functions(scene, standing, later, ran), {}
    for subject in subjects:
        touched = {each.after for each in touched_functions(subject.file.edit)}
        marked = [
            function._replace(changed=own.function in touched) for function, own in scored[subject.path]
        ]
        found[subject.path] = riskiest_first(marked)
    return found


def _explanations(
    follower: Follower,
    findings: Sequence[Finding],
    subjects: Mapping[str, ChangeSubject],
    ran: Mapping[str, Ran],
) -> dict[str, Explanation]:
    suite, scene = follower.suite, follower.suite.scene
    workspace, view, model = scene.run.workspace, scene.run.view, scene.model("change")
    tests_of = cache(follower.tests_of)

    def told(file: _File) -> tuple[list[PastFix], PastFix | None]:
        """Its fixes, and the one that a warning names. Each view pays only for the tests that it shows."""
        bearing = bearing_fixes(file.finding, file.fixes, file.evidence)
        wanted = bearing if view.is_hook else [f for f in file.fixes if view.detailed or f.overlap != "file"]
        known = {
            fix.commit: with_tests(suite, fix, tests_of(fix.commit), file.finding.path) for fix in wanted
        }
        telling = most_telling(file.finding, [known.get(fix.commit, fix) for fix in bearing])
        return [known.get(fix.commit, fix) for fix in file.fixes], telling

    # Importing numpy takes about as long as gathering the evidence, so SHAP goes to the cache meanwhile.
    is_worth_it = "numpy" not in sys.modules and workspace.use_cache and scene.past.tip == scene.moment.base
    ahead = [lambda: list(explained(scene, model, list(subjects.values()), {}))] if is_worth_it else []
    with meanwhile(ahead, workspace.jobs):
        files = _files(scene, findings, subjects)
        fixes = {file.finding.path: told(file) for file in files}
        tests = tests_for(suite, [subject.file for subject in subjects.values()])
    functions = _functions(scene, files, ran) if view.detailed else {}
    shaps = explained(scene, model, list(subjects.values()), {file.finding.path: file.past for file in files})
    found = {}
    for file, shap in zip(files, shaps, strict=True):
        path = file.finding.path
        past_fixes, telling = fixes[path]
        found[path] = Explanation(
            shap, file.evidence.places, past_fixes, tests[path], functions.get(path, ()), telling, file.recent
        )
    return found


def with_explanations(suite: Suite, proposal: Proposal, report: Report, change: Change) -> Report:
    scene, run = suite.scene, suite.scene.run
    edits, scored = {file.path: file for file in change.files}, [finding.path for finding in report.files]
    findings, ran = with_added_coverage(run, proposal, report.files, [edits[path] for path in scored])
    findings = in_order(findings, run.view)
    shown = to_show(findings, run.view)
    # The tests to run are those of every file, however few of the files are shown.
    opened = findings if run.view.lists_tests else shown
    subjects = {f.path: ChangeSubject(edits[f.path], change, scene.lookup.history) for f in opened}
    follower = Follower(suite, names_removed(change, proposal.versions))
    explanations = _explanations(follower, opened, subjects, ran) if opened else {}
    paths = {finding.path for finding in shown}
    return report._replace(
        files=[f._replace(explanation=explanations[f.path]) if f.path in paths else f for f in findings],
        tests_to_run=tests_to_run(suite, opened, explanations) if run.view.lists_tests else (),
    )
