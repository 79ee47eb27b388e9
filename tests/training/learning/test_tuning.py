import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from sdp_training.learning import members, tuning

GRIDS = [
    ("random_forest", {"n_estimators": [5, 2], "max_depth": [1, 4, 8], "min_samples_leaf": [1, 10]}),
    ("extra_trees", {"n_estimators": [5, 2], "max_depth": [1, 8, None], "criterion": ["gini", "entropy"]}),
    ("adaboost", {"n_estimators": [3, 12], "learning_rate": [1.0, 0.001]}),
    ("adaboost", {"n_estimators": [1, 4], "estimator": [DecisionTreeClassifier()]}),
    ("gradient_boosting", {"n_estimators": [8, 3], "max_depth": [1, 7, 9], "min_samples_leaf": [1, 10]}),
    ("gradient_boosting", {"n_estimators": [8, 3], "loss": ["exponential"], "subsample": [0.5]}),
    ("hist_gradient_boosting", {"max_iter": [8, 3], "max_depth": [None, 1, 5], "min_samples_leaf": [20, 5]}),
    ("hist_gradient_boosting", {"max_depth": [1, 2], "monotonic_cst": [[1, 0, 0, 0]]}),
    ("xgboost", {"n_estimators": [8, 3], "learning_rate": [0.3, 0.001], "max_depth": [6, 1, 5]}),
    ("catboost", {"n_estimators": [220, 200, 9, 4], "learning_rate": [0.1], "depth": [2]}),
    ("catboost", {"n_estimators": [9, 4], "depth": [3], "min_data_in_leaf": [1, 10]}),
    ("catboost", {"n_estimators": [9, 4], "learning_rate": [0.1], "loss_function": ["MultiClass"]}),
]


@pytest.fixture(scope="module")
def sample():
    random = np.random.default_rng(0)
    rows = random.normal(size=(90, 4)).astype(np.float32)
    return tuning.Sample(rows, (rows[:, 0] + random.normal(size=90) > 0.5).astype(np.intp))


@pytest.mark.parametrize(("name", "grid"), GRIDS)
def test_scores_and_choice_are_those_of_grid_search(name, grid, sample):
    folds = tuning.five_by_two(sample.labels, None, 0)[:2]
    search = GridSearchCV(members.build(name, {}, 3), grid, scoring="roc_auc", cv=folds, refit=False)
    with members.single_threaded():
        search.fit(sample.rows, sample.labels)
    scores = tuning.score_grid(name, grid, *map(sample.take, folds[0]), 3)
    assert scores == search.cv_results_["split0_test_score"].tolist()
    assert tuning.tune({name: grid}, sample, folds, 3) == {name: search.best_params_}


def test_lengths_and_idle_values_share_one_fit(sample, monkeypatch):
    fits, fit = [], members.fit
    monkeypatch.setattr(members, "fit", lambda name, *rest: fits.append(name) or fit(name, *rest))
    grids = {
        "xgboost": {"n_estimators": [2, 5], "max_depth": [30, 40]},
        "catboost": {"n_estimators": [2, 5], "learning_rate": [0.1], "min_data_in_leaf": [1, 10]},
        "adaboost": {"n_estimators": [2]},
    }
    tuning.tune(grids, sample, tuning.five_by_two(sample.labels, None, 0)[:1], 0)
    assert fits == ["xgboost", "catboost"]


def test_the_papers_grid_holds_only_values_that_the_libraries_accept(sample):
    for name, grid in members.PAPER_GRIDS.items():
        size = "max_iter" if "max_iter" in grid else "n_estimators"
        for position in range(max(map(len, grid.values()))):
            params = {key: values[position % len(values)] for key, values in grid.items()}
            model = members.fit(name, {**params, size: 2}, 0, sample.rows, sample.labels)
            chance = members.probability(name, members.raw_output(name, model, sample.rows))
            assert chance == pytest.approx(model.predict_proba(sample.rows)[:, 1], abs=1e-6)
