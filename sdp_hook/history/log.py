"""Reads a branch's past as a list of units of work, the same for merge, squash and rebase workflows.

A merged pull request is one unit, as it would be if squashed. A merge that says nothing of its content
(`Merge branch 'main'`) stands for the commits that it brings.
"""

import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.git import Commit, commit_graph
from sdp_hook.history.fixes import is_fix, merge_is_fix
from sdp_hook.sources.languages import language_of
from sdp_hook.support.cache import Cache, pack, unpack
from sdp_hook.support.text import read_file, source_text

DAY = 86_400
YEAR = 365 * DAY
WINDOW = 3 * YEAR
COMMITS_PER_BATCH = 1_000
GIT_PROCESSES = 3
IGNORE_REVS = ".git-blame-ignore-revs"

# Whether a commit is a fix (None for a merge that does not say), and its files as in `Unit`.
Record = tuple[bool | None, list[tuple[str, str, bool]]]


class Unit(NamedTuple):
    commits: Sequence[str]  # its own name and, for a merge, the tip of what it merged
    time: int
    is_fix: bool
    # Old and new path of each source file, "" where it was added or deleted, and whether its content changed.
    files: Sequence[tuple[str, str, bool]]


class Landing(NamedTuple):
    """A first-parent commit, and the work that it brought."""

    commit: str
    time: int
    parent: str | None
    units: Sequence[Unit]


def covers_window(repository: git.Repository, head: str, now: int) -> bool:
    """False if a shallow clone lacks commits that the features at `head` would read."""
    cut = git.shallow_commits(repository)
    return not cut or cut.isdisjoint(commit_graph(repository, head, now - WINDOW))


def _fix_verdicts(
    repository: git.Repository, commits: Sequence[str], graph: Mapping[str, Commit], pattern: str | None
) -> dict[str, bool | None]:
    return {
        commit: (merge_is_fix if len(graph[commit].parents) > 1 else is_fix)(message, pattern)
        for commit, message in git.commit_messages(repository, commits).items()
    }


def _source_files(differences: Sequence[git.Difference]) -> list[tuple[str, str, bool]]:
    def source_path(entry: git.Entry) -> str:
        return entry.path if entry.mode.startswith("100") and language_of(entry.path) else ""

    files = ((source_path(old), source_path(new), old.blob != new.blob) for old, new in differences)
    return [file for file in files if file[0] or file[1]]


def _chain(graph: Mapping[str, Commit], tip: str, seen: set[str]) -> list[str]:
    """First parents from `tip` back to a commit already seen, newest first."""
    chain = []
    while tip in graph and tip not in seen:
        chain.append(tip)
        tip = graph[tip].first_parent or ""
    return chain


def _mark_seen(graph: Mapping[str, Commit], commit: str, seen: set[str]) -> None:
    pending = [commit]
    while pending:
        commit = pending.pop()
        if commit in graph and commit not in seen:
            seen.add(commit)
            pending += graph[commit].parents


def _unit_commits(
    graph: Mapping[str, Commit], landing: str, silent: set[str], seen: set[str]
) -> Iterator[str]:
    pending = [landing]
    while pending:
        commit = pending.pop()
        if commit in seen:
            continue
        if commit in silent:
            seen.add(commit)
            for side in graph[commit].parents[1:]:
                pending += _chain(graph, side, seen)
        else:
            _mark_seen(graph, commit, seen)
            yield commit


def ignored_commits(repository: git.Repository, commit: str | None) -> frozenset[str]:
    """Those in `.git-blame-ignore-revs`, as of a commit or in the work tree."""
    with git.open_blobs(repository) as blobs, suppress(Unreadable):
        content = (
            blobs.read(f"{commit}:{IGNORE_REVS}") if commit else read_file(repository.root / IGNORE_REVS)
        )
        return frozenset(re.findall(r"(?m)^[ \t]*([0-9a-f]{40,64})\b", source_text(content).lower()))
    return frozenset()


def _read_records(
    repository: git.Repository, graph: Mapping[str, Commit], pattern: str | None, commits: Sequence[str]
) -> dict[str, Record]:
    verdicts = _fix_verdicts(repository, commits, graph, pattern)
    parents = {commit: graph[commit].first_parent for commit, fix in verdicts.items() if fix is not None}
    changed = git.commit_differences(repository, parents)
    return {commit: (fix, _source_files(changed.get(commit, []))) for commit, fix in verdicts.items()}


def _cached_records(
    read: Callable[[Sequence[str]], dict[str, Record]], cache: Cache, prefix: str, commits: Sequence[str]
) -> dict[str, Record]:
    found = {
        key[len(prefix) :]: unpack(value) for key, value in cache.get(prefix + c for c in commits).items()
    }
    missing = [commit for commit in commits if commit not in found]
    batches = [
        missing[start : start + COMMITS_PER_BATCH] for start in range(0, len(missing), COMMITS_PER_BATCH)
    ]
    with ExitStack() as stack:
        results: Iterator[dict[str, Record]] = map(read, batches)
        if len(batches) > 1:
            from concurrent.futures import ThreadPoolExecutor

            pool = ThreadPoolExecutor(GIT_PROCESSES)
            stack.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(read, batches)
        for fresh in results:
            cache.put({prefix + commit: pack(record) for commit, record in fresh.items()})
            found |= fresh
    return found


def read_landings(
    repository: git.Repository, head: str, since: int, cache: Cache, fix_pattern: str | None
) -> list[Landing]:
    """Oldest first."""
    # A shallow clone's oldest commits seem to add every file.
    cut = git.shallow_commits(repository)
    graph = {c: facts for c, facts in commit_graph(repository, head, since).items() if c not in cut}
    prefix = f"commit/{zlib.crc32(repr(fix_pattern).encode()):x}/"
    records_of = partial(
        _cached_records, partial(_read_records, repository, graph, fix_pattern), cache, prefix
    )

    records = records_of([commit for commit, facts in graph.items() if len(facts.parents) > 1])
    silent = {commit for commit, (verdict, _) in records.items() if verdict is None}
    seen: set[str] = set()
    brought = {c: list(_unit_commits(graph, c, silent, seen)) for c in reversed(_chain(graph, head, seen))}
    records |= records_of([c for commits in brought.values() for c in commits if c not in records])

    def unit(commit: str) -> Unit:
        verdict, files = records[commit]
        return Unit((commit, *graph[commit].parents[1:]), graph[commit].time, bool(verdict), files)

    return [
        Landing(commit, graph[commit].time, graph[commit].first_parent, list(map(unit, commits)))
        for commit, commits in brought.items()
    ]
