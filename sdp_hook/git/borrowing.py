"""A repository for a copy of a work tree. It reads the original's objects, and can alter nothing there."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sdp_hook.git.commits import find_commit
from sdp_hook.git.repository import LOCATORS, GitError, Repository
from sdp_hook.git.trees import Entry


def object_format(repository: Repository) -> str:
    return repository.run("rev-parse", "--show-object-format").strip()


def whole_blob(repository: Repository, name: str) -> bytes:
    """Of any size."""
    return repository.run("--no-replace-objects", "cat-file", "blob", name).encode(errors="surrogateescape")


def _head(repository: Repository, commit: str | None) -> str:
    present = find_commit(repository, "HEAD")
    if commit in (None, present):
        with suppress(GitError):
            return f"ref: {repository.run('symbolic-ref', '--quiet', 'HEAD')}"
    return f"{commit or present}\n"


def borrow(repository: Repository, folder: Path, commit: str | None, index: Sequence[Entry]) -> None:
    """With the original's refs, but none of its remotes, credentials or hooks. No commit means its HEAD."""
    git_dir, algorithm = folder / ".git", object_format(repository)
    for name in ("objects/info", "refs", "info"):
        (git_dir / name).mkdir(parents=True)
    extension = "" if algorithm == "sha1" else f"[extensions]\nobjectformat = {algorithm}\n"
    written = {
        "config": f"[core]\nrepositoryformatversion = {1 if extension else 0}\n{extension}",
        "objects/info/alternates": f"{(repository.common_dir / 'objects').as_posix()}\n",
        "packed-refs": repository.run("for-each-ref", "--format=%(objectname) %(refname)"),
        "HEAD": _head(repository, commit),
    }
    for name, text in written.items():
        (git_dir / name).write_bytes(os.fsencode(text))
    for name in ("shallow", "info/exclude"):
        if (repository.common_dir / name).is_file():
            shutil.copyfile(repository.common_dir / name, git_dir / name)
    environment = {name: value for name, value in repository.environment.items() if name not in LOCATORS}
    rows = "".join(f"{entry.mode} {entry.blob}\t{entry.path}\0" for entry in index)
    Repository(folder, git_dir, git_dir, environment).run("update-index", "-z", "--index-info", stdin=rows)


def commits_after(repository: Repository, base: str, tip: str, paths: Sequence[str] = ()) -> list[str]:
    """Oldest first. Given paths, only those that edit any of them."""
    asked = "".join(
        f"{line}\n" for line in (f"{base}..{tip}", "--", *(f":(literal){path}" for path in paths))
    )
    return repository.run("rev-list", "--topo-order", "--reverse", "--stdin", stdin=asked).split()
