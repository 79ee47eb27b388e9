"""What `fit` leaves in its output folder, and what it advises."""

import shutil

import numpy as np
import pandas as pd
import pytest

from released import shop
from released.record import MODELS
from repos import report, run_main, simple, tangled
from sdp_hook.model.card import load_model
from sdp_training import cli
from sdp_training.commands import fit as command
from sdp_training.evaluation import own_model
from sdp_training.evaluation.own_model import Trained


@pytest.fixture(autouse=True)
def _small_stack(monkeypatch):
    new_stack, grids = own_model.new_stack, {"xgboost": {"n_estimators": [10], "max_depth": [2]}}
    monkeypatch.setattr(own_model, "new_stack", lambda *a, **k: new_stack(*a, **k).set_params(grids=grids))


def fit(folder, *options, columns=("nloc", "cyclomatic"), bug=lambda first: first > 60):
    rows = pd.DataFrame({name: np.arange(120) // 2 * 2 for name in columns})
    rows.assign(bug=bug(rows[columns[0]])).to_csv(folder / "t.csv", index=False)
    return run_main(cli.main, folder, "fit", "t.csv", "--jobs", "1", *options)


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_model_that_learnt_nothing_is_not_advised_and_calls_nothing_high(repo):
    status, out, _ = fit(repo.path, bug=lambda first: first.index % 2)
    assert (status, "keep the shipped model" in out, "To use it" in out) == (0, True, False)
    repo.write({"a.py": tangled(), "b.py": simple()})
    assert [file["level"] for file in report(repo.path, "--model", "sdp-model")["files"]] == ["low", "low"]


@pytest.mark.parametrize("winners", [set(), {"change"}, {"file", "change"}])
def test_only_a_model_that_beats_the_shipped_one_is_advised(tmp_path, winners):
    models = [load_model(MODELS / name) for name in ("file", "file-no-history", "change")]
    results = [Trained(model, [], model.subject in winners or not model.uses_history) for model in models]
    said = " ".join(command._advice(tmp_path, results))
    assert ("To use it" in said, "keep the shipped model" in said) == (bool(winners), not winners)
    assert ("Keep the shipped file model" in said) == (winners == {"change"})


def test_the_new_model_takes_charge_and_all_else_stays(repo):
    output = shutil.copytree(MODELS, repo.path / "sdp-model")
    repo.write({"sdp-model/file/notes.txt": "ours", "sdp-model/file/forest-fire-report.bin": "ours"})
    repo.grow_history()
    before = contents(output)
    assert "To use it" in fit(repo.path).out
    assert set(report(repo.path, "--model", output)["files"][0]["features"]) == {"nloc", "cyclomatic"}
    after = contents(output)
    lost = {path for path in before if after.get(path) != before[path]}
    models = [*MODELS.glob("file/*"), *MODELS.glob("file-no-history/*")]
    assert lost == {path.relative_to(MODELS) for path in models}


def test_a_repository_too_young_for_a_model_does_not_leave_the_earlier_one(tmp_path):
    folder, output = shop.build(tmp_path / "shop").path, shutil.copytree(MODELS, tmp_path / "out")
    options = ("--output", output, "--files", "3", "--jobs", "1")
    status, out, _ = run_main(cli.main, folder, "fit", ".", *options)
    assert (status, "No file model" in out) == (0, True)
    assert not list(output.glob("file*"))


def test_a_linked_model_loses_only_its_link(tmp_path):
    shared = shutil.copytree(MODELS / "file", tmp_path / "shared")
    (tmp_path / "sdp-model").mkdir()
    (tmp_path / "sdp-model/file").symlink_to(shared)
    assert fit(tmp_path).status == 0
    assert [path.name for path in (tmp_path / "sdp-model").iterdir()] == ["file-no-history"]
    assert contents(shared) == contents(MODELS / "file")


def test_an_unusable_or_damaged_model_is_replaced(tmp_path):
    assert fit(tmp_path, columns=["wmc"]).status == fit(tmp_path, columns=["wmc"]).status == 0
    assert fit(tmp_path).status == 0
    (tmp_path / "sdp-model/file-no-history/card.json").write_text("{")
    assert fit(tmp_path).status == 0
    assert [load_model(path).name for path in (tmp_path / "sdp-model").iterdir()] == ["file-no-history"]


@pytest.mark.parametrize(
    ("place", "columns", "cause"),
    [(".", ["nloc"], "in place of"), ("backup", ["nloc"], "in place of"), ("file", ["wmc"], "cannot share")],
)
def test_a_model_in_the_way_is_refused_before_training(tmp_path, place, columns, cause):
    shutil.copytree(MODELS / "file", tmp_path / "sdp-model" / place)
    before = contents(tmp_path / "sdp-model")
    status, _, err = fit(tmp_path, columns=columns)
    assert (status, cause in err, "Training" in err) == (2, True, False)
    assert contents(tmp_path / "sdp-model") == before


@pytest.mark.parametrize("source", ["t.csv", "."])
@pytest.mark.parametrize(
    ("file", "output"),
    [("out", "out"), ("out", "out/below"), ("out/file", "out"), ("out/file-no-history/card.json", "out")],
)
def test_a_bad_output_is_refused_before_training(repo, source, file, output):
    repo.write({file: '{"greeting": "hello"}', "t.csv": "nloc,bug\n1,0\n2,1\n"})
    before = contents(repo.path)
    status, _, err = run_main(cli.main, repo.path, "fit", source, "--output", output)
    assert (status, "choose another --output" in err, err.count("\n")) == (2, True, 1)
    assert contents(repo.path) == before
