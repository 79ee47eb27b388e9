import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from released.record import MINED as RELEASED
from repos import run_main
from sdp_hook.model.card import load_model
from sdp_hook.model.choice import PRETRAINED, shipped_model
from sdp_training import cli
from sdp_training.evaluation import validation
from sdp_training.mining.rows import TABLES
from sdp_training.mining.store import load_mined
from sdp_training.models import fitting
from sdp_training.models.recipes import MAX_LEAVES, RECIPES

MINED = Path(__file__).parents[3] / "training" / "mined"
TRAIN, TEST = ("psf+black", "celery+celery", "libuv+libuv", "aio-libs+aiohttp"), "pypa+pip"


@pytest.fixture(scope="module")
def corpus():
    return load_mined(MINED)


@pytest.mark.parametrize("name", RECIPES)
def test_the_shipped_models_match_the_recipes_and_the_training_rows(corpus, name):
    model, rows = shipped_model(name), corpus.tables[TABLES[RECIPES[name].subject]]
    training = [about["repository"] for about in corpus.about if about["split"] == "train"]
    rows = fitting.usable_rows(rows[rows.repository.isin(training)], model.features)
    assert (tuple(model.features), model.name) == (RECIPES[name].features, name)
    assert pd.to_datetime(rows.time, unit="s").dt.year.between(2010, 2026).all()
    assert model.forest.leaf_count <= MAX_LEAVES
    assert model.about["data"] == f"{len(rows)} rows from 84 repositories"
    assert fitting.risks_of(model, rows[::10]).mean() == pytest.approx(rows.fixed.mean(), abs=0.005)


@pytest.fixture
def pretrain(tmp_path, monkeypatch):
    new_stack, grids = (
        fitting.new_stack,
        {"xgboost": {"n_estimators": [10], "max_depth": [2], "subsample": [0.5]}},
    )
    monkeypatch.setattr(fitting, "new_stack", lambda *a: new_stack(*a).set_params(grids=grids))

    def run():
        status, _, err = run_main(cli.main, tmp_path, "pretrain", "--keep-function-model", "--jobs", "1")
        assert status == 0, err
        return err

    return run


def test_pretrain_is_seeded_and_keeps_repositories_apart(tmp_path, monkeypatch, pretrain):
    for folder in (*TRAIN, TEST):
        shutil.copytree(MINED / folder, tmp_path / "training/mined" / folder)
    shutil.copytree(PRETRAINED / "nasa", tmp_path / "pretrained/nasa")
    (tmp_path / "README.md").write_text("Ours\n<!-- headline -->\n<!-- end -->\n")
    held_out, splits = validation._held_out, []

    def watched(recipe, train, test, protocol):
        splits.append((set(train.repository), set(test.repository)))
        return held_out(recipe, train, test, protocol)

    monkeypatch.setattr(validation, "_held_out", watched)
    pretrain()
    assert len(splits) == len(RECIPES) * validation.FOLDS
    assert all(train.isdisjoint(test) and "pypa/pip" not in train | test for train, test in splits)

    model, rows = (
        load_model(tmp_path / "pretrained/change"),
        load_mined(tmp_path / "training/mined").tables["change"],
    )
    rows = fitting.usable_rows(rows[rows.repository != "pypa/pip"], model.features)
    again = fitting.fitted_model(
        "change", model.features, fitting.fit_stack(RECIPES["change"], rows), rows, {}
    )
    assert np.array_equal(fitting.risks_of(model, rows), fitting.risks_of(again, rows))
    assert (model.thresholds, model.about["whole"]) == (again.thresholds, again.about["whole"])
    assert 0.6 < model.about["figures"]["auc"][0] < 0.9
    page = (tmp_path / "docs/accuracy.md").read_text()
    assert "| python | 1 |" in page and "| ruby |" not in page
    assert "Which functions will a fix edit?" in (tmp_path / "README.md").read_text()


def test_rows_from_the_first_release_still_train(tmp_path, pretrain):
    for name in "abc":
        about = shutil.copytree(RELEASED / "shop", tmp_path / "training/mined" / name) / "about.json"
        about.write_text(json.dumps(json.loads(about.read_text()) | {"repository": name}))
    assert "mined without gained_nloc" in pretrain()
    assert {path.name for path in (tmp_path / "pretrained").iterdir()} == {
        n for n in RECIPES if "function" not in n
    }
