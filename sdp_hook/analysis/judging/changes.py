"""Judges changes. What only a warning needs is imported when there is one."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from sdp_hook import git
from sdp_hook.analysis.contents import Contents, open_contents
from sdp_hook.analysis.fixes.undoing import fixes_by_file, undoing_in
from sdp_hook.analysis.run import Run, Scene, scene_at
from sdp_hook.analysis.scoring.findings import in_order, report_of, scored, with_history
from sdp_hook.analysis.scoring.places import simplified_in
from sdp_hook.analysis.testing.names import may_hold_tests
from sdp_hook.diff import proposals
from sdp_hook.diff.changes import Change, read_change, read_changes
from sdp_hook.features.subjects import ChangeSubject
from sdp_hook.history.past import Lookup, Past
from sdp_hook.history.titles import title_of
from sdp_hook.report import EVERYTHING, ChangeFacts, Finding, Report, Revert, Verdict, is_within
from sdp_hook.sources.languages import language_of
from sdp_hook.support.background import Wait
from sdp_hook.support.wording import counted

if TYPE_CHECKING:
    from sdp_hook.analysis.testing.suite import Suite

COMMITS_AT_ONCE = 500


def _findings(
    scene: Scene, subjects: Sequence[ChangeSubject], reverts: Mapping[str, Revert]
) -> list[Finding]:
    def facts(subject: ChangeSubject) -> ChangeFacts:
        path, old_path, edit = subject.file
        sizes = len(edit.added), len(edit.removed), edit.moved_count
        return ChangeFacts(old_path, edit.before.metrics, *sizes, reverts.get(path), simplified_in(edit))

    pairs = zip(scored(scene, scene.model("change"), subjects), subjects, strict=True)
    return [finding._replace(change=facts(subject)) for finding, subject in pairs]


def _suite(scene: Scene, proposal: proposals.Proposal, contents: Contents) -> "Suite":
    from sdp_hook.analysis.testing.suite import Suite

    return Suite(scene, proposal.versions, contents)


def _with_harm_to_tests(suite: "Suite", change: Change, report: Report) -> Report:
    """A fix that the change reverts is told of once, with whatever happens to its tests."""
    from sdp_hook.analysis.testing.lost import harm_to_tests

    harm = harm_to_tests(suite, change)
    reverted = {finding.undone.commit for finding in report.files if finding.undone}
    return report._replace(
        lost_tests=[each for each in harm.lost if each.fix.commit not in reverted],
        weakenings=[*report.weakenings, *harm.weakenings],
    )


def _on_deleted(run: Run, proposal: proposals.Proposal) -> list[str]:
    """Having nothing to judge must not read as if no source had changed."""
    gone = (old.path for new, old, _ in proposal.versions if new.mode == git.ABSENT and language_of(old.path))
    count = sum(is_within(path, run.scopes) and run.workspace.selection.admits(path) for path in gone)
    return [f"Deleted, and so given no score: {counted(count, 'source file')}."] if count else []


def _judged(run: Run, proposal: proposals.Proposal, change: Change, past: Past, contents: Contents) -> Report:
    """The whole change is read whatever the scopes, so that no score depends on which paths were named."""
    base, commit, _ = proposal.moment
    skipped = [item for item in change.skipped if is_within(item.path, run.scopes)]
    files = [file for file in change.files if is_within(file.path, run.scopes)]
    scene = (
        scene_at(run, proposal.moment, past)
        if files
        else Scene(run, proposal.moment, past, Lookup(None, "none"))
    )
    subjects = {file.path: ChangeSubject(file, change, scene.lookup.history) for file in files}
    reverts, weakenings = undoing_in(scene, contents, change.files, proposal.versions)
    if files:
        findings = in_order(_findings(scene, list(subjects.values()), reverts), run.view)
        report = report_of(scene, "change", scene.model("change"), findings, skipped)
    else:
        report = Report(
            "change", commit, "none", [], skipped, notes=_on_deleted(run, proposal), view=run.view
        )
    report = report._replace(base=base, weakenings=[each for each in weakenings if each.path in subjects])
    suite = cache(partial(_suite, scene, proposal, contents))
    if any(old.is_file and may_hold_tests(old.path) for _, old, _ in proposal.versions):
        report = _with_harm_to_tests(suite(), change, report)
    if run.view.lists_tests or any(finding.is_worth_showing(run.view.lowest) for finding in report.files):
        from sdp_hook.analysis.judging.warnings import with_explanations

        report = with_explanations(suite(), proposal, report, change)
    elif run.view.is_hook and not report.undoes_a_fix:
        return report
    from sdp_hook.analysis.judging.verdict import verdict_on

    versions = [each for each in proposal.versions if is_within(each.new.path, run.scopes)]
    verdict = verdict_on(scene, versions, files, report)
    return with_history(scene, report._replace(verdict=verdict))


def _judged_alone(
    run: Run, proposal: proposals.Proposal, past: Past | None = None, wait: Wait = tuple
) -> Report:
    base, _, now = proposal.moment
    workspace, past = run.workspace, past or Past(run.workspace, base, now)

    def read_the_past_first() -> None:
        edited = (old.path for _, old, _ in proposal.versions if old.is_file)
        fixes_by_file(past, proposal.moment, list(filter(workspace.selection.admits, edited)))
        wait()

    change = read_change(workspace, proposal.versions, read_the_past_first)
    with open_contents(workspace.require_repository()) as contents:
        return _judged(run, proposal, change, past, contents)


def _with_dropped_fixes(run: Run, proposal: proposals.Proposal, report: Report) -> Report:
    """Adds the files in which a merge's resolution reverts a fix that only one side had."""
    from sdp_hook.analysis.judging.merges import sides_of_merge

    repository, dropped = run.workspace.require_repository(), {}
    for side, fork in sides_of_merge(repository, proposal.moment):
        for finding in _judged_alone(
            run._replace(scopes=EVERYTHING if run.view.is_hook else run.scopes), side
        ).files:
            if (fix := finding.undone) and git.merge_base(repository, fix.commit, fork) != fix.commit:
                dropped[finding.path] = finding
    if not dropped or report.undoes_a_fix:
        return report
    files = in_order([*dropped.values(), *(f for f in report.files if f.path not in dropped)], run.view)
    risk = max(report.verdict.risk if report.verdict else 0, *(finding.risk for finding in files))
    return report._replace(files=files, verdict=Verdict(risk, "careful", ["reverts a fix"]))


def judge_proposal(run: Run, proposal: proposals.Proposal, past: Past | None, wait: Wait) -> Report:
    """`wait` returns once whatever was begun of the measuring is done."""
    report = _judged_alone(run, proposal, past, wait)
    is_merging = git.commits_being_merged(run.workspace.require_repository())
    return _with_dropped_fixes(run, proposal, report) if is_merging else report


def judge_each(run: Run, commits: Mapping[str, git.Commit]) -> Iterator[Report]:
    """A run of first-parent commits, oldest first. Their history is read once."""
    repository, names = run.workspace.require_repository(), list(commits)
    earliest = min((commit.time for commit in commits.values()), default=0)
    past = Past(run.workspace, names[-1] if names else None, earliest)
    for start in range(0, len(names), COMMITS_AT_ONCE):
        batch = {name: commits[name] for name in names[start : start + COMMITS_AT_ONCE]}
        proposed = proposals.each_of(repository, batch)
        changes = read_changes(run.workspace, [proposal.versions for proposal in proposed])
        with open_contents(repository) as contents:
            for commit, proposal, change in zip(batch.values(), proposed, changes, strict=True):
                yield _judged(run, proposal, change, past, contents)._replace(
                    subject=title_of(commit.message)
                )
