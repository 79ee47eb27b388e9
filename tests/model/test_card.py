import json
import math
import random
import shutil

import pytest

from repos import report, scan, simple
from sdp_hook.model.card import MAX_PLAIN_WALKS, load_model, save_model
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
    save_model(model._replace(subject="table", features=features, typical=dict.fromkeys(features, 0)), folder)
    assert refusal(folder).endswith("cannot supply: wmc\n")


def test_a_row_gets_the_same_risk_and_reasons_alone_and_among_many():
    model, draw = shipped_model("change"), random.Random(0)
    count = 1 + MAX_PLAIN_WALKS // model.forest.tree_count
    rows = [{name: int(draw.lognormvariate(1, 2)) for name in model.features} for _ in range(count)]
    risks, (base_value, contributions) = model.risks(rows), model.explain(rows)
    assert risks == [model.risks([row])[0] for row in rows]
    assert model.explain(rows[-1:]) == (base_value, contributions[-1:])
    assert [1 / (1 + math.exp(-base_value - sum(row.values()))) for row in contributions] == pytest.approx(
        risks
    )
    assert model.risks([]) == model.explain([])[1] == []


def test_a_model_without_history_says_so_in_its_name():
    plain, full = shipped_model("file-no-history"), shipped_model("file")
    assert [plain._replace(subject=s).name for s in ("commit", "table")] == ["commit-no-history", "table"]
    assert full._replace(subject="function").name == "function"


def test_a_teams_thresholds_are_used(folder):
    save_model(load_model(folder)._replace(thresholds={"elevated": 0, "high": 0}), folder)
    assert report(folder.parent, "--model", folder)["files"][0]["level"] == "high"


@pytest.mark.parametrize("surviving_writes", [0, 1])
def test_a_kill_while_saving_leaves_the_old_model(folder, monkeypatch, surviving_writes):
    move, allowed = type(folder).replace, [None] * surviving_writes
    monkeypatch.setattr(type(folder), "replace", lambda *paths: (allowed.pop(), move(*paths)))
    with pytest.raises(IndexError):
        save_model(shipped_model("file"), folder)
    assert load_model(folder).name == "file-no-history"
