"""How the work tree differs from a commit."""

import os
import stat
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from posixpath import basename

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.git.trees import REGULAR, fingerprint, index_fingerprints, tracks_file_modes
from sdp_hook.git.versions import Versions
from sdp_hook.skipped import OUT_OF_MEMORY, SYMBOLIC_LINK
from sdp_hook.sources.contents import is_lfs_pointer
from sdp_hook.sources.scripts import entry_language, file_language
from sdp_hook.sources.settings_files import SETTINGS_FILES
from sdp_hook.support.text import read_file, source_text

IN_WORK_TREE = "work tree"


def blob_name(content: bytes) -> str:
    """The name that git would give it, so that a scan and a later commit share cache entries."""
    import hashlib  # imported late: a hook gets its names from git

    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


def read_work_file(root: Path, path: str) -> bytes:
    file = root / path
    try:
        if file.is_symlink() or file.parent.resolve() != file.parent:
            raise Unreadable(SYMBOLIC_LINK)
    except (OSError, RuntimeError) as error:
        raise Unreadable(str(error)) from error
    try:
        return read_file(file)
    except MemoryError as error:
        raise Unreadable(OUT_OF_MEMORY) from error


def read_entry(root: Path, blobs: git.Blobs, entry: git.Entry) -> bytes:
    return read_work_file(root, entry.path) if entry.blob == IN_WORK_TREE else blobs.read(entry.blob)


def language_in(root: Path, blobs: git.Blobs, entry: git.Entry) -> str | None:
    return file_language(root, entry.path) if entry.blob == IN_WORK_TREE else entry_language(blobs, entry)


def is_rule_file(path: str) -> bool:
    return path in SETTINGS_FILES or basename(path) == ".gitattributes"


def _name_of_large(file: Path) -> str | None:
    """`blob_name`, with only a little of the file in memory."""
    import hashlib

    with suppress(OSError), file.open("rb") as stream:
        start = hashlib.sha1(b"blob %d\0" % file.stat().st_size, usedforsecurity=False)
        return hashlib.file_digest(stream, lambda: start).hexdigest()
    return None


def _differs(root: Path, path: str, old: git.Entry, blobs: git.Blobs) -> bool:
    """Whether a file's content is not the entry's, apart from its encoding and line ends."""
    try:
        if (root / path).is_symlink():
            return blob_name(os.fsencode((root / path).readlink())) != old.blob
        content = read_work_file(root, path)
    except Unreadable as error:
        return str(error) == SYMBOLIC_LINK or _name_of_large(root / path) != old.blob
    if blob_name(content) == old.blob:
        return False
    with suppress(Unreadable):
        stored = blobs.read(old.blob)
        if is_lfs_pointer(stored):
            import hashlib

            return hashlib.sha256(content).hexdigest().encode() not in stored
        return source_text(content) != source_text(stored)
    return True


def _status(file: str) -> os.stat_result | None:
    with suppress(OSError):
        return os.lstat(file)
    return None


class _WorkTree:
    """What each path holds now. We compare files ourselves, since git would run the repository's filters."""

    def __init__(self, repository: git.Repository, blobs: git.Blobs) -> None:
        self._repository, self._blobs, self._root = repository, blobs, repository.root
        self._fingerprints = index_fingerprints(repository)

    @cached_property
    def _sparse(self) -> set[str]:
        return git.outside_sparse_checkout(self._repository)

    @cached_property
    def _tracks_modes(self) -> bool:
        return tracks_file_modes(self._repository)

    def _mode(self, status: os.stat_result, indexed: git.Entry) -> str:
        if stat.S_ISLNK(status.st_mode):
            return git.SYMLINK
        mode = git.EXECUTABLE if status.st_mode & stat.S_IXUSR else REGULAR
        return indexed.mode if indexed.is_file and mode != indexed.mode and not self._tracks_modes else mode

    def _submodule(self, indexed: git.Entry) -> git.Entry:
        """A repository at the commit that it has checked out. Git would not store anything else here."""
        folder = self._root / indexed.path
        with suppress(git.GitError):
            nested = git.find_repository(folder) if (folder / ".git").exists() else None
            if nested and nested.root == folder and (commit := git.find_commit(nested, "HEAD")):
                return git.Entry(indexed.path, git.SUBMODULE, commit)
        return indexed if indexed.mode == git.SUBMODULE else git.Entry(indexed.path, git.ABSENT, "")

    def entry(self, indexed: git.Entry, old: git.Entry) -> git.Entry:
        """`old` itself if the path holds just what it held in the base."""
        path = indexed.path
        status = _status(f"{self._root}/{path}")
        if status is None:
            return indexed if path in self._sparse else git.Entry(path, git.ABSENT, "")
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            return self._submodule(indexed)
        if indexed == old and self._fingerprints.get(path) == fingerprint(status):
            return old
        mode = self._mode(status, indexed)
        # Where there are no links, git writes one as a file that holds its target.
        is_alike = old.path == path and (mode == old.mode or old.mode == git.SYMLINK)
        if is_alike and not _differs(self._root, path, old, self._blobs):
            return old
        return git.Entry(path, mode, IN_WORK_TREE)


def work_tree_versions(repository: git.Repository, base: str) -> list[Versions]:
    """Every file that differs from `base`, source or not, tracked or not. Ignored files are left out."""
    staged = {new.path: Versions(new, old) for old, new in git.differences(repository, base, None)}
    in_base = {entry.path: entry for entry in git.tree_entries(repository, base)}
    found = []
    with git.open_blobs(repository) as blobs:
        work_tree = _WorkTree(repository, blobs)
        for path in sorted({*(path.rstrip("/") for path in git.work_tree_paths(repository)), *staged}):
            unstaged = in_base.get(path) or git.Entry(path, git.ABSENT, "")
            indexed, old, _ = staged.get(path) or Versions(unstaged, unstaged)
            new = work_tree.entry(indexed, old)
            if new != old and not new.mode == old.mode == git.ABSENT:
                found.append(Versions(new, old))
    return found
