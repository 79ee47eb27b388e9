"""Rows for the files and functions of a repository as it stood."""

import random
from collections.abc import Iterator, Sequence

from sdp_hook import git
from sdp_hook.diff.proposals import Moment
from sdp_hook.features.registry import SUPPLIED, extract
from sdp_hook.features.subjects import FileSubject, FunctionSubject, functions_of
from sdp_hook.history.log import Landing
from sdp_hook.metrics.files import measure_entries
from sdp_training.mining.labels import HORIZON, Steps, files_later_fixed, functions_later_fixed
from sdp_training.mining.site import Row, Sampling, Site, snapshot_indexes


def _owners(functions: Sequence[FunctionSubject]) -> dict[str, list[int | None]]:
    owners: dict[str, list[int | None]] = {}
    for index, function in enumerate(functions):
        lines = owners.setdefault(function.path, [])
        lines += [None] * (function.function.end - len(lines))
        for number in function.numbers:
            if lines[number - 1] is None:
                lines[number - 1] = index
    return owners


def _function_rows(
    site: Site, landing: Landing, files: Sequence[FileSubject], later: Steps, count: int
) -> Iterator[Row]:
    moment = Moment(landing.commit, landing.commit, landing.time)
    pasts = site.past.lines([file.path for file in files], moment)
    functions = [function for file in files for function in functions_of(file, pasts.get(file.path))]
    fixes = functions_later_fixed(later, site.fixes, _owners(functions))
    for index in sorted(
        random.Random(landing.commit).sample(range(len(functions)), min(count, len(functions)))
    ):
        function = functions[index]
        yield extract(function, SUPPLIED["function"]) | {
            "language": function.file.measurement.language,
            "later_fixes": len(fixes[index]),
            "file_commits": function.of_file.get("commits"),
        }


def snapshot_rows(site: Site, sampling: Sampling) -> tuple[list[Row], list[Row]]:
    past, workspace = site.past, site.past.workspace
    places = {landing.commit: index for index, (landing, _) in enumerate(site.steps, 1)}
    file_rows: list[Row] = []
    function_rows: list[Row] = []
    for event, index in enumerate(snapshot_indexes(past, site.end, sampling.snapshots)):
        landing = past.landings[index]
        commit, now, landed = landing.commit, landing.time, places[landing.commit]
        entries = git.tree_entries(workspace.require_repository(), commit)
        entries = [entry for entry in entries if workspace.selection.admits(entry.path)]
        random.Random(commit).shuffle(entries)
        measured, _ = measure_entries(workspace, entries[: sampling.files_per_snapshot])
        history = past.activity(Moment(commit, commit, now)).history
        files = [FileSubject(path, path, measurement, history) for path, measurement in measured.items()]
        later = [pair for pair in site.steps[landed:] if pair[0].time <= now + HORIZON]

        def labelled(row: Row, event: int = event, now: int = now) -> Row:
            return row | {"event": event, "time": now, "fixed": int(row["later_fixes"] > 0)}

        fixes = files_later_fixed(later, site.fixes)
        for file in files:
            facts = {"language": file.measurement.language, "later_fixes": len(fixes[file.path])}
            file_rows.append(labelled(extract(file, SUPPLIED["file"]) | facts))
        count = sampling.functions_per_snapshot
        function_rows += map(labelled, _function_rows(site, landing, files, later, count))
    return file_rows, function_rows
