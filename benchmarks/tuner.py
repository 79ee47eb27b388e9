"""The tuner against GridSearchCV: the same grids, rows and folds, on one core, in processor time.

    python benchmarks/tuner.py [--data-dir DIR] [--dataset NAME] [--folds N]

Exits with 1 if the two pick different candidates.
"""

import argparse
import sys
import time
from pathlib import Path

from sklearn.model_selection import GridSearchCV

from sdp_hook.model.arrays import transform
from sdp_training.data import datasets
from sdp_training.learning import members, splits, tuning
from sdp_training.learning.stack import column_means

SEED = 0


def tuning_sample(name: str, data_dir: Path | None) -> tuning.Sample:
    table = datasets.load(datasets.choose("stacking-2022", [name])[0], data_dir)
    parts = splits.hold_out(table.labels, None, 0.1, SEED)
    assert parts is not None
    return tuning.Sample(transform(table.rows, column_means(table.rows)), table.labels).take(parts[1])


def compare(name: str, sample: tuning.Sample, folds: list[splits.Fold]) -> tuple[float, float, bool]:
    grid = members.PAPER_GRIDS[name]
    search = GridSearchCV(members.build(name, {}, SEED), grid, scoring="roc_auc", cv=folds, refit=False)
    start = time.process_time()
    with members.single_threaded():
        search.fit(sample.rows, sample.labels)
    middle = time.process_time()
    picked = tuning.tune({name: grid}, sample, folds, SEED, n_jobs=1)[name]
    return middle - start, time.process_time() - middle, picked == search.best_params_


def print_line(name: str, theirs: float, ours: float, same: bool) -> None:
    print(
        f"| {name} | {theirs:.1f} | {ours:.1f} | {theirs / ours:.1f} | {'yes' if same else 'no'} |",
        flush=True,
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Time the tuner against GridSearchCV on the paper's whole grid."
    )
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--dataset", default="lucene-2.4")
    parser.add_argument("--folds", type=int, choices=range(1, 11), default=2, help="of the ten 5x2 folds")
    arguments = parser.parse_args()
    sample = tuning_sample(arguments.dataset, arguments.data_dir)
    folds = tuning.five_by_two(sample.labels, None, SEED)[: arguments.folds]

    print(
        "| ensemble | GridSearchCV, CPU s | tuner, CPU s | times as fast | same pick |\n" + "| --- " * 5 + "|"
    )
    lines = []
    for name in members.MEMBERS:
        lines.append(compare(name, sample, folds))
        print_line(name, *lines[-1])
    theirs, ours, same = zip(*lines, strict=True)
    print_line("all seven", sum(theirs), sum(ours), all(same))
    return 0 if all(same) else 1


if __name__ == "__main__":
    sys.exit(main())
