"""Judges changes."""

from collections.abc import Iterator, Mapping, Sequence

from sdp_hook import git
from sdp_hook.analysis.coverage import coverage_of, lines_run
from sdp_hook.analysis.places import simplified_in
from sdp_hook.analysis.run import Run, Scene, scene_at
from sdp_hook.analysis.scoring import in_order, report_of, scored, to_show
from sdp_hook.analysis.undoing import undone_fixes
from sdp_hook.analysis.verdict import is_all_read, verdict_on
from sdp_hook.diff import proposals
from sdp_hook.diff.changes import read_change
from sdp_hook.features.subjects import ChangeSubject
from sdp_hook.history.past import Past
from sdp_hook.history.titles import title_of
from sdp_hook.history.tracing import Tracer
from sdp_hook.report import ChangeFacts, Finding, Report, Verdict, is_within


def _findings(scene: Scene, subjects: Sequence[ChangeSubject]) -> list[Finding]:
    undone = undone_fixes(scene, [subject.file for subject in subjects])

    def facts(subject: ChangeSubject) -> ChangeFacts:
        path, old_path, edit = subject.file
        sizes = len(edit.added), len(edit.removed)
        return ChangeFacts(old_path, edit.before.metrics, *sizes, undone.get(path), simplified_in(edit))

    pairs = zip(scored(scene.model("change"), subjects), subjects, strict=True)
    return [finding._replace(change=facts(subject)) for finding, subject in pairs]


def _explained(
    scene: Scene,
    proposal: proposals.Proposal,
    findings: Sequence[Finding],
    subjects: Mapping[str, ChangeSubject],
) -> list[Finding]:
    from sdp_hook.analysis.warnings import explain_changes

    run = scene.run
    blobs = {
        versions.new.path: versions.new.blob
        for versions in proposal.versions
        if versions.new.path in subjects
    }
    ran = lines_run(run, blobs, proposal.moment.commit)
    findings = [
        f._replace(
            coverage=coverage_of(ran.get(f.path), (line.number for line in subjects[f.path].file.edit.added))
        )
        for f in findings
    ]
    findings = in_order(findings, run.view)
    shown = [(finding, subjects[finding.path]) for finding in to_show(findings, run.view)]
    explanations = explain_changes(scene, shown, proposal.versions, ran) if shown else {}
    return [finding._replace(explanation=explanations.get(finding.path)) for finding in findings]


def judge_proposal(run: Run, proposal: proposals.Proposal, tracer: Tracer | None = None) -> Report:
    base, commit, now = proposal.moment
    # The whole change is read whatever the scopes, so that no score depends on which paths were named.
    change = read_change(run.workspace, proposal.versions)
    skipped = [item for item in change.skipped if is_within(item.path, run.scopes)]
    files = [file for file in change.files if is_within(file.path, run.scopes)]
    if not files:
        verdict = Verdict(0.0, "skim" if is_all_read(skipped) else "normal")
        return Report("change", commit, "none", [], skipped, verdict=verdict, view=run.view, base=base)

    scene = scene_at(run, proposal.moment, tracer or Tracer(Past(run.workspace, base, now)))
    subjects = {file.path: ChangeSubject(file, change, scene.lookup.history) for file in files}
    findings = in_order(_findings(scene, list(subjects.values())), run.view)
    if any(finding.is_worth_showing(run.view.lowest) for finding in findings):
        findings = _explained(scene, proposal, findings, subjects)
    model = scene.model("change")
    report = report_of(scene, "change", model, findings, skipped)
    return report._replace(verdict=verdict_on(model, findings, skipped), base=base)


def judge_each(run: Run, commits: Mapping[str, git.Commit]) -> Iterator[Report]:
    """A run of first-parent commits, oldest first. Their history is read once."""
    repository, names = run.workspace.require_repository(), list(commits)
    earliest = min((commit.time for commit in commits.values()), default=0)
    tracer = Tracer(Past(run.workspace, names[-1] if names else None, earliest))
    messages = git.commit_messages(repository, names)
    for name, commit in commits.items():
        report = judge_proposal(
            run, proposals.between(repository, commit.first_parent, name, commit.time), tracer
        )
        yield report._replace(subject=title_of(messages[name]))
