"""From labelled rows to a model with its levels. Rows are a table of features, `fixed` and `repository`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.metrics import log_loss

from sdp_hook.features.registry import FROM_HISTORY
from sdp_hook.model.card import Model
from sdp_hook.model.whole import whole_risk
from sdp_hook.report import LEVELS
from sdp_training.learning.export import export_forest
from sdp_training.learning.members import Floats
from sdp_training.learning.stack import TunedStack
from sdp_training.models.recipes import SEED, Recipe, new_stack

# The share of files in a typical scan that reach each level, and of commits with a file that does.
LEVEL_SHARES = {
    "file": {"elevated": 0.3, "high": 0.1},
    "function": {"elevated": 0.1, "high": 0.02},
    "change": {"elevated": 0.2, "high": 0.1},
}
# Past this many rows, more of those that were never fixed cost time and teach nothing.
MAX_ROWS_TO_LEARN = 90_000
# A language with fewer fixed rows than this cannot be said to have been tested.
MIN_FIXED_TO_VALIDATE = 10


def usable_rows(rows: pd.DataFrame, features: Sequence[str]) -> pd.DataFrame:
    """A model that reads history is never used where there is none, so it does not learn from there."""
    return rows.dropna(subset=[name for name in features if name in FROM_HISTORY]).reset_index(drop=True)


def matrix_of(rows: pd.DataFrame, features: Sequence[str]) -> Floats:
    return np.asarray(rows[list(features)].to_numpy(float))


def risks_of(model: Model, rows: pd.DataFrame) -> Floats:
    return np.asarray(expit(model.forest.log_odds(matrix_of(rows, model.features))))


def even_weights(rows: pd.DataFrame) -> Floats:
    """Give every repository the same base rate, or the model spends itself on telling them apart.

    Large repositories count for more than small ones, but only by the square root of their size.
    """
    by_repository = rows.groupby("repository").fixed
    size, overall = by_repository.transform("size"), rows.fixed.mean()
    own = (by_repository.transform("sum") + 1) / (size + 1 / overall)
    weights = np.where(rows.fixed, overall / own, (1 - overall) / (1 - own)) / np.sqrt(size)
    return np.asarray(weights / weights.mean())


def learning_rows(rows: pd.DataFrame, most: int = MAX_ROWS_TO_LEARN) -> pd.DataFrame:
    fixed = rows.fixed > 0
    share = max(most - fixed.sum(), most / 2) / max((~fixed).sum(), 1)
    return rows[fixed | (np.random.default_rng(SEED).random(len(rows)) < share)]


def fit_stack(recipe: Recipe, rows: pd.DataFrame, jobs: int = 1) -> TunedStack:
    """On several repositories, each of which stays on one side of every inner split."""
    rows = learning_rows(rows)
    stack = new_stack(recipe.features, len(rows), jobs)
    return stack.fit(matrix_of(rows, recipe.features), rows.fixed, rows.repository, even_weights(rows))


def _thresholds(subject: str, rows: pd.DataFrame, risks: Floats) -> dict[str, float]:
    scored = rows.assign(risk=risks)
    if subject == "change" and "event" in rows:
        scored = scored.groupby(["repository", "event"], as_index=False).risk.max()
    shares = LEVEL_SHARES.get(subject, LEVEL_SHARES["file"])
    by_repository = scored.groupby("repository").risk
    return {
        level: round(float(by_repository.quantile(1 - share).median()), 4) for level, share in shares.items()
    }


def by_commit(rows: pd.DataFrame, weight_of_others: float) -> pd.DataFrame:
    """From scored changed files to whole commits, each with the risk that its verdict would give."""
    # As in a verdict, a file whose code did not change adds nothing.
    edited = rows.added + rows.removed > 0 if {"added", "removed"} <= {*rows} else True
    commits = rows.groupby(["repository", "event"])
    totals = {
        "fixed": "max",
        "named": "max",
        "may_skim": "min",
        "added": "sum",
        "removed": "sum",
        "lines_added": "sum",
    }
    found = commits.agg({name: how for name, how in totals.items() if name in rows})
    risks = rows.risk.to_numpy() * np.asarray(edited)
    whole = {key: whole_risk(risks[at].tolist(), weight_of_others) for key, at in commits.indices.items()}
    return found.assign(risk=found.index.map(whole)).reset_index()


def _weight_of_others(rows: pd.DataFrame) -> float:
    def surprise(weight: float) -> float:
        commits = by_commit(rows, weight)
        return float(log_loss(commits.fixed, commits.risk.clip(1e-3, 0.999), labels=[0, 1]))

    return float(min(np.linspace(0, 1, 11).round(1).tolist(), key=surprise))


def _typical(subject: str, features: Sequence[str], rows: pd.DataFrame) -> dict[str, float]:
    if subject == "change" and "added" in rows:
        rows = rows[rows.added > 0]
    medians = rows.groupby("repository")[list(features)].median().median().fillna(0)
    return {name: round(float(medians[name]), 3) for name in features}


def fix_rates(fixed: Sequence[int], levels: Sequence[str]) -> dict[str, float]:
    rates = pd.Series(np.asarray(fixed)).groupby(np.asarray(levels)).mean()
    found = {level: rates[level] for level in LEVELS if level in rates} | {"all": np.mean(fixed)}
    return {name: round(float(rate), 4) for name, rate in found.items()}


def describe_stack(stack: TunedStack) -> dict[str, Any]:
    plain = (int, float, str, bool)
    return {
        "members": {
            name: {
                "weight": round(stack.member_weights_[name], 4),
                **{key: value for key, value in parameters.items() if isinstance(value, plain)},
            }
            for name, parameters in stack.best_params_.items()
        }
    }


def fitted_model(
    subject: str, features: Sequence[str], stack: TunedStack, rows: pd.DataFrame, about: Mapping[str, Any]
) -> Model:
    """Its `fix_rates` stay empty: only rows that it did not learn from can give them."""
    forest = export_forest(stack)
    # Weights and SMOTE move the base rate. Shifting the log-odds back keeps SHAP values adding up.
    log_odds = forest.log_odds(matrix_of(rows, features))
    shift = brentq(lambda by: expit(log_odds + by).mean() - rows.fixed.mean(), -30, 30)
    forest = forest.with_bias(forest.bias + shift)
    fixed_by_language = rows.groupby("language").fixed.sum() if "language" in rows else pd.Series()
    if subject == "change" and "event" in rows:
        weight = _weight_of_others(rows.assign(risk=expit(log_odds + shift)))
        about = {**about, "whole": {"weight_of_others": weight}}
    return Model(
        subject=subject,
        features=list(features),
        forest=forest,
        typical=_typical(subject, features, rows),
        thresholds=_thresholds(subject, rows, expit(log_odds + shift)),
        fix_rates={},
        languages=[str(name) for name, fixed in fixed_by_language.items() if fixed >= MIN_FIXED_TO_VALIDATE],
        about=about,
    )
