"""Completes a partial clone (a sparse checkout is one) with only what judging will read."""

from collections.abc import Collection, Sequence

from sdp_hook import git
from sdp_hook.apps.github.span import Span
from sdp_hook.diff.proposals import Moment
from sdp_hook.git.fetching import Remote
from sdp_hook.history.activity import SWEEPING
from sdp_hook.history.log import IGNORE_REVS, WINDOW
from sdp_hook.history.past import Past
from sdp_hook.history.replay import Request
from sdp_hook.sources.languages import may_be_source
from sdp_hook.sources.work_tree import is_rule_file
from sdp_hook.sources.workspace import Workspace


def _rename_candidates(differences: Sequence[git.Difference]) -> list[git.Entry]:
    """git compares their contents, to tell a renamed file from a new one."""
    added = [new for old, new in differences if old.mode == git.ABSENT]
    deleted = [old for old, new in differences if new.mode == git.ABSENT]
    return added + deleted if added and deleted else []


def _fetch_blobs(remote: Remote, entries: Sequence[git.Entry]) -> None:
    remote.fetch_objects(sorted({e.blob for e in entries if e.has_blob}))


def complete_change(remote: Remote, span: Span) -> None:
    repository = remote.repository
    commits = [commit for commit in {*span, git.find_commit(repository, "HEAD")} if commit]
    remote.fetch_trees(commits)
    changed = git.differences(repository, span.start or git.empty_tree(repository), span.end)
    sources = [entry for pair in changed for entry in pair if may_be_source(entry.path)]
    # Coverage is matched with the checkout's version of each file, and lines are numbered as in the head's.
    paths = {entry.path for entry in sources}
    entries = (entry for commit in commits for entry in git.tree_entries(repository, commit))
    wanted = [e for e in entries if e.path in paths or is_rule_file(e.path) or e.path == IGNORE_REVS]
    _fetch_blobs(remote, [*sources, *wanted, *_rename_candidates(changed)])


def complete_history(remote: Remote, span: Span) -> None:
    repository = remote.repository
    graph = git.commit_graph(repository, span.end, git.commit_time(repository, span.end) - WINDOW)
    parents = {commit: facts.parents[0] for commit, facts in graph.items() if facts.parents}
    remote.fetch_trees([*graph, *parents.values()])
    if not remote.gave_up:
        changes = git.commit_differences(repository, parents).values()
        _fetch_blobs(remote, [entry for changed in changes for entry in _rename_candidates(changed)])


class _PatchFetcher:
    """Only a patch tells which files its lines came from, so each round of patches takes a fetch."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._swept: set[str] = set()

    def _entries(self, requests: Sequence[Request]) -> list[git.Entry]:
        parents: dict[str, str | None] = {u.commits[0]: None for r in requests for u in r.landing.units}
        parents |= {request.landing.commit: request.landing.parent for request in requests}
        changes = git.commit_differences(
            self._remote.repository, parents, lambda path, _: may_be_source(path)
        )
        return [entry for changed in changes.values() for pair in changed for entry in pair]

    def fetch(self, requests: Sequence[Request]) -> None:
        narrow, sweeping = ([r for r in requests if r.is_sweeping == kind] for kind in (False, True))
        self._swept.update(*(request.paths for request in sweeping))
        # git is asked for many paths by their extensions, and then reads other files too.
        swept = [e for e in self._entries(sweeping) if e.path in self._swept or len(self._swept) > SWEEPING]
        _fetch_blobs(self._remote, [*self._entries(narrow), *swept])


def complete_patches(remote: Remote, workspace: Workspace, moment: Moment, paths: Collection[str]) -> None:
    """Those that tell which fixes wrote the files' lines. Judging then finds them in the cache."""
    past = Past(workspace, moment.base, moment.now, _PatchFetcher(remote).fetch)
    past.lines(paths, moment)
