import csv
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from sdp_training.data import datasets
from sdp_training.data.tables import Table
from sdp_training.studies import shap2023
from sdp_training.studies.shap2023 import classifiers, splits, trials, tuning
from sdp_training.studies.shap2023.settings import PROFILES, SEED, Profile, Variant
from sdp_training.support.runner import Options

TINY = Profile((3, 8), (0.1, 1), ("log_loss", "exponential"), folds=2, most_tuning_rows=None)
PUBLISHED, CLEAN, PURE = Variant("published", "aco"), Variant("clean", "aco"), Variant("published", None)


def made_up_table(size=150, signal=1.0):
    random = np.random.default_rng(0)
    labels = (np.arange(size) % 5 == 0).astype(np.int64)
    rows = np.exp(random.normal(size=(size, 5)) + signal * labels[:, None])
    return Table("CM1", ("LOC_TOTAL", "B", "C", "D", "E"), rows, labels)


def row_set(table):
    return set(map(tuple, table.rows))


def test_the_clean_test_rows_are_real_and_unseen():
    table = made_up_table()
    doubled = splits.with_rows(table, np.tile(np.arange(150), 2))
    training, test = splits.split(doubled, CLEAN)
    assert row_set(test) <= row_set(table)
    assert not row_set(test) & row_set(splits.for_fitting(training, CLEAN))
    assert row_set(splits.split(table, PUBLISHED)[1]) - row_set(table)


def test_clean_selection_and_tuning_see_no_test_rows(monkeypatch):
    table = made_up_table()
    training, test = splits.split(table, CLEAN)
    seen = set()
    monkeypatch.setattr(
        splits, "select_features", lambda _, rows, *__: seen.update(map(tuple, rows)) or [1] * 5
    )
    features = splits.chosen_features(table, CLEAN)
    assert row_set(training) <= seen
    assert not seen & row_set(test)
    for fitted_on, scored_on in tuning.tuning_folds(training, features, CLEAN, TINY):
        assert fitted_on.labels.mean() == 0.5
        assert row_set(scored_on) <= row_set(training) - row_set(fitted_on)


def test_only_the_published_order_finds_signal_in_noise():
    noise = made_up_table(size=800, signal=0)
    published, clean = (
        trials.run_trial(noise, variant, "knn", list(noise.features), TINY)["auc"]
        for variant in (PUBLISHED, CLEAN)
    )
    assert published > 0.75
    assert clean == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("model", classifiers.BOOSTERS)
def test_prefix_tuning_picks_what_grid_search_picks(model):
    table = made_up_table()
    grid = {"n_estimators": TINY.tree_counts, "learning_rate": TINY.learning_rates}
    if model in classifiers.HAVE_A_CHOICE_OF_LOSS:
        grid["loss"] = TINY.losses
    splitter = StratifiedKFold(TINY.folds, shuffle=True, random_state=SEED)
    reference = GridSearchCV(classifiers.BOOSTERS[model](), grid, scoring="roc_auc", cv=splitter, refit=False)
    reference.fit(table.rows, table.labels)
    folds = tuning.tuning_folds(table, list(table.features), PURE, TINY)
    settings = tuning.best_settings(model, folds, TINY)
    assert settings == reference.best_params_
    short = [tuning.prefix_aucs(model, {"learning_rate": 0.1}, fold, TINY.tree_counts)[0] for fold in folds]
    assert np.mean(short) == pytest.approx(reference.cv_results_["mean_test_score"][0])


@pytest.mark.parametrize("model", classifiers.BOOSTERS)
def test_a_diverging_learning_rate_loses_quietly(model, capfd, recwarn):
    table, profile = made_up_table(), replace(TINY, tree_counts=(40,), learning_rates=(10, 0.1))
    folds = tuning.tuning_folds(table, list(table.features), PURE, profile)
    assert tuning.best_settings(model, folds, profile)["learning_rate"] == 0.1
    assert (capfd.readouterr().err, recwarn.list) == ("", [])


@pytest.mark.parametrize("model", trials.EXPLAINED_MODELS)
def test_shap_values_add_up_to_the_log_odds(model):
    table = made_up_table()
    booster = classifiers.fit(classifiers.BOOSTERS[model](n_estimators=8, learning_rate=0.1), table)
    explained = trials.explain(booster, table)
    clean, defective = booster.predict_proba(table.rows).T
    total = explained["base_value"] + np.sum(explained["contributions"], axis=1)
    np.testing.assert_allclose(total, np.log(defective / clean), atol=1e-3)


def test_the_study_writes_its_results_and_repeats_them_from_checkpoints(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(datasets, "load", lambda *_: made_up_table())
    monkeypatch.setattr(shap2023, "VARIANTS", (PUBLISHED, Variant("clean", None), CLEAN))
    monkeypatch.setitem(PROFILES, "quick", TINY)
    options = Options(None, ("cm1",), "quick", tmp_path)
    shap2023.run(options)

    first = (tmp_path / "results.csv").read_text()
    results = {(row["model"], row["variant"]): row for row in csv.DictReader(first.splitlines())}
    assert len(results) == (11 + 1) * 3
    assert float(results["logistic_regression", "clean-aco"]["auc"]) > 0.8
    assert results["knn", "published-aco"]["paper_accuracy"] == "0.8906"
    assert results["knn", "clean-aco"]["paper_accuracy"] == ""
    assert "| CM1 | 0.878 |" in (tmp_path / "report.md").read_text()
    drawn = {path.name for path in (tmp_path / "figures").iterdir()}
    assert drawn >= {"CM1-roc.png", "CM1-clean-aco-beeswarm.png", "CM1-published-aco-force.png"}

    next((tmp_path / "checkpoints").glob("CM1-clean-aco-catboost-*")).unlink()
    monkeypatch.setattr(shap2023, "write_figures", lambda *_: None)
    shap2023.run(options)
    assert "36 tasks, 35 already done" in capsys.readouterr().err
    assert (tmp_path / "results.csv").read_text() == first
