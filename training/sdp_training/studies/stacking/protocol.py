"""From a data set to every model's scores: select it, set a tenth aside, tune on that, and cross-validate."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split

from sdp_hook.errors import SdpError
from sdp_hook.forest import transform
from sdp_training import splits, tuning
from sdp_training.members import Floats, Grid, Params
from sdp_training.stack import column_means
from sdp_training.studies.runner import Task, run_tasks
from sdp_training.studies.stacking.evaluation import MEASURES, evaluate_repeat
from sdp_training.studies.stacking.profiles import Profile
from sdp_training.tables import Table
from sdp_training.tuning import Sample

SEED = 0
TUNING_SHARE = 0.1

# jdt, pde and mylyn hold no code metrics. The lines ever added to a class are their nearest thing to size.
SIZE_FEATURES = ("LOC_TOTAL", "loc", "LOC", "TLOC", "linesAddedUntil:")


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


def run_protocol(table: Table, profile: Profile, output: Path) -> Outcome:
    size_column = next(table.features.index(name) for name in SIZE_FEATURES if name in table.features)
    tuning_part, judged_part = _parts(table, profile.max_rows)
    tuned, seconds = _tune(table.name, tuning_part, profile, output)
    tasks = [
        Task(
            f"{table.name} repeat {seed}",
            evaluate_repeat,
            (judged_part, tuned, size_column, profile.folds, seed),
        )
        for seed in range(profile.repeats)
    ]
    repeats = run_tasks(tasks, output, f"{table.name}: cross-validating")
    scores = {model: np.concatenate([repeat[model] for repeat in repeats]) for model in repeats[0]}
    return Outcome(table, len(tuning_part.labels) + len(judged_part.labels), tuned, seconds, scores)


def search_fold(name: str, grid: Grid, train: Sample, test: Sample) -> tuple[list[float], float]:
    # This thread's time, since a cluster's worker may run several tasks in one process.
    start = time.thread_time()
    return tuning.score_grid(name, grid, train, test, SEED), time.thread_time() - start


def _parts(table: Table, max_rows: int | None) -> tuple[Sample, Sample]:
    sample = Sample(transform(table.rows, column_means(table.rows)), table.labels.astype(np.intp))
    if max_rows is not None and len(sample.labels) > max_rows:
        everything = np.arange(len(sample.labels))
        kept, _ = train_test_split(everything, train_size=max_rows, stratify=sample.labels, random_state=SEED)
        sample = sample.take(np.sort(kept))
    parts = splits.hold_out(sample.labels, None, TUNING_SHARE, SEED)
    if parts is None:
        raise SdpError(f"{table.name} has too few rows of one class to set a tuning part aside")
    return sample.take(parts[1]), sample.take(parts[0])


def _tune(
    title: str, sample: Sample, profile: Profile, output: Path
) -> tuple[dict[str, Params], dict[str, float]]:
    folds = splits.folds(sample.labels, None, 2, SEED, profile.tuning_repeats)
    tasks = [
        Task(f"{title} {name} {number}", search_fold, (name, grid, sample.take(train), sample.take(test)))
        for name, grid in profile.grids.items()
        for number, (train, test) in enumerate(folds)
    ]
    results = iter(run_tasks(tasks, output, f"{title}: tuning"))
    tuned, seconds = {}, {}
    for name, grid in profile.grids.items():
        scores: Sequence[list[float]]
        scores, times = zip(*(next(results) for _ in folds), strict=True)
        tuned[name], seconds[name] = tuning.pick(grid, scores), sum(times)
    return tuned, seconds
