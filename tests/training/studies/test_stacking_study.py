import csv
from dataclasses import replace

import numpy as np
import pytest
from distributed import LocalCluster

from sdp_training.cli import main
from sdp_training.data import datasets
from sdp_training.data.tables import Table
from sdp_training.learning import members, splits
from sdp_training.learning.tuning import Sample
from sdp_training.studies.stacking import evaluation, profiles, protocol

SIZES = {name: "max_iter" if "hist" in name else "n_estimators" for name in members.MEMBERS}


def table(count=160, threshold=3.4):
    """Size tells a little, and the second feature a lot."""
    random = np.random.default_rng(0)
    rows = np.column_stack([random.lognormal(3, 1, count), random.normal(0, 3, count)])
    labels = np.log(rows[:, 0]) + rows[:, 1] + random.normal(size=count) > threshold + 1
    return Table("jdt", ("loc", "churn"), rows, labels.astype(np.int64))


def reproduce(output, *options):
    return main(
        ["reproduce", "stacking", "--datasets", "jdt", "--output", str(output), "--jobs", "1", *options]
    )


@pytest.fixture(scope="module")
def small_study():
    """The real protocol on a made-up data set, with a few trees for the libraries' hundreds."""
    grids = {name: {size: [2, 4]} for name, size in SIZES.items()}
    build = members.build
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(
            profiles.PROFILES,
            "quick",
            replace(profiles.PROFILES["quick"], grids=grids, folds=4, max_rows=150),
        )
        patch.setattr(
            members, "build", lambda name, params, seed: build(name, {SIZES[name]: 3, **params}, seed)
        )
        patch.setattr(datasets, "load", lambda name, data_dir: table())
        yield


@pytest.fixture(scope="module")
def finished(small_study, tmp_path_factory):
    output = tmp_path_factory.mktemp("study")
    assert reproduce(output) == 0
    return output


def test_every_model_gets_a_result_a_report_line_and_figures(finished):
    lines = list(csv.DictReader((finished / "results.csv").read_text().splitlines()))
    auc = {f"{line['model']}/{line['variant']}": float(line["auc"]) for line in lines}
    assert len(auc) == 18
    assert {(line["dataset"], line["profile"], line["rows"], line["folds"]) for line in lines} == {
        ("jdt", "quick", "150", "4")
    }
    assert (
        min(auc["stack/probability"], auc["stack/raw"], auc["voting/soft"])
        > 0.85
        > auc["size/baseline"]
        > 0.5
    )
    report = (finished / "report.md").read_text()
    assert all(f"| {model} |" in report for model in auc)
    assert [path.read_bytes()[1:4] for path in (finished / "figures").iterdir()] == [b"PNG"] * 3


def test_a_killed_run_redoes_only_what_is_missing(finished, monkeypatch):
    expected = (finished / "results.csv").read_bytes()
    (finished / "results.csv").unlink()
    next((finished / "checkpoints").glob("*xgboost*")).write_text("[0.")
    fits, fit = [], members.fit
    monkeypatch.setattr(members, "fit", lambda name, *rest: fits.append(name) or fit(name, *rest))
    assert reproduce(finished) == 0
    assert fits == ["xgboost"]
    assert (finished / "results.csv").read_bytes() == expected


def test_a_data_set_scores_the_same_beside_another(finished, tmp_path, monkeypatch):
    tables = iter([replace(table(count=120), name="pde"), table()])
    monkeypatch.setattr(datasets, "load", lambda name, data_dir: next(tables))
    assert reproduce(tmp_path, "--datasets", "pde,jdt") == 0
    header, *lines = (tmp_path / "results.csv").read_text().splitlines()
    assert all(line.startswith("pde,") for line in lines[:18])
    assert [header, *lines[18:]] == (finished / "results.csv").read_text().splitlines()


def test_a_dask_cluster_gives_the_same_results(finished, tmp_path):
    settings = {"n_workers": 1, "threads_per_worker": 2, "processes": False, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", protocol="tcp://", scheduler_port=0, **settings) as cluster:
        assert reproduce(tmp_path, "--scheduler", cluster.scheduler_address) == 0
        assert cluster.workers[0].state.executed_count > 28
    assert (tmp_path / "results.csv").read_bytes() == (finished / "results.csv").read_bytes()


def test_a_malformed_scheduler_address_is_one_clear_line(tmp_path, capsys):
    assert reproduce(tmp_path, "--scheduler", "no-such-scheme://") == 2
    assert "no Dask scheduler" in capsys.readouterr().err


def test_data_sets_are_selected_by_events_per_variable_and_defect_rate(tmp_path, monkeypatch, capsys):
    assert protocol.is_selected(table())
    assert not protocol.is_selected(table(threshold=0))
    monkeypatch.setattr(datasets, "load", lambda name, data_dir: table(count=40))
    assert reproduce(tmp_path) == 2
    assert "jdt is left out" in capsys.readouterr().err


def test_shared_fits_see_neither_the_test_fold_nor_the_row_that_they_score(monkeypatch):
    labels = np.arange(50) % 2
    sample = Sample(np.arange(50, dtype=np.float32)[:, None], labels)
    folds = [test for _, test in splits.folds(labels, None, 10, 0)]
    seen = []
    # A stand-in member whose output is the number of the fit that made it.
    monkeypatch.setattr(
        members, "fit", lambda *arguments: seen.append(set(arguments[3].flat)) or len(seen) - 1
    )
    monkeypatch.setattr(members, "raw_output", lambda name, model, rows: np.full(len(rows), model))
    makers = evaluation.held_out_outputs("xgboost", {}, sample, folds, 0).astype(int)
    assert len(seen) < 30
    for fold, line in zip(folds, makers, strict=True):
        for row, maker in enumerate(line):
            assert not seen[maker] & {row, *fold}
            assert len(seen[maker]) == (45 if row in fold else 35)


def test_measures_on_a_worked_example():
    scores = evaluation.measure(np.array([1, 1, 0, 0]), np.array([0.9, 0.4, 0.6, 0.1]))
    assert scores == pytest.approx((3 / 4, 1 / 2, (0.01 + 0.36 + 0.36 + 0.01) / 4))
