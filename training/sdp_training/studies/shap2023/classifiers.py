"""The paper's eleven classifiers, and the baseline that we set beside them."""

import io
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from catboost import CatBoostClassifier
from numpy.typing import NDArray
from sklearn.ensemble import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from sdp_training.data.tables import Table
from sdp_training.studies.shap2023.settings import SEED

BASELINE = "lines_of_code"
BASELINE_FEATURE = "LOC_TOTAL"

# One thread each: the tasks are what runs in parallel.
BOOSTERS: Mapping[str, Callable[..., Any]] = {
    "adaboost": partial(AdaBoostClassifier, random_state=SEED),
    "gradient_boosting": partial(GradientBoostingClassifier, random_state=SEED),
    "stochastic_gradient_boosting": partial(GradientBoostingClassifier, subsample=0.5, random_state=SEED),
    "xgboost": partial(XGBClassifier, n_jobs=1, random_state=SEED),
    "catboost": partial(
        CatBoostClassifier,
        # Left open, this depends on the number of trees, and a short run is then no prefix of a long one.
        leaf_estimation_iterations=1,
        thread_count=1,
        logging_level="Silent",
        allow_writing_files=False,
        random_seed=SEED,
    ),
}
HAVE_A_CHOICE_OF_LOSS = ("gradient_boosting", "stochastic_gradient_boosting")


def random_forest() -> Any:
    return RandomForestClassifier(random_state=SEED)


def svm() -> Any:
    return make_pipeline(StandardScaler(), SVC())


UNTUNED: Mapping[str, Callable[[], Any]] = {
    "logistic_regression": lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "knn": lambda: make_pipeline(StandardScaler(), KNeighborsClassifier()),
    "decision_tree": partial(DecisionTreeClassifier, random_state=SEED),
    "random_forest": random_forest,
    "svm": svm,
}
MODELS = (*UNTUNED, *BOOSTERS, "stacking")


def untuned(model: str, folds: int) -> Any:
    if model == BASELINE:
        return make_pipeline(FunctionTransformer(np.log1p), LogisticRegression())
    if model == "stacking":
        members = [("random_forest", random_forest()), ("svm", svm())]
        return StackingClassifier(members, LogisticRegression(), cv=folds)
    return UNTUNED[model]()


def fit(classifier: Any, table: Table) -> Any:
    """Without the libraries' protests at the paper's learning rate of 10, hundreds to a data set."""
    options = {"log_cerr": io.StringIO()} if isinstance(classifier, CatBoostClassifier) else {}
    with warnings.catch_warnings(action="ignore"):
        return classifier.fit(table.rows, table.labels, **options)


def scores(fitted: Any, rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """What ranks the rows for AUC. An SVM has a margin but no probability, and a forest the reverse."""
    if hasattr(fitted, "decision_function"):
        return np.asarray(fitted.decision_function(rows))
    return np.asarray(fitted.predict_proba(rows)[:, 1])
