"""Gathers all that a ranking rests on. This is the slow part, and the only one that asks git."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.suspects.frames import Frame, name_parts
from sdp_hook.analysis.suspects.functions import Site
from sdp_hook.analysis.suspects.locating import Locator
from sdp_hook.analysis.suspects.mentions import mentioned
from sdp_hook.analysis.suspects.queries import Change, SearchRecords, Words, changes_of
from sdp_hook.analysis.suspects.traces import read_trace
from sdp_hook.analysis.suspects.tree import Tree
from sdp_hook.analysis.suspects.window import Candidate, candidates_in
from sdp_hook.analysis.suspects.words import names_in, words_in
from sdp_hook.diff.proposals import Moment
from sdp_hook.errors import SdpError
from sdp_hook.git.commits import LAST_DATE, commits_after
from sdp_hook.history.lines import FilePast
from sdp_hook.history.log import YEAR
from sdp_hook.history.past import Past
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.wording import counted

MAX_COMMITS = 20_000
# A word is rare if no more than this share of the files, and of the commits, hold it. So is one that few do.
RARE_SHARE, FEW = 0.1, 3

Located = Sequence[tuple[Frame, Sequence[Site]]]


class Evidence(NamedTuple):
    searched: int
    candidates: Sequence[Candidate]  # newest first, without the ignored revisions
    changes: Mapping[str, Change]
    words: Mapping[str, Words]
    query: Mapping[str, str]  # the words to look for, each as the text spells it
    rare: Set[str]  # those of them that are rare in this repository
    located: Located
    called: Sequence[Site]  # by the first frame
    named: Sequence[Site]  # by the message
    pasts: Mapping[str, FilePast]
    is_only_layout: Callable[[str], bool]
    notes: Sequence[str]


def _graph(repository: git.Repository, head: str, base: str | None) -> dict[str, git.Commit]:
    if base is None:
        graph = git.commit_graph(repository, head, git.commit_time(repository, head) - YEAR)
    else:
        graph = commits_after(repository, base, head, MAX_COMMITS + 1)
    if len(graph) > MAX_COMMITS:
        raise SdpError(f"there are more than {MAX_COMMITS:,} commits to search: give a later base")
    return graph


def _query(message: str, located: Located) -> dict[str, str]:
    """A frame in somebody else's file gives no words, and nor does the host in an address."""
    names = (name for frame, _ in located for name in name_parts(frame.name))
    text = " ".join([re.sub(r"\bhttps?://[^/\s]*", " ", message), *names])
    spelled = {name.lower(): name for name in sorted(names_in(text))}
    return {word: spelled.get(word, word) for word in words_in(text)}


def _common(words: Set[str], documents: Sequence[Set[str]]) -> set[str]:
    holders = Counter(word for document in documents for word in document & words)
    return {word for word, count in holders.items() if count > max(FEW, RARE_SHARE * len(documents))}


def _rare(words: Set[str], tree: Tree, commits: Collection[Words]) -> set[str]:
    of_commits = [{*own.message, *own.paths, *own.code} for own in commits]
    return set(words) - tree.project_names - _common(words, tree.sampled_words()) - _common(words, of_commits)


def gather(workspace: Workspace, text: str, head: str, base: str | None) -> Evidence:
    repository, notes = workspace.require_repository(), []
    graph = _graph(repository, head, base)
    # A shallow clone's oldest commits seem to add every file.
    if cut := git.shallow_commits(repository) & graph.keys():
        graph = {commit: facts for commit, facts in graph.items() if commit not in cut}
        notes.append("This clone is shallow, so older commits were not searched (git fetch --unshallow).")
    candidates = list(candidates_in(graph, head))[::-1]
    earliest = min((c.facts.time for c in candidates if c.commit == c.landing), default=LAST_DATE)
    past, moment = Past(workspace, head, earliest, every_commit=True), Moment(head, None, earliest)
    past.records = records = SearchRecords(workspace)
    ignored = past.ignored(None)
    candidates = [c for c in candidates if ignored.isdisjoint((c.commit, c.landing))]
    messages = {c.commit: c.facts.message for c in candidates if len(c.facts.parents) < 2}
    units = past.units_since(None, moment)
    records.changes = changes_of(
        workspace, {commit: graph[commit].first_parent for commit in messages}, units
    )

    files = [(unit.commit, old, new) for unit in units for old, new, _ in unit.files]
    renamed = {
        old: past.path_now(new, commit, moment) or "" for commit, old, new in files if old and new != old
    }
    changed = {new for _, _, new in files}
    with git.open_blobs(repository) as blobs:
        tree = Tree(workspace, head, blobs)
        trace = read_trace(text, tree.file_names)
        located = Locator(tree, trace.frames, renamed).locate()
        called = []
        if located:
            path, function, _ = located[0][1][0]
            called = list(mentioned(tree, tree.code(path, function), changed, home=path))
        named = list(mentioned(tree, trace.message, changed))
        sites = [*called, *named, *(site for _, own in located for site in own)]
        paths = {site.path for site in sites}
        pasts = dict.fromkeys(paths, FilePast([], [], {}, earliest)) | past.lines(paths, moment)
        words, query = records.words(messages), _query(trace.message, located)
        rare = _rare(query.keys(), tree, words.values())
    if unread := len(messages) - len(words):
        notes.append(
            f"This clone lacks the content of {counted(unread, 'commit')}, which may hold the cause."
        )
    return Evidence(
        searched=len(graph),
        candidates=candidates,
        changes=records.changes,
        words=words,
        query=query,
        rare=rare,
        located=located,
        called=called,
        named=named,
        pasts=pasts,
        is_only_layout=records.is_only_layout,
        notes=notes,
    )
