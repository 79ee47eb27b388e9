"""What a commit, the index or the work tree holds."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sdp_hook.git.repository import Repository

REGULAR, EXECUTABLE, SYMLINK, SUBMODULE, ABSENT = "100644", "100755", "120000", "160000", "000000"


class Entry(NamedTuple):
    path: str
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def has_blob(self) -> bool:
        """A file or a symbolic link."""
        return self.mode not in (ABSENT, SUBMODULE)


def empty_tree(repository: Repository) -> str:
    return repository.run("hash-object", "-t", "tree", "--stdin").strip()


def index_entries(repository: Repository) -> list[Entry]:
    rows = (row.split("\t", 1) for row in repository.fields("ls-files", "-z", "--stage"))
    return list({path: Entry(path, *head.split()[:2]) for head, path in rows}.values())


def fingerprint(status: os.stat_result) -> tuple[int, int, int]:
    """What git notes of a file in its index, to tell later whether it has been written to."""
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size % 2**32


def index_fingerprints(repository: Repository) -> dict[str, tuple[int, int, int]]:
    """The `fingerprint` that each file had when it was known to equal its entry in the index.

    A file that is as new as the index is left out: it may have been written again within one clock tick.
    """
    index = repository.root / repository.environment.get("GIT_INDEX_FILE", repository.git_dir / "index")
    written = int(index.stat().st_mtime) if index.exists() else 0
    # Only --debug shows them. Should its form ever change, we find none, and read every file.
    row = re.compile(r"([^\0]+)\0  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+).*\n")
    listing, position, found = repository.run("ls-files", "-z", "--debug"), 0, {}
    while match := row.match(listing, position):
        changed, changed_ns, modified, modified_ns, size = map(int, match.groups()[1:])
        if size and modified < written:  # git sets the size to zero when it is in doubt itself
            found[match[1]] = changed * 10**9 + changed_ns, modified * 10**9 + modified_ns, size
        position = match.end()
    return found


def tracks_file_modes(repository: Repository) -> bool:
    """False where the file system cannot say which files are executable."""
    return repository.run("config", "--type=bool", "--default=true", "core.fileMode").strip() == "true"


def tree_entries(repository: Repository, commit: str, paths: Sequence[str] = ()) -> list[Entry]:
    """All its files, or those at or below the given paths."""
    listing = repository.fields("ls-tree", "-r", "-z", commit, "--", *(f":(literal){path}" for path in paths))
    return [Entry(path, *head.split()[::2]) for head, path in (row.split("\t", 1) for row in listing)]


def work_tree_paths(repository: Repository) -> list[str]:
    """Tracked files, and others that are not ignored. A nested repository is listed as its folder."""
    return sorted(set(repository.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")))


def worktree_roots(repository: Repository) -> list[Path]:
    """The main checkout and the linked ones, of those that still exist."""
    lines = repository.run("worktree", "list", "--porcelain").split("\n")
    listed = (Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree "))
    return [root.resolve() for root in listed if (root / ".git").exists()]


def outside_sparse_checkout(repository: Repository) -> set[str]:
    """Tracked files that git does not expect the work tree to hold."""
    return {row[2:] for row in repository.fields("ls-files", "-z", "-t") if row.startswith("S")}


def unmerged_paths(repository: Repository) -> list[str]:
    return sorted({row.split("\t", 1)[1] for row in repository.fields("ls-files", "-z", "--unmerged")})


def attributes(
    repository: Repository, paths: Sequence[str], names: Sequence[str]
) -> dict[str, dict[str, bool]]:
    """For each path, those of the named attributes that are switched on or off."""
    found: dict[str, dict[str, bool]] = {}
    fields = repository.fields("check-attr", "-z", "--stdin", *names, stdin="".join(f"{p}\0" for p in paths))
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value != "unspecified":
            found.setdefault(path, {})[name] = value.lower() not in ("unset", "false")
    return found
