"""Completes a partial clone (a sparse checkout is one) with only what judging will read."""

from collections.abc import Iterator, Sequence
from posixpath import basename

from sdp_hook import git
from sdp_hook.github.remote import Remote, has_setting
from sdp_hook.github.settings import SETTINGS_FILES
from sdp_hook.github.span import Span
from sdp_hook.history.log import IGNORE_REVS, WINDOW, commit_graph
from sdp_hook.languages import language_of


def is_partial(repository: git.Repository) -> bool:
    return has_setting(repository, "--get", "remote.origin.promisor")


def _fetch_trees(remote: Remote, commits: Sequence[str]) -> None:
    asked = (
        "rev-list",
        "--objects",
        "--no-walk",
        "--quiet",
        "--missing=print",
        "--filter=blob:none",
        "--stdin",
    )
    listing = remote.repository.run(*asked, stdin="\n".join(commits))
    remote.fetch_objects([line[1:] for line in listing.splitlines() if line.startswith("?")])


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
    _fetch_trees(remote, commits)
    changed = git.differences(repository, span.start or git.empty_tree(repository), span.end)
    sources = [entry for pair in changed for entry in pair if language_of(entry.path)]
    _fetch_blobs(remote, [*sources, *_rename_candidates(changed), *_rule_files(repository, commits)])


def complete_history(remote: Remote, span: Span) -> None:
    repository = remote.repository
    graph = commit_graph(repository, span.end, git.commit_time(repository, span.end) - WINDOW)
    parents = {commit: facts.parents[0] for commit, facts in graph.items() if facts.parents}
    _fetch_trees(remote, [*graph, *parents.values()])
    if not remote.gave_up:
        changes = git.commit_differences(repository, parents).values()
        _fetch_blobs(remote, [entry for changed in changes for entry in _rename_candidates(changed)])
