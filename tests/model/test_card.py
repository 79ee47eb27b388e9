import json
import shutil
from dataclasses import replace

import pytest

from repos import report, scan, simple
from sdp_hook.model.card import load_model, save_model
from sdp_hook.model.choice import PRETRAINED, shipped_model


@pytest.fixture
def folder(repo):
    repo.write({"a.py": simple()})
    return shutil.copytree(PRETRAINED / "file-no-history", repo.path / "model")


def refusal(folder):
    status, _, err = scan(folder.parent, "--model", folder)
    assert (status, err.count("\n")) == (2, 1)
    return err


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"format_version": 2}, "newer format"),
        ({"feature_version": 0}, "train it again"),
        ({"features": ["nloc"]}, "different features"),
        ({"thresholds": {"high": "x"}}, "damaged"),
        ({"forest_sha256": "../../a"}, "damaged"),
        ({"typical": None}, "damaged"),
    ],
)
def test_a_bad_card_is_refused(folder, change, said):
    card = folder / "card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    assert said in refusal(folder)


@pytest.mark.parametrize("pattern", ["card.json", "forest-*"])
def test_a_truncated_file_is_refused(folder, pattern):
    (file,) = folder.glob(pattern)
    file.write_bytes(file.read_bytes()[:200])
    assert "damaged" in refusal(folder)


def test_features_that_a_scan_cannot_supply_are_named(folder):
    model = load_model(folder)
    features = ["wmc", *model.features[1:]]
    save_model(replace(model, subject="table", features=features, typical=dict.fromkeys(features, 0)), folder)
    assert refusal(folder).endswith("cannot supply: wmc\n")


def test_a_teams_thresholds_are_used(folder):
    save_model(replace(load_model(folder), thresholds={"elevated": 0, "high": 0}), folder)
    assert report(folder.parent, "--model", folder)["files"][0]["level"] == "high"


@pytest.mark.parametrize("surviving_writes", [0, 1])
def test_a_kill_while_saving_leaves_the_old_model(folder, monkeypatch, surviving_writes):
    move, allowed = type(folder).replace, iter(range(surviving_writes))
    monkeypatch.setattr(type(folder), "replace", lambda *paths: (next(allowed), move(*paths)))
    with pytest.raises(StopIteration):
        save_model(shipped_model("file"), folder)
    assert load_model(folder).name == "file-no-history"
