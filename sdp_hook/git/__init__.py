"""Everything that talks to git. What every run needs is named here; `patches`, `pushes` and `fetching` apart.

Only plumbing commands are used: they ignore a user's display settings, and run no diff driver or filter.
"""

from sdp_hook.git.blobs import Blobs, open_blobs
from sdp_hook.git.commits import (
    Commit,
    commit_graph,
    commit_messages,
    commit_time,
    commits_being_merged,
    commits_on_either_side,
    find_commit,
    first_parent_commits,
    merge_base,
    named_parents,
    require_commit,
    root_commits,
    shallow_commits,
)
from sdp_hook.git.diffs import Difference, commit_differences, differences
from sdp_hook.git.repository import GitError, Repository, find_repository
from sdp_hook.git.trees import (
    ABSENT,
    EXECUTABLE,
    SUBMODULE,
    SYMLINK,
    Entry,
    attributes,
    empty_tree,
    index_entries,
    outside_sparse_checkout,
    tree_entries,
    unmerged_paths,
    work_tree_paths,
)

__all__ = [
    "ABSENT",
    "EXECUTABLE",
    "SUBMODULE",
    "SYMLINK",
    "Blobs",
    "Commit",
    "Difference",
    "Entry",
    "GitError",
    "Repository",
    "attributes",
    "commit_differences",
    "commit_graph",
    "commit_messages",
    "commit_time",
    "commits_being_merged",
    "commits_on_either_side",
    "differences",
    "empty_tree",
    "find_commit",
    "find_repository",
    "first_parent_commits",
    "index_entries",
    "merge_base",
    "named_parents",
    "open_blobs",
    "outside_sparse_checkout",
    "require_commit",
    "root_commits",
    "shallow_commits",
    "tree_entries",
    "unmerged_paths",
    "work_tree_paths",
]
