"""How the work tree differs from a commit."""

import os
import time
from contextlib import suppress
from pathlib import Path
from posixpath import basename

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.git.versions import Versions
from sdp_hook.skipped import OUT_OF_MEMORY, SYMBOLIC_LINK
from sdp_hook.sources.contents import is_lfs_pointer
from sdp_hook.sources.languages import may_be_source
from sdp_hook.sources.scripts import entry_language, file_language
from sdp_hook.sources.settings_files import SETTINGS_FILES
from sdp_hook.support.text import read_file, source_text

IN_WORK_TREE = "work tree"
# A file this new could be written again within one tick of a file system's clock.
SETTLED_SECONDS = 3
# For a process that runs on: the blob that each file was no different from, and how the file then looked.
_unchanged: dict[str, tuple[str, tuple[int, ...]]] = {}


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
    try:
        content = read_work_file(root, path)
    except Unreadable as error:
        if str(error) == SYMBOLIC_LINK:
            return old.mode != git.SYMLINK
        return _name_of_large(root / path) != old.blob
    if old.mode == git.ABSENT:
        return True
    if blob_name(content) == old.blob:
        return False
    with suppress(Unreadable):
        stored = blobs.read(old.blob)
        if is_lfs_pointer(stored):
            import hashlib

            return hashlib.sha256(content).hexdigest().encode() not in stored
        return source_text(content) != source_text(stored)
    return True


def _looks(file: str) -> tuple[int, ...]:
    with suppress(OSError):
        status = os.lstat(file)
        if max(status.st_mtime, status.st_ctime) < time.time() - SETTLED_SECONDS:
            return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return ()


def _is_as_last_seen(file: str, old: git.Entry | None) -> bool:
    return old is not None and file in _unchanged and _unchanged[file] == (old.blob, _looks(file))


def work_tree_versions(repository: git.Repository, base: str) -> list[Versions]:
    """We compare the files ourselves, because git would run the repository's filters on them."""
    root = repository.root
    staged = {new.path: Versions(new, old) for old, new in git.differences(repository, base, None)}
    originals = {entry.path: entry for entry in git.tree_entries(repository, base)}
    originals |= {path: versions.old for path, versions in staged.items()}
    listed = sorted({*git.work_tree_paths(repository), *staged})
    paths = [
        path
        for path in listed
        if (path in staged or not _is_as_last_seen(f"{root}/{path}", originals.get(path)))
        and (may_be_source(path) or is_rule_file(path))
    ]
    missing = {path for path in paths if not ((root / path).is_file() or (root / path).is_symlink())}
    sparse = missing & git.outside_sparse_checkout(repository) if missing else set()
    found = [staged[path] for path in sparse if path in staged]
    with git.open_blobs(repository) as blobs:
        for path in paths:
            old = originals.get(path, git.Entry(path, git.ABSENT, ""))
            looks = _looks(f"{root}/{path}")  # before it is read
            if path in missing:
                if path not in sparse and old.has_blob:
                    found.append(Versions(git.Entry(path, git.ABSENT, ""), old))
            elif (is_rule_file(path) or file_language(root, path)) and (
                path in staged or _differs(root, path, old, blobs)
            ):
                found.append(Versions(git.Entry(path, "100644", IN_WORK_TREE), old))
            elif looks:
                _unchanged[f"{root}/{path}"] = old.blob, looks
    return sorted(found)
