"""Explains the changed files that will be shown. A silent hook never comes here."""

import sys
from collections.abc import Mapping, Sequence

from sdp_hook.analysis.contents import Contents
from sdp_hook.analysis.coverage import Ran, with_added_coverage
from sdp_hook.analysis.fixes.citations import MAX_PAST_FIXES, cited
from sdp_hook.analysis.fixes.evidence import Evidence, after_edit, bearing_fixes, evidence_on, most_telling
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.scoring.findings import in_order, to_show
from sdp_hook.analysis.scoring.functions import riskiest_first, scored_functions
from sdp_hook.analysis.scoring.reasons import explained
from sdp_hook.analysis.testing.pairing import tests_for
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.analysis.testing.to_run import tests_finder, tests_to_run
from sdp_hook.diff.proposals import Proposal
from sdp_hook.diff.touched import touched_functions
from sdp_hook.features.subjects import ChangeSubject, FileSubject
from sdp_hook.history.lines import FilePast
from sdp_hook.report import Explanation, Finding, PastFix, Report, ScoredFunction
from sdp_hook.support.background import Wait, meanwhile


def _functions(
    scene: Scene, subjects: Sequence[ChangeSubject], pasts: Mapping[str, FilePast], ran: Mapping[str, Ran]
) -> dict[str, list[ScoredFunction]]:
    files = [FileSubject(s.path, s.old_path, s.measurement, s.history) for s in subjects]
    later = {s.path: after_edit(s.file.edit, pasts[s.path]) for s in subjects}
    scored, found = scored_functions(scene, files, later, ran), {}
    for subject in subjects:
        touched = {each.after for each in touched_functions(subject.file.edit)}
        marked = [
            function._replace(changed=own.function in touched) for function, own in scored[subject.path]
        ]
        found[subject.path] = riskiest_first(marked)
    return found


def _with_undone(undone: PastFix | None, fixes: list[PastFix]) -> list[PastFix]:
    return (
        [undone, *(fix for fix in fixes if fix.commit != undone.commit)][:MAX_PAST_FIXES] if undone else fixes
    )


def _evidence(
    scene: Scene, shown: Sequence[tuple[Finding, ChangeSubject]]
) -> tuple[list[Evidence], dict[str, FilePast]]:
    """For each file its evidence, and by its path the past of its lines."""
    sources = {s.path: {None: s.old_path} | {path: path for path in _origins(s)} for _, s in shown}
    found = scene.past.lines(
        {path for paths in sources.values() for path in paths.values() if path}, scene.moment
    )
    unseen = FilePast((), (), {}, scene.moment.now)
    pasts = {
        path: {key: found.get(old or "", unseen) for key, old in own.items()} for path, own in sources.items()
    }
    evidence = [evidence_on(finding, subject.file.edit, pasts[subject.path]) for finding, subject in shown]
    return evidence, {path: own[None] for path, own in pasts.items()}


def _origins(subject: ChangeSubject) -> set[str]:
    return {each.came_from for each in touched_functions(subject.file.edit) if each.came_from}


def _explaining_ahead(scene: Scene, subjects: Sequence[ChangeSubject]) -> Wait:
    """Importing numpy takes about as long as gathering the evidence, so SHAP goes to the cache meanwhile."""
    workspace, model = scene.run.workspace, scene.model("change")
    if "numpy" in sys.modules or not workspace.use_cache or scene.past.tip != scene.moment.base:
        return tuple
    return meanwhile(lambda: list(explained(scene, model, subjects, {})), may_fork=workspace.jobs > 1)


def _explanations(
    suite: Suite, shown: Sequence[tuple[Finding, ChangeSubject]], ran: Mapping[str, Ran]
) -> dict[str, Explanation]:
    scene, subjects = suite.scene, [subject for _, subject in shown]
    wait = _explaining_ahead(scene, subjects)
    evidence, pasts = _evidence(scene, shown)
    commits = cited(scene, [citations for each in evidence for citations in (each.fixes, each.recent)])
    fixes = [_with_undone(finding.undone, own) for (finding, _), own in zip(shown, commits[::2], strict=True)]
    bearing = list(map(bearing_fixes, [finding for finding, _ in shown], fixes, evidence))
    # Finding a fix's tests means reading test files, so each view pays only for those that it shows.
    view = scene.run.view
    wanted = (
        bearing
        if view.is_hook
        else [[f for f in own if view.detailed or f.overlap != "file"] for own in fixes]
    )
    with_tests = tests_finder(suite, [fix for own in wanted for fix in own])
    tests = tests_for(suite, [subject.file for subject in subjects])
    functions = _functions(scene, subjects, pasts, ran) if view.detailed else {}
    wait()
    shaps, found = explained(scene, scene.model("change"), subjects, pasts), {}
    for index, (subject, shap) in enumerate(zip(subjects, shaps, strict=True)):
        path = subject.path
        own, telling = ([with_tests(fix, path) for fix in listed[index]] for listed in (fixes, bearing))
        found[path] = Explanation(
            shap,
            evidence[index].places,
            own,
            tests[path],
            functions.get(path, ()),
            most_telling(shown[index][0], telling),
            *commits[2 * index + 1],
        )
    return found


def with_explanations(
    scene: Scene,
    proposal: Proposal,
    report: Report,
    subjects: Mapping[str, ChangeSubject],
    contents: Contents,
) -> Report:
    run, suite = scene.run, Suite(scene, proposal.versions, contents)
    findings, ran = with_added_coverage(
        run, proposal, report.files, [each.file for each in subjects.values()]
    )
    findings = in_order(findings, run.view)
    shown = [(finding, subjects[finding.path]) for finding in to_show(findings, run.view)]
    explanations = _explanations(suite, shown, ran) if shown else {}
    report = report._replace(files=[f._replace(explanation=explanations.get(f.path)) for f in findings])
    return report if run.view.is_hook else report._replace(tests_to_run=tests_to_run(suite, report))
