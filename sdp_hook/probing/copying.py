"""Copies a checkout with what git ignores in it, since tests need installed packages and built files.

Nothing is linked: through a link, a test or a package manager would write to the original.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from sdp_hook import git
from sdp_hook.analysis.testing.names import is_test
from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.git.borrowing import borrow, whole_blob
from sdp_hook.probing import redirecting
from sdp_hook.probing.patches import File
from sdp_hook.probing.tree import Writer, is_cache, own_files
from sdp_hook.sources.languages import any_language_of
from sdp_hook.sources.work_tree import work_tree_versions

MAX_GIGABYTES = 20
# The files of a virtual environment that name it, or an editable install, by a full path.
_NAMES_A_PATH = re.compile(
    r"(?:^|/)(?:bin/[^/]+|[^/]+\.(?:pth|egg-link)|_+editable[^/]*\.py|direct_url\.json)$"
)
MAX_REWRITTEN_BYTES = 1_000_000
INDEX = "index"  # in place of a commit, for what is staged


def _entries(root: Path, scratch: Path, tracked: set[str]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each folder comes before what it holds. Caches are left out, since they name the original's files."""
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        with suppress(PermissionError, FileNotFoundError), os.scandir(root / folder) as entries:
            for entry in entries:
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                    is_installed = "site-packages/" in folder or "node_modules/" in folder
                    is_spare = not (is_installed or path in tracked) and is_cache(Path(entry))
                    if is_spare or entry.path == str(scratch):
                        continue
                    waiting.append(f"{path}/")
                yield path, entry


def moved(text: str, root: Path, copy: Path) -> str:
    """With each full path into the checkout leading into the copy."""
    return re.sub(rf"(?<![\w.-]){re.escape(str(root))}(?![^/\\\s:;\"'])", lambda _: str(copy), text)


def _link_target(link: Path, root: Path, copy: Path) -> Path:
    """A link into the checkout leads into the copy. One that leaves it still leads where it did."""
    target = link.readlink()
    reached = Path(os.path.normpath(link.parent / target))
    if not target.is_absolute() and reached.is_relative_to(root):
        return target
    real = Path(os.path.realpath(reached))
    return next(
        (copy / path.relative_to(root) for path in (reached, real) if path.is_relative_to(root)), reached
    )


def _copy_file(path: str, entry: os.DirEntry[str], root: Path, copy: Path, is_tracked: bool) -> None:
    target = copy / path
    shutil.copyfile(entry, target)
    if not is_tracked and _NAMES_A_PATH.search(path) and entry.stat().st_size < MAX_REWRITTEN_BYTES:
        text = os.fsdecode(target.read_bytes())
        if "\0" not in text and (rewritten := moved(text, root, copy)) != text:
            target.write_bytes(os.fsencode(rewritten))
    shutil.copystat(entry, target)


def _require_room(size: int, root: Path, scratch: Path) -> None:
    free = shutil.disk_usage(scratch).free
    if size > min(MAX_GIGABYTES * 1e9, free / 2):
        limit = (
            f"the limit of {MAX_GIGABYTES} GB" if size < free / 2 else f"half the room in {scratch.parent}"
        )
        raise SdpError(f"{root} is too large to copy, at more than {limit}: use --in-place in a clean clone")


def copy_files(
    root: Path, copy: Path, scratch: Path, tracked: set[str], check: Callable[[], None]
) -> list[str]:
    """Returns the files. `check` is called often, and may raise. A repository inside gets its own `.git`."""
    folders = {parent.as_posix() for path in tracked for parent in Path(path).parents}
    entries, size = [], 0
    for path, entry in _entries(root, scratch, folders):
        check()
        entries.append((path, entry))
        with suppress(FileNotFoundError):
            size += entry.stat(follow_symlinks=False).st_size
    _require_room(size, root, scratch)
    for path, entry in entries:
        check()
        if entry.name == ".git":
            with suppress(git.GitError):
                if path != ".git" and (nested := git.find_repository(Path(entry).parent)):
                    borrow(nested, (copy / path).parent, None, git.index_entries(nested))
        elif entry.is_symlink():
            (copy / path).symlink_to(_link_target(Path(entry), root, copy), entry.is_dir())
        elif entry.is_dir():
            (copy / path).mkdir()
        elif entry.is_file():
            with suppress(PermissionError, FileNotFoundError):  # the tests could not read it either
                _copy_file(path, entry, root, copy, path in tracked)
    return [path for path, entry in entries if entry.name != ".git" and entry.is_file(follow_symlinks=False)]


def is_code(path: str) -> bool:
    return bool(any_language_of(path)) or is_test(path)


def stored_file(repository: git.Repository, blobs: git.Blobs, entry: git.Entry) -> File:
    try:
        return File(blobs.read(entry.blob), entry.mode)
    except Unreadable:  # it is too large to measure, or git will now say what is wrong
        return File(whole_blob(repository, entry.blob), entry.mode)


def entries_of(repository: git.Repository, version: str | None) -> list[git.Entry]:
    return (
        git.tree_entries(repository, version)
        if version not in (None, INDEX)
        else git.index_entries(repository)
    )


def bring_to(version: str, repository: git.Repository, copy: Path) -> None:
    """Turns a copy of the work tree into a commit, or into what is staged.

    Untracked code and tests are no part of either. Other untracked files stay, as ignored ones do.
    """
    base = version if version != INDEX else git.find_commit(repository, "HEAD") or git.empty_tree(repository)
    paths = {entry.path for each in work_tree_versions(repository, base) for entry in (each.new, each.old)}
    paths |= {entry.path for pair in git.differences(repository, base, None) for entry in pair}
    wanted = {entry.path: entry for entry in entries_of(repository, version)}
    tracked, writer = {entry.path for entry in git.index_entries(repository)}, Writer(copy)
    own = own_files(repository.root, paths)
    for path in paths - wanted.keys():
        if path in tracked or (path in own and is_code(path)):
            writer.write(path, None)
    with git.open_blobs(repository) as blobs:
        for entry in (wanted[path] for path in sorted(paths & wanted.keys())):
            if entry.has_blob:
                writer.write(entry.path, stored_file(repository, blobs, entry))
            elif (copy / entry.path / ".git").exists():
                nested = git.find_repository(repository.root / entry.path)
                bring_to(entry.blob, nested or repository, copy / entry.path)


def environment_in(copy: Path, root: Path, scratch: Path, inherited: Mapping[str, str]) -> dict[str, str]:
    """In which no path, editable install or shared build folder leads back to the checkout."""
    environment = {name: moved(value, root, copy) for name, value in inherited.items()}
    (startup := scratch / "python").mkdir()
    shutil.copyfile(redirecting.__file__, startup / "sitecustomize.py")
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(startup), environment.get("PYTHONPATH")]))
    manifests = (
        found for pattern in ("", "*/", "*/*/") for found in sorted(copy.glob(f"{pattern}Cargo.toml"))
    )
    if manifest := next(manifests, None):
        target = str(manifest.with_name("target"))
        environment |= {"CARGO_TARGET_DIR": target, "CARGO_BUILD_BUILD_DIR": target}
    return environment | {"PWD": str(copy), "SDP_PROBE_CHECKOUT": str(root), "SDP_PROBE_COPY": str(copy)}
