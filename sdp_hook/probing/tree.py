"""The folder in which the command runs. After each run it is put back as it was."""

import os
import shutil
import stat
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from sdp_hook import git
from sdp_hook.git.trees import REGULAR
from sdp_hook.probing.patches import Edits, File
from sdp_hook.probing.warden import UNDO, remove_folder

CACHE_TAG = "CACHEDIR.TAG"  # marks Cargo's `target`, and the caches of pytest and others


def is_installation(folder: Path) -> bool:
    return folder.name == "node_modules" or any(
        (folder / name).exists() for name in ("pyvenv.cfg", "conda-meta")
    )


def is_cache(folder: Path) -> bool:
    return folder.name == "__pycache__" or ((folder / CACHE_TAG).exists() and not is_installation(folder))


def own_files(root: Path, paths: Iterable[str]) -> set[str]:
    """Those that lie in no folder of installed packages and in no cache, whether or not git ignores it."""
    verdicts = {"": True}

    def is_own(folder: str) -> bool:
        if folder not in verdicts:
            is_apart = is_installation(root / folder) or is_cache(root / folder)
            verdicts[folder] = is_own(folder.rpartition("/")[0]) and not is_apart
        return verdicts[folder]

    return {path for path in paths if is_own(path.rpartition("/")[0])}


def read(path: Path) -> File | None:
    """None unless it is a file or a link."""
    with suppress(FileNotFoundError, NotADirectoryError):
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            return File(os.fsencode(path.readlink()), git.SYMLINK)
        if stat.S_ISREG(mode):
            return File(path.read_bytes(), git.EXECUTABLE if mode & stat.S_IXUSR else REGULAR)
    return None


class Writer:
    """Writes below one folder, and never through a link, which could lead back to the checkout."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._versions: set[tuple[str, int, int]] = set()

    def _date(self, path: str, size: int) -> int:
        """Build tools go by dates, some by whole seconds, so it is later than anything built so far.

        Python takes a file of the same size and second for the one that it has compiled.
        """
        second = int(time.time()) + 1
        while (path, size, second) in self._versions:
            second += 1
        self._versions.add((path, size, second))
        return second

    def write(self, path: str, file: File | None, permissions: int | None = None) -> None:
        target = self._root / path
        for folder in (self._root / parent for parent in reversed(Path(path).parents[:-1])):
            if folder.is_symlink() or not folder.is_dir():
                if file is None:
                    return
                folder.unlink(missing_ok=True)
                folder.mkdir()
        if target.is_dir() and not target.is_symlink():
            remove_folder(target)
        target.unlink(missing_ok=True)
        if file and file.mode == git.SYMLINK:
            target.symlink_to(os.fsdecode(file.content))
        elif file:
            target.write_bytes(file.content)
            target.chmod(permissions or (0o755 if file.mode == git.EXECUTABLE else 0o644))
            date = self._date(path, len(file.content))
            os.utime(target, (date, date))


def _fingerprint(path: Path) -> tuple[int, ...] | None:
    with suppress(OSError):
        status = path.lstat()
        return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino
    return None


class Tree:
    def __init__(
        self, root: Path, scratch: Path, guarded: Collection[str], listing: Callable[[], Iterable[str]]
    ) -> None:
        """`guarded` are the files to put back. Whatever newly shows in `listing` is deleted."""
        self.root, self._listing, self._writer = root, listing, Writer(root)
        self._saved, self._undo = scratch / "saved", scratch / UNDO
        self._present = {*listing(), *guarded}
        self._edits: Edits = {}
        self._seen: dict[str, tuple[int, ...] | None] = {}
        for path in guarded:
            if (root / path).is_symlink() or (root / path).is_file():
                (self._saved / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(root / path, self._saved / path, follow_symlinks=False)
                self._seen[path] = _fingerprint(root / path)

    def original(self, path: str) -> File | None:
        return read(self._saved / path)

    def _write(self, path: str, file: File | None) -> None:
        original = self.original(path)
        is_alike = original and file and original.mode == file.mode
        self._writer.write(path, file, (self._saved / path).lstat().st_mode if is_alike else None)

    def edit(self, edits: Edits) -> None:
        """The warden first gets the originals, to put back if we are killed."""
        self._edits = edits
        for path, file in edits.items():
            if (original := self.original(path)) and original.mode != git.SYMLINK:
                (self._undo / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self._saved / path, draft := self._undo.with_name("draft"))
                draft.replace(self._undo / path)
            self._write(path, file)

    def restore(self) -> set[str]:
        """Returns the guarded files that the command itself altered."""
        touched = [path for path, seen in self._seen.items() if _fingerprint(self.root / path) != seen]
        altered = set()
        for path in {*touched, *self._edits}:
            now, original = read(self.root / path), self.original(path)
            if now != self._edits.get(path, original):
                altered.add(path)
            if now != original:
                self._write(path, original)
            if path in self._seen:
                self._seen[path] = _fingerprint(self.root / path)
        self._edits = {}
        remove_folder(self._undo)
        # Only now, since the command may have deleted the rules that say which files are ignored.
        for path in own_files(self.root, set(self._listing()) - self._present):
            self._writer.write(path, None)
        return altered
