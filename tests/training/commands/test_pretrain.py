import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from repos import run_main
from sdp_hook.model.card import load_model
from sdp_hook.model.choice import PRETRAINED, shipped_model
from sdp_training import cli
from sdp_training.evaluation import validation
from sdp_training.mining.store import load_mined
from sdp_training.models import fitting
from sdp_training.models.recipes import MAX_LEAVES, RECIPES

MINED = Path(__file__).parents[3] / "training" / "mined"


@pytest.mark.parametrize("name", RECIPES)
def test_the_shipped_models_match_the_recipes_and_the_mined_rows(name):
    model, rows = shipped_model(name), load_mined(MINED).tables[RECIPES[name].subject]
    rows = fitting.usable_rows(rows, model.features)
    assert (tuple(model.features), model.name) == (RECIPES[name].features, name)
    assert pd.to_datetime(rows.time, unit="s").dt.year.between(2010, 2026).all()
    assert model.forest.leaf_count <= MAX_LEAVES
    assert model.about["data"] == f"{len(rows)} rows from 37 repositories"
    assert fitting.risks_of(model, rows[::10]).mean() == pytest.approx(rows.fixed.mean(), abs=0.005)


def test_pretrain_is_seeded_and_keeps_repositories_apart(tmp_path, monkeypatch):
    for folder in ("psf+black", "celery+celery", "libuv+libuv", "hyperium+hyper", "aio-libs+aiohttp"):
        shutil.copytree(MINED / folder, tmp_path / "training/mined" / folder)
    shutil.copytree(PRETRAINED / "function", tmp_path / "pretrained/function")
    new_stack, held_out, splits = fitting.new_stack, validation._held_out, []
    grids = {"xgboost": {"n_estimators": [10], "max_depth": [2], "subsample": [0.5]}}

    def watched(recipe, train, test, protocol):
        splits.append((set(train.repository), set(test.repository)))
        return held_out(recipe, train, test, protocol)

    monkeypatch.setattr(fitting, "new_stack", lambda *a: new_stack(*a).set_params(grids=grids))
    monkeypatch.setattr(validation, "_held_out", watched)
    status, _, err = run_main(cli.main, tmp_path, "pretrain", "--keep-function-model", "--jobs", "1")
    assert status == 0, err
    assert len(splits) == 20
    assert all(train.isdisjoint(test) for train, test in splits)

    model = load_model(tmp_path / "pretrained/change")
    rows = fitting.usable_rows(load_mined(tmp_path / "training/mined").tables["change"], model.features)
    again = fitting.fitted_model(
        "change", model.features, fitting.fit_stack(RECIPES["change"], rows), rows, {}
    )
    assert np.array_equal(fitting.risks_of(model, rows), fitting.risks_of(again, rows))
    auc = json.loads((tmp_path / "pretrained/change/card.json").read_text())["about"]["figures"]["auc"][0]
    assert 0.6 < auc < 0.9
    assert "| ruby | unvalidated |" in (tmp_path / "docs/accuracy.md").read_text()
