"""The stack's seven tree ensembles: their grids, how each is fitted, and what it outputs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from catboost import CatBoostClassifier
from numpy.typing import NDArray
from scipy.special import expit
from sklearn import config_context
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from threadpoolctl import ThreadpoolController
from xgboost import XGBClassifier

Params = Mapping[str, Any]
Grid = Mapping[str, Sequence[Any]]
Floats = NDArray[np.float64]
Labels = NDArray[np.intp]  # 0 or 1
Seen = NDArray[np.float32]  # rows after `sdp_hook.model.arrays.transform`

# Table 4 of Alazba and Aljamaan (2022), in its order. scikit-learn has since renamed "deviance", "auto" and
# "binary_crossentropy" to "log_loss", and dropped "categorical_crossentropy", which refused two classes.
PAPER_GRIDS: Mapping[str, Grid] = {
    "random_forest": {
        "n_estimators": [100, 50, 40, 30],
        "max_depth": [1, 4, 8],
        "min_samples_leaf": [1, 10, 5],
        "criterion": ["gini", "entropy"],
    },
    "extra_trees": {
        "n_estimators": [100, 50, 40, 30],
        "max_depth": [1, 4, 8],
        "min_samples_leaf": [1, 2, 4],
        "criterion": ["gini", "entropy"],
    },
    "adaboost": {"n_estimators": [50, 100, 1000], "learning_rate": [1.0, 0.1, 0.001, 0.01]},
    "gradient_boosting": {
        "n_estimators": [100, 50, 500, 1000],
        "learning_rate": [0.1, 0.001, 0.01],
        "min_samples_leaf": [1, 10, 5],
        "max_depth": [3, 7, 9],
        "loss": ["log_loss", "exponential"],
    },
    "hist_gradient_boosting": {
        "max_iter": [100, 50, 500, 1000],
        "learning_rate": [0.1, 0.001, 0.01],
        "min_samples_leaf": [20, 10, 5],
        "max_depth": [None, 1, 3, 5],
        "loss": ["log_loss"],
    },
    "xgboost": {
        "n_estimators": [100, 50, 500, 1000],
        "learning_rate": [0.3, 0.1, 0.001, 0.01],
        "max_depth": [6, 3, 4, 5],
    },
    "catboost": {
        "n_estimators": [1000, 100, 50, 500],
        "loss_function": ["Logloss", "MultiClass"],
        "learning_rate": [0.03, 0.001, 0.01, 0.1],
        "depth": [1, 5, 10],
        "min_data_in_leaf": [1, 10],
    },
}
MEMBERS = tuple(PAPER_GRIDS)
BAGGED = ("random_forest", "extra_trees")

_LIBRARIES: Mapping[str, tuple[Any, Params]] = {
    "random_forest": (RandomForestClassifier, {"n_jobs": 1}),
    "extra_trees": (ExtraTreesClassifier, {"n_jobs": 1}),
    "adaboost": (AdaBoostClassifier, {}),
    "gradient_boosting": (GradientBoostingClassifier, {}),
    "hist_gradient_boosting": (HistGradientBoostingClassifier, {}),
    "xgboost": (XGBClassifier, {"n_jobs": 1}),
    "catboost": (CatBoostClassifier, {"thread_count": 1, "allow_writing_files": False, "verbose": False}),
}


def build(name: str, params: Params, seed: int) -> Any:
    """An unfitted member. What `params` leaves out keeps the library's default."""
    estimator, quiet_and_serial = _LIBRARIES[name]
    return estimator(**{"random_state": seed, **quiet_and_serial, **params})


def fit(
    name: str, params: Params, seed: int, rows: Seen, labels: Labels, weights: Floats | None = None
) -> Any:
    """AdaBoost and CatBoost refuse rows that teach them nothing, as a small fold of any table may."""
    given = np.ones(len(labels)) if weights is None else weights
    if name == "catboost" and (rows == rows[0]).all():
        # A row of no weight gives it something to split on.
        rows, labels, weights = np.vstack([rows, rows[0] + 1]), np.append(labels, 0), np.append(given, 0)
    with single_threaded():
        try:
            return build(name, params, seed).fit(rows, labels, sample_weight=weights)
        except ValueError as error:
            if "worse than random" not in str(error):
                raise
            # The classes weigh the same and no split helps. Once the tie is broken, a tree beats chance.
            return build(name, params, seed).fit(rows, labels, sample_weight=given * (1 + 1e-6 * labels))


def raw_output(name: str, model: Any, rows: Seen) -> Floats:
    """A booster's log-odds or a bagged forest's probability: either way, a sum of leaves."""
    with single_threaded():
        if name in BAGGED:
            output = model.predict_proba(rows)[:, 1]
        elif name == "xgboost":
            output = model.predict(rows, output_margin=True)
        elif name == "catboost":
            margins = model.predict(rows, prediction_type="RawFormulaVal", thread_count=1)
            output = margins if margins.ndim == 1 else margins[:, 1] - margins[:, 0]
        else:
            output = model.decision_function(rows) * margin_scale(model)
    return np.asarray(output, dtype=np.float64)


def margin_scale(model: Any) -> float:
    """The exponential loss fits half the log-odds."""
    return 2.0 if getattr(model, "loss", None) == "exponential" else 1.0


def probability(name: str, raw: Floats) -> Floats:
    """What the member's `predict_proba` gives, from its raw output."""
    return raw if name in BAGGED else np.asarray(expit(raw))


@contextmanager
def single_threaded() -> Iterator[None]:
    """Parallel work is joblib's. Transformed rows are finite, so no tree needs to check them again."""
    with _thread_pools().limit(limits=1), config_context(assume_finite=True):
        yield


@cache
def _thread_pools() -> Any:
    # Finding the loaded libraries takes longer than a small fit.
    return ThreadpoolController()
