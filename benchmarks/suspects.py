"""How often `--suspects` has the culprit in its first five, beside three simpler rankings.

    python benchmarks/suspects.py RECORDS CLONES --work DIR

RECORDS is a folder of OSS-Fuzz's records, or RegMiner4APR's regressionbug4apr.json. CLONES holds a clone of
each project, named as in its address. Each case searches the 300 commits before its fix. For crashes, each
project is scored with weights that were fitted on the others. A killed run resumes from DIR.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from regressions import Case, Record, case_of, crashes, failing_tests
from scipy.optimize import minimize
from timing import print_row

from sdp_hook import git
from sdp_hook.analysis.suspects.evidence import Evidence, gather
from sdp_hook.analysis.suspects.ranking import WEIGHTS, scored_commits
from sdp_hook.sources.workspace import Workspace, find_workspace

SHOWN = 5
SIGNALS = list(WEIGHTS)
# These records have no line numbers, so they cannot tell that signal's weight.
OURS = [name for name in SIGNALS if name != "line"]
PENALTY = 0.3


class Outcome(NamedTuple):
    """The lists have a value for each commit that did more than move code, newest first."""

    signals: list[list[float]]
    is_tied: list[bool]
    is_culprit: list[bool]
    places: list[str]  # the commits of one pull request share a place
    by_newest: bool
    by_log: bool


def _logged(repository: git.Repository, case: Case, evidence: Evidence) -> list[str]:
    """What `git log -L` lists for the frames' functions, innermost first. We find the functions for it."""
    found: list[str] = []
    for site in (site for _, sites in evidence.located for site in sites):
        if site.function and len(set(found)) < SHOWN:
            lines = f"-L{site.function.start},{site.function.end}:{site.path}"
            found += repository.run("log", lines, "-s", "--format=%H", f"{case.base}..{case.head}").split()
    return list(dict.fromkeys(found))


def _outcome(workspace: Workspace, record: Record) -> Outcome | None:
    repository = workspace.require_repository()
    if (case := case_of(repository, record)) is None:
        return None
    evidence = gather(workspace, record.text, case.head, case.base)
    scored = scored_commits(evidence)
    newest = repository.run("rev-list", "--no-merges", f"-{SHOWN}", case.head).split()
    return Outcome(
        [[each.signals[name] for name in SIGNALS] for each in scored],
        [bool(each.why) and not evidence.is_only_layout(each.candidate.commit) for each in scored],
        [each.candidate.commit in case.culprits for each in scored],
        [each.candidate.pull_request or each.candidate.commit for each in scored],
        not case.culprits.isdisjoint(newest),
        not case.culprits.isdisjoint(
            [*dict.fromkeys([*_logged(repository, case, evidence), *newest])][:SHOWN]
        ),
    )


def outcomes(records: Sequence[Record], clones: Path, work: Path) -> Iterator[tuple[str, Outcome]]:
    work.mkdir(parents=True, exist_ok=True)
    for record in records:
        if not (stored := work / f"{record.name}.json").exists() and (clones / record.project).is_dir():
            stored.write_text(json.dumps(_outcome(find_workspace([clones / record.project]), record)))
        if stored.exists() and (fields := json.loads(stored.read_text())):
            yield record.project, Outcome(*fields)


def fitted(cases: Sequence[Outcome], names: Sequence[str]) -> np.ndarray:
    """The weights under which the culprits are likeliest, when each search picks one commit by its score."""
    free = np.isin(SIGNALS, names)
    known = [(np.array(case.signals), np.array(case.is_culprit)) for case in cases if any(case.is_culprit)]

    def loss(weights: np.ndarray) -> float:
        odds = ((np.exp(signals @ (weights * free)), is_culprit) for signals, is_culprit in known)
        return PENALTY * weights @ weights - sum(np.log(own[hit].sum() / own.sum()) for own, hit in odds)

    return minimize(loss, np.zeros(len(SIGNALS)), bounds=[(0, 10)] * len(SIGNALS)).x * free


def _by_score(case: Outcome, weights: np.ndarray) -> np.ndarray:
    return np.argsort(-np.array(case.signals).reshape(-1, len(SIGNALS)) @ weights, kind="stable")


def is_among_best(case: Outcome, weights: np.ndarray) -> bool:
    return any(case.is_culprit[at] for at in _by_score(case, weights)[:SHOWN])


def is_shown(case: Outcome, weights: np.ndarray) -> bool:
    """Another commit of the culprit's pull request does not count."""
    shown: dict[str, bool] = {}
    for at in _by_score(case, weights):
        if case.is_tied[at]:
            shown.setdefault(case.places[at], case.is_culprit[at])
    return any(list(shown.values())[:SHOWN])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("records", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    arguments = parser.parse_args()
    are_crashes = arguments.records.is_dir()
    records = list((crashes if are_crashes else failing_tests)(arguments.records))
    projects: dict[str, list[Outcome]] = defaultdict(list)
    for project, outcome in outcomes(records, arguments.clones, arguments.work):
        projects[project].append(outcome)

    print_row("Project", "Cases", "`--suspects`", "Shared words and recency", "`git log -L`", "Newest first")
    print_row(*["---"] * 6)
    found: dict[str, list[tuple[bool, ...]]] = {}
    for project, cases in projects.items():
        others = [case for name, own in projects.items() if name != project for case in own]
        ours = fitted(others, OURS) if are_crashes else np.array([*WEIGHTS.values()])
        words = fitted(others, ["words", "recency"])
        found[project] = [(is_shown(c, ours), is_among_best(c, words), c.by_log, c.by_newest) for c in cases]
    for name, rows in (*found.items(), ("All", [row for own in found.values() for row in own])):
        print_row(name, str(len(rows)), *(f"{share:.0%}" for share in np.mean(rows, axis=0)))
    if are_crashes:
        weights = fitted([case for cases in projects.values() for case in cases], OURS)
        print("\nFitted on all:", *(f"{name} {w:.1f}," for name, w in zip(SIGNALS, weights, strict=True)))


if __name__ == "__main__":
    main()
