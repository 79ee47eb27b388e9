import random

import numpy as np
import pandas as pd
import pytest

from repos import Repo, report, run_main, scan, simple, tangled
from sdp_training import cli
from sdp_training.evaluation import own_model
from sdp_training.mining.labels import HORIZON


def train(folder, *arguments):
    return run_main(cli.main, folder, *arguments, "--jobs", "1")


@pytest.fixture(autouse=True)
def _small_stack(monkeypatch):
    """The whole stack has its own tests."""
    new_stack, grids = own_model.new_stack, {"xgboost": {"n_estimators": [30], "max_depth": [2]}}
    monkeypatch.setattr(own_model, "new_stack", lambda *a, **k: new_stack(*a, **k).set_params(grids=grids))


@pytest.fixture(scope="module")
def contrary(tmp_path_factory):
    """Five years in which only the smallest files and changes are ever fixed."""
    repo, chance = Repo.create(tmp_path_factory.mktemp("own") / "repo"), random.Random(0)
    commits = []
    for n in range(70):
        small = f"small{n % 35}.py"
        large = {f"large{chance.randrange(30)}.py": tangled(f"f{n}", 1, 3)}
        commits += [
            ("Extend", large | {small: simple(value=n)}),
            ("Fix a crash", {small: simple(value=-n - 1)}),
        ]
    for start in range(0, 140, 70):
        repo.import_commits(commits[start : start + 70] * 2, days=6)
    return repo


def test_fit_beats_the_shipped_model_where_that_is_wrong_and_scan_uses_it(contrary, tmp_path):
    status, out, err = train(tmp_path, "fit", contrary.path)
    assert status == 0, err
    assert "Your model beats the shipped model" in out.split("change-no-history model")[1]
    assert "To use it: sdp-scan --model sdp-model" in out
    own = report(contrary.path, "--model", tmp_path / "sdp-model")["files"]
    assert own[0]["path"].startswith("small")
    assert report(contrary.path, "--no-history")["files"][0]["path"].startswith("large")

    shipped = train(tmp_path, "evaluate", contrary.path, "--changes", "100").out
    assert "Do not rely on the hook yet" in shipped and "try sdp-train fit" in shipped
    yours = train(tmp_path, "evaluate", contrary.path, "--changes", "100", "--model", "sdp-model").out
    assert "Your model beats the shipped model" in yours and "If your model learnt from it" in yours


def test_too_few_fixes_is_refused(repo):
    repo.grow_history()
    status, _, err = train(repo.path, "fit", ".")
    assert (status, "too few fixes" in err, (repo.path / "sdp-model").exists()) == (2, True, False)


@pytest.mark.parametrize("subject", ["file", "function", "change"])
def test_no_label_window_reaches_into_the_test_period(subject):
    rows = pd.DataFrame({"time": np.random.default_rng(0).integers(4 * HORIZON, size=200)})
    learnt, tested = own_model.split_by_time(subject, rows)
    assert learnt.time.max() + HORIZON <= tested.time.min()
    assert tested.time.max() == rows.time.max()


def write_table(path, columns, signal=True):
    chance = np.random.default_rng(0)
    table = pd.DataFrame(chance.integers(1, 500, (300, len(columns))), columns=columns)
    table.assign(bug=(table[columns[0]] > 350) if signal else chance.random(300) < 0.2).to_csv(
        path, index=False
    )


def test_a_table_of_our_metrics_gives_a_model_that_scans(repo):
    write_table(repo.path / "t.csv", ["NLOC", "cyclomatic"])
    repo.write({"a.py": tangled(functions=12), "b.py": simple()})
    assert train(repo.path, "fit", "t.csv").status == 0
    risks = [file["risk"] for file in report(repo.path, "--model", "sdp-model")["files"]]
    assert risks[0] > 0.8 > 0.2 > risks[1]


def test_a_table_of_other_metrics_names_them(repo):
    write_table(repo.path / "t.csv", ["wmc", "nloc"])
    repo.write({"a.py": simple()})
    assert "cannot supply: wmc" in train(repo.path, "fit", "t.csv").out
    assert "cannot supply: wmc" in scan(repo.path, "--model", "sdp-model").err


def test_smote_and_selection_learn_nothing_from_noise(tmp_path):
    write_table(tmp_path / "t.csv", list("abcdef"), signal=False)
    out = train(tmp_path, "fit", "t.csv", "--smote", "--select", "harmony").out
    assert float(out.split("AUC ")[1].split()[0]) < 0.6


def test_without_the_extra_it_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(cli, "TRAIN_EXTRA", ["not_installed"])
    status, _, err = train(tmp_path, "fit")
    assert (status, '".[train]"' in err) == (2, True)


def test_a_sample_of_the_unfixed_functions_gives_a_model_true_to_all_of_them(monkeypatch):
    monkeypatch.setattr(own_model, "MAX_FUNCTIONS_TO_LEARN", 400)
    chance, new_stack, sizes = np.random.default_rng(0), own_model.new_stack, []
    monkeypatch.setattr(own_model, "new_stack", lambda *a, **k: sizes.append(a[1]) or new_stack(*a, **k))
    rows = pd.DataFrame({"nloc": chance.integers(1, 100, 4000), "repository": "own"})
    rows["fixed"] = (chance.random(4000) < rows.nloc / 2000).astype(int)
    risks = own_model.risks_of(own_model.Learner().learn("function", ["nloc"], rows), rows)
    assert 350 < sizes[0] < 450
    assert risks.mean() == pytest.approx(rows.fixed.mean())
    assert risks[rows.nloc > 50].mean() > 1.5 * risks[rows.nloc <= 50].mean()


@pytest.mark.parametrize("by", ["file", "function"])
def test_our_own_report_with_labels_gives_a_model_of_its_rows(repo, by):
    repo.write({f"m{n}.py": tangled(f"f{n}", 1, n + 1) for n in range(50)})
    repo.write({"lcov.info": "SF:m1.py\nDA:2,1\nend_of_record\n"})
    scan(repo.path, "--by", by, "--coverage", "lcov.info", "--format", "csv", "--output", "t.csv")
    table = pd.read_csv(repo.path / "t.csv")
    table.assign(bug=table.nloc < table.nloc.median()).to_csv(repo.path / "t.csv", index=False)
    assert "Your model beats the shipped model" in train(repo.path, "fit", "t.csv").out
    riskiest = report(repo.path, "--by", by, "--model", "sdp-model")[f"{by}s"][0]
    assert riskiest["path"] in {*table.path[table.nloc < table.nloc.median()]}
