"""The stack of Alazba and Aljamaan (2022): tuned tree ensembles under a logistic regression."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sdp_hook.model.arrays import transform
from sdp_training.learning import members, splits, tuning
from sdp_training.learning.members import Floats, Grid, Labels, Params, Seen
from sdp_training.learning.tuning import Sample


class TunedStack(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier for two classes that takes raw features, with NaN for a missing value.

    grids: the members to use, each with its {parameter: [values]}. None is the paper's seven and its grid.
    tuning_share: the share of rows set aside for the grid search. None are if there is nothing to choose.
    inner_folds: the folds that give the meta-model its out-of-fold inputs.
    member_output: "raw" keeps the stack a sum of leaves, which can be exported; "probability" is the paper's.
    refit_on_all: fit the members and the meta-model on the tuning rows too.
    non_negative: hold the members' weights at or above zero, so that monotone members give a monotone stack.
    """

    def __init__(
        self,
        grids: Mapping[str, Grid] | None = None,
        tuning_share: float = 0.1,
        inner_folds: int = 5,
        member_output: str = "raw",
        random_state: int | None = 0,
        n_jobs: int | None = None,
        refit_on_all: bool = False,
        non_negative: bool = False,
    ) -> None:
        self.grids = grids
        self.tuning_share = tuning_share
        self.inner_folds = inner_folds
        self.member_output = member_output
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.refit_on_all = refit_on_all
        self.non_negative = non_negative

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        grids = members.PAPER_GRIDS if self.grids is None else self.grids
        self._check_settings(grids)
        rows, targets = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=False)
        check_classification_targets(targets)
        check_consistent_length(rows, groups, sample_weight)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported.")
        if np.bincount(labels, minlength=2).min() < 2:
            raise ValueError("one class has fewer than two rows: the stack needs two of each")
        self.means_ = column_means(rows)
        sample = Sample(transform(rows, self.means_), labels, _checked_weights(sample_weight))
        group_numbers = _number_groups(labels, groups)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))

        self.best_params_, kept = self._tune(grids, sample, group_numbers, seed)
        self._fit_layers(sample.take(kept), None if group_numbers is None else group_numbers[kept], seed)
        return self

    def member_outputs(self, X: ArrayLike) -> dict[str, Floats]:
        """What each member hands to the meta-model."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite=False, reset=False)
        seen = transform(rows, self.means_)
        return {name: _output(name, model, seen, self.member_output) for name, model in self.members_.items()}

    def decision_function(self, X: ArrayLike) -> Floats:
        weighted = [self.member_weights_[name] * output for name, output in self.member_outputs(X).items()]
        return np.asarray(sum(weighted) + self.intercept_)

    def predict_proba(self, X: ArrayLike) -> Floats:
        positive = expit(self.decision_function(X))
        return np.column_stack([1 - positive, positive])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        is_positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_positive.astype(np.intp)])

    def _check_settings(self, grids: Mapping[str, Grid]) -> None:
        if not grids or not set(grids) <= set(members.MEMBERS):
            raise ValueError(f"grids must name some of {', '.join(members.MEMBERS)}; got {list(grids)}")
        if self.member_output not in ("raw", "probability"):
            raise ValueError(f'member_output must be "raw" or "probability", not {self.member_output!r}')
        if not 0 < self.tuning_share < 1:
            raise ValueError("tuning_share must lie between 0 and 1")
        if self.inner_folds < 2:
            raise ValueError("inner_folds must be at least 2")

    def _tune(
        self, grids: Mapping[str, Grid], sample: Sample, groups: splits.Indices | None, seed: int
    ) -> tuple[dict[str, Params], splits.Indices]:
        """The best parameters, and the rows left for fitting."""
        everything = np.arange(len(sample.labels))
        if all(len(tuning.candidates(grid)) == 1 for grid in grids.values()):
            return {name: tuning.candidates(grid)[0] for name, grid in grids.items()}, everything
        parts = splits.hold_out(sample.labels, groups, self.tuning_share, seed)
        if parts is None:
            scarce = "rows" if groups is None else "groups"
            warnings.warn(
                f"too few {scarce} of each class to set some aside: tuning on all rows", stacklevel=3
            )
        kept, held = parts or (everything, everything)
        folds = tuning.five_by_two(sample.labels[held], None if groups is None else groups[held], seed)
        best = tuning.tune(grids, sample.take(held), folds, seed, self.n_jobs)
        return best, everything if self.refit_on_all else kept

    def _fit_layers(self, sample: Sample, groups: splits.Indices | None, seed: int) -> None:
        folds = splits.folds(sample.labels, groups, self.inner_folds, seed)
        chosen = self.best_params_.items()
        final_fits = [
            delayed(members.fit)(name, params, seed, sample.rows, sample.labels, sample.weights)
            for name, params in chosen
        ]
        fold_fits = [
            delayed(_predict_fold)(name, params, seed, sample, fold, self.member_output)
            for name, params in chosen
            for fold in folds
        ]
        results = iter(Parallel(self.n_jobs)(final_fits + fold_fits))
        self.members_ = {name: next(results) for name in self.best_params_}
        out_of_fold = np.empty((len(sample.labels), len(chosen)))
        for column in out_of_fold.T:
            for _, test in folds:
                column[test] = next(results)
        weights, self.intercept_ = fit_meta_model(
            out_of_fold, sample.labels, sample.weights, self.non_negative
        )
        self.member_weights_ = dict(zip(self.members_, weights.tolist(), strict=True))


def column_means(rows: Floats) -> Floats:
    """The mean of each column's finite values; zero for a column that has none."""
    known = np.isfinite(rows)
    return np.asarray((np.where(known, rows, 0) / np.maximum(known.sum(axis=0), 1)).sum(axis=0))


def fit_meta_model(
    outputs: Floats, labels: Labels, weights: Floats | None = None, non_negative: bool = False
) -> tuple[Floats, float]:
    """The coefficients and intercept of scikit-learn's default logistic regression, which takes no bounds."""
    row_weights = np.ones(len(labels)) if weights is None else weights
    centre = outputs.mean(axis=0)
    centred = outputs - centre

    def loss_and_gradient(solution: Floats) -> tuple[float, Floats]:
        slopes = solution[:-1]
        log_odds = centred @ slopes + solution[-1]
        loss = row_weights @ (np.logaddexp(0, log_odds) - labels * log_odds) + slopes @ slopes / 2
        errors = row_weights * (expit(log_odds) - labels)
        return loss, np.append(errors @ centred + slopes, errors.sum())

    bounds = [(0 if non_negative else None, None)] * len(centre) + [(None, None)]
    with members.single_threaded():
        solution = minimize(
            loss_and_gradient, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-13
        ).x
    return solution[:-1], float(solution[-1] - centre @ solution[:-1])


def _checked_weights(sample_weight: ArrayLike | None) -> Floats | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.ndim != 1 or not np.isfinite(weights).all() or (weights < 0).any() or not weights.any():
        raise ValueError("sample_weight must be one finite weight per row, none negative and not all zero")
    return weights


def _number_groups(labels: Labels, groups: ArrayLike | None) -> splits.Indices | None:
    if groups is None:
        return None
    numbers = np.unique(np.asarray(groups), return_inverse=True)[1]
    if splits.can_split(labels, numbers):
        return numbers
    warnings.warn("one class occurs in a single group: the inner splits ignore groups", stacklevel=3)
    return None


def _output(name: str, model: Any, rows: Seen, kind: str) -> Floats:
    raw = members.raw_output(name, model, rows)
    return raw if kind == "raw" else members.probability(name, raw)


def _predict_fold(
    name: str, params: Params, seed: int, sample: Sample, fold: splits.Fold, kind: str
) -> Floats:
    train, test = map(sample.take, fold)
    return _output(
        name, members.fit(name, params, seed, train.rows, train.labels, train.weights), test.rows, kind
    )
