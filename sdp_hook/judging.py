"""Judges changes: what is staged, a branch against its base, or each of a run of commits.

Much is imported late here. For a commit that touches no source, imports are nearly all of the hook's time.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.languages import language_of
from sdp_hook.report import Report, View
from sdp_hook.versions import Versions, committed_versions, staged_versions
from sdp_hook.workspace import Workspace, is_within

if TYPE_CHECKING:
    from sdp_hook.history.past import Past


class Moment(NamedTuple):
    base: str | None  # history is read up to here; None before the first commit
    commit: str | None  # None for uncommitted work
    now: int


def _judge(
    workspace: Workspace,
    listed: Sequence[Versions],
    moment: Moment,
    scopes: frozenset[str],
    view: View,
    past: "Past | None" = None,
) -> Report:
    if not any(language_of(versions.new.path) for versions in listed):
        return Report("change", moment.commit, "none", [], [])
    from sdp_hook.changes import read_change

    # The whole change is read whatever the scopes, so that no score depends on which paths were named.
    change = read_change(workspace, listed)
    skipped = [item for item in change.skipped if is_within(item.path, scopes)]
    if not any(is_within(file.path, scopes) for file in change.files):
        return Report("change", moment.commit, "none", [], skipped)

    from sdp_hook.change_candidates import change_candidates
    from sdp_hook.history.past import Past
    from sdp_hook.scoring import Scorer

    lookup = (past or Past(workspace, moment.base, moment.now)).after(moment.base, moment.now, moment.commit)
    candidates = [c for c in change_candidates(change, lookup.history) if is_within(c.path, scopes)]
    return Scorer(workspace, view).report("change", moment.commit, lookup, candidates, skipped)


def judge_staged(workspace: Workspace, scopes: frozenset[str], view: View) -> Report:
    repository = workspace.require_repository()
    head = git.find_commit(repository, "HEAD")
    listed = staged_versions(repository, head or git.empty_tree(repository))
    moment = Moment(head, None, git.commit_time(repository, head) if head else 0)
    return _judge(workspace, listed, moment, scopes, view)


def judge_branch(
    workspace: Workspace, base: str, head: str | None, scopes: frozenset[str], view: View
) -> Report:
    """From the merge base to `head`, or to the work tree."""
    from sdp_hook.changes import work_tree_versions

    repository = workspace.require_repository()
    tip = git.require_commit(repository, head or "HEAD")
    start = git.merge_base(repository, git.require_commit(repository, base), tip)
    if start is None:
        remedy = (
            "; this clone is shallow, so fetch more (fetch-depth: 0)"
            if git.shallow_commits(repository)
            else ""
        )
        raise SdpError(f"{base} and {head or 'HEAD'} have no commit in common{remedy}")
    listed = committed_versions(repository, start, tip) if head else work_tree_versions(repository, start)
    moment = Moment(start, tip if head else None, git.commit_time(repository, tip))
    return _judge(workspace, listed, moment, scopes, view)


def judge_commits(workspace: Workspace, span: str, scopes: frozenset[str], view: View) -> Iterator[Report]:
    """Each first-parent commit of `A..B`, oldest first."""
    from sdp_hook.history.past import Past

    repository = workspace.require_repository()
    start, dots, end = span.partition("..")
    if not dots or end.startswith("."):
        raise SdpError(f"--commits takes a range such as HEAD~10..HEAD, not {span!r}")
    start, end = (git.require_commit(repository, name or "HEAD") for name in (start, end))
    listing = repository.run(
        "rev-list", "--first-parent", "--reverse", "--timestamp", "--parents", end, f"^{start}", "--"
    )
    moments = [
        Moment(next(iter(parents), None), commit, int(time))
        for time, commit, *parents in map(str.split, listing.splitlines())
    ]
    past = Past(workspace, end, min((moment.now for moment in moments), default=0))
    for moment in moments:
        yield judge_commit(workspace, moment, scopes, view, past)


def judge_commit(
    workspace: Workspace, moment: Moment, scopes: frozenset[str], view: View, past: "Past | None" = None
) -> Report:
    repository = workspace.require_repository()
    assert moment.commit
    if moment.commit in git.shallow_commits(repository):
        raise SdpError(
            f"this shallow clone lacks the parent of {moment.commit[:12]}: run git fetch --unshallow"
        )
    listed = committed_versions(repository, moment.base or git.empty_tree(repository), moment.commit)
    return _judge(workspace, listed, moment, scopes, view, past)
