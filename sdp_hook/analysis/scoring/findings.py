"""Scores files, puts them in order, and says which will be shown."""

from collections.abc import Sequence

from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.scoring.remembering import risks_of
from sdp_hook.features.registry import extract
from sdp_hook.features.subjects import ChangeSubject, FileSubject
from sdp_hook.model.card import Model
from sdp_hook.report import Finding, Mode, Report, View
from sdp_hook.skipped import Skipped


def scored(scene: Scene, model: Model, subjects: Sequence[FileSubject | ChangeSubject]) -> list[Finding]:
    rows = [extract(subject, model.features) for subject in subjects]
    return [
        Finding(each.path, each.measurement.language, risk, model.level(risk), each.measurement.metrics)
        for each, risk in zip(subjects, risks_of(scene.run.workspace.cache, model, rows), strict=True)
    ]


def in_order(findings: Sequence[Finding], view: View) -> list[Finding]:
    def key(finding: Finding) -> tuple[float, str]:
        kind = "change" if finding.change else "file"
        return view.rank(finding.risk, finding.lines_to_review, finding.coverage, kind), finding.path

    return sorted(findings, key=key)


def to_show(findings: Sequence[Finding], view: View) -> list[Finding]:
    """A change that undoes a fix is shown even below the top."""
    worthy = [finding for finding in findings if finding.is_worth_showing(view.lowest)]
    top = len(worthy) if view.top is None else view.top
    return [finding for index, finding in enumerate(worthy) if index < top or finding.undone]


def report_of(
    scene: Scene, mode: Mode, model: Model, findings: Sequence[Finding], skipped: Sequence[Skipped]
) -> Report:
    run = scene.run
    notes = run.models.notes_on(model)
    if unseen := sorted({finding.language for finding in findings} - set(model.languages)):
        notes.append(f"Unvalidated for {', '.join(unseen)}: the model was tested on no such code.")
    return Report(
        mode,
        scene.moment.commit if mode == "change" else scene.moment.base,
        scene.lookup.state,
        findings,
        sorted(skipped),
        model.fix_rates,
        notes,
        view=run.view,
        thresholds=model.thresholds,
        repository=run.workspace.root.name,
        has_coverage=bool(run.workspace.settings.coverage),
        untested_from=run.workspace.settings.untested_from,
    )


def with_history(scene: Scene, report: Report) -> Report:
    """Says how much of the past the report rests on, which is known once every patch has been asked for."""
    past, lookup = scene.past, scene.past.qualified(scene.lookup)
    notes = list(lookup.notes) if report.files or lookup.state == "partial" else []
    # A hook would repeat this advice on every commit, and so would a run of commits.
    is_read = report.files and past.workspace.repository and lookup.state != "shallow"
    if is_read and past.tip == scene.moment.base and not scene.run.view.is_hook:
        from sdp_hook.history.ticket_note import LATEST_LANDINGS, ticket_notes

        notes += ticket_notes(past.workspace, past.latest_landings(LATEST_LANDINGS))
    return report._replace(history=lookup.state, notes=[*notes, *report.notes])
