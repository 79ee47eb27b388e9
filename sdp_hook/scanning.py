"""Ranks files as they stand."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from sdp_hook import git
from sdp_hook.features.code import file_features
from sdp_hook.features.history import History
from sdp_hook.history.past import Past
from sdp_hook.languages import language_of
from sdp_hook.listing import list_sources
from sdp_hook.measuring import Source, blob_source, file_source, measure_all
from sdp_hook.metrics.values import Measurement
from sdp_hook.places import place_in_file
from sdp_hook.report import SILENCED, Report, Skipped, View
from sdp_hook.scoring import Candidate, Scorer
from sdp_hook.selection import verdicts
from sdp_hook.terminal import with_progress
from sdp_hook.workspace import Workspace, is_within

Measured = tuple[dict[str, Measurement], list[Skipped]]


def _measure(
    workspace: Workspace, paths: Sequence[str], source: Callable[[str, bool], Source | str]
) -> Measured:
    verdict = verdicts(workspace.settings.selection, workspace.repository, paths)
    sources = (verdict[path].reason_to_skip or source(path, verdict[path].vouched_for) for path in paths)
    outcomes = measure_all(sources, workspace.cache, workspace.jobs, with_code=False)
    measured, skipped = {}, []
    for path, outcome in zip(paths, with_progress(outcomes, len(paths), "Measuring file"), strict=True):
        if isinstance(outcome, str) or outcome.silenced:
            skipped.append(Skipped(path, outcome if isinstance(outcome, str) else SILENCED))
        else:
            measured[path] = outcome
    return measured, skipped


def measure_entries(workspace: Workspace, entries: Sequence[git.Entry]) -> Measured:
    by_path = {
        entry.path: entry for entry in entries if language_of(entry.path) and entry.mode != git.SUBMODULE
    }
    with git.open_blobs(workspace.require_repository()) as blobs:
        return _measure(
            workspace, list(by_path), lambda path, vouched: blob_source(blobs, by_path[path], vouched)
        )


def file_candidates(
    workspace: Workspace,
    measured: Mapping[str, Measurement],
    history: History | None,
    committed_name: Callable[[str], str | None] = str,
) -> list[Candidate]:
    return [
        Candidate(
            workspace.shown(path),
            measurement,
            file_features(path, measurement) | (history.of(path, committed_name(path)) if history else {}),
            partial(place_in_file, metrics=measurement.metrics),
        )
        for path, measurement in measured.items()
    ]


def _committed_names(repository: git.Repository, head: str) -> Callable[[str], str | None]:
    """What HEAD calls a file of the work tree: a staged rename keeps its history, and a new file has none."""
    names = {entry.path: entry.path for entry in git.tree_entries(repository, head)}
    names |= {
        new.path: old.path for old, new in git.differences(repository, head, None) if old.path != new.path
    }
    return names.get


def scan_work_tree(workspace: Workspace, scopes: frozenset[str], view: View) -> Report:
    repository = workspace.repository
    paths, unlisted = list_sources(workspace, scopes)
    measured, skipped = _measure(workspace, paths, partial(file_source, workspace.root))
    head = git.find_commit(repository, "HEAD") if repository else None
    now = git.commit_time(repository, head) if repository and head else 0
    lookup = Past(workspace, head, now).after(head, now, None)
    names = _committed_names(repository, head) if repository and head and lookup.history else str
    candidates = file_candidates(workspace, measured, lookup.history, names)
    skipped = [Skipped(workspace.shown(path), reason) for path, reason in unlisted + skipped]
    return Scorer(workspace, view).report("scan", head, lookup, candidates, skipped)


def scan_commit(workspace: Workspace, commit: str, scopes: frozenset[str], view: View) -> Report:
    repository = workspace.require_repository()
    entries = [entry for entry in git.tree_entries(repository, commit) if is_within(entry.path, scopes)]
    measured, skipped = measure_entries(workspace, entries)
    now = git.commit_time(repository, commit)
    lookup = Past(workspace, commit, now).after(commit, now, commit)
    candidates = file_candidates(workspace, measured, lookup.history)
    return Scorer(workspace, view).report("scan", commit, lookup, candidates, skipped)
