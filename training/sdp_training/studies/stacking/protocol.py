"""From a data set to every model's scores: select it, set a tenth aside, tune on that, and cross-validate."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split

from sdp_hook.errors import SdpError
from sdp_hook.model.arrays import transform
from sdp_training.data.tables import Table
from sdp_training.learning import splits, tuning
from sdp_training.learning.members import Floats, Grid, Params
from sdp_training.learning.stack import column_means
from sdp_training.learning.tuning import Sample
from sdp_training.studies.stacking.evaluation import MEASURES, evaluate_repeat
from sdp_training.studies.stacking.profiles import Profile
from sdp_training.support.runner import Task, run_groups

SEED = 0
TUNING_SHARE = 0.1

# jdt, pde and mylyn hold no code metrics. The lines ever added to a class are their nearest thing to size.
SIZE_FEATURES = ("LOC_TOTAL", "loc", "LOC", "TLOC", "linesAddedUntil:")


@dataclass(frozen=True)
class Parts:
    table: Table
    for_tuning: Sample
    for_judging: Sample


@dataclass(frozen=True)
class Outcome:
    table: Table
    rows_used: int
    tuned: Mapping[str, Params]
    tuning_seconds: Mapping[str, float]  # of processor time
    scores: Mapping[str, Floats]  # per model: a line per fold, a column per measure

    def folds(self, model: str, measure: str = "auc") -> Floats:
        return self.scores[model][:, MEASURES.index(measure)]

    def mean(self, model: str, measure: str = "auc") -> float:
        return float(self.folds(model, measure).mean())


def events_per_variable(table: Table) -> float:
    return float(table.labels.sum() / len(table.features))


def is_selected(table: Table) -> bool:
    """The paper's rule: more than ten defective rows per feature, and at most half of the rows defective."""
    return events_per_variable(table) > 10 and bool(table.labels.mean() <= 0.5)


def run_protocol(tables: Sequence[Table], profile: Profile, output: Path) -> list[Outcome]:
    parts = [_parts(table, profile.max_rows) for table in tables]
    tunings = _tune(parts, profile, output)
    tasks = [_repeat_tasks(part, tuned, profile) for part, (tuned, _) in zip(parts, tunings, strict=True)]
    evaluations = run_groups(tasks, output, "Cross-validating")
    return [
        Outcome(
            part.table,
            len(part.for_tuning.labels) + len(part.for_judging.labels),
            tuned,
            seconds,
            {model: np.concatenate([repeat[model] for repeat in repeats]) for model in repeats[0]},
        )
        for part, (tuned, seconds), repeats in zip(parts, tunings, evaluations, strict=True)
    ]


def search_fold(name: str, grid: Grid, train: Sample, test: Sample) -> tuple[list[float], float]:
    # This thread's time, since a cluster's worker may run several tasks in one process.
    start = time.thread_time()
    return tuning.score_grid(name, grid, train, test, SEED), time.thread_time() - start


def _parts(table: Table, max_rows: int | None) -> Parts:
    sample = Sample(transform(table.rows, column_means(table.rows)), table.labels.astype(np.intp))
    if max_rows is not None and len(sample.labels) > max_rows:
        everything = np.arange(len(sample.labels))
        kept, _ = train_test_split(everything, train_size=max_rows, stratify=sample.labels, random_state=SEED)
        sample = sample.take(np.sort(kept))
    parts = splits.hold_out(sample.labels, None, TUNING_SHARE, SEED)
    if parts is None:
        raise SdpError(f"{table.name} has too few rows of one class to set a tuning part aside")
    return Parts(table, for_tuning=sample.take(parts[1]), for_judging=sample.take(parts[0]))


def _tune(
    parts: Sequence[Parts], profile: Profile, output: Path
) -> list[tuple[dict[str, Params], dict[str, float]]]:
    """For each data set, every member's best settings and the time that it took to find them."""
    tasks = [group for part in parts for group in _search_tasks(part, profile)]
    searches = iter(run_groups(tasks, output, "Tuning"))
    tunings = []
    for _ in parts:
        tuned, seconds = {}, {}
        for name, grid in profile.grids.items():
            scores, times = zip(*next(searches), strict=True)
            tuned[name], seconds[name] = tuning.pick(grid, scores), sum(times)
        tunings.append((tuned, seconds))
    return tunings


def _search_tasks(parts: Parts, profile: Profile) -> list[list[Task]]:
    """For each member, a task per fold."""
    sample = parts.for_tuning
    folds = [
        (sample.take(train), sample.take(test))
        for train, test in splits.folds(sample.labels, None, 2, SEED, profile.tuning_repeats)
    ]
    return [
        [
            Task(f"{parts.table.name} {name} {number}", search_fold, (name, grid, train, test))
            for number, (train, test) in enumerate(folds)
        ]
        for name, grid in profile.grids.items()
    ]


def _repeat_tasks(parts: Parts, tuned: Mapping[str, Params], profile: Profile) -> list[Task]:
    features = parts.table.features
    size_column = next(features.index(name) for name in SIZE_FEATURES if name in features)
    return [
        Task(
            f"{parts.table.name} repeat {seed}",
            evaluate_repeat,
            (parts.for_judging, tuned, size_column, profile.folds, seed),
        )
        for seed in range(profile.repeats)
    ]
