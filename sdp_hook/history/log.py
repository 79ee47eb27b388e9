"""Reads a branch's commits as units of work, the same for merge, squash and rebase workflows.

A merged pull request is one unit, as it would be if squashed. A merge that says nothing of its content
(`Merge branch 'main'`) stands for the commits that it brings.
"""

import json
import zlib
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from sdp_hook import git
from sdp_hook.git import Commit
from sdp_hook.git.diffs import differences_and_gaps
from sdp_hook.history.fix_rules import FEW_COMMITS, NO_FIX, FixRules, Judgement, with_names
from sdp_hook.sources.languages import any_language_of, extension_of, language_of, may_be_source
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.workers import in_batches

DAY = 86_400
YEAR = 365 * DAY
WINDOW = 3 * YEAR
SWEEPING = 30
COMMITS_PER_BATCH = 400


class Unit(NamedTuple):
    commits: Sequence[str]  # its own name and, for a merge, the tip of what it merged
    parent: str | None  # the commit to compare it with
    time: int
    verdict: int  # as `FixRules` gives it, before any patch is read
    # Each file's old and new path in this commit ("" if added or deleted), and whether its content changed.
    files: Sequence[tuple[str, str, bool]]
    width: int  # how many judged files it edited or deleted

    @property
    def commit(self) -> str:
        return self.commits[0]

    @property
    def is_fix(self) -> bool:
        return self.verdict != NO_FIX


class Landing(NamedTuple):
    commit: str
    time: int
    parent: str | None
    units: Sequence[Unit]


class Record(NamedTuple):
    """What is read from git about one commit, and cached."""

    judgement: Judgement | None  # None for a merge that says nothing of its content
    # As in `Unit`, and whether the file is surely source. Only its first line tells whether a file with no
    # known extension is a script, and old versions are not opened to see.
    files: Sequence[tuple[str, str, bool, bool]]
    lacks_renames: bool = False  # a partial clone did not hold the contents to compare, or a changelog


class Logged(NamedTuple):
    """A unit of work as it was read, before the timeline has followed its files."""

    commit: str
    facts: Commit
    record: Record
    # One for its own commit, and then one for each commit that it merged.
    fingerprints: Sequence[int]
    merged: Sequence[str] = ()  # the commits inside a pull request


def window_start(now: int) -> int:
    """Where reading begins. It moves only four times a year, so that what was read can be extended."""
    quarter = YEAR // 4
    return (now - WINDOW) // quarter * quarter


def cut_at(repository: git.Repository, head: str, since: int) -> int | None:
    """The date of the newest commit whose parents a shallow clone lacks, if that is `since` or later."""
    cut = git.shallow_commits(repository)
    graph = git.commit_graph(repository, head, since) if cut else {}
    return max((graph[c].time for c in cut if c in graph and graph[c].time >= since), default=None)


@lru_cache(maxsize=1 << 14)
def _is_followed(path: str, mode: str) -> bool:
    """Files in the languages that we read are followed, and so are those that may be scripts."""
    if not mode.startswith("100"):
        return False
    return bool(language_of(path)) if any_language_of(path) else may_be_source(path)


def _is_source(entry: git.Entry) -> bool:
    return bool(language_of(entry.path)) or (entry.mode == git.EXECUTABLE and not extension_of(entry.path))


def _followed_files(differences: Sequence[git.Difference]) -> Iterator[tuple[str, str, bool, bool]]:
    for old, new in differences:
        old_path = old.path if _is_followed(old.path, old.mode) else ""
        new_path = new.path if _is_followed(new.path, new.mode) else ""
        if old_path or new_path:
            yield old_path, new_path, old.blob != new.blob, _is_source(old) or _is_source(new)


def _fingerprint(commit: Commit) -> int:
    """A cherry-pick or a rebase keeps the time at which a commit was written, and its subject."""
    subject = commit.message.partition("\n")[0].encode(errors="surrogateescape")
    return (commit.written % 2**31) << 32 | zlib.crc32(subject)


def _restored(judgement: list[Any] | None, files: list[Any], lacks_renames: bool) -> Record:
    return Record(Judgement(*judgement) if judgement else None, files, lacks_renames)


def _read(workspace: Workspace, commits: Mapping[str, Commit]) -> dict[str, Record]:
    from sdp_hook.history.evidence import evidence_in, is_evidence  # imported late: records are cached

    repository, rules = workspace.require_repository(), FixRules(workspace)
    merges = {commit for commit, facts in commits.items() if len(facts.parents) > 1}
    found = {c: Record(None, []) for c in merges if rules.is_silent_merge(c, commits[c].message)}
    changed, gaps = differences_and_gaps(
        repository,
        {commit: facts.first_parent for commit, facts in commits.items() if commit not in found},
        lambda path, mode: _is_followed(path, mode) or is_evidence(path),
    )
    for commit, evidence in evidence_in(repository, changed):
        if files := list(_followed_files(changed[commit])):
            judgement = rules.judge(commit, commits[commit].message, evidence, is_merge=commit in merges)
        else:
            judgement = with_names(Judgement(NO_FIX), evidence)
        found[commit] = Record(judgement, files, commit in gaps or not evidence.is_whole)
    return found


class Log:
    """Sorts the commits of one `commit_graph` into landings and their units."""

    def __init__(self, workspace: Workspace, rules: FixRules, graph: Mapping[str, Commit]) -> None:
        self._workspace, self._cache, self._rules = workspace, workspace.cache, rules
        # A shallow clone's oldest commits seem to add every file.
        cut = git.shallow_commits(workspace.require_repository())
        self._graph = {commit: facts for commit, facts in graph.items() if commit not in cut}
        self._seen: set[str] = set()

    def _first_parents(self, tip: str) -> list[str]:
        """From `tip` back to a commit already seen, newest first."""
        chain = []
        while tip in self._graph and tip not in self._seen:
            chain.append(tip)
            tip = self._graph[tip].first_parent or ""
        return chain

    def _unseen_ancestry(self, commit: str) -> list[str]:
        """The commit, and then those of its ancestors that no earlier unit holds."""
        found, pending = [], [commit]
        while pending:
            commit = pending.pop()
            if commit in self._graph and commit not in self._seen:
                self._seen.add(commit)
                found.append(commit)
                pending += self._graph[commit].parents
        return found

    def _units_in(self, landing: str, silent: Container[str]) -> Iterator[list[str]]:
        """The commits of each unit, oldest unit first."""
        pending = [landing]
        while pending:
            commit = pending.pop()
            if commit in self._seen:
                continue
            if commit in silent:
                self._seen.add(commit)
                for side in self._graph[commit].parents[1:]:
                    pending += self._first_parents(side)
            else:
                yield self._unseen_ancestry(commit)

    def _records(self, commits: Sequence[str]) -> dict[str, Record]:
        prefix = f"commit/{self._rules.stamp}/"
        # Records are too small to compress, and parse much faster as one list.
        stored = self._cache.get(prefix + commit for commit in commits)
        records = json.loads(b"[%b]" % b",".join(stored.values()))
        found = {key[len(prefix) :]: _restored(*record) for key, record in zip(stored, records, strict=True)}
        missing = [commit for commit in commits if commit not in found]
        batches = [
            {commit: self._graph[commit] for commit in missing[at : at + COMMITS_PER_BATCH]}
            for at in range(0, len(missing), COMMITS_PER_BATCH)
        ]
        for fresh in in_batches(self._workspace.jobs, partial(_read, self._workspace), batches):
            whole = {commit: record for commit, record in fresh.items() if not record.lacks_renames}
            self._cache.put({prefix + commit: json.dumps(each).encode() for commit, each in whole.items()})
            found |= fresh
        return found

    def _logged(self, commits: Sequence[str], record: Record) -> Logged:
        own, *merged = commits
        if merged and record.files and record.judgement:
            messages = {commit: self._graph[commit].message for commit in merged}
            judgement = self._rules.with_merged(record.judgement, own, self._graph[own].message, messages)
            record = record._replace(judgement=judgement)
        return Logged(own, self._graph[own], record, [_fingerprint(self._graph[c]) for c in commits], merged)

    def _with_request(self, landing: str, units: list[Logged]) -> list[Logged]:
        """A short pull request with no title stands for its commits, and so does its number."""
        if not 0 < len(units) <= FEW_COMMITS or units[0].commit == landing:
            return units
        from sdp_hook.history.hosts import read_merge  # imported late: most landings are one unit

        merge = read_merge(self._graph[landing].message)
        if merge is None or not merge.number or merge.is_release:
            return units
        numbered = []
        for unit in units:
            own = unit.record.judgement or Judgement(NO_FIX)
            record = unit.record._replace(judgement=own._replace(tickets=[*own.tickets, merge.number]))
            numbered.append(unit._replace(record=record))
        return numbered

    def landings(self, head: str, *, every_commit: bool) -> list[tuple[str, Commit, list[Logged]]]:
        """Oldest first, each with its units. With `every_commit`, no pull request is kept whole."""
        merges = [commit for commit, facts in self._graph.items() if len(facts.parents) > 1]
        records = {} if every_commit else self._records(merges)
        silent = {commit for commit in merges if every_commit or records[commit].judgement is None}
        units = {c: list(self._units_in(c, silent)) for c in reversed(self._first_parents(head))}
        # Newest first, which is how git packs its trees.
        names = [commits[0] for own in reversed(units.values()) for commits in own]
        records |= self._records([commit for commit in names if commit not in records])
        logged = {
            c: [self._logged(commits, records[commits[0]]) for commits in own] for c, own in units.items()
        }
        return [
            (landing, self._graph[landing], self._with_request(landing, own))
            for landing, own in logged.items()
        ]
