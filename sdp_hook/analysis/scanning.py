"""Ranks files as they stand."""

from collections.abc import Callable, Mapping
from functools import partial

from sdp_hook import git
from sdp_hook.analysis.places import place_in_file
from sdp_hook.analysis.scoring import Candidate, Run, scored_report
from sdp_hook.features.subjects import FileSubject
from sdp_hook.history.activity import History
from sdp_hook.history.past import Past
from sdp_hook.metrics.files import measure_entries, measure_paths
from sdp_hook.metrics.measuring import file_source
from sdp_hook.metrics.values import Measurement
from sdp_hook.report import Report, is_within
from sdp_hook.skipped import Skipped
from sdp_hook.sources.listing import list_sources
from sdp_hook.sources.workspace import Workspace


def _committed_names(repository: git.Repository, head: str) -> Callable[[str], str | None]:
    """What HEAD calls a file of the work tree: a staged rename keeps its history, and a new file has none."""
    names = {entry.path: entry.path for entry in git.tree_entries(repository, head)}
    names |= {
        new.path: old.path for old, new in git.differences(repository, head, None) if old.path != new.path
    }
    return names.get


def _candidates(
    workspace: Workspace,
    measured: Mapping[str, Measurement],
    history: History | None,
    committed_name: Callable[[str], str | None] = str,
) -> list[Candidate]:
    return [
        Candidate(
            workspace.shown(path),
            FileSubject(path, committed_name(path), measurement, history),
            partial(place_in_file, metrics=measurement.metrics),
        )
        for path, measurement in measured.items()
    ]


def scan_work_tree(run: Run) -> Report:
    workspace, repository = run.workspace, run.workspace.repository
    paths, unlisted = list_sources(workspace, run.scopes)
    measured, skipped = measure_paths(workspace, paths, partial(file_source, workspace.root))
    head = git.find_commit(repository, "HEAD") if repository else None
    now = git.commit_time(repository, head) if repository and head else 0
    lookup = Past(workspace, head, now).after(head, now, None)
    names = _committed_names(repository, head) if repository and head and lookup.history else str
    candidates = _candidates(workspace, measured, lookup.history, names)
    skipped = [Skipped(workspace.shown(path), reason) for path, reason in unlisted + skipped]
    return scored_report(run, "scan", head, lookup, candidates, skipped)


def scan_commit(run: Run, commit: str) -> Report:
    workspace, repository = run.workspace, run.workspace.require_repository()
    entries = [entry for entry in git.tree_entries(repository, commit) if is_within(entry.path, run.scopes)]
    measured, skipped = measure_entries(workspace, entries)
    now = git.commit_time(repository, commit)
    lookup = Past(workspace, commit, now).after(commit, now, commit)
    return scored_report(
        run, "scan", commit, lookup, _candidates(workspace, measured, lookup.history), skipped
    )
