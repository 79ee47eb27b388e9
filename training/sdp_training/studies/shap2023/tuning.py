"""Grid search for the boosters that fits each run once and scores its shorter prefixes."""

from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterGrid, StratifiedKFold, train_test_split

from sdp_training.data.tables import Table
from sdp_training.learning.tuning import boosted_prefixes
from sdp_training.studies.shap2023.classifiers import BOOSTERS, HAVE_A_CHOICE_OF_LOSS, fit
from sdp_training.studies.shap2023.settings import SEED, Profile, Variant
from sdp_training.studies.shap2023.splits import for_fitting, with_features, with_rows

Fold = tuple[Table, Table]  # rows to fit, rows to score


def tuning_folds(training: Table, features: list[str], variant: Variant, profile: Profile) -> list[Fold]:
    positions = np.arange(len(training.labels))
    # A stratified sample must leave some rows of each class out, so a table near the limit stays whole.
    if profile.most_tuning_rows and len(positions) * 0.9 > profile.most_tuning_rows:
        sample, _ = train_test_split(
            positions, train_size=profile.most_tuning_rows, stratify=training.labels, random_state=SEED
        )
        training = with_rows(training, sample)
    splitter = StratifiedKFold(profile.folds, shuffle=True, random_state=SEED)
    return [
        (
            with_features(for_fitting(with_rows(training, fitted), variant), features),
            with_features(with_rows(training, scored), features),
        )
        for fitted, scored in splitter.split(training.rows, training.labels)
    ]


def best_settings(model: str, folds: list[Fold], profile: Profile) -> dict[str, Any]:
    """The settings with the best mean AUC. As in GridSearchCV, the first of equals wins."""
    grid: dict[str, Any] = {"learning_rate": profile.learning_rates}
    if model in HAVE_A_CHOICE_OF_LOSS:
        grid["loss"] = profile.losses
    candidates: list[tuple[float, dict[str, Any]]] = []
    for settings in ParameterGrid(grid):
        aucs = np.mean([prefix_aucs(model, settings, fold, profile.tree_counts) for fold in folds], axis=0)
        candidates += [
            (auc, {**settings, "n_estimators": count})
            for auc, count in zip(aucs, profile.tree_counts, strict=True)
            if not np.isnan(auc)
        ]
    return max(candidates, key=lambda candidate: candidate[0])[1]


def prefix_aucs(model: str, settings: dict[str, Any], fold: Fold, counts: tuple[int, ...]) -> list[float]:
    """NaN where boosting has diverged, as it does at the paper's learning rate of 10."""
    fitted_on, scored_on = fold
    booster = fit(BOOSTERS[model](n_estimators=max(counts), **settings), fitted_on)
    with np.errstate(all="ignore"):
        return [
            roc_auc_score(scored_on.labels, scores) if np.isfinite(scores).all() else np.nan
            for scores in boosted_prefixes(model, booster, scored_on.rows, counts)
        ]
