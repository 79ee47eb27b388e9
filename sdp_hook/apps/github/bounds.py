"""Finds where an event's change starts and ends, fetching what a shallow or partial checkout lacks."""

from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.apps.github.event import Event
from sdp_hook.errors import SdpError
from sdp_hook.git.fetching import Remote, rename_candidates
from sdp_hook.sources.languages import may_be_source
from sdp_hook.sources.work_tree import is_rule_file


class Bounds(NamedTuple):
    start: str | None  # the merge base; None if the change is a first commit
    end: str  # the head, or GitHub's trial merge if only that can be compared with the base
    base: str | None
    head: str


def _fetch_missing(remote: Remote, commits: Sequence[str]) -> None:
    if missing := [commit for commit in commits if not git.find_commit(remote.repository, commit)]:
        remote.fetch(missing, *(["--depth=32"] if git.shallow_commits(remote.repository) else []))


def _sides_are_whole(repository: git.Repository, base: str, head: str) -> bool:
    """Otherwise a nearer merge base may hide behind the cut."""
    either_side = git.commits_on_either_side(repository, base, head)
    return git.shallow_commits(repository).isdisjoint(either_side)


def _trial_merge(repository: git.Repository, event: Event) -> tuple[str, str] | None:
    """GitHub's merge of the pull request, and the base that it used, which may be newer than the event's."""
    merge = event.merge and git.find_commit(repository, event.merge)
    parents = git.named_parents(repository, merge) if merge else []
    return (merge, parents[0]) if merge and parents[1:] == [event.head] else None


def _no_base(remote: Remote) -> SdpError:
    cause = remote.failures[-1] if remote.gave_up else "it shares no commit with the head"
    return SdpError(f"cannot find the base of this change ({cause}): give actions/checkout fetch-depth: 0")


def _require(remote: Remote, commit: str | None) -> str:
    if not (found := commit and git.find_commit(remote.repository, commit)):
        raise _no_base(remote)
    return found


def _last_commit(remote: Remote, head: str) -> Bounds:
    _fetch_missing(remote, [head])
    head = _require(remote, head)
    remote.deepen([head], lambda: head not in git.shallow_commits(remote.repository))
    parent = next(
        (_require(remote, parent) for parent in git.named_parents(remote.repository, head)[:1]), None
    )
    return Bounds(parent, head, parent, head)


def _base_commit(remote: Remote, base: str) -> str:
    if not base.startswith("refs/heads/"):
        return base
    tracking = base.replace("refs/heads/", "refs/remotes/origin/", 1)
    if not (tip := git.find_commit(remote.repository, tracking) or remote.tip(base)):
        raise _no_base(remote)
    return tip


def find_bounds(remote: Remote, event: Event) -> Bounds:
    assert event.head
    if event.base is None:
        return _last_commit(remote, event.head)
    repository = remote.repository
    trial = _trial_merge(repository, event)
    base = trial[1] if trial else _base_commit(remote, event.base)
    _fetch_missing(remote, [base, event.head])
    base, head = _require(remote, base), _require(remote, event.head)
    remote.deepen([base, head], lambda: _sides_are_whole(repository, base, head))
    start = git.merge_base(repository, base, head)
    if trial and not (start and _sides_are_whole(repository, base, head)):
        return Bounds(base, trial[0], base, head)
    if start is None:
        raise _no_base(remote)
    return Bounds(start, head, base, head)


def complete_change(remote: Remote, bounds: Bounds) -> None:
    """Fetches into a partial clone (a sparse checkout is one) the files that judging the change reads."""
    repository = remote.repository
    commits = [commit for commit in {*bounds, git.find_commit(repository, "HEAD")} if commit]
    remote.fetch_trees(commits)
    changed = git.differences(repository, bounds.start or git.empty_tree(repository), bounds.end)
    sources = [entry for pair in changed for entry in pair if may_be_source(entry.path)]
    # Coverage is matched with the checkout's version of each file, and lines are numbered as in the head's.
    paths = {entry.path for entry in sources}
    entries = (entry for commit in commits for entry in git.tree_entries(repository, commit))
    wanted = [entry for entry in entries if entry.path in paths or is_rule_file(entry.path)]
    remote.fetch_blobs([*sources, *wanted, *rename_candidates(changed)])
