"""Judges changes."""

from collections.abc import Iterator, Mapping

from sdp_hook import git
from sdp_hook.analysis.places import place_in_change
from sdp_hook.analysis.scoring import Candidate, Run, scored_report
from sdp_hook.diff import proposals
from sdp_hook.diff.changes import read_change
from sdp_hook.features.subjects import ChangeSubject
from sdp_hook.history.past import Past
from sdp_hook.report import ChangeFacts, Report, is_within


def _candidate(subject: ChangeSubject) -> Candidate:
    path, old_path, edit = subject.file
    return Candidate(
        path,
        subject,
        lambda _: place_in_change(edit, is_new=old_path is None),
        ChangeFacts(old_path, edit.before.metrics, len(edit.added), len(edit.removed)),
    )


def judge_proposal(run: Run, proposal: proposals.Proposal, past: Past | None = None) -> Report:
    base, commit, now = proposal.moment
    # The whole change is read whatever the scopes, so that no score depends on which paths were named.
    change = read_change(run.workspace, proposal.versions)
    skipped = [item for item in change.skipped if is_within(item.path, run.scopes)]
    files = [file for file in change.files if is_within(file.path, run.scopes)]
    if not files:
        return Report("change", commit, "none", [], skipped)
    lookup = (past or Past(run.workspace, base, now)).after(base, now, commit)
    candidates = [_candidate(ChangeSubject(file, change, lookup.history)) for file in files]
    return scored_report(run, "change", commit, lookup, candidates, skipped)


def judge_each(run: Run, commits: Mapping[str, git.Commit]) -> Iterator[Report]:
    """A run of first-parent commits, oldest first. Their history is read once."""
    repository = run.workspace.require_repository()
    past = Past(
        run.workspace, next(reversed(list(commits)), None), min((c.time for c in commits.values()), default=0)
    )
    for name, commit in commits.items():
        yield judge_proposal(run, proposals.between(repository, commit.first_parent, name, commit.time), past)
