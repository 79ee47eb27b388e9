import csv
import io
import math
import os
import re
import subprocess
import sys

import pytest

from repos import by_path, report, scan, simple, skipped, tangled
from sdp_hook.features.catalogue import CATALOGUE


@pytest.fixture
def project(repo):
    repo.commit("Start", {"src/big.py": tangled(functions=20), "src/small.py": simple(), "top.py": simple()})
    return repo


def test_the_json_contract(project):
    found = report(project.path)
    assert (found["schema_version"], found["mode"], found["history"]) == (2, "scan", "none")
    assert found["commit"] == project.git("rev-parse", "HEAD")
    assert found["files"][0]["path"] == "src/big.py"
    for file in found["files"]:
        log_odds = file["base_value"] + sum(file["contributions"].values())
        assert log_odds == pytest.approx(math.log(file["risk"] / (1 - file["risk"])), abs=1e-6)
    (function,) = by_path(found)["top.py"]["functions"]
    assert {"name": "total", "start": 1, "end": 2, "cyclomatic": 1, "nloc": 2}.items() <= function.items()


def test_reasons_raise_the_risk_and_come_from_different_families(project):
    file = by_path(report(project.path))["src/big.py"]
    families = [CATALOGUE[reason["feature"]].family for reason in file["reasons"]]
    assert 1 <= len(families) == len(set(families)) <= 3
    for reason in file["reasons"]:
        assert reason["contribution"] == file["contributions"][reason["feature"]] > 0


def test_paths_are_from_the_root_wherever_we_stand(project):
    assert set(by_path(report(project.path / "src"))) == {"src/big.py", "src/small.py"}
    assert set(by_path(report(project.path.parent, "repo/top.py"))) == {"top.py"}


def test_top_and_sort(project):
    assert len(report(project.path, "--top", "1")["files"]) == 1
    density = [
        file["risk"] / (file["metrics"]["nloc"] + 100)
        for file in report(project.path, "--sort", "effort")["files"]
    ]
    assert density == sorted(density, reverse=True)


def test_the_gate(project):
    assert scan(project.path, "--fail-on", "elevated").status == 1
    assert scan(project.path, "--fail-on", "elevated", "top.py").status == 0
    project.write({".sdp.toml": 'fail-on = "elevated"'})
    assert (scan(project.path).status, scan(project.path, "--fail-on", "never").status) == (1, 0)


@pytest.mark.parametrize(
    "arguments",
    [
        "missing",
        "--staged missing",
        "--base nothing",
        "--head HEAD",
        "--commits HEAD",
        "--top 0",
        "--explain src",
        "--what",
    ],
)
def test_a_mistake_is_one_line_and_status_2(project, arguments):
    status, out, err = scan(project.path, *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("arguments", [[], ["--explain", f"{'long/' * 20}a.py"]])
def test_text_fits_80_columns_but_breaks_no_name(repo, arguments):
    repo.write({f"{'long/' * 20}a.py": tangled("a_very_long_name" * 6)})
    out = scan(repo.path, *arguments).out
    assert "Look at" in out and f"{'long/' * 20}a.py" in out
    assert all("long" in line.split()[-1] for line in out.splitlines() if len(line) > 80)


def test_explain_lists_every_contribution_and_function(project):
    out = scan(project.path, "--explain", "src/big.py").out
    file = by_path(report(project.path))["src/big.py"]
    assert all(f"({name})" in out for name in file["contributions"])
    assert all(function["name"] in out for function in file["functions"])


def test_csv_keeps_names_as_text(repo):
    repo.write({"=cmd.py": simple(), "a,b.py": simple()})
    scan(repo.path, "--format", "csv", "--output", "out/report.csv")
    rows = list(csv.DictReader(io.StringIO((repo.path / "out/report.csv").read_text())))
    assert [(row["path"], row["nloc"]) for row in rows] == [("'=cmd.py", "2"), ("a,b.py", "2")]


def test_a_named_file_is_never_silently_missing(repo):
    repo.write(
        {".gitignore": "a.py", "a.py": simple(), "b.md": "", "c.py": b"\0\0", "d.py": "# sdp-scan: ignore"}
    )
    found = report(repo.path, "a.py", "b.md", "c.py", "d.py")
    assert (found["files"], list(skipped(found))) == ([], ["a.py", "b.md", "c.py", "d.py"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_only_on_a_terminal_that_wants_it(project, no_color, coloured):
    ours, theirs = os.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(
        [sys.executable, "-m", "sdp_hook"], cwd=project.path, env=environment, stdout=theirs, check=True
    )
    assert (b"\x1b[" in os.read(ours, 10_000)) is coloured
    assert "\x1b" not in scan(project.path).out


def imported_by(folder, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "sdp_hook", *arguments]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    return set(re.findall(r"\| +([\w.]+)", log))


def test_scanning_imports_nothing_from_the_train_extra(project):
    imported = imported_by(project.path)
    assert "numpy" in imported
    assert imported.isdisjoint(
        {"sdp_training", "sklearn", "xgboost", "catboost", "shap", "pandas", "git", "scipy"}
    )


def test_a_commit_with_no_source_imports_nothing_heavy(project):
    project.stage({"notes.md": "words"})
    assert imported_by(project.path, "--hook").isdisjoint({"numpy", "lizard_languages", "radon", "sqlite3"})


@pytest.mark.parametrize("by", ["file", "function"])
def test_the_same_scan_again_loads_no_numpy_and_no_reader(project, by):
    heavy = {"numpy", "radon"}
    assert [imported_by(project.path, "--by", by) & heavy for _ in "12"] == [heavy, set()]


@pytest.mark.parametrize("arguments", ["", "--staged", "--hook"])
def test_settings_below_the_root_are_not_passed_over_in_silence(project, arguments):
    project.write({"src/pyproject.toml": '[project]\nname = "a"', "src/deep/a.md": ""})
    assert "Ignored" not in scan(project.path / "src/deep", *arguments.split()).err
    project.write({"src/pyproject.toml": '[tool.sdp]\nfail-on = "high"'})
    assert (
        "Ignored the settings in src/pyproject.toml"
        in scan(project.path / "src/deep", *arguments.split()).err
    )
