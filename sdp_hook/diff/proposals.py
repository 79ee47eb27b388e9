"""Which change is meant: what is staged, a branch against its base, or each of a run of commits.

This only asks git. A commit that touches no source is settled here, before any reader or model is imported.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.git.commits import head_and_time
from sdp_hook.git.pushes import newest_published
from sdp_hook.git.versions import Versions, committed_versions, staged_versions
from sdp_hook.sources.languages import may_be_source
from sdp_hook.sources.work_tree import work_tree_versions


class Moment(NamedTuple):
    base: str | None  # history is read up to here; None before the first commit
    commit: str | None  # None for uncommitted work
    now: int


class Proposal(NamedTuple):
    moment: Moment
    versions: Sequence[Versions]  # of every changed file, source or not

    @property
    def touches_source(self) -> bool:
        return any(may_be_source(new.path) or may_be_source(old.path) for new, old, _ in self.versions)


def staged(repository: git.Repository) -> Proposal:
    head, now = head_and_time(repository)
    listed = staged_versions(repository, head or git.empty_tree(repository))
    # git lists a file in conflict as deleted.
    if any(versions.new.mode == git.ABSENT for versions in listed):
        for path in filter(may_be_source, git.unmerged_paths(repository)):
            raise SdpError(f"{path} has an unresolved conflict: resolve it and git add it first")
    return Proposal(Moment(head, None, now), listed)


def uncommitted(repository: git.Repository) -> Proposal:
    """Staged, unstaged and untracked work alike."""
    head, now = head_and_time(repository)
    return Proposal(
        Moment(head, None, now), work_tree_versions(repository, head or git.empty_tree(repository))
    )


def branch(repository: git.Repository, base: str, head: str | None) -> Proposal:
    """From the merge base to `head`, or to the work tree."""
    tip = git.require_commit(repository, head or "HEAD")
    start = git.merge_base(repository, git.require_commit(repository, base), tip)
    if start is None:
        is_shallow = git.shallow_commits(repository)
        remedy = "; this clone is shallow, so fetch more (fetch-depth: 0)" if is_shallow else ""
        raise SdpError(f"{base} and {head or 'HEAD'} have no commit in common{remedy}")
    listed = committed_versions(repository, start, tip) if head else work_tree_versions(repository, start)
    return Proposal(Moment(start, tip if head else None, git.commit_time(repository, tip)), listed)


def _require_parents(repository: git.Repository, commits: Iterable[str]) -> None:
    for commit in filter(git.shallow_commits(repository).__contains__, commits):
        raise SdpError(f"this shallow clone lacks the parent of {commit[:12]}: run git fetch --unshallow")


def between(repository: git.Repository, base: str | None, commit: str, now: int | None = None) -> Proposal:
    """With no base, the commit is a first one."""
    _require_parents(repository, [commit])
    moment = Moment(base, commit, git.commit_time(repository, commit) if now is None else now)
    return Proposal(moment, committed_versions(repository, base or git.empty_tree(repository), commit))


def pushed(repository: git.Repository, tip: str, remote_tip: str | None) -> Proposal:
    """With nothing published, the whole history is being pushed. That is old code, so only the tip counts."""
    if base := newest_published(repository, tip, remote_tip):
        return branch(repository, base, tip)
    return between(repository, git.find_commit(repository, f"{tip}^"), tip)


def each_of(repository: git.Repository, commits: Mapping[str, git.Commit]) -> list[Proposal]:
    """Each commit against its first parent."""
    _require_parents(repository, commits)
    changed = git.commit_differences(repository, {name: c.first_parent for name, c in commits.items()})
    return [
        Proposal(Moment(c.first_parent, name, c.time), [Versions(new, old) for old, new in changed[name]])
        for name, c in commits.items()
    ]


def commits_in(repository: git.Repository, span: str) -> dict[str, git.Commit]:
    """The first-parent commits of `A..B`, oldest first."""
    start, dots, end = span.partition("..")
    if not dots or end.startswith("."):
        raise SdpError(f"--commits takes a range such as HEAD~10..HEAD, not {span!r}")
    start, end = (git.require_commit(repository, name or "HEAD") for name in (start, end))
    return git.first_parent_commits(repository, start, end)
