"""Which of the repository's worktrees a question is about. An agent may move to one after we have started."""

import os
from pathlib import Path
from typing import NamedTuple

from sdp_hook import api, git
from sdp_hook.errors import SdpError
from sdp_hook.git.trees import worktree_roots
from sdp_hook.sources.workspace import Workspace


class Folder(NamedTuple):
    workspace: Workspace
    path: Path  # what was asked about, which is in this worktree
    others: list[Path]  # the repository's other worktrees


def open_folder(served: git.Repository, folder: str, path: str) -> Folder:
    """`path` starts at `folder`, which starts at the served root. Either may be absolute."""
    asked, roots = served.root / folder / path, {served.root, *worktree_roots(served)}
    real = Path(os.path.realpath(asked))
    root = next((parent for parent in (real, *real.parents) if parent in roots), served.root)
    # An agent has no gate to pass, and a process with threads must not fork workers.
    workspace = api.open_workspace([root], api.Options(fail_on="never", jobs=1))
    repository = workspace.repository
    if repository is None or (repository.root, repository.common_dir) != (root, served.common_dir):
        raise SdpError(f"{root} is no longer a repository, or a worktree of this one")
    # Before anything else looks at the path, so that no answer tells what exists outside.
    inside = Path(workspace.relative(asked))
    if ".git" in inside.as_posix().lower().split("/"):
        raise SdpError(f"{path} is in git's own folder")
    for each in (inside, *inside.parents)[:-1]:
        if os.path.lexists(root / each / ".git") and not (root / each).is_symlink():
            raise SdpError(f"{each.as_posix()} is another repository: start a server there")
    return Folder(api.without_missing_reports(workspace), asked, sorted(roots - {root}))
