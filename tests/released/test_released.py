"""What users stored with the released program opens whole, and scores as it did there."""

import json
import shutil

import pandas as pd
import pytest

from released import shop
from released.record import MINED, MODELS, MODES, RESULTS, RUNS, SETTINGS, outcome
from repos import report, scan
from sdp_hook.features.registry import SUPPLIED
from sdp_hook.model.card import load_model
from sdp_training.mining.store import load_mined

RECORDED = json.loads(RESULTS.read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shop.build(tmp_path_factory.mktemp("released") / "shop").path


def scanned(folder, *arguments):
    return outcome(*scan(folder, "--format", "json", "--jobs", "1", *arguments)[:2])


@pytest.mark.parametrize("name", RUNS)
def test_models_score_the_same(folder, name):
    assert scanned(folder, "--model", MODELS, *RUNS[name]) == RECORDED[name]


@pytest.mark.parametrize("mode", ["scan", "staged"])
@pytest.mark.parametrize(("name", "heading"), [(".sdp.toml", ""), ("pyproject.toml", "[tool.sdp]\n")])
def test_settings_act_the_same(folder, tmp_path, mode, name, heading):
    copy = shutil.copytree(folder, tmp_path / "shop")
    shutil.copytree(MODELS, copy / "sdp-model")
    (copy / name).write_text(heading + SETTINGS.read_text())
    assert scanned(copy, *MODES[mode]) == RECORDED[f"{mode}-settings"]


@pytest.mark.parametrize("name", ["file", "file-no-history", "change", "change-no-history", "function"])
def test_a_card_opens_whole(name):
    card, model = json.loads((MODELS / name / "card.json").read_text()), load_model(MODELS / name)
    for field in ("subject", "features", "typical", "thresholds", "fix_rates", "languages", "about"):
        assert getattr(model, field) == card[field]


def test_the_function_model_can_be_named_alone(folder):
    def scores(model):
        files = report(folder, "billing", "--model", model)["files"]
        return {(file["path"], f["start"]): f["score"] for file in files for f in file["functions"]}

    assert scores(MODELS / "function") == scores(MODELS) != {}


@pytest.mark.parametrize("subject", ["file", "change", "function"])
def test_mined_rows_open_whole(subject):
    mined, stored = load_mined(MINED), pd.read_csv(MINED / "shop" / f"{subject}.csv.xz")
    pd.testing.assert_frame_equal(mined.tables[subject][stored.columns], stored, check_dtype=False)
    assert mined.about[0].items() >= json.loads((MINED / "shop" / "about.json").read_text()).items()


@pytest.mark.parametrize(("subject", "feature"), [("file", "max_cyclomatic"), ("change", "new_names")])
def test_rows_mined_before_a_feature_existed_load_with_it_missing(tmp_path, subject, feature):
    path = shutil.copytree(MINED, tmp_path / "mined") / "shop" / f"{subject}.csv.xz"
    older = pd.read_csv(path).drop(columns=feature)
    older.to_csv(path, index=False)
    rows = load_mined(tmp_path / "mined").tables[subject]
    assert (feature in SUPPLIED[subject], len(rows)) == (True, len(older))
    assert rows[feature].isna().all()
