"""Gathers all that a ranking rests on. This is the slow part, and the only one that asks git."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.suspects.locating import Locator, Site
from sdp_hook.analysis.suspects.traces import Frame, Trace
from sdp_hook.analysis.suspects.window import Candidate, Words, candidates_in, words_of
from sdp_hook.diff.proposals import Moment
from sdp_hook.errors import SdpError
from sdp_hook.git.commits import LAST_DATE, commits_after
from sdp_hook.history.lines import FilePast
from sdp_hook.history.log import YEAR
from sdp_hook.history.past import Past
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.wording import counted

MAX_COMMITS = 20_000


class Evidence(NamedTuple):
    trace: Trace
    searched: int
    candidates: Sequence[Candidate]  # newest first, without the ignored revisions
    words: Mapping[str, Words]
    located: Sequence[tuple[Frame, Sequence[Site]]]
    called: Sequence[Site]  # by the first frame
    named: Sequence[Site]  # by the message
    pasts: Mapping[str, FilePast]
    notes: Sequence[str]


def _graph(repository: git.Repository, head: str, base: str | None) -> dict[str, git.Commit]:
    if base is None:
        graph = git.commit_graph(repository, head, git.commit_time(repository, head) - YEAR)
    else:
        graph = commits_after(repository, base, head, MAX_COMMITS + 1)
    if len(graph) > MAX_COMMITS:
        raise SdpError(f"there are more than {MAX_COMMITS:,} commits to search: give a later base")
    return graph


def gather(workspace: Workspace, trace: Trace, head: str, base: str | None) -> Evidence:
    repository, notes = workspace.require_repository(), []
    graph = _graph(repository, head, base)
    # A shallow clone's oldest commits seem to add every file.
    if cut := git.shallow_commits(repository) & graph.keys():
        graph = {commit: facts for commit, facts in graph.items() if commit not in cut}
        notes.append("This clone is shallow, so older commits were not searched (git fetch --unshallow).")
    candidates = list(candidates_in(graph, head))[::-1]
    earliest = min((c.facts.time for c in candidates if c.commit == c.landing), default=LAST_DATE)
    past, moment = Past(workspace, head, earliest, every_commit=True), Moment(head, None, earliest)
    ignored = past.ignored(None)
    candidates = [c for c in candidates if ignored.isdisjoint((c.commit, c.landing))]

    own_work = {c.commit: c.facts for c in candidates if len(c.facts.parents) < 2}
    words = words_of(workspace, own_work)
    if unread := len(own_work) - len(words):
        notes.append(
            f"This clone lacks the content of {counted(unread, 'commit')}, which may hold the cause."
        )

    files = [(unit.commit, old, new) for unit in past.units_since(None, moment) for old, new, _ in unit.files]
    renamed = {
        old: past.path_now(new, commit, moment) or "" for commit, old, new in files if old and new != old
    }
    changed = {new for _, _, new in files}
    with git.open_blobs(repository) as blobs:
        locator = Locator(workspace, head, renamed, blobs)
        located = list(locator.locate(trace.frames))
        called = list(locator.mentioned(located[0][1][0].code, changed)) if located else []
        named = list(locator.mentioned(trace.message, changed))
    paths = {site.path for sites in (called, named, *(sites for _, sites in located)) for site in sites}
    return Evidence(
        trace, len(graph), candidates, words, located, called, named, past.lines(paths, moment), notes
    )
