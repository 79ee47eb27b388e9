"""What a commit, the index or the work tree holds."""

from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook.git.repository import Repository

EXECUTABLE, SYMLINK, SUBMODULE, ABSENT = "100755", "120000", "160000", "000000"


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


def tree_entries(repository: Repository, commit: str, paths: Sequence[str] = ()) -> list[Entry]:
    """All its files, or those at or below the given paths."""
    listing = repository.fields("ls-tree", "-r", "-z", commit, "--", *(f":(literal){path}" for path in paths))
    return [Entry(path, *head.split()[::2]) for head, path in (row.split("\t", 1) for row in listing)]


def work_tree_paths(repository: Repository) -> list[str]:
    """Tracked files, and others that are not ignored. A nested repository is listed as its folder."""
    return sorted(set(repository.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")))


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
