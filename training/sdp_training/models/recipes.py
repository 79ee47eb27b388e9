"""What each model reads, and the part of the paper's grid that it searches."""

from collections.abc import Sequence
from typing import NamedTuple

from sklearn.tree import DecisionTreeClassifier

from sdp_hook.features.catalogue import CATALOGUE
from sdp_training.learning.members import Grid
from sdp_training.learning.stack import TunedStack

SEED = 0
# TreeSHAP's time grows with this, and the hook has to pay it.
MAX_LEAVES = 10_000

FILE = """nloc function_lines functions cyclomatic max_cyclomatic volume distinct_operands distinct_operators
    auxiliary"""
FILE_HISTORY = """activity recent_activity activity_rank commits days_since_change fixes days_since_fix
    partner_fixes folder_fixes folder_activity age"""
FUNCTION = """nloc cyclomatic nesting parameters volume operands operators distinct_operands
    distinct_operators comment_lines blank_lines file_nloc share_of_file auxiliary"""
FUNCTION_HISTORY = """own_commits own_fixes own_work own_recent_work own_activity own_fixing
    own_days_since_change own_days_since_fix young_lines fixed_lines file_activity file_recent_activity
    file_fixes file_fix_lean file_days_since_fix file_folder_fixes file_age file_fix_density"""
CHANGE = """gained_nloc gained_fresh_lines gained_volume gained_operands gained_operators gained_names
    gained_calls gained_branches gained_nesting gained_places gained_share lost_nloc places
    reworked_cyclomatic cyclomatic_growth files repeated_share auxiliary"""
CHANGE_HISTORY = "activity activity_rank fixes days_since_fix fix_lean partner_fixes folder_lean age"


class Recipe(NamedTuple):
    subject: str
    features: tuple[str, ...]


def _both_forms(subject: str, code: str, history: str) -> dict[str, Recipe]:
    plain = Recipe(subject, tuple(code.split()))
    return {
        subject: plain._replace(features=(*plain.features, *history.split())),
        f"{subject}-no-history": plain,
    }


RECIPES = (
    _both_forms("file", FILE, FILE_HISTORY)
    | _both_forms("function", FUNCTION, FUNCTION_HISTORY)
    | _both_forms("change", CHANGE, CHANGE_HISTORY)
)


def small_grids(directions: Sequence[int], rows: int) -> dict[str, Grid]:
    """Single values keep a member quick, smooth and true to each feature's direction; lists are searched.

    Gradient boosting cannot be held to a direction, so it gets stumps, which rarely stray from one.
    """
    signs = list(directions)
    leaf = [max(5, rows // 1000)]
    forest: Grid = {
        "n_estimators": [30, 40],
        "max_depth": [8],
        "max_leaf_nodes": [48],
        "min_samples_leaf": leaf,
        "monotonic_cst": [signs],
    }
    return {
        "random_forest": {**forest, "criterion": ["gini", "entropy"]},
        "extra_trees": {**forest, "criterion": ["gini", "entropy"], "max_features": [0.3]},
        "adaboost": {
            "n_estimators": [50, 100],
            "learning_rate": [0.1],
            "estimator": [DecisionTreeClassifier(max_depth=1, max_features="sqrt", monotonic_cst=signs)],
        },
        "gradient_boosting": {
            "n_estimators": [50, 100],
            "learning_rate": [0.1],
            "loss": ["log_loss", "exponential"],
            "max_depth": [1],
            "max_features": ["sqrt"],
            "min_samples_leaf": leaf,
        },
        "hist_gradient_boosting": {
            "max_iter": [50, 100],
            "learning_rate": [0.1],
            "max_depth": [1, 3],
            "max_features": [0.25],
            "min_samples_leaf": leaf,
            "early_stopping": [False],
            "monotonic_cst": [signs],
        },
        "xgboost": {
            "n_estimators": [50, 100],
            "learning_rate": [0.1],
            "max_depth": [3, 4],
            "colsample_bynode": [0.25],
            "subsample": [0.7],
            "min_child_weight": [max(1, rows // 3000)],
            "monotone_constraints": [tuple(signs)],
        },
        "catboost": {
            "n_estimators": [50, 100],
            "learning_rate": [0.1],
            "depth": [5],
            "rsm": [0.3],
            "monotone_constraints": [signs],
        },
    }


def new_stack(features: Sequence[str], rows: int, jobs: int = 1, directed: bool = True) -> TunedStack:
    directions = [CATALOGUE[name].direction if directed else 0 for name in features]
    grids = small_grids(directions, rows)
    return TunedStack(
        grids, inner_folds=3, random_state=SEED, n_jobs=jobs, refit_on_all=True, non_negative=True
    )
