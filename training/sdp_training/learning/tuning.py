"""Grid search by AUC that picks what `GridSearchCV` picks, from far fewer fits.

An ensemble's first trees do not depend on how many follow, so one long run scores all its shorter
candidates. A depth limit that a run never reached makes no difference, so that run serves there too.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterGrid

from sdp_training.learning import members, splits
from sdp_training.learning.members import Floats, Grid, Labels, Params, Seen

# CatBoost takes fewer steps per leaf in runs shorter than this, so they are no prefix of longer ones.
_CATBOOST_SHORT_RUN = 200


@dataclass(frozen=True)
class Sample:
    rows: Seen
    labels: Labels
    weights: Floats | None = None

    def take(self, indices: splits.Indices) -> "Sample":
        weights = None if self.weights is None else self.weights[indices]
        return Sample(self.rows[indices], self.labels[indices], weights)


def five_by_two(labels: Labels, groups: splits.Indices | None, seed: int) -> list[splits.Fold]:
    return splits.folds(labels, groups, 2, seed, repeats=5)


def candidates(grid: Grid) -> list[Params]:
    return list(ParameterGrid(dict(grid)))


def tune(
    grids: Mapping[str, Grid],
    sample: Sample,
    folds: Sequence[splits.Fold],
    seed: int,
    n_jobs: int | None = None,
) -> dict[str, Params]:
    """Each member's candidate with the best mean AUC over the folds."""
    searched = [name for name, grid in grids.items() if len(candidates(grid)) > 1]
    scores = iter(
        Parallel(n_jobs)(
            delayed(score_grid)(name, grids[name], sample.take(train), sample.take(test), seed)
            for name in searched
            for train, test in folds
        )
    )
    best = {name: pick(grids[name], list(islice(scores, len(folds)))) for name in searched}
    return {name: best.get(name, candidates(grid)[0]) for name, grid in grids.items()}


def pick(grid: Grid, scores_by_fold: Sequence[Sequence[float]]) -> Params:
    """Of equal candidates the first wins. The mean is summed in `GridSearchCV`'s order, to tie as it does."""
    return candidates(grid)[int(np.column_stack(scores_by_fold).mean(axis=1).argmax())]


def score_grid(name: str, grid: Grid, train: Sample, test: Sample, seed: int) -> list[float]:
    """The AUC of each of the grid's candidates on one fold."""
    options = candidates(grid)
    size_name = "max_iter" if name == "hist_gradient_boosting" else "n_estimators"
    scores = [math.nan] * len(options)
    with members.single_threaded():
        for family in _families(name, grid, size_name):
            sizes = sorted({options[index].get(size_name) or 0 for index in family})
            longest = {size_name: sizes[-1]} if sizes[-1] else {}
            fitted_limit, reached, by_size = None, math.inf, {}
            for index in sorted(family, key=lambda index: -_depth_limit(name, options[index])):
                limit = _depth_limit(name, options[index])
                # Strictly below: at the limit, a failed attempt to split would have drawn random numbers.
                if limit != fitted_limit and not reached < limit:
                    params = {**options[index], **longest}
                    model = members.fit(name, params, seed, train.rows, train.labels, train.weights)
                    fitted_limit, reached = limit, _depth_reached(name, model)
                    by_size = {
                        size: float(roc_auc_score(test.labels, output, sample_weight=test.weights))
                        for size, output in zip(sizes, _prefixes(name, model, test.rows, sizes), strict=True)
                    }
                scores[index] = by_size[options[index].get(size_name) or 0]
    return scores


def _families(name: str, grid: Grid, size_name: str) -> list[list[int]]:
    """Candidates that differ only in length, in `max_depth` and in values that make no difference."""
    families = defaultdict(list)
    # Positions stand for the values, which may be lists or estimators.
    positions = candidates({key: range(len(values)) for key, values in grid.items()})
    for index, (params, position) in enumerate(zip(candidates(grid), positions, strict=True)):
        shared, short = {size_name, "max_depth"}, False
        if name == "catboost":
            # Without a learning rate, CatBoost derives one from the length of the run.
            shared = {size_name} if "learning_rate" in params else set()
            short = params.get(size_name, math.inf) < _CATBOOST_SHORT_RUN
            if params.get("grow_policy", "SymmetricTree") == "SymmetricTree":
                shared.add("min_data_in_leaf")
        families[short, *(at for key, at in position.items() if key not in shared)].append(index)
    return list(families.values())


def _depth_limit(name: str, params: Params) -> float:
    limit = params.get("max_depth")
    if name == "xgboost" and limit is None:
        return 6  # XGBoost reads None as its default, and 0 as no limit.
    return float(limit or math.inf)


def _depth_reached(name: str, model: Any) -> float:
    if name == "hist_gradient_boosting":
        return float(max(tree.get_max_depth() for (tree,) in model._predictors))
    if name == "xgboost":
        # The dump indents a node by one tab per level.
        return float(max(line.count("\t") for line in "".join(model.get_booster().get_dump()).splitlines()))
    if name == "catboost" or getattr(model, "ccp_alpha", 0.0) > 0:
        return math.inf  # Symmetric trees fill their depth, and pruning hides how deep a tree grew.
    trees = model.estimators_[:, 0] if name == "gradient_boosting" else model.estimators_
    return float(max(tree.tree_.max_depth for tree in trees))


def _prefixes(name: str, model: Any, rows: Seen, sizes: Sequence[int]) -> Iterator[Floats]:
    """What scikit-learn's AUC scorer would get from a model of each size; 0 stands for the whole model.

    The arithmetic is each library's own, since rounding decides which rows tie.
    """
    if name in members.BAGGED:
        totals = np.cumsum([tree.predict_proba(rows, check_input=False)[:, 1] for tree in model], axis=0)
        return (totals[size - 1] / (size or len(totals)) for size in sizes)
    if name == "adaboost":
        weights = model.estimator_weights_
        votes = [tree.predict(rows) * 2 - 1 for tree in model]
        totals = np.cumsum(votes * weights[: len(votes), None], axis=0)
        return (2 * totals[min(size, len(totals)) - 1] / weights[: size or None].sum() for size in sizes)
    return boosted_prefixes(name, model, rows, sizes)


def boosted_prefixes(name: str, model: Any, rows: Seen | Floats, sizes: Sequence[int]) -> Iterator[Floats]:
    """A booster's output after each number of rounds. One that stopped early gives its last for the rest."""
    if name == "xgboost":
        return (model.predict_proba(rows, iteration_range=(0, size))[:, 1] for size in sizes)
    if name == "catboost":
        ends = (min(size, model.tree_count_) for size in sizes)
        return (model.predict_proba(rows, ntree_end=end, thread_count=1)[:, 1] for end in ends)
    wanted = {}
    for size, output in enumerate(model.staged_decision_function(rows), start=1):
        if size in sizes:
            wanted[size] = output.ravel()
    return (wanted.get(size, output.ravel()) for size in sizes)
