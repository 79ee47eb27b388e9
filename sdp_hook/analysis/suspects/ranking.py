"""Scores each commit by a weighted sum of a few signals, and words the evidence for those that are shown."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import log
from time import gmtime, strftime
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.suspects.evidence import Evidence, gather
from sdp_hook.analysis.suspects.functions import Site
from sdp_hook.analysis.suspects.queries import Words
from sdp_hook.analysis.suspects.traces import trace_text
from sdp_hook.analysis.suspects.window import Candidate
from sdp_hook.analysis.suspects.words import is_compound, matches, words_in
from sdp_hook.errors import SdpError
from sdp_hook.history.lines import FilePast
from sdp_hook.history.titles import title_of
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.wording import listed
from sdp_hook.suspects_report import Location, Suspect, SuspectsReport

# benchmarks/suspects.py fits these. Its crashes have no line numbers, so the weight of "line" is a judgement.
WEIGHTS = {
    "recency": 0.6,
    "size": 0.3,
    "words": 2.3,
    "line": 1.3,
    "function": 1.0,
    "file": 1.2,
    "mention": 0.8,
}
MAX_FACTS = 3
MAX_WORDS_SHOWN = 4


class Fact(NamedTuple):
    signal: str
    strength: float
    site: Site
    sentence: str


class Scored(NamedTuple):
    candidate: Candidate
    signals: Mapping[str, float]
    why: Sequence[str]  # empty if nothing ties the commit to the text


def _editors(past: FilePast, site: Site) -> set[str]:
    if site.function is None:
        return set()
    first, *rest = map(past.line, range(site.function.start, site.function.end + 1))
    # What was cut just above a function's first line was no part of it.
    return set(first.commits).union(*(line.commits | line.cuts for line in rest))


def _file_editors(evidence: Evidence, path: str) -> set[str]:
    """In a language whose lines we do not follow, every commit that changed the file counts."""
    unfollowed = {commit for commit, change in evidence.changes.items() if path in change.other_paths}
    return unfollowed.union(*(line.commits | line.cuts for line in set(evidence.pasts[path].lines) if line))


def _facts(evidence: Evidence) -> Iterator[tuple[str, Fact]]:
    """Each with its commit, the most telling first for any one site."""
    for number, (_, sites) in enumerate(evidence.located, 1):
        frame = f"frame {number}" if len(sites) == 1 else f"which may be frame {number}"
        for site in sites:
            past, name = evidence.pasts[site.path], site.function and site.function.qualified_name
            if site.line and (writer := past.line(site.line).writer):
                yield (
                    writer,
                    Fact("line", 1 / number, site, f"wrote line {site.line} of {name or site.path}, {frame}"),
                )
            for commit in _editors(past, site):
                yield commit, Fact("function", 1 / number, site, f"edited {name}, {frame}")
            holds = "holds" if len(sites) == 1 else "may hold"
            for commit in _file_editors(evidence, site.path):
                yield (
                    commit,
                    Fact("file", 1 / number, site, f"edited {site.path}, which {holds} frame {number}"),
                )
    for sites, source in ((evidence.named, "the text"), (evidence.called, "frame 1")):
        for site in sites:
            assert site.function
            sentence = f"edited {site.function.qualified_name}, whose name is in {source}"
            for commit in _editors(evidence.pasts[site.path], site):
                yield commit, Fact("mention", 1, site, sentence)


def _sentences(facts: Sequence[Fact]) -> list[str]:
    """One for each function, and one for a file only where no function in it has one."""
    said: dict[object, str] = {}
    for fact in sorted(facts, key=lambda fact: fact.signal == "file"):
        if fact.signal != "file":
            said.setdefault(fact.site[:2], fact.sentence)
        elif not any(other.site.path == fact.site.path and other.signal != "file" for other in facts):
            said.setdefault(fact.site.path, fact.sentence)
    return list(dict.fromkeys(said.values()))[:MAX_FACTS]


def _shared_words(shared: Mapping[str, float], words: Words, query: Mapping[str, str]) -> Iterator[str]:
    pieces = {piece for word in shared for piece in words_in(query[word]) if piece != word}
    whole = [word for word in shared if word not in pieces]
    telling = sorted(whole, key=lambda word: (not is_compound(query[word]), -shared[word]))[:MAX_WORDS_SHOWN]
    places = {"its message": words.message, "its changed lines": words.code, "its files' names": words.paths}
    for place, own in places.items():
        if found := [word for word in telling if word in own]:
            telling = [word for word in telling if word not in found]
            yield f"has {listed([query[word] for word in found])} in {place}"


def scored_commits(evidence: Evidence) -> list[Scored]:
    """Newest first, without those that only indented, moved or renamed."""
    facts: dict[str, list[Fact]] = defaultdict(list)
    for commit, fact in _facts(evidence):
        facts[commit].append(fact)
    candidates = [
        c for c in evidence.candidates if any(evidence.words.get(c.commit, ())) or c.commit in facts
    ]
    words = [evidence.words.get(c.commit, Words()) for c in candidates]
    query = evidence.query
    shared = matches(query, [{*own.message, *own.paths, *own.code} for own in words])
    best = max((sum(own.values()) for own in shared), default=0) or 1

    def scored(age: int, candidate: Candidate) -> Scored:
        own, common = facts[candidate.commit], shared[age]
        signals = dict.fromkeys(WEIGHTS, 0.0) | {
            "recency": -log(1 + age),
            "size": log(1 + len(words[age].code)),
            "words": sum(common.values()) / best,
        }
        for fact in own:
            signals[fact.signal] = max(signals[fact.signal], fact.strength)
        rare = {word: worth for word, worth in common.items() if word in evidence.rare}
        # Any two texts share a plain word by chance. Where frames say more, the second must be rare too.
        has_two = len(rare if evidence.located else common) > 1
        is_tied = any(has_two or is_compound(query[word]) or word in words[age].paths for word in rare)
        why = [*_sentences(own), *_shared_words(rare, words[age], query)] if own or is_tied else []
        return Scored(candidate, signals, why)

    return [scored(age, candidate) for age, candidate in enumerate(candidates)]


def likeliest_first(evidence: Evidence, weights: Mapping[str, float]) -> Iterator[Scored]:
    """A pull request takes one place, with its likeliest commit."""

    def score(each: Scored) -> float:
        return sum(weight * each.signals[name] for name, weight in weights.items())

    requests = set()
    for each in sorted((each for each in scored_commits(evidence) if each.why), key=score, reverse=True):
        commit, request = each.candidate.commit, each.candidate.pull_request
        if (request or commit) not in requests and not evidence.is_only_layout(commit):
            requests.add(request or commit)
            yield each


def find_suspects(
    workspace: Workspace, trace: bytes | str, base: str | None, head: str | None, top: int
) -> SuspectsReport:
    """Among the commits after `base`, or else those of the year up to `head`."""
    if top < 1:
        raise SdpError(f"top must be a whole number from 1 up, not {top}")
    repository, text = workspace.require_repository(), trace_text(trace)
    head = git.require_commit(repository, "HEAD" if head is None else head)
    base = None if base is None else git.require_commit(repository, base)
    evidence = gather(workspace, text, head, base)
    frames = [
        Location(number, site.path, site.function and site.function.qualified_name, site.line)
        for number, (_, sites) in enumerate(evidence.located, 1)
        for site in sites
    ]
    suspects = [
        Suspect(
            c.commit,
            strftime("%Y-%m-%d", gmtime(c.facts.time)),
            title_of(c.facts.message),
            c.pull_request,
            why,
        )
        for c, _, why in islice(likeliest_first(evidence, WEIGHTS), top)
    ]
    return SuspectsReport(head, base, evidence.searched, frames, suspects, evidence.notes)
