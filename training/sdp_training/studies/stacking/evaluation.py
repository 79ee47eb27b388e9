"""One repeat of the cross-validation, for every model at once so that they share their fits."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.special import expit
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score

from sdp_training.learning import members, splits
from sdp_training.learning.members import Floats, Labels, Params
from sdp_training.learning.stack import fit_meta_model
from sdp_training.learning.tuning import Sample

MEASURES = ("auc", "f_measure", "brier")

# A model is named "model/variant".
STACK = "stack/probability"
RAW_STACK = "stack/raw"
VOTING = "voting/soft"
SIZE = "size/baseline"


def evaluate_repeat(
    sample: Sample, tuned: Mapping[str, Params], size_column: int, fold_count: int, seed: int
) -> dict[str, list[tuple[float, ...]]]:
    """For each model, the MEASURES on each fold."""
    folds = splits.folds(sample.labels, None, fold_count, seed)
    tests = [test for _, test in folds]
    inputs = {name: held_out_outputs(name, params, sample, tests, seed) for name, params in tuned.items()}
    scores: dict[str, list[tuple[float, ...]]] = {}
    for number, (train, test) in enumerate(folds):
        raw = np.column_stack([outputs[number] for outputs in inputs.values()])
        chances = np.column_stack([members.probability(name, inputs[name][number]) for name in tuned])
        predictions = {
            SIZE: _logistic(sample.rows[:, [size_column]].astype(float), sample.labels, train, test)
        }
        for column, name in enumerate(tuned):
            default = members.fit(name, {}, seed, sample.rows[train], sample.labels[train])
            output = members.raw_output(name, default, sample.rows[test])
            predictions[f"{name}/default"] = members.probability(name, output)
            predictions[f"{name}/tuned"] = chances[test, column]
        predictions[VOTING] = chances[test].mean(axis=1)
        predictions[STACK] = _logistic(chances, sample.labels, train, test)
        predictions[RAW_STACK] = _logistic(raw, sample.labels, train, test)
        for model, predicted in predictions.items():
            scores.setdefault(model, []).append(measure(sample.labels[test], predicted))
    return scores


def measure(labels: Labels, chances: Floats) -> tuple[float, ...]:
    return (
        float(roc_auc_score(labels, chances)),
        float(f1_score(labels, chances > 0.5, zero_division=0)),
        float(brier_score_loss(labels, chances)),
    )


def held_out_outputs(
    name: str, params: Params, sample: Sample, folds: Sequence[splits.Indices], seed: int
) -> Floats:
    """Line i holds a member's raw output for every row, from fits that saw neither that row nor fold i.

    On fold i that is the member's test output. Elsewhere it is the out-of-fold input of fold i's meta-model.
    A fit that leaves out three folds serves the inner cross-validation of each of the three, so ten folds
    take under twenty inner fits, where five inner folds apiece would take fifty.
    """
    outputs = np.full((len(folds), len(sample.labels)), np.nan)
    # The fits without a single fold come last, and overwrite what the others said about that fold itself.
    for block in [*covering_triples(len(folds)), *((number,) for number in range(len(folds)))]:
        unseen = np.concatenate([folds[number] for number in block])
        seen = np.setdiff1d(np.arange(len(sample.labels)), unseen)
        model = members.fit(name, params, seed, sample.rows[seen], sample.labels[seen])
        outputs[np.ix_(np.array(block), unseen)] = members.raw_output(name, model, sample.rows[unseen])
    return outputs


def covering_triples(count: int) -> list[tuple[int, ...]]:
    """Few triples of folds, such that any two folds share one."""
    uncovered = set(combinations(range(count), 2))
    chosen: list[tuple[int, ...]] = []
    while uncovered:
        best = max(
            combinations(range(count), 3), key=lambda triple: len(uncovered & set(combinations(triple, 2)))
        )
        uncovered -= set(combinations(best, 2))
        chosen.append(best)
    return chosen


def _logistic(inputs: Floats, labels: Labels, train: splits.Indices, test: splits.Indices) -> Floats:
    slopes, intercept = fit_meta_model(inputs[train], labels[train])
    return np.asarray(expit(inputs[test] @ slopes + intercept))
