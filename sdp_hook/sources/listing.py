"""Lists the source files of a work tree or a plain folder, respecting `.gitignore`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.report import is_within
from sdp_hook.skipped import (
    IGNORED,
    NO_SOURCE_INSIDE,
    NOT_IN_WORK_TREE,
    OTHER_LANGUAGE,
    OTHER_REPOSITORY,
    Skipped,
)
from sdp_hook.sources.scripts import file_language
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.text import read_file, source_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

    Rules = tuple[tuple[str, GitIgnoreSpec], ...]


def _with_rules_of(folder: Path, prefix: str, rules: "Rules") -> "Rules":
    from pathspec import GitIgnoreSpec

    with suppress(Unreadable, ValueError):
        lines = source_text(read_file(folder / ".gitignore")).split("\n")
        return ((prefix, GitIgnoreSpec.from_lines(lines)), *rules)
    return rules


def _is_ignored(path: str, rules: "Rules") -> bool:
    """The nearest `.gitignore` with something to say decides."""
    answers = (spec.check_file(path.removeprefix(prefix)).include for prefix, spec in rules)
    return next((answer for answer in answers if answer is not None), False)


def _walk(root: Path, scopes: frozenset[str]) -> Iterator[str | Skipped]:
    on_the_way = {parent.as_posix() for scope in scopes for parent in Path(scope).parents}
    pending: list[tuple[str, Rules]] = [("", ())]
    while pending:
        prefix, rules = pending.pop()
        rules = _with_rules_of(root / prefix, prefix, rules)
        try:
            entries = list(os.scandir(root / prefix))
        except OSError as error:
            yield Skipped(prefix or ".", f"could not be read ({error.strerror})")
            continue
        for entry in entries:
            path = prefix + entry.name
            if entry.name == ".git" or not (path in on_the_way or is_within(path, scopes)):
                continue
            if not entry.is_dir(follow_symlinks=False):
                if not _is_ignored(path, rules) and file_language(root, path):
                    yield path
            elif not _is_ignored(f"{path}/", rules):
                pending.append((f"{path}/", rules))


def _from_git(repository: git.Repository, scopes: frozenset[str]) -> Iterator[str | Skipped]:
    submodules = {entry.path for entry in git.index_entries(repository) if entry.mode == git.SUBMODULE}
    for path in git.work_tree_paths(repository):
        if not is_within(path, scopes):
            continue
        if path in submodules or path.endswith("/"):
            yield Skipped(path.rstrip("/"), OTHER_REPOSITORY)
        elif file_language(repository.root, path):
            yield path if os.path.lexists(repository.root / path) else Skipped(path, NOT_IN_WORK_TREE)


def list_sources(workspace: Workspace, scopes: frozenset[str]) -> tuple[list[str], list[Skipped]]:
    """The source files in the scopes. A path that the user named and that gives none is accounted for."""
    repository = workspace.repository
    found = list(_from_git(repository, scopes) if repository else _walk(workspace.root, scopes))
    paths = sorted(item for item in found if isinstance(item, str))
    skipped = [item for item in found if isinstance(item, Skipped)]
    listed = {*paths, *(item.path for item in skipped)}
    for scope in sorted(scopes - listed - {""}):
        if not (workspace.root / scope).is_dir():
            reason = IGNORED if file_language(workspace.root, scope) else OTHER_LANGUAGE
            skipped.append(Skipped(scope, reason))
        elif not any(path.startswith(f"{scope}/") for path in listed):
            skipped.append(Skipped(scope, NO_SOURCE_INSIDE))
    return paths, skipped
