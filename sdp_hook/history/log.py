"""Reads a branch's past as a list of units of work, the same for merge, squash and rebase workflows.

A merged pull request is one unit, as it would be if squashed. A merge that says nothing of its content
(`Merge branch 'main'`) stands for the commits that it brings.
"""

import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.git import Commit, commit_graph
from sdp_hook.git.commits import blobs_at
from sdp_hook.sources.languages import extension_of, language_of
from sdp_hook.support.cache import NO_CACHE, Cache, pack, unpack
from sdp_hook.support.text import read_file, source_text
from sdp_hook.support.threads import in_threads

DAY = 86_400
YEAR = 365 * DAY
WINDOW = 3 * YEAR
COMMITS_PER_BATCH = 1_000
IGNORE_REVS = ".git-blame-ignore-revs"

# Whether a commit is a fix (None for a merge that does not say), and its files as in `Unit`.
Record = tuple[bool | None, list[tuple[str, str, bool]]]
# A team's pattern in place of our rules, and one beside them.
FixPatterns = tuple[str | None, str | None]
# For each path that a rename left empty, where its file went and when.
Renamed = Mapping[str, tuple[str, int]]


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
    # When the oldest rename landed that its files' names were carried through.
    renamed_at: int | None = None


def cut_at(repository: git.Repository, head: str, since: int) -> int | None:
    """The date of the newest commit whose parents a shallow clone lacks, if that is `since` or later."""
    cut = git.shallow_commits(repository)
    graph = commit_graph(repository, head, since) if cut else {}
    return max((graph[c].time for c in cut if c in graph and graph[c].time >= since), default=None)


def covers_window(repository: git.Repository, head: str, now: int) -> bool:
    """False if a shallow clone lacks commits that the features at `head` would read."""
    return cut_at(repository, head, now - WINDOW) is None


@lru_cache(maxsize=1 << 14)
def _source_path(path: str, mode: str) -> str:
    # Only its first line says what a script is in, and old versions are not read.
    is_script = mode == git.EXECUTABLE and not extension_of(path)
    return path if is_script or (mode.startswith("100") and language_of(path)) else ""


def _source_files(differences: Sequence[git.Difference]) -> list[tuple[str, str, bool]]:
    files = (
        (_source_path(old.path, old.mode), _source_path(new.path, new.mode), old.blob != new.blob)
        for old, new in differences
    )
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


def _listed_commits(read: Callable[[], bytes], cache: Cache) -> frozenset[str]:
    """Through the cache, since a scan that measures no file would load the decoder for this alone."""

    def listed() -> bytes:
        return pack(re.findall(r"(?m)^[ \t]*([0-9a-f]{40,64})\b", source_text(content).lower()))

    with suppress(Unreadable):
        content = read()
        return frozenset(unpack(cache.kept(f"ignored/{len(content)}/{zlib.crc32(content):x}", listed)))
    return frozenset()


def ignored_commits(
    repository: git.Repository, commit: str | None, cache: Cache = NO_CACHE
) -> frozenset[str]:
    """Those in `.git-blame-ignore-revs`, as of a commit or in the work tree."""
    if commit is None:
        return _listed_commits(partial(read_file, repository.root / IGNORE_REVS), cache)
    return ignored_at_each(repository, [commit])[0]


def ignored_at_each(repository: git.Repository, commits: Sequence[str]) -> list[frozenset[str]]:
    with suppress(git.GitError), git.open_blobs(repository) as blobs:
        versions = blobs_at(repository, commits, IGNORE_REVS)
        listed = {
            blob: _listed_commits(partial(blobs.read, blob), NO_CACHE) for blob in set(versions) if blob
        }
        return [listed[blob] if blob else frozenset() for blob in versions]
    return [frozenset()] * len(commits)


def _read_records(
    repository: git.Repository, graph: Mapping[str, Commit], patterns: FixPatterns, commits: Sequence[str]
) -> dict[str, Record]:
    from sdp_hook.history.fixes import is_fix, merge_is_fix  # imported late: a warm cache needs no rules

    merges = {c: merge_is_fix(graph[c].message, *patterns) for c in commits if len(graph[c].parents) > 1}
    parents = {c: graph[c].first_parent for c in commits if merges.get(c, False) is not None}
    changed = git.commit_differences(repository, parents, _source_path) if parents else {}

    def record(commit: str) -> Record:
        files = _source_files(changed.get(commit, []))
        if commit in merges:
            return merges[commit], files
        return bool(files) and is_fix(graph[commit].message, *patterns), files

    return {commit: record(commit) for commit in commits}


def _cached_records(
    read: Callable[[Sequence[str]], dict[str, Record]], cache: Cache, prefix: str, commits: Sequence[str]
) -> dict[str, Record]:
    # Records are too small to compress, and parse much faster as one list.
    stored = cache.get(prefix + commit for commit in commits)
    records = json.loads(b"[%b]" % b",".join(stored.values()))
    found = {key[len(prefix) :]: record for key, record in zip(stored, records, strict=True)}
    missing = [commit for commit in commits if commit not in found]
    batches = [
        missing[start : start + COMMITS_PER_BATCH] for start in range(0, len(missing), COMMITS_PER_BATCH)
    ]
    for fresh in in_threads(read, batches):
        cache.put({prefix + commit: json.dumps(record).encode() for commit, record in fresh.items()})
        found |= fresh
    return found


def read_landings(
    repository: git.Repository, graph: Mapping[str, Commit], head: str, cache: Cache, patterns: FixPatterns
) -> list[Landing]:
    """Those in a `commit_graph`, oldest first."""
    # A shallow clone's oldest commits seem to add every file.
    cut = git.shallow_commits(repository)
    graph = {commit: facts for commit, facts in graph.items() if commit not in cut}
    prefix = f"commit/{zlib.crc32(repr(patterns).encode()):x}/"
    records_of = partial(_cached_records, partial(_read_records, repository, graph, patterns), cache, prefix)

    records = records_of([commit for commit, facts in graph.items() if len(facts.parents) > 1])
    silent = {commit for commit, (verdict, _) in records.items() if verdict is None}
    seen: set[str] = set()
    brought = {c: list(_unit_commits(graph, c, silent, seen)) for c in reversed(_chain(graph, head, seen))}
    # Newest first, which is how git packs its trees.
    records |= records_of([c for commits in reversed(brought.values()) for c in commits if c not in records])

    def unit(commit: str, landed: int) -> Unit:
        verdict, files = records[commit]
        return Unit(
            (commit, *graph[commit].parents[1:]), min(graph[commit].time, landed), bool(verdict), files
        )

    return [
        Landing(c, graph[c].time, graph[c].first_parent, [unit(own, graph[c].time) for own in commits])
        for c, commits in brought.items()
    ]


def under_landed_names(landings: Iterable[Landing], renamed: Renamed) -> Iterator[Landing]:
    """A side branch edits files under their old names, if they were renamed before it was merged."""
    renamed = dict(renamed)

    def landed(unit: Unit, renames: list[int]) -> Unit:
        files = []
        for old, new, edited in unit.files:
            while old == new and old in renamed:
                old, renamed_at = renamed[old]
                new = old
                renames.append(renamed_at)
            files.append((old, new, edited))
        return unit._replace(files=files)

    for landing in landings:
        units: list[Unit] = []
        renames: list[int] = []
        for unit in landing.units:
            units.append(unit if unit.commits[0] == landing.commit else landed(unit, renames))
            for old, new, _ in units[-1].files:
                renamed.pop(new, None)
                if old and new and old != new:
                    renamed[old] = (new, landing.time)
        yield landing._replace(units=units, renamed_at=min(renames)) if renames else landing
