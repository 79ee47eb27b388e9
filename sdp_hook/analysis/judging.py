"""Judges changes. What only a warning needs is imported when there is one."""

from collections.abc import Iterator, Mapping, Sequence

from sdp_hook import git
from sdp_hook.analysis.places import simplified_in
from sdp_hook.analysis.run import Run, Scene, scene_at
from sdp_hook.analysis.scoring import in_order, report_of, scored
from sdp_hook.analysis.verdict import verdict_on
from sdp_hook.diff import proposals
from sdp_hook.diff.changes import Change, FileEdit, read_change, read_changes
from sdp_hook.diff.shortening import shortened_in
from sdp_hook.features.subjects import ChangeSubject
from sdp_hook.history.past import Past
from sdp_hook.history.titles import title_of
from sdp_hook.report import ChangeFacts, Finding, PastFix, Report, is_within
from sdp_hook.sources.languages import language_of
from sdp_hook.support.wording import counted

COMMITS_AT_ONCE = 500


def _undone(scene: Scene, files: Sequence[FileEdit]) -> dict[str, PastFix]:
    if not any(map(shortened_in, files)):
        return {}
    from sdp_hook.analysis.undoing import undone_fixes

    return undone_fixes(scene, files)


def _findings(scene: Scene, subjects: Sequence[ChangeSubject]) -> list[Finding]:
    undone = _undone(scene, [subject.file for subject in subjects])

    def facts(subject: ChangeSubject) -> ChangeFacts:
        path, old_path, edit = subject.file
        sizes = len(edit.added), len(edit.removed)
        return ChangeFacts(
            old_path, edit.before.metrics, *sizes, 0, undone.get(path), False, simplified_in(edit)
        )

    pairs = zip(scored(scene, scene.model("change"), subjects), subjects, strict=True)
    return [finding._replace(change=facts(subject)) for finding, subject in pairs]


def _on_deleted(run: Run, proposal: proposals.Proposal) -> list[str]:
    """Having nothing to judge must not read as if no source had changed."""
    gone = (old.path for new, old, _ in proposal.versions if new.mode == git.ABSENT and language_of(old.path))
    count = sum(is_within(path, run.scopes) and run.workspace.selection.admits(path) for path in gone)
    return [f"Deleted, and so given no score: {counted(count, 'source file')}."] if count else []


def _judged(run: Run, proposal: proposals.Proposal, change: Change, past: Past) -> Report:
    """The whole change is read whatever the scopes, so that no score depends on which paths were named."""
    base, commit, _ = proposal.moment
    skipped = [item for item in change.skipped if is_within(item.path, run.scopes)]
    files = [file for file in change.files if is_within(file.path, run.scopes)]
    if not files:
        verdict = verdict_on(run.workspace, proposal, run.scopes)
        report = Report("change", commit, "none", [], skipped, verdict=verdict, view=run.view, base=base)
        return report._replace(notes=_on_deleted(run, proposal))

    scene = scene_at(run, proposal.moment, past)
    subjects = {file.path: ChangeSubject(file, change, scene.lookup.history) for file in files}
    findings = in_order(_findings(scene, list(subjects.values())), run.view)
    if any(finding.is_worth_showing(run.view.lowest) for finding in findings):
        from sdp_hook.analysis.warnings import with_explanations

        findings = with_explanations(scene, proposal, findings, subjects)
    model = scene.model("change")
    report = report_of(scene, "change", model, findings, skipped)
    return report._replace(
        verdict=verdict_on(run.workspace, proposal, run.scopes, findings, model), base=base
    )


def judge_proposal(run: Run, proposal: proposals.Proposal, past: Past | None = None) -> Report:
    base, _, now = proposal.moment
    change = read_change(run.workspace, proposal.versions)
    return _judged(run, proposal, change, past or Past(run.workspace, base, now))


def judge_each(run: Run, commits: Mapping[str, git.Commit]) -> Iterator[Report]:
    """A run of first-parent commits, oldest first. Their history is read once."""
    repository, names = run.workspace.require_repository(), list(commits)
    earliest = min((commit.time for commit in commits.values()), default=0)
    past = Past(run.workspace, names[-1] if names else None, earliest)
    for start in range(0, len(names), COMMITS_AT_ONCE):
        batch = {name: commits[name] for name in names[start : start + COMMITS_AT_ONCE]}
        proposed = proposals.each_of(repository, batch)
        changes = read_changes(run.workspace, [proposal.versions for proposal in proposed])
        for commit, proposal, change in zip(batch.values(), proposed, changes, strict=True):
            yield _judged(run, proposal, change, past)._replace(subject=title_of(commit.message))
