"""Finds where an event's change starts and ends, fetching what a shallow checkout lacks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.apps.github.event import Event
from sdp_hook.errors import SdpError
from sdp_hook.git.fetching import Remote
from sdp_hook.history.log import covers_window

# Not --shallow-since: at a merge with one old parent it cuts off every parent, and lists commits that it
# never sent, after which git cannot deepen the clone at all.
DEEPER = (*(f"--deepen={count}" for count in (128, 256, 512, 1024, 2048, 4096)), "--unshallow")


class Span(NamedTuple):
    start: str | None  # the merge base; None if the change is a first commit
    end: str  # the head, or GitHub's trial merge if only that can be compared with the base
    base: str | None
    head: str


def _fetch_missing(remote: Remote, commits: Sequence[str]) -> None:
    if missing := [commit for commit in commits if not git.find_commit(remote.repository, commit)]:
        remote.fetch(missing, *(["--depth=32"] if git.shallow_commits(remote.repository) else []))


def _deepen(remote: Remote, tips: Sequence[str], is_enough: Callable[[], bool]) -> None:
    for step in DEEPER:
        if remote.gave_up or not git.shallow_commits(remote.repository) or is_enough():
            return
        remote.fetch(tips, step)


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


def _last_commit(remote: Remote, head: str) -> Span:
    _fetch_missing(remote, [head])
    head = _require(remote, head)
    _deepen(remote, [head], lambda: head not in git.shallow_commits(remote.repository))
    parent = next(
        (_require(remote, parent) for parent in git.named_parents(remote.repository, head)[:1]), None
    )
    return Span(parent, head, parent, head)


def _base_commit(remote: Remote, base: str) -> str:
    if not base.startswith("refs/heads/"):
        return base
    tracking = base.replace("refs/heads/", "refs/remotes/origin/", 1)
    if not (tip := git.find_commit(remote.repository, tracking) or remote.tip(base)):
        raise _no_base(remote)
    return tip


def find_span(remote: Remote, event: Event) -> Span:
    assert event.head
    if event.base is None:
        return _last_commit(remote, event.head)
    repository = remote.repository
    trial = _trial_merge(repository, event)
    base = trial[1] if trial else _base_commit(remote, event.base)
    _fetch_missing(remote, [base, event.head])
    base, head = _require(remote, base), _require(remote, event.head)
    _deepen(remote, [base, head], lambda: _sides_are_whole(repository, base, head))
    start = git.merge_base(repository, base, head)
    if trial and not (start and _sides_are_whole(repository, base, head)):
        return Span(base, trial[0], base, head)
    if start is None:
        raise _no_base(remote)
    return Span(start, head, base, head)


def fetch_history(remote: Remote, span: Span) -> None:
    """As far back as the models read, so that scores equal a full clone's."""
    repository = remote.repository
    now = git.commit_time(repository, span.end)
    tips = [commit for commit in (span.start, span.end) if commit]
    _deepen(remote, tips, lambda: all(covers_window(repository, tip, now) for tip in tips))
