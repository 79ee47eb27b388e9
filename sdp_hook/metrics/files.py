"""Measures the files of a work tree or a commit, and accounts for those left out."""

from collections.abc import Callable, Sequence

from sdp_hook import git
from sdp_hook.metrics.measuring import Source, blob_source, measure_all
from sdp_hook.metrics.values import Measurement
from sdp_hook.skipped import SILENCED, Skipped
from sdp_hook.sources.scripts import entry_language
from sdp_hook.sources.selection import rulings
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.terminal import with_progress

Measured = tuple[dict[str, Measurement], list[Skipped]]


def measure_paths(
    workspace: Workspace,
    paths: Sequence[str],
    source: Callable[[str, bool], Source | str],
    meanwhile: Callable[[], object] = tuple,
) -> Measured:
    ruling = rulings(workspace.selection, workspace.repository, paths)
    sources = (ruling[path].reason_to_skip or source(path, ruling[path].vouched_for) for path in paths)
    outcomes = measure_all(sources, workspace.cache, workspace.jobs, with_code=False, meanwhile=meanwhile)
    measured, skipped = {}, []
    for path, outcome in zip(paths, with_progress(outcomes, len(paths), "Measuring file"), strict=True):
        if isinstance(outcome, str) or outcome.silenced:
            skipped.append(Skipped(path, outcome if isinstance(outcome, str) else SILENCED))
        else:
            measured[path] = outcome
    return measured, skipped


def measure_entries(workspace: Workspace, entries: Sequence[git.Entry]) -> Measured:
    with git.open_blobs(workspace.require_repository()) as blobs:
        by_path = {e.path: e for e in entries if e.mode != git.SUBMODULE and entry_language(blobs, e)}
        return measure_paths(
            workspace, list(by_path), lambda path, vouched: blob_source(blobs, by_path[path], vouched)
        )
