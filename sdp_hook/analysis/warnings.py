"""Explains the changed files that will be shown. A silent hook never comes here."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sdp_hook.analysis.contents import Contents
from sdp_hook.analysis.coverage import Ran, with_added_coverage
from sdp_hook.analysis.functions import riskiest_first, scored_functions
from sdp_hook.analysis.past_fixes import (
    MAX_PAST_FIXES,
    Citation,
    cited,
    closest,
    fixes_by_function,
    fixes_near,
    fixes_rewritten,
    recent_work,
)
from sdp_hook.analysis.places import places_in_change, with_revert_first
from sdp_hook.analysis.reasons import explained
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.scoring import in_order, to_show
from sdp_hook.analysis.testing.pairing import tests_for
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.analysis.testing.to_run import tests_finder, tests_to_run
from sdp_hook.diff.edits import Edit
from sdp_hook.diff.matching import matching_lines
from sdp_hook.diff.proposals import Proposal
from sdp_hook.diff.touched import touched_functions
from sdp_hook.features.subjects import ChangeSubject, FileSubject
from sdp_hook.history.lines import FilePast
from sdp_hook.report import Explanation, Finding, PastFix, Place, Report, ScoredFunction

MAX_BEARING = 3


def _after(edit: Edit, past: FilePast) -> FilePast:
    old, new = edit.before.code, edit.after.code
    pairs = matching_lines([line.text for line in old], [line.text for line in new], replaced=True)
    return past.renumbered({new[j].number - 1: old[i].number - 1 for j, i in pairs.items()})


def _functions(
    scene: Scene, subjects: Sequence[ChangeSubject], pasts: Mapping[str, FilePast], ran: Mapping[str, Ran]
) -> dict[str, list[ScoredFunction]]:
    files = [FileSubject(s.path, s.old_path, s.measurement, s.history) for s in subjects]
    later = {s.path: _after(s.file.edit, pasts[s.path]) for s in subjects if s.path in pasts}
    scored, found = scored_functions(scene, files, later, ran), {}
    for subject in subjects:
        touched = {each.after for each in touched_functions(subject.file.edit)}
        marked = [
            function._replace(changed=own.function in touched) for function, own in scored[subject.path]
        ]
        found[subject.path] = riskiest_first(marked)
    return found


class _Evidence(NamedTuple):
    places: Sequence[Place]
    fixes: Sequence[Citation] = ()
    recent: Sequence[Citation] = ()  # if no fix is close, the latest other work
    near: Collection[str] = ()  # the fixes whose code lies beside an edit


def _evidence(finding: Finding, edit: Edit, past: FilePast) -> _Evidence:
    touched = touched_functions(edit)
    rewritten, by_function = fixes_rewritten(edit, touched, past), fixes_by_function(edit, touched, past)
    places = places_in_change(
        edit,
        touched,
        [{citation.work.commit for citation in found} for found in by_function],
        {citation.function for citation in rewritten if citation.lines},
        frozenset(finding.coverage.untested_lines if finding.coverage else ()),
    )
    if finding.change and (revert := finding.change.revert):
        places = with_revert_first(places, revert.fix.function, revert.line)
    if not edit.hunks:
        return _Evidence(places)
    # A commit to several of the functions is cited for the one that is read first.
    rank = {place.function: index for index, place in enumerate(places)}
    order = sorted(range(len(touched)), key=lambda i: rank.get(touched[i].after.qualified_name, len(places)))
    fixes = closest([*rewritten, *(citation for i in order for citation in by_function[i])], past)
    if any(citation.overlap != "file" for citation in fixes):
        return _Evidence(places, fixes, near=fixes_near(edit, touched, _after(edit, past)))
    return _Evidence(places, fixes, recent_work(edit, [touched[i] for i in order], past))


def _with_undone(undone: PastFix | None, fixes: list[PastFix]) -> list[PastFix]:
    return (
        [undone, *(fix for fix in fixes if fix.commit != undone.commit)][:MAX_PAST_FIXES] if undone else fixes
    )


def _bearing(finding: Finding, fixes: Sequence[PastFix], evidence: _Evidence) -> list[PastFix]:
    """What a warning may name: the fix reverted, else those rewritten, else those near an edit."""
    rewritten = sorted((fix for fix in fixes if fix.lines), key=lambda fix: not fix.is_whole)
    first = evidence.places[0].function
    beside = [fix for fix in fixes if first and fix.function == first and fix.commit in evidence.near]
    return list(fixes[:1]) if finding.undone else (rewritten or beside)[:MAX_BEARING]


def _telling(bearing: Sequence[PastFix]) -> PastFix | None:
    """A fix whose test the change touches says most, and after that one with a test to run."""

    def states(fix: PastFix) -> set[str]:
        return {test.state for test in fix.tests or () if test.case and test.is_guard}

    # A fix that the change only comes near is worth a line if it is recent, or leads to a test.
    bearing = [
        fix
        for fix in bearing
        if fix.overlap == "lines" or fix.days_ago < 365 or states(fix) & {"kept", "edited"}
    ]
    return max(
        bearing,
        key=lambda fix: (bool(states(fix) & {"edited", "removed"}), "kept" in states(fix)),
        default=None,
    )


def _explanations(
    suite: Suite, shown: Sequence[tuple[Finding, ChangeSubject]], ran: Mapping[str, Ran]
) -> dict[str, Explanation]:
    scene, subjects = suite.scene, [subject for _, subject in shown]
    pasts = scene.pasts([subject.file for subject in subjects])
    unseen = FilePast((), (), {}, scene.moment.now)
    evidence = [_evidence(finding, s.file.edit, pasts.get(s.path, unseen)) for finding, s in shown]
    commits = cited(scene, [citations for each in evidence for citations in (each.fixes, each.recent)])
    fixes = [_with_undone(finding.undone, own) for (finding, _), own in zip(shown, commits[::2], strict=True)]
    bearing = list(map(_bearing, [finding for finding, _ in shown], fixes, evidence))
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
    shaps, found = explained(scene, scene.model("change"), subjects), {}
    for index, (subject, shap) in enumerate(zip(subjects, shaps, strict=True)):
        path = subject.path
        own, telling = ([with_tests(fix, path) for fix in listed[index]] for listed in (fixes, bearing))
        found[path] = Explanation(
            shap,
            evidence[index].places,
            own,
            tests[path],
            functions.get(path, ()),
            _telling(telling),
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
