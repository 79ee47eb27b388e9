"""Fixes that name the commit that caused the fault. Where a developer has said so, we need not guess."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.history.fixes import named_causes
from sdp_hook.history.log import Landing


class Accusation(NamedTuple):
    fix: str
    landing: Landing  # the one that brought the fix


def _landing_of_each(graph: Mapping[str, git.Commit], landings: Sequence[Landing]) -> dict[str, Landing]:
    found: dict[str, Landing] = {}
    for landing in landings:
        pending = [landing.commit]
        while pending:
            if (commit := pending.pop()) in graph and commit not in found:
                found[commit] = landing
                pending += graph[commit].parents
    return found


def accusations(repository: git.Repository, landings: Sequence[Landing]) -> dict[str, list[Accusation]]:
    """For each landing that brought a named commit, the later fixes that name it."""
    if not landings:
        return {}
    since = min(landing.time for landing in landings)
    landing_of = _landing_of_each(git.commit_graph(repository, landings[-1].commit, since), landings)
    names = sorted(landing_of)
    found = defaultdict(list)
    for fix, message in git.commit_messages(repository, names).items():
        for prefix in named_causes(message):
            for cause in names[(at := bisect_left(names, prefix)) : at + 1]:
                accused, accuser = landing_of[cause], landing_of[fix]
                if cause.startswith(prefix) and accused is not accuser and accused.time <= accuser.time:
                    found[accused.commit].append(Accusation(fix, accuser))
    return found
