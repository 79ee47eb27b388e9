"""Completes a partial clone (a sparse checkout is one) with only what judging will read."""

from collections.abc import Iterator, Sequence
from posixpath import basename

from sdp_hook import git
from sdp_hook.apps.github.settings import SETTINGS_FILES
from sdp_hook.apps.github.span import Span
from sdp_hook.git.fetching import Remote
from sdp_hook.history.log import IGNORE_REVS, WINDOW
from sdp_hook.sources.languages import language_of


def _rename_candidates(differences: Sequence[git.Difference]) -> list[git.Entry]:
    """git compares their contents, to tell a renamed file from a new one."""
    added = [new for old, new in differences if old.mode == git.ABSENT]
    deleted = [old for old, new in differences if new.mode == git.ABSENT]
    return added + deleted if added and deleted else []


def _fetch_blobs(remote: Remote, entries: Sequence[git.Entry]) -> None:
    remote.fetch_objects(sorted({e.blob for e in entries if e.mode not in (git.ABSENT, git.SUBMODULE)}))


def _rule_files(repository: git.Repository, commits: Sequence[str]) -> Iterator[git.Entry]:
    for commit in commits:
        for entry in git.tree_entries(repository, commit):
            if entry.path in (*SETTINGS_FILES, IGNORE_REVS) or basename(entry.path) == ".gitattributes":
                yield entry


def complete_change(remote: Remote, span: Span) -> None:
    repository = remote.repository
    commits = [commit for commit in {*span, git.find_commit(repository, "HEAD")} if commit]
    remote.fetch_trees(commits)
    changed = git.differences(repository, span.start or git.empty_tree(repository), span.end)
    sources = [entry for pair in changed for entry in pair if language_of(entry.path)]
    _fetch_blobs(remote, [*sources, *_rename_candidates(changed), *_rule_files(repository, commits)])


def complete_history(remote: Remote, span: Span) -> None:
    repository = remote.repository
    graph = git.commit_graph(repository, span.end, git.commit_time(repository, span.end) - WINDOW)
    parents = {commit: facts.parents[0] for commit, facts in graph.items() if facts.parents}
    remote.fetch_trees([*graph, *parents.values()])
    if not remote.gave_up:
        changes = git.commit_differences(repository, parents).values()
        _fetch_blobs(remote, [entry for changed in changes for entry in _rename_candidates(changed)])
