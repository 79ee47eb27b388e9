"""How the work tree differs from a commit."""

import hashlib
from contextlib import suppress
from pathlib import Path

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.git.versions import Versions
from sdp_hook.sources.languages import language_of
from sdp_hook.support.text import read_file, source_text

IN_WORK_TREE = "work tree"


def blob_name(content: bytes) -> str:
    """The name that git would give it, so that a scan and a later commit share cache entries."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def read_work_file(root: Path, path: str) -> bytes:
    file = root / path
    try:
        if file.is_symlink() or file.parent.resolve() != file.parent:
            raise Unreadable("symbolic link")
    except (OSError, RuntimeError) as error:
        raise Unreadable(str(error)) from error
    return read_file(file)


def _differs(root: Path, path: str, old: git.Entry, blobs: git.Blobs) -> bool:
    try:
        content = read_work_file(root, path)
    except Unreadable:
        return old.mode != git.SYMLINK
    if old.mode != git.ABSENT:
        with suppress(Unreadable):
            return blob_name(content) != old.blob and source_text(content) != source_text(
                blobs.read(old.blob)
            )
    return True


def work_tree_versions(repository: git.Repository, base: str) -> list[Versions]:
    """We compare the files ourselves, because git would run the repository's filters on them."""
    staged = {new.path: old for old, new in git.differences(repository, base, None)}
    originals = {entry.path: entry for entry in git.tree_entries(repository, base)} | staged
    found = []
    with git.open_blobs(repository) as blobs:
        for path in filter(language_of, sorted({*git.work_tree_paths(repository), *staged})):
            old = originals.get(path, git.Entry(path, git.ABSENT, ""))
            file = repository.root / path
            if not (file.is_file() or file.is_symlink()):
                found.append(Versions(git.Entry(path, git.ABSENT, ""), old))
            elif path in staged or _differs(repository.root, path, old, blobs):
                found.append(Versions(git.Entry(path, "100644", IN_WORK_TREE), old))
    return found
