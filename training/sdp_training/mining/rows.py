"""Labelled rows from one repository, through the very code that scanning uses."""

import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

import pandas as pd

from sdp_hook import git
from sdp_hook.diff.changes import FileEdit, read_change
from sdp_hook.errors import SdpError
from sdp_hook.features.catalogue.history import HISTORY
from sdp_hook.features.registry import SUPPLIED, extract
from sdp_hook.features.subjects import ChangeSubject, FileSubject, FunctionSubject
from sdp_hook.git.versions import committed_versions
from sdp_hook.history.log import YEAR, covers_window
from sdp_hook.history.past import Past
from sdp_hook.history.patches import landing_patches
from sdp_hook.metrics.files import measure_entries
from sdp_hook.metrics.values import Measurement
from sdp_hook.model.choice import shipped_model
from sdp_hook.sources.languages import language_of
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.terminal import with_progress
from sdp_training.mining.labels import HORIZON, Origin, files_later_fixed, fixed_paths, replay
from sdp_training.models.recipes import FILE_FEATURES

# One such commit would use up much of a repository's sample.
MAX_FILES_IN_COMMIT = 100
# `event` numbers the snapshot, commit or fix that a row belongs to. The next few columns are baselines.
COLUMNS = {
    "file": ["event", "time", "language", "fixed", "nasa", *FILE_FEATURES, *HISTORY],
    "change": ["event", "time", "language", "fixed", "nasa", "lines_added", "nloc", *SUPPLIED["change"]],
    "function": ["event", "fixed", "nasa", "nloc"],
}

Row = dict[str, Any]
Admits = Callable[[str], bool]


@dataclass(frozen=True)
class Sampling:
    years: int = 3  # of changes with a verdict; files get a snapshot at both ends of each
    changed_files: int = 2_000
    files_per_snapshot: int = 600


def _function_scores(measurement: Measurement) -> list[float]:
    model = shipped_model("function")
    return model.risks([extract(FunctionSubject(f), model.features) for f in measurement.functions])


def _row(candidate: FileSubject | ChangeSubject, kind: str, event: int, time: int, fixed: bool) -> Row:
    nasa = round(sum(_function_scores(candidate.measurement)), 3)
    facts = {
        "event": event,
        "time": time,
        "language": language_of(candidate.path),
        "fixed": int(fixed),
        "nasa": nasa,
    }
    return {"nloc": candidate.measurement.metrics.nloc, **extract(candidate, SUPPLIED[kind]), **facts}


def _file_rows(past: Past, admits: Admits, end: int, sampling: Sampling) -> Iterator[Row]:
    workspace, landings = past.workspace, past.landings
    for event in range(sampling.years + 1):
        # Each snapshot's year of labels ends before the next snapshot is taken.
        earlier = [i for i, landing in enumerate(landings) if past.earliest <= landing.time <= end - HORIZON]
        if not earlier:
            return
        commit, end, *_ = landings[earlier[-1]]
        entries = [
            entry for entry in git.tree_entries(workspace.require_repository(), commit) if admits(entry.path)
        ]
        random.Random(commit).shuffle(entries)
        measured, _ = measure_entries(workspace, entries[: sampling.files_per_snapshot])
        fixed = files_later_fixed(landings[earlier[-1] + 1 :], end, admits)
        history = past.after(commit, end, commit).history
        for path, measurement in measured.items():
            yield _row(FileSubject(path, path, measurement, history), "file", event, end, path in fixed)


def _function_rows(file: FileEdit, event: int) -> list[Row]:
    """The functions of a file just before a fix, if the fix rewrote some of them and not all."""
    functions = file.edit.before.functions
    rewritten = {line.function for line in file.edit.removed if line.function >= 0}
    if not 0 < len(rewritten) < len(functions):
        return []
    return [
        {
            "event": event,
            "fixed": int(index in rewritten),
            "nasa": round(score, 4),
            "nloc": function.metrics.nloc,
        }
        for index, (function, score) in enumerate(
            zip(functions, _function_scores(file.edit.before), strict=True)
        )
    ]


def _change_rows(past: Past, admits: Admits, end: int, sampling: Sampling) -> tuple[list[Row], list[Row]]:
    workspace, repository = past.workspace, past.workspace.require_repository()
    start = end - HORIZON - sampling.years * YEAR
    first = next((index for index, landing in enumerate(past.landings) if landing.time >= start), 0)
    patches, label = (
        landing_patches(repository, past.landings[first:]),
        f"{workspace.root.name}: replaying commit",
    )
    labels = replay(with_progress(patches, len(past.landings) - first, label), admits)
    widths = Counter(origin.commit for origin in labels.lines_added if admits(origin.path))
    judged = [
        landing
        for landing in past.landings[first:]
        if start <= landing.time <= end - HORIZON and 0 < widths[landing.commit] <= MAX_FILES_IN_COMMIT
    ]
    changes: list[Row] = []
    functions: list[Row] = []
    # Commit names are hashes, so their order is a fair and repeatable shuffle.
    judged.sort()
    expected = bisect_left(
        list(accumulate(widths[landing.commit] for landing in judged)), sampling.changed_files
    )
    for event, landing in enumerate(
        with_progress(judged, expected, f"{workspace.root.name}: measuring commit")
    ):
        if len(changes) >= sampling.changed_files:
            break
        if landing.parent is None:
            continue
        change = read_change(workspace, committed_versions(repository, landing.parent, landing.commit))
        history = past.after(landing.parent, landing.time, landing.commit).history
        fixed = fixed_paths(landing, admits)
        for file in change.files:
            origin = Origin(landing.commit, landing.time, file.path)
            row = _row(
                ChangeSubject(file, change, history),
                "change",
                event,
                landing.time,
                labels.later_fixed(origin, file.edit.after.code),
            )
            changes.append(row | {"lines_added": labels.lines_added.get(origin, 0)})
            if file.path in fixed:
                functions += _function_rows(file, len(changes))
    return changes, functions


def _table(rows: Sequence[Row], subject: str) -> pd.DataFrame:
    """History features stay empty where there was too little history."""
    return pd.DataFrame(rows, columns=COLUMNS[subject])


def mine_rows(workspace: Workspace, head: str, sampling: Sampling) -> dict[str, pd.DataFrame]:
    """Rows from the last year before `head` cannot have a verdict yet, and are left out."""
    repository = workspace.require_repository()
    end = git.commit_time(repository, head)
    past = Past(workspace, head, end - HORIZON - (sampling.years + 1) * YEAR)
    if not covers_window(repository, head, past.earliest):
        raise SdpError(f"{workspace.root} is a shallow clone: run git fetch --unshallow there first")
    admits = cache(workspace.selection.admits)
    changes, functions = _change_rows(past, admits, end, sampling)
    files = list(_file_rows(past, admits, end, sampling))
    return {
        "file": _table(files, "file"),
        "change": _table(changes, "change"),
        "function": _table(functions, "function"),
    }
