"""Fetches what a shallow or partial clone lacks of the past, and no more than judging will read."""

from collections.abc import Collection, Sequence

from sdp_hook import git
from sdp_hook.diff.proposals import Moment
from sdp_hook.git.fetching import Remote, is_partial, rename_candidates
from sdp_hook.history.evidence import blobs_to_read
from sdp_hook.history.ignored import IGNORE_REVS
from sdp_hook.history.log import SWEEPING, cut_at, window_start
from sdp_hook.history.past import Past
from sdp_hook.history.records import Portion
from sdp_hook.sources.languages import may_be_source
from sdp_hook.sources.workspace import Workspace


def complete_history(remote: Remote, start: str | None, end: str) -> None:
    """Fetches the commits before a change, as far back as we read, so that scores equal a full clone's."""
    repository = remote.repository
    since = window_start(git.commit_time(repository, end))
    tips = [commit for commit in (start, end) if commit]
    remote.deepen(tips, lambda: all(cut_at(repository, tip, since) is None for tip in tips))
    if not is_partial(repository):
        return
    remote.fetch_blobs([entry for tip in tips for entry in git.tree_entries(repository, tip, [IGNORE_REVS])])
    graph = git.commit_graph(repository, end, since)
    parents = {commit: facts.parents[0] for commit, facts in graph.items() if facts.parents}
    remote.fetch_trees([*graph, *parents.values()])
    if not remote.gave_up:
        changes = git.commit_differences(repository, parents).values()
        needed = ([*rename_candidates(changed), *blobs_to_read(changed)] for changed in changes)
        remote.fetch_blobs([entry for entries in needed for entry in entries])


class _PatchFetcher:
    """Only a patch tells which files its lines came from, so following them may take several fetches."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._swept: set[str] = set()

    def _entries(self, portions: Sequence[Portion]) -> list[git.Entry]:
        parents = {portion.commit: portion.parent for portion in portions}
        changes = git.commit_differences(
            self._remote.repository, parents, lambda path, _: may_be_source(path)
        )
        return [entry for changed in changes.values() for pair in changed for entry in pair]

    def fetch(self, portions: Sequence[Portion]) -> None:
        narrow = [portion for portion in portions if not portion.is_sweeping]
        sweeping = [portion for portion in portions if portion.is_sweeping]
        self._swept.update(*(portion.paths for portion in sweeping))
        # git is asked for many paths by their extensions, and then reads other files too.
        swept = [e for e in self._entries(sweeping) if e.path in self._swept or len(self._swept) > SWEEPING]
        self._remote.fetch_blobs([*self._entries(narrow), *swept])


def complete_patches(remote: Remote, workspace: Workspace, moment: Moment, paths: Collection[str]) -> None:
    """Fetches what tells which fixes wrote the files' lines. Judging then finds it in the cache."""
    past = Past(workspace, moment.base, moment.now, _PatchFetcher(remote).fetch)
    past.lines(paths, moment)
