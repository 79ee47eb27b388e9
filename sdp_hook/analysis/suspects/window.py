"""The commits that are searched, and how each reached the branch."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.history.titles import request_of


class Candidate(NamedTuple):
    commit: str
    facts: git.Commit
    landing: str  # the first-parent commit that brought it
    pull_request: str | None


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
            own = Candidate(commit, facts, landing or commit, request_of(facts.message) or request)
            pending += [own, *((side, own.landing, own.pull_request) for side in facts.parents[1:])]
            pending += [(parent, landing, request) for parent in facts.parents[:1]]
