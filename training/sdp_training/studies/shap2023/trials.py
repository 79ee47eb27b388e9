"""One classifier on one data set in one variant: the unit of work, and of resuming."""

from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
import shap
from sklearn.metrics import accuracy_score, roc_auc_score, roc_curve

from sdp_training.data.tables import Table
from sdp_training.studies.shap2023.classifiers import BOOSTERS, fit, scores, untuned
from sdp_training.studies.shap2023.settings import Profile, Variant
from sdp_training.studies.shap2023.splits import for_fitting, split, with_features
from sdp_training.studies.shap2023.tuning import best_settings, tuning_folds

# The three that the paper's Figure 12 explains.
EXPLAINED_MODELS = ("gradient_boosting", "stochastic_gradient_boosting", "catboost")
MOST_EXPLAINED_ROWS = 150
FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)


class Explanation(TypedDict):
    """SHAP values, in the model's margin, for the first test rows. The split has shuffled them."""

    base_value: float
    contributions: list[list[float]]
    rows: list[list[float]]


class Outcome(TypedDict):
    auc: float
    accuracy: float
    majority_accuracy: float
    test_rows: int
    test_defective: int
    settings: dict[str, Any]
    true_positive_rates: list[float]
    explanation: Explanation | None


@dataclass(frozen=True)
class Trial:
    dataset: str
    variant: Variant
    model: str
    features: list[str]
    outcome: Outcome


def run_trial(table: Table, variant: Variant, model: str, features: list[str], profile: Profile) -> Outcome:
    training, test = split(table, variant)
    if model in BOOSTERS:
        settings = best_settings(model, tuning_folds(training, features, variant, profile), profile)
        classifier = BOOSTERS[model](**settings)
    else:
        settings, classifier = {}, untuned(model, profile.folds)
    training, test = with_features(for_fitting(training, variant), features), with_features(test, features)
    fit(classifier, training)
    ranking = scores(classifier, test.rows)
    false_rates, true_rates, _ = roc_curve(test.labels, ranking)
    return Outcome(
        auc=float(roc_auc_score(test.labels, ranking)),
        accuracy=float(accuracy_score(test.labels, classifier.predict(test.rows))),
        majority_accuracy=float(np.bincount(test.labels).max() / len(test.labels)),
        test_rows=len(test.labels),
        test_defective=int(test.labels.sum()),
        settings=settings,
        true_positive_rates=np.interp(FALSE_POSITIVE_RATES, false_rates, true_rates).round(4).tolist(),
        explanation=explain(classifier, test) if model in EXPLAINED_MODELS else None,
    )


def explain(classifier: Any, test: Table) -> Explanation:
    rows = test.rows[:MOST_EXPLAINED_ROWS]
    explained = shap.TreeExplainer(classifier)(rows, check_additivity=False)
    return Explanation(
        base_value=float(np.ravel(explained.base_values)[0]),
        contributions=explained.values.round(5).tolist(),
        rows=rows.round(3).tolist(),
    )
