"""The commits that are searched: how each reached the branch, and the words of what it changed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.suspects.words import words_in
from sdp_hook.git.patches import FilePatch, commit_patches
from sdp_hook.history.steps import steps_from
from sdp_hook.history.titles import title_of
from sdp_hook.sources.languages import any_language_of
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.cache import pack, unpack
from sdp_hook.support.workers import Workers

COMMITS_PER_BATCH = 50
# A wider commit shares words with every text, and is slow to read. Its lines are still followed.
MAX_FILES_READ = 100


class Words(NamedTuple):
    """Those of one commit. It has none if it only formatted, commented, moved or renamed."""

    message: Sequence[str] = ()
    paths: Sequence[str] = ()
    code: Sequence[str] = ()


class Candidate(NamedTuple):
    commit: str
    facts: git.Commit
    landing: str  # the first-parent commit that brought it
    pull_request: str | None


def _pull_request(message: str) -> str | None:
    match = re.search(r"\((#\d+)\)$", title_of(message)) or re.search(r"See merge request \S*(!\d+)", message)
    return match[1] if match else None


def candidates_in(graph: Mapping[str, git.Commit], head: str) -> Iterator[Candidate]:
    """In the order in which they reached the branch: merged commits come just before their merge."""
    seen: set[str] = set()
    pending: list[tuple[str, str | None, str | None] | Candidate] = [(head, None, None)]
    while pending:
        if isinstance(item := pending.pop(), Candidate):
            yield item
            continue
        commit, landing, request = item
        if commit in graph and commit not in seen:
            seen.add(commit)
            facts = graph[commit]
            own = Candidate(commit, facts, landing or commit, _pull_request(facts.message) or request)
            pending += [own, *((side, own.landing, own.pull_request) for side in facts.parents[1:])]
            pending += [(parent, landing, request) for parent in facts.parents[:1]]


def _words(message: str, other_paths: Sequence[str], patches: Sequence[FilePatch]) -> Words:
    paths, lines = list(other_paths), list[bytes]()
    for patch, step in zip(patches, steps_from(patches, "itself", across_files=True), strict=True):
        if edited := {rewrite.start for rewrite in step.rewrites if rewrite.by}:
            paths.append(patch.new or patch.old)
            lines += (line for h in patch.hunks if h.position in edited for line in h.removed + h.added)
    if not paths:
        return Words()
    unsigned = re.sub(r"(?im)^[\w-]+-by:.*", "", message)
    texts = (unsigned, " ".join(paths), b"".join(lines).decode(errors="replace"))
    return Words(*(sorted(words_in(text)) for text in texts))


def _read_words(repository: git.Repository, batch: Mapping[str, git.Commit]) -> dict[str, bytes]:
    """Entries for the cache. A commit whose content this clone lacks is left out."""
    differences = git.commit_differences(repository, {c: facts.first_parent for c, facts in batch.items()})
    narrow = {commit: changed for commit, changed in differences.items() if len(changed) <= MAX_FILES_READ}
    paths = {entry.path for changed in narrow.values() for pair in changed for entry in pair}
    parents = {commit: batch[commit].first_parent for commit in narrow}
    found = dict.fromkeys(differences.keys() - narrow.keys(), Words())
    for commit, patches in commit_patches(repository, parents, set(filter(any_language_of, paths))).items():
        others = [
            new.path for old, new in narrow[commit] if old.blob != new.blob and not any_language_of(new.path)
        ]
        found[commit] = _words(batch[commit].message, others, patches)
    return {f"words/{commit}": pack(words) for commit, words in found.items()}


def words_of(workspace: Workspace, commits: Mapping[str, git.Commit]) -> dict[str, Words]:
    stored = workspace.cache.get(f"words/{commit}" for commit in commits)
    missing = {commit: facts for commit, facts in commits.items() if f"words/{commit}" not in stored}
    read = partial(_read_words, workspace.require_repository())
    items = list(missing.items())
    batches = [dict(items[at : at + COMMITS_PER_BATCH]) for at in range(0, len(items), COMMITS_PER_BATCH)]
    with Workers(workspace.jobs) as workers:
        if len(batches) > 2:
            workers.start()
        for fresh in workers.map(read, batches, if_killed=dict[str, bytes]()):
            workspace.cache.put(fresh)
            stored |= fresh
    return {key.removeprefix("words/"): Words._make(unpack(packed)) for key, packed in stored.items()}
