"""Turns the paths that a user names into scopes: paths from the root, spelled as git spells them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, filterfalse
from pathlib import Path

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.report import EVERYTHING, is_within
from sdp_hook.sources.workspace import Workspace


def respelled(workspace: Workspace, scopes: frozenset[str], known: Iterable[str]) -> frozenset[str]:
    """Each scope in the letter case of the known paths. In any other it would silently match nothing."""
    if scopes == EVERYTHING or not workspace.ignores_case:
        return scopes
    names = {name for path in known for name in accumulate(path.split("/"), "{}/{}".format)}
    spellings = {name.casefold(): name for name in sorted(names)}
    return frozenset(scope if scope in names else spellings.get(scope.casefold(), scope) for scope in scopes)


def _known_on_disk(root: Path, scopes: Iterable[str]) -> Iterator[str]:
    """The scopes as the file system spells them, for a folder that git does not list."""
    for scope in scopes:
        folder = root
        for part in Path(scope).parts:
            folder = next(
                (e for e in folder.iterdir() if e.name.casefold() == part.casefold()), folder / part
            )
        yield folder.relative_to(root).as_posix()


def _known_to_git(repository: git.Repository, revisions: Sequence[str]) -> Iterator[str]:
    yield from git.work_tree_paths(repository)
    for commit in filter(None, (git.find_commit(repository, name) for name in revisions)):
        yield from (entry.path for entry in git.tree_entries(repository, commit))


def scopes_of(workspace: Workspace, paths: Sequence[Path], revisions: Sequence[str] = ()) -> frozenset[str]:
    """A change may name a path that the work tree lacks, if the index or one of its revisions has it."""
    repository = workspace.repository
    for path in filterfalse(os.path.lexists, paths):
        known = _known_to_git(repository, revisions) if repository and revisions else ()
        scope = frozenset({workspace.relative(path)})
        if not any(is_within(each, scope) for each in known):
            raise SdpError(f"no such file or folder: {path}")
    scopes = frozenset(map(workspace.relative, paths)) or EVERYTHING
    known = _known_to_git(repository, revisions) if repository else _known_on_disk(workspace.root, scopes)
    return respelled(workspace, scopes, known)
