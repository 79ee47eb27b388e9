import numpy as np
import pytest
import shap
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from sdp_hook.errors import SdpError
from sdp_hook.model.arrays import transform
from sdp_hook.model.forest import Forest
from sdp_hook.model.treeshap import explain
from sdp_training.learning.export import export_forest
from sdp_training.learning.stack import TunedStack

RISING = [1, 0, 0, 0, 0]
SETTINGS = {
    "plain": {
        "random_forest": {"n_estimators": 5},
        "extra_trees": {"n_estimators": 5, "max_depth": 8},
        "adaboost": {"n_estimators": 25, "learning_rate": 0.3},
        "gradient_boosting": {"n_estimators": 10, "learning_rate": 0.01},
        "hist_gradient_boosting": {"max_iter": 10},
        "xgboost": {"n_estimators": 10},
        "catboost": {"n_estimators": 6, "depth": 8},
    },
    "other losses and sampling": {
        "random_forest": {"n_estimators": 5, "max_samples": 0.5, "max_depth": 1},
        "adaboost": {"n_estimators": 8, "estimator": DecisionTreeClassifier(max_depth=3, max_features=2)},
        "gradient_boosting": {"n_estimators": 10, "loss": "exponential", "subsample": 0.6, "max_features": 2},
        "hist_gradient_boosting": {"max_iter": 20, "max_depth": 1, "max_features": 0.5},
        "xgboost": {"n_estimators": 10, "subsample": 0.6, "gamma": 1.0},
        "catboost": {"n_estimators": 6, "depth": 4, "loss_function": "MultiClass"},
    },
    "monotone": {
        "random_forest": {"n_estimators": 5, "max_depth": 5, "monotonic_cst": RISING},
        "extra_trees": {"n_estimators": 5, "max_depth": 5, "monotonic_cst": RISING},
        "adaboost": {
            "n_estimators": 8,
            "estimator": DecisionTreeClassifier(max_depth=2, monotonic_cst=RISING),
        },
        "hist_gradient_boosting": {"max_iter": 10, "monotonic_cst": RISING},
        "xgboost": {"n_estimators": 10, "monotone_constraints": tuple(RISING)},
        "catboost": {"n_estimators": 6, "depth": 2, "monotone_constraints": RISING},
    },
}


def table(seed):
    random = np.random.default_rng(seed)
    rows = np.column_stack(
        [random.lognormal(3, 1, 240), random.poisson(3, (240, 2)), random.normal(0, 30, (240, 2))]
    )
    labels = random.random(240) < expit(np.log(rows[:, 0]) - 4 + rows[:, 3] / 25 + (rows[:, 1] > 3))
    rows[random.random(rows.shape) < 0.05] = np.nan
    return rows, labels


def fitted(settings, seed=0, **options):
    grids = {name: {key: [value] for key, value in params.items()} for name, params in settings.items()}
    weights = np.random.default_rng(seed).uniform(0.5, 2, 240) if seed % 2 else None
    return TunedStack(grids, inner_folds=2, **options).fit(*table(seed), sample_weight=weights)


def rows_at_thresholds(forest, count):
    """Raw rows that transform to a threshold exactly, or to the float32 on either side of one."""
    random = np.random.default_rng(0)
    seen = np.zeros((count, forest.feature_count), dtype=np.float32)
    for feature in np.unique(forest.arrays.feature[forest.arrays.splits]):
        seen[:, feature] = random.choice(forest.arrays.thresholds_of(feature), count)
    seen = np.nextafter(seen, seen + random.integers(-1, 2, seen.shape).astype(np.float32))
    rows = np.sign(seen) * np.expm1(np.abs(seen.astype(np.float64)))
    assert np.array_equal(transform(rows, forest.means), seen)
    return rows


def library_shap(name, model, seen):
    if name == "adaboost":
        # shap does not read AdaBoost, so it gets the same trees as a dictionary, with votes for leaves.
        says = 2 * model.estimator_weights_ / model.estimator_weights_.sum()
        trees = [
            {
                "children_left": tree.children_left,
                "children_right": tree.children_right,
                "children_default": tree.children_left,
                "features": tree.feature,
                "thresholds": tree.threshold,
                "values": say * (2.0 * tree.value.argmax(axis=2) - 1),
                "node_sample_weight": tree.weighted_n_node_samples,
            }
            for tree, say in zip((each.tree_ for each in model), says, strict=False)
        ]
        return shap.TreeExplainer({"trees": trees}).shap_values(seen)
    values = shap.TreeExplainer(model).shap_values(seen)
    if values.ndim == 3:
        return values[..., 1] - values[..., 0] if name == "catboost" else values[..., 1]
    return values * 2 if getattr(model, "loss", None) == "exponential" else values


@pytest.fixture(scope="module", params=[(name, seed) for name in SETTINGS for seed in (0, 1)], ids=str)
def exported(request):
    name, seed = request.param
    stack = fitted(SETTINGS[name], seed)
    forest = Forest.from_bytes(export_forest(stack).to_bytes())
    extremes = np.repeat([[np.nan], [np.inf], [-np.inf], [0]], 5, axis=1)
    return stack, forest, np.vstack([extremes, table(9)[0][:40], rows_at_thresholds(forest, 400)])


def test_probabilities_match_the_stack(exported):
    stack, forest, rows = exported
    assert np.abs(expit(forest.log_odds(rows)) - stack.predict_proba(rows)[:, 1]).max() < 1e-5


def test_shap_values_match_the_shap_library(exported):
    stack, forest, rows = exported
    rows = rows[:100]
    seen = transform(rows, stack.means_)
    expected = sum(
        stack.member_weights_[name] * library_shap(name, model, seen)
        for name, model in stack.members_.items()
    )
    base_value, contributions = explain(forest, rows)
    assert np.abs(contributions - expected).max() < 1e-4
    assert np.abs(base_value + contributions.sum(axis=1) - forest.log_odds(rows)).max() < 1e-9


def test_catboost_trees_that_are_not_symmetric():
    # CatBoost's own SHAP values are no reference here: their base value is not the training mean.
    stack = fitted({"catboost": {"n_estimators": 6, "depth": 4, "grow_policy": "Depthwise"}})
    forest = export_forest(stack)
    rows = rows_at_thresholds(forest, 200)
    assert forest.log_odds(rows) == pytest.approx(stack.decision_function(rows), abs=1e-5)
    assert explain(forest, [])[0] == pytest.approx(stack.decision_function(table(0)[0]).mean(), abs=1e-5)


def test_repeated_trees_are_merged():
    slow = {"n_estimators": 40, "learning_rate": 0.001}
    stack = fitted({"adaboost": slow, "gradient_boosting": {**slow, "max_depth": 2}})
    assert export_forest(stack).tree_count < 10


def test_members_without_weight_are_dropped():
    stack = fitted({"random_forest": {"n_estimators": 5}, "xgboost": {"n_estimators": 3}})
    stack.member_weights_["random_forest"] = 0.0
    assert export_forest(stack).tree_count == 3
    stack.member_weights_["xgboost"] = 0.0
    assert export_forest(stack).log_odds(np.zeros((1, 5))) == pytest.approx([stack.intercept_])


def test_a_stack_fed_probabilities_is_refused():
    with pytest.raises(SdpError, match="member_output"):
        export_forest(fitted({"xgboost": {"n_estimators": 3}}, member_output="probability"))


def test_a_member_that_is_more_than_trees_is_refused():
    with pytest.raises(SdpError, match="no sum of threshold splits"):
        export_forest(fitted({"gradient_boosting": {"n_estimators": 3, "init": LogisticRegression()}}))


@pytest.mark.parametrize("rows", [np.ones((40, 1)), np.arange(40)[:, None] // 2], ids=["alike", "in pairs"])
@pytest.mark.parametrize("member", ["adaboost", "catboost"])
def test_rows_that_teach_nothing_give_even_odds(member, rows):
    stack = TunedStack({member: {"n_estimators": [3]}}, non_negative=True).fit(rows, np.arange(40) % 2)
    assert export_forest(stack).log_odds(rows.astype(float)) == pytest.approx(0, abs=0.01)
