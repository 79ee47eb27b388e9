"""Explains the changed files that will be shown. A silent hook never comes here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sdp_hook.analysis.coverage import Ran, with_added_coverage
from sdp_hook.analysis.functions import riskiest_first, scored_functions
from sdp_hook.analysis.past_fixes import (
    MAX_PAST_FIXES,
    Citation,
    cited,
    closest,
    fixes_by_function,
    fixes_rewritten,
    recent_work,
)
from sdp_hook.analysis.places import places_in_change
from sdp_hook.analysis.reasons import explained
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.scoring import in_order, to_show
from sdp_hook.analysis.testing.pairing import tests_for
from sdp_hook.diff.edits import Edit
from sdp_hook.diff.matching import matching_lines
from sdp_hook.diff.proposals import Proposal
from sdp_hook.diff.touched import touched_functions
from sdp_hook.features.subjects import ChangeSubject, FileSubject
from sdp_hook.git.versions import Versions
from sdp_hook.history.lines import FilePast
from sdp_hook.report import Explanation, Finding, PastFix, Place, ScoredFunction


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
    if not edit.hunks:
        return _Evidence(places)
    # A commit to several of the functions is cited for the one that is read first.
    rank = {place.function: index for index, place in enumerate(places)}
    order = sorted(range(len(touched)), key=lambda i: rank.get(touched[i].after.qualified_name, len(places)))
    fixes = closest([*rewritten, *(citation for i in order for citation in by_function[i])], past)
    is_close = any(citation.overlap != "file" for citation in fixes)
    return _Evidence(places, fixes, [] if is_close else recent_work(edit, [touched[i] for i in order], past))


def _with_undone(undone: PastFix | None, fixes: list[PastFix]) -> list[PastFix]:
    if undone is None or any(fix.commit == undone.commit for fix in fixes):
        return fixes
    return [*fixes[: MAX_PAST_FIXES - 1], undone]


def _explanations(
    scene: Scene,
    shown: Sequence[tuple[Finding, ChangeSubject]],
    versions: Sequence[Versions],
    ran: Mapping[str, Ran],
) -> dict[str, Explanation]:
    subjects = [subject for _, subject in shown]
    pasts = scene.pasts([subject.file for subject in subjects])
    unseen = FilePast((), (), {}, scene.moment.now)
    evidence = [_evidence(finding, s.file.edit, pasts.get(s.path, unseen)) for finding, s in shown]
    commits = iter(cited(scene, [citations for each in evidence for citations in (each.fixes, each.recent)]))
    tests = tests_for(scene, [subject.file for subject in subjects], versions)
    functions = _functions(scene, subjects, pasts, ran) if scene.run.view.detailed else {}
    shaps = explained(scene, scene.model("change"), subjects)
    found = {}
    for (finding, _), shap, each in zip(shown, shaps, evidence, strict=True):
        path, fixes, recent = finding.path, _with_undone(finding.undone, next(commits)), next(commits)
        found[path] = Explanation(shap, each.places, fixes, tests[path], functions.get(path, ()), *recent)
    return found


def with_explanations(
    scene: Scene,
    proposal: Proposal,
    findings: Sequence[Finding],
    subjects: Mapping[str, ChangeSubject],
) -> list[Finding]:
    run = scene.run
    findings, ran = with_added_coverage(run, proposal, findings, [each.file for each in subjects.values()])
    findings = in_order(findings, run.view)
    shown = [(finding, subjects[finding.path]) for finding in to_show(findings, run.view)]
    explanations = _explanations(scene, shown, proposal.versions, ran) if shown else {}
    return [finding._replace(explanation=explanations.get(finding.path)) for finding in findings]
