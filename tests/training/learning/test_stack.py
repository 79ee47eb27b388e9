import numpy as np
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sdp_training.learning import members, splits
from sdp_training.learning.stack import TunedStack, fit_meta_model

TWO = {"extra_trees": {"n_estimators": [4], "max_depth": [1, 3]}, "xgboost": {"n_estimators": [3, 6]}}
SEVEN = {name: {"max_iter" if "hist" in name else "n_estimators": [4]} for name in members.MEMBERS}


def table(count=200):
    random = np.random.default_rng(0)
    rows = random.normal(size=(count, 3))
    return rows, (rows[:, 0] + random.normal(0, 0.5, count) > 0.4).astype(np.intp)


@pytest.fixture
def fits(monkeypatch):
    """The arguments of every member's fit: (rows, labels, weights)."""
    calls, fit = [], members.fit
    monkeypatch.setattr(members, "fit", lambda *arguments: calls.append(arguments[3:]) or fit(*arguments))
    return calls


def test_it_is_an_ordinary_classifier():
    rows, labels = table()
    words = np.array(["clean", "faulty"])[labels]
    pipeline = make_pipeline(StandardScaler(), clone(TunedStack(TWO, inner_folds=2)))
    assert cross_val_score(pipeline, rows, words, cv=2, scoring="roc_auc").min() > 0.8
    assert (pipeline.fit(rows, words).predict(rows) == words).mean() > 0.8
    assert pipeline[-1].best_params_["xgboost"]["n_estimators"] in (3, 6)


def test_seven_members_write_nothing_and_do_not_depend_on_jobs(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    rows, labels = table()
    serial = TunedStack(SEVEN | TWO, inner_folds=2).fit(rows, labels)
    with parallel_config("threading"):
        parallel = clone(serial).set_params(n_jobs=2).fit(rows, labels)
    assert np.array_equal(serial.decision_function(rows), parallel.decision_function(rows))
    assert tuple(serial.member_outputs(rows)) == tuple(serial.member_weights_) == members.MEMBERS
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(("refit_on_all", "expected"), [(False, 180), (True, 200)])
def test_tuning_rows_are_set_aside(fits, refit_on_all, expected):
    TunedStack(TWO, refit_on_all=refit_on_all).fit(*table())
    sizes = [len(rows) for rows, _, _ in fits]
    assert (min(sizes), max(sizes)) == (10, expected)


def test_every_fit_sees_whole_groups_and_their_weights(fits):
    rows, labels = table(400)
    groups = np.arange(400) % 20
    TunedStack(TWO).fit(rows, labels, groups=groups.astype(str), sample_weight=groups + 1)
    assert {count for _, _, weights in fits for count in np.unique(weights, return_counts=True)[1]} == {20}


@pytest.mark.parametrize("seed", range(20))
def test_group_splits_leave_both_classes_on_each_side(seed):
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(9), random.integers(2, 60, 9))
    labels = np.zeros(len(groups), dtype=np.intp)
    labels[np.searchsorted(groups, random.choice(9, 4, replace=False))] = 1
    rest, held = splits.hold_out(labels, groups, 0.1, seed)
    assert not set(groups[rest]) & set(groups[held])
    for part in (rest, held):
        for train, test in splits.folds(labels[part], groups[part], 2, seed, repeats=2):
            assert not set(groups[part][train]) & set(groups[part][test])
            assert set(labels[part][train]) == set(labels[part][test]) == {0, 1}


@pytest.mark.parametrize(("group_count", "warning"), [(1, "ignore groups"), (3, "tuning on all rows")])
def test_few_groups_give_a_warning_and_a_model(group_count, warning):
    rows, labels = table()
    with pytest.warns(UserWarning, match=warning):
        stack = TunedStack(TWO).fit(rows, labels, groups=np.arange(200) % group_count)
    assert stack.score(rows, labels) > 0.8


def test_few_positives():
    rows, _ = table()
    with pytest.warns(UserWarning, match="too few rows"):
        stack = TunedStack(SEVEN | TWO).fit(rows, np.arange(200) < 2)
    assert stack.predict_proba(rows)[:, 1].mean() < 0.1
    with pytest.raises(ValueError, match="fewer than two rows"):
        TunedStack(TWO).fit(rows, np.arange(200) < 1)


@pytest.mark.parametrize(
    "setting", [{"grids": {"svm": {}}}, {"member_output": "votes"}, {"tuning_share": 1}, {"inner_folds": 1}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        TunedStack(**setting).fit(*table())


def test_the_meta_model_is_logistic_regression():
    rows, labels = table()
    weights = np.linspace(0.1, 3, 200)
    reference = LogisticRegression(tol=1e-10).fit(rows, labels, sample_weight=weights)
    slopes, intercept = fit_meta_model(rows, labels, weights)
    assert [*slopes, intercept] == pytest.approx([*reference.coef_[0], *reference.intercept_], abs=1e-5)


def test_non_negative_weights_drop_a_contrary_member():
    rows, labels = table()
    outputs = np.column_stack([rows[:, 0] + rows[:, 1], rows[:, 1]])
    assert fit_meta_model(outputs, labels)[0][1] < -1
    slopes, _ = fit_meta_model(outputs, labels, non_negative=True)
    assert slopes[0] > 0
    assert slopes[1] == 0
