"""What users stored with the released program opens whole, and scores as it did there."""

import json
import shutil

import pandas as pd
import pytest

from released import shop
from released.record import HERE, MINED, MODELS, MODES, RELEASES, RUNS, SPARE_FEATURES, install, outcome
from repos import report, scan
from sdp_hook.features.registry import SUPPLIED
from sdp_hook.model.card import load_model
from sdp_training.mining.store import load_mined

RECORDED = {release: json.loads((HERE / release / "risks.json").read_text()) for release in RELEASES}
CARDS = sorted(HERE.glob("*/*model/*/card.json"))
TABLES = sorted(HERE.glob("*/mined/shop/*.csv.xz"))
# The first two releases misread one edit to each of these, so its risk may move a little. They took a line
# added to a function and the new functions below it for one place, and the function above a new one for
# touched.
SPLIT = ("examples/stock13.rb", "examples/weight37.rb", "basket/weight15.ts", "basket/tax4.c")
CORRECTED = {"commits": SPLIT, "branch": (*SPLIT, "basket/price3.rb", "catalogue/deposit52.c")}


def assert_same(lines, recorded, mode):
    for line, before in zip(lines, recorded, strict=True):
        if line != before and line.startswith(CORRECTED.get(mode, ())):
            (path, _, risk, *rest), (old_path, _, old_risk, *old_rest) = line.split(), before.split()
            assert (path, rest) == (old_path, old_rest)
            assert float(risk[:-1]) == pytest.approx(float(old_risk[:-1]), abs=0.1)
        else:
            assert line == before


def short(path):
    return path.relative_to(HERE).as_posix()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shop.build(tmp_path_factory.mktemp("released") / "shop").path


def scanned(folder, *arguments):
    return outcome(*scan(folder, "--format", "json", "--jobs", "1", *arguments)[:2])


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", RUNS)
def test_models_score_the_same(folder, release, name):
    lines = scanned(folder, "--model", HERE / release / "model", *RUNS[name])
    assert_same(lines, RECORDED[release][name], name.removesuffix("-no-history"))


@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_model_from_a_table_still_gets_the_features_that_no_shipped_model_reads(folder, release):
    models = HERE / release / "table-model"
    assert [load_model(own).features for own in models.iterdir()] == [SPARE_FEATURES]
    # Its functions are scored by the shipped model, which each release trains afresh.
    lines, recorded = (
        [line.partition(" functions ")[0] for line in each]
        for each in (scanned(folder, "--model", models, *MODES["commits"]), RECORDED[release]["table"])
    )
    assert_same(lines, recorded, "commits")


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("mode", ["scan", "staged"])
@pytest.mark.parametrize(("name", "heading"), [(".sdp.toml", ""), ("pyproject.toml", "[tool.sdp]\n")])
def test_settings_act_the_same(folder, tmp_path, release, mode, name, heading):
    copy = shutil.copytree(folder, tmp_path / "shop")
    install(HERE / release, copy, name, heading)
    assert scanned(copy, *MODES[mode]) == RECORDED[release][f"{mode}-settings"]


@pytest.mark.parametrize("path", CARDS, ids=short)
def test_a_card_opens_whole(path):
    card, model = json.loads(path.read_text()), load_model(path.parent)
    for field in ("subject", "features", "typical", "thresholds", "fix_rates", "languages", "about"):
        assert getattr(model, field) == card[field]


def test_the_function_model_can_be_named_alone(folder):
    def scores(model):
        files = report(folder, "billing", "--model", model)["files"]
        return {(file["path"], f["start"]): f["risk"] for file in files for f in file["functions"]}

    assert scores(MODELS / "function") == scores(MODELS) != {}


@pytest.mark.parametrize("path", TABLES, ids=short)
def test_mined_rows_open_whole(path):
    mined, stored = load_mined(path.parent.parent), pd.read_csv(path)
    opened = mined.tables[path.name.removesuffix(".csv.xz")]
    pd.testing.assert_frame_equal(opened[stored.columns], stored, check_dtype=False)
    assert mined.about[0].items() >= json.loads(path.with_name("about.json").read_text()).items()


@pytest.mark.parametrize(("subject", "feature"), [("file", "max_cyclomatic"), ("change", "new_names")])
def test_rows_mined_before_a_feature_existed_load_with_it_missing(tmp_path, subject, feature):
    path = shutil.copytree(MINED, tmp_path / "mined") / "shop" / f"{subject}.csv.xz"
    older = pd.read_csv(path).drop(columns=feature)
    older.to_csv(path, index=False)
    rows = load_mined(tmp_path / "mined").tables[subject]
    assert (feature in SUPPLIED[subject], len(rows)) == (True, len(older))
    assert rows[feature].isna().all()
