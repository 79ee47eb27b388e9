"""The folder in which the command runs. After each run it is put back as it was."""

import os
import shutil
import stat
import time
import zlib
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sdp_hook import git
from sdp_hook.git.trees import REGULAR, fingerprint
from sdp_hook.probing.patches import Edits, File
from sdp_hook.probing.warden import UNDO, remove_folder

# The first marks Cargo's `target`, and the caches of pytest and others.
CACHE_MARKS = ("CACHEDIR.TAG", "CMakeCache.txt")


def is_installation(folder: Path) -> bool:
    return folder.name == "node_modules" or any(
        (folder / name).exists() for name in ("pyvenv.cfg", "conda-meta")
    )


def is_cache(folder: Path) -> bool:
    is_marked = any((folder / name).exists() for name in CACHE_MARKS)
    return folder.name == "__pycache__" or (is_marked and not is_installation(folder))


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

    def __init__(self, root: Path, lasting: Container[Path] = ()) -> None:
        """`lasting` are the folders that stay even when they are empty."""
        self._root, self._lasting = root, lasting
        self._latest: dict[str, float] = {}
        self._checksums: dict[tuple[str, int, int], int] = {}

    def _date(self, path: str, content: bytes) -> float:
        """Build tools go by dates, some by whole seconds, so it is later than anything built so far.

        Python takes a file of the same size and second for the one that it has compiled.
        """
        date, checksum = max(time.time() + 1, self._latest.get(path, 0) + 0.01), zlib.crc32(content)
        while self._checksums.setdefault((path, len(content), int(date)), checksum) != checksum:
            date += 1
        self._latest[path] = date
        return date

    def make_room(self, path: str) -> Path:
        """Leaves nothing at the path, and a real folder around it."""
        self._root.mkdir(exist_ok=True)
        for folder in (self._root / parent for parent in reversed(Path(path).parents[:-1])):
            if folder.is_symlink() or not folder.is_dir():
                folder.unlink(missing_ok=True)
                folder.mkdir()
        target = self._root / path
        if target.is_dir() and not target.is_symlink():
            remove_folder(target)
        target.unlink(missing_ok=True)
        return target

    def write(self, path: str, file: File | None, permissions: int | None = None) -> None:
        if file is None:
            self._remove(path)
        elif file.mode == git.SYMLINK:
            self.make_room(path).symlink_to(os.fsdecode(file.content))
        else:
            (target := self.make_room(path)).write_bytes(file.content)
            target.chmod(permissions or (0o755 if file.mode == git.EXECUTABLE else 0o644))
            date = self._date(path, file.content)
            os.utime(target, (date, date))

    def _remove(self, path: str) -> None:
        """With the folders that this empties, as git does."""
        target = self._root / path
        if os.path.lexists(target) and target.parent.resolve() == target.parent:
            self.make_room(path)
            with suppress(OSError):
                for parent in (self._root / parent for parent in Path(path).parents[:-1]):
                    if parent not in self._lasting:
                        parent.rmdir()


def fingerprint_of(path: Path) -> tuple[int, ...] | None:
    with suppress(OSError):
        status = path.lstat()
        return *fingerprint(status), status.st_ino
    return None


class Spares:
    """What git ignores in a copy, such as data. If broken code harms it, the checkout has it still."""

    def __init__(self, checkout: Path, copy: Path, paths: Iterable[str]) -> None:
        self._checkout, self._copy, self._writer = checkout, copy, Writer(copy)
        self._seen = {path: fingerprint_of(copy / path) for path in paths}

    def _touched(self) -> list[str]:
        return [path for path, seen in self._seen.items() if fingerprint_of(self._copy / path) != seen]

    def let_go(self) -> None:
        """Of what a clean run writes, which is the build's to keep up to date."""
        for path in self._touched():
            del self._seen[path]

    def restore(self) -> None:
        """With their old dates, so that whatever was built from the code is built again."""
        for path in self._touched():
            with suppress(FileNotFoundError):
                shutil.copy2(self._checkout / path, self._writer.make_room(path))
            self._seen[path] = fingerprint_of(self._copy / path)


def _empty_folders(root: Path) -> Iterator[Path]:
    for folder, inside, files in os.walk(root):
        if not (inside or files):
            yield Path(folder)
        inside[:] = [name for name in inside if name != ".git" and not is_installation(Path(folder, name))]


class Tree:
    def __init__(
        self, root: Path, scratch: Path, guarded: Collection[str], listing: Callable[[], Iterable[str]]
    ) -> None:
        """`guarded` are the files to put back. Whatever newly shows in `listing` is deleted."""
        self.root, self._listing, self._writer = root, listing, Writer(root, set(_empty_folders(root)))
        self._saved, self._undo = scratch / "saved", scratch / UNDO
        self._present = {*listing(), *guarded}
        self._edits: Edits = {}
        self._seen: dict[str, tuple[int, ...] | None] = {}
        for path in guarded:
            self._guard(path)

    def _guard(self, path: str) -> None:
        file = self.root / path
        if path not in self._seen and (file.is_symlink() or file.is_file()):
            (self._saved / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, self._saved / path, follow_symlinks=False)
            self._seen[path] = fingerprint_of(file)

    def original(self, path: str) -> File | None:
        return read(self._saved / path)

    def _write(self, path: str, file: File | None) -> None:
        original = self.original(path)
        is_alike = original and file and original.mode == file.mode
        self._writer.write(path, file, (self._saved / path).lstat().st_mode if is_alike else None)

    def edit(self, edits: Edits) -> None:
        """The warden first gets the originals, to put back if we are killed."""
        for path in edits:
            self._guard(path)
        self._edits = edits
        for path, file in edits.items():
            if (original := self.original(path)) and original.mode != git.SYMLINK:
                (self._undo / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self._saved / path, draft := self._undo.with_name("draft"))
                draft.replace(self._undo / path)
            self._write(path, file)

    def restore(self) -> set[str]:
        """Returns the guarded files that the command itself altered."""
        touched = [path for path, seen in self._seen.items() if fingerprint_of(self.root / path) != seen]
        altered = set()
        for path in {*touched, *self._edits}:
            now, original = read(self.root / path), self.original(path)
            if now != self._edits.get(path, original):
                altered.add(path)
            if now != original:
                self._write(path, original)
            if path in self._seen:
                self._seen[path] = fingerprint_of(self.root / path)
        self._edits = {}
        remove_folder(self._undo)
        # Only now, since the command may have deleted the rules that say which files are ignored.
        for path in own_files(self.root, set(self._listing()) - self._present):
            self._writer.write(path, None)
        return altered
