"""Commits: their names, dates, parents and messages."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from sdp_hook.errors import SdpError
from sdp_hook.git.repository import GitError, Repository

MAX_COMMITS = 50_000


class Commit(NamedTuple):
    time: int
    parents: list[str]

    @property
    def first_parent(self) -> str | None:
        return self.parents[0] if self.parents else None


def find_commit(repository: Repository, revision: str) -> str | None:
    with suppress(GitError):
        return repository.run(
            "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}"
        ).strip()
    return None


def require_commit(repository: Repository, revision: str) -> str:
    commit = find_commit(repository, revision)
    if commit is None:
        raise SdpError(f"no commit named {revision!r} in this repository; does it need fetching?")
    return commit


def commit_time(repository: Repository, commit: str) -> int:
    return int(repository.run("rev-list", "--timestamp", "-1", commit, "--").split()[0])


def merge_base(repository: Repository, one: str, other: str) -> str | None:
    with suppress(GitError):
        return repository.run("merge-base", one, other).strip()
    return None


def _commits_listed_in(path: Path) -> list[str]:
    return path.read_text(errors="replace").split() if path.is_file() else []


def shallow_commits(repository: Repository) -> frozenset[str]:
    """Commits whose parents a shallow clone lacks."""
    return frozenset(_commits_listed_in(repository.common_dir / "shallow"))


def commits_being_merged(repository: Repository) -> list[str]:
    return _commits_listed_in(repository.git_dir / "MERGE_HEAD")


def _commits(repository: Repository, *arguments: str) -> dict[str, Commit]:
    rows = map(
        str.split, repository.run("rev-list", "--timestamp", "--parents", *arguments, "--").splitlines()
    )
    return {commit: Commit(int(time), parents) for time, commit, *parents in rows}


def commit_graph(repository: Repository, head: str, since: int) -> dict[str, Commit]:
    return _commits(repository, f"--max-age={max(since, 0)}", f"--max-count={MAX_COMMITS}", head)


def first_parent_commits(repository: Repository, start: str, end: str) -> dict[str, Commit]:
    """Those of `start..end`, oldest first."""
    return _commits(repository, "--first-parent", "--reverse", end, f"^{start}")


def commits_on_either_side(repository: Repository, one: str, other: str) -> list[str]:
    return list(_commits(repository, f"{one}...{other}"))


def root_commits(repository: Repository, head: str) -> list[str]:
    """These identify a project under any name, forks included."""
    return sorted(_commits(repository, "--max-parents=0", head))


def named_parents(repository: Repository, commit: str) -> list[str]:
    """As the commit itself names them, whether or not the clone holds them."""
    header = takewhile(bool, repository.run("cat-file", "commit", commit).split("\n"))
    return [line.split()[1] for line in header if line.startswith("parent ")]


def commit_messages(repository: Repository, commits: Sequence[str]) -> dict[str, str]:
    asked = ("rev-list", "--no-walk=unsorted", "--stdin", "--format=%x00%B%x00")
    fields = repository.fields(*asked, stdin="\n".join(commits)) if commits else []
    return {header.split()[-1]: message for header, message in zip(fields[::2], fields[1::2], strict=True)}
