"""Commits: their names, dates, parents and messages."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path
from typing import IO, NamedTuple

from sdp_hook.errors import SdpError
from sdp_hook.git import dates
from sdp_hook.git.repository import GitError, Repository

MAX_COMMITS = 50_000
LAST_DATE = 1 << 40

# For a first-parent commit that was read before, the dates of all up to it. Empty for any other.
Known = Callable[[str], Sequence[int]]


class Commit(NamedTuple):
    time: int
    parents: list[str]
    message: str = ""
    written: int = 0  # the author's date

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


def _records(output: IO[bytes]) -> Iterator[tuple[str, Commit]]:
    fields = [b""]
    while chunk := os.read(output.fileno(), 1 << 16):
        fields += (fields.pop() + chunk).split(b"\0")
        whole = (len(fields) - 1) // 4 * 4
        for at in range(0, whole, 4):
            name, *parents = fields[at + 1].decode().split()
            time, written = (min(int(date or 0), LAST_DATE) for date in fields[at + 2].split(b" "))
            message = fields[at + 3].decode(errors="surrogateescape")
            yield name, Commit(time, parents, message, written)
        del fields[:whole]


def _walk(repository: Repository, *arguments: str) -> Generator[tuple[str, Commit], None, None]:
    """Git reads only a little further than the caller does."""
    with repository.start("rev-list", "--format=%x00%H %P%x00%ct %at%x00%B%x00", *arguments, "--") as process:
        assert process.stdout
        try:
            yield from _records(process.stdout)
            if process.wait():
                raise GitError("git rev-list: this repository lacks some of its commits, or they are damaged")
        finally:
            process.kill()


def _unknown(_: str) -> Sequence[int]:
    return ()


def _first_parents(repository: Repository, head: str, since: int, known: Known) -> dict[str, Commit]:
    """Oldest first, with settled dates: from just after a known commit, or else from before `since`."""
    walked: list[tuple[str, Commit]] = []
    earlier: Sequence[int] = ()
    latest, old_in_a_row = dates.latest_credible(), 0
    with closing(_walk(repository, "--first-parent", f"--max-count={MAX_COMMITS}", head)) as commits:
        for name, commit in commits:
            walked.append((name, commit))
            if dates.FIRST_CREDIBLE <= commit.time <= latest:
                old_in_a_row = old_in_a_row + 1 if commit.time < since else 0
            # One old date does not end the walk: it may be wrong.
            if (earlier := known(commit.first_parent or "")) or old_in_a_row > 2 * dates.WITNESSES:
                break
    walked.reverse()
    times = dates.settled([commit.time for _, commit in walked], earlier)
    return {name: Commit(time, *commit[1:]) for (name, commit), time in zip(walked, times, strict=True)}


def commit_time(repository: Repository, commit: str) -> int:
    """Its date or, if that cannot be right, its parent's."""
    return _first_parents(repository, commit, LAST_DATE, _unknown).popitem()[1].time


def head_and_time(repository: Repository) -> tuple[str | None, int]:
    """As `commit_time` gives it, from one git process. There is no HEAD before the first commit."""
    with suppress(GitError):
        head, commit = _first_parents(repository, "HEAD", LAST_DATE, _unknown).popitem()
        return head, commit.time
    # Or an ancestor is damaged, which must not pass for an empty repository.
    try:
        time, head = repository.run("rev-list", "--timestamp", "--no-walk", "HEAD", "--").split()
    except GitError:
        return None, 0
    return head, int(time)


def commit_graph(repository: Repository, head: str, since: int, known: Known = _unknown) -> dict[str, Commit]:
    """The first parents of `head` from `since` on, or after a known one, and all that they merged."""
    walked = _first_parents(repository, head, since, known)
    graph, before = walked, len(known(next(iter(walked.values())).first_parent or ""))
    if not before:
        graph = dict(reversed(list(takewhile(lambda item: item[1].time >= since, reversed(walked.items())))))
    if any(len(commit.parents) > 1 for commit in graph.values()):
        boundary = [f"^{parent}" for parent in next(iter(graph.values())).parents[:1]]
        end, latest = next(reversed(graph.values())).time, dates.latest_credible()
        graph = graph | {
            name: commit if dates.FIRST_CREDIBLE <= commit.time <= latest else commit._replace(time=end)
            for name, commit in _walk(repository, f"--max-count={MAX_COMMITS}", head, *boundary)
            # Wrong dates can make git list commits from beyond the boundary.
            if name not in walked and not 0 < len(known(name)) <= before
        }
    return graph


def first_parent_commits(repository: Repository, start: str, end: str) -> dict[str, Commit]:
    """The first-parent commits of `start..end`, oldest first."""
    commits = dict(_walk(repository, "--first-parent", "--reverse", end, f"^{start}"))
    parent = next((commit.first_parent for commit in commits.values()), None)
    earlier = _first_parents(repository, parent, LAST_DATE, _unknown) if parent else {}
    times = dates.settled([c.time for c in commits.values()], [c.time for c in earlier.values()])
    return {name: commits[name]._replace(time=time) for name, time in zip(commits, times, strict=True)}


def commits_after(repository: Repository, base: str, head: str, most: int) -> dict[str, Commit]:
    """The newest of those in `base..head`, on any branch."""
    return dict(_walk(repository, f"--max-count={most}", head, f"^{base}"))


def commits_on_either_side(repository: Repository, one: str, other: str) -> list[str]:
    return repository.run("rev-list", f"{one}...{other}", "--").split()


def root_commits(repository: Repository, head: str) -> list[str]:
    """These identify a project under any name, forks included."""
    return sorted(repository.run("rev-list", "--max-parents=0", head, "--").split())


def named_parents(repository: Repository, commit: str) -> list[str]:
    """As the commit itself names them, whether or not the clone holds them."""
    header = takewhile(bool, repository.run("cat-file", "commit", commit).split("\n"))
    return [line.split()[1] for line in header if line.startswith("parent ")]


def commit_messages(repository: Repository, commits: Sequence[str]) -> dict[str, str]:
    asked = ("rev-list", "--no-walk=unsorted", "--stdin", "--format=%x00%B%x00")
    fields = repository.fields(*asked, stdin="\n".join(commits)) if commits else []
    return {header.split()[-1]: message for header, message in zip(fields[::2], fields[1::2], strict=True)}


def blobs_at(repository: Repository, commits: Sequence[str], path: str) -> list[str | None]:
    """What each commit holds at one path."""
    replies = repository.run("cat-file", "--batch-check", stdin="".join(f"{c}:{path}\n" for c in commits))
    return [name if kind == "blob" else None for name, kind, *_ in map(str.split, replies.splitlines())]
