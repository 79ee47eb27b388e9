"""A gate passes only what it has looked at, in the hook, the command and the Python API alike."""

import json
import os
import shutil
import time

import pytest

import sdp_hook
from baskets import FIXED, GUARD, PATH, with_a_fix
from repos import by_path, report, scan, simple, tangled
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.text import MAX_LINE_LENGTH

SOURCE = tangled()
in_each_mode = pytest.mark.parametrize("mode", ["--hook", "--staged", "--base=HEAD"])


def lcov(ran, source=SOURCE):
    numbers = [number for number, line in enumerate(source.split("\n"), 1) if line]
    return "SF:a.py\n" + "".join(f"DA:{number},{ran}\n" for number in numbers) + "end_of_record\n"


@pytest.fixture
def risky(repo):
    repo.commit("Start", {"a.py": simple(), "pom.xml": "<project/>", ".gitignore": "out/\n"})
    repo.stage({"a.py": SOURCE})
    return repo


@in_each_mode
def test_a_report_from_before_the_edit_exits_2(risky, mode):
    risky.write(
        {"out/a.lcov": lcov(1, simple()), ".sdp.toml": 'coverage = "out/a.lcov"\nfail-on = "untested"'}
    )
    os.utime(risky.path / "out/a.lcov", (time.time() - 3600,) * 2)
    status, _, err = scan(risky.path, mode)
    assert (status, "run the tests again" in err) == (2, True)
    with pytest.raises(sdp_hook.SdpError, match="run the tests again"):
        sdp_hook.judge(risky.path)
    assert scan(risky.path, mode, "--fail-on", "never").status == 0


@in_each_mode
@pytest.mark.parametrize("given", ["out/1/a.lcov out/2/a.lcov a.py pom.xml", "out/*/a.lcov", "**/*.lcov"])
def test_every_report_of_a_pattern_is_read(risky, mode, given):
    arguments = (mode, "--fail-on", "untested", "--coverage", *given.split())
    risky.write({"out/1/a.lcov": lcov(0), "out/2/a.lcov": lcov(0)})
    assert scan(risky.path, *arguments).status == 1
    risky.write({"out/2/a.lcov": lcov(1)})
    assert scan(risky.path, *arguments).status == 0
    risky.write({"out/2/a.lcov": ""})
    assert scan(risky.path, *arguments).status == 2


@in_each_mode
def test_a_file_that_no_test_loads_trips_the_gate(risky, mode):
    risky.commit("Grow")
    risky.stage({"pay.py": tangled("pay")})
    risky.write({"out/a.lcov": lcov(1)})
    status, out, _ = scan(risky.path, mode, "--fail-on", "untested", "--coverage", "out/a.lcov")
    assert (status, "pay.py" in out, "No test ran" in out) == (1, True, True)


def test_a_pattern_in_the_settings_of_a_folder_whose_name_looks_like_one(risky):
    risky.write({"out/1/a.lcov": lcov(0), ".sdp.toml": 'coverage = "out/*/a.lcov"\nfail-on = "untested"'})
    moved = shutil.move(risky.path, risky.path.with_name("[shop]"))
    assert scan(moved, "--staged").status == 1


def test_a_report_is_never_taken_for_a_path(risky):
    risky.write({"out/a.lcov": lcov(0), "out/b.info": lcov(1)})
    assert (
        scan(risky.path, "--staged", "--fail-on=untested", "--coverage", "out/a.lcov", "out/b.info")[0] == 0
    )
    status, _, err = scan(risky.path, "--staged", "--coverage=out/a.lcov", "out/b.info")
    assert (status, "is a coverage report" in err) == (2, True)


@pytest.mark.parametrize("coverage", ["", 'coverage = "out/*.lcov"'])
def test_the_untested_gate_with_no_report(risky, coverage):
    risky.write({".sdp.toml": f'fail-on = "untested"\n{coverage}'})
    assert [scan(risky.path, mode).status for mode in ("--staged", "--commits=HEAD..HEAD")] == [2, 2]
    with pytest.raises(sdp_hook.SdpError, match="coverage"):
        sdp_hook.judge(risky.path)
    status, _, err = scan(risky.path, "--hook")
    assert (status, "no coverage report" in err) == (0, True)
    risky.stage({"a.py": simple(value=2)})
    assert scan(risky.path, "--hook") == (0, "", "")


@pytest.mark.parametrize("mode", ["--hook", "--staged", "--staged --format=gitlab"])
@pytest.mark.parametrize(("level", "thresholds"), [("elevated", "elevated = 0"), ("low", "elevated = 1")])
def test_untested_from_lowers_what_the_gate_looks_at(risky, mode, level, thresholds):
    settings = f'fail-on = "untested"\ncoverage = "out/a.lcov"\nthresholds = {{ high = 1, {thresholds} }}\n'
    risky.write({"out/a.lcov": lcov(0), ".sdp.toml": settings})
    assert scan(risky.path, *mode.split()).status == 0
    assert scan(risky.path, *mode.split(), "--untested-from", level).status == 1
    risky.write({".sdp.toml": f'{settings}untested-from = "{level}"'})
    assert scan(risky.path, *mode.split()).status == 1
    risky.write({"out/a.lcov": lcov(1)})
    assert scan(risky.path, "--hook") == (0, "", "")


@pytest.mark.parametrize("mode", ["--hook", "--staged", "."])
def test_source_past_a_limit_passes_no_gate(risky, mode):
    risky.stage({"a.py": f"{SOURCE}\nwide = '{'x' * MAX_LINE_LENGTH}'\n"})
    assert scan(risky.path, mode).status == 0
    status, _, err = scan(risky.path, mode, "--fail-on", "high")
    assert (status, "a.py was not judged: a line is longer" in err) == (2, True)
    risky.commit("Leave it out", {".sdp.toml": 'exclude = ["a.py"]'})
    risky.stage({"b.hs": "x = 1\n", "vendor/c.py": "(\n" * 2000})
    assert scan(risky.path, mode, "--fail-on", "high").status == 0


@in_each_mode
def test_a_path_in_another_letter_case_is_judged_where_it_names_the_same_file(risky, monkeypatch, mode):
    risky.stage({"Shop/Basket.py": tangled("basket")})
    monkeypatch.setattr(Workspace, "ignores_case", True)
    risky.write({".git/info/exclude": "/SHOP/", "SHOP/BASKET.py": tangled("basket")})
    assert scan(risky.path, mode, "--fail-on", "high", "SHOP/BASKET.py").status == 1


@pytest.mark.parametrize(
    "variable",
    ["GIT_LITERAL_PATHSPECS=1", "GIT_ICASE_PATHSPECS=1", "GIT_GLOB_PATHSPECS=1", "GIT_DIFF_OPTS=-u5"],
)
def test_what_a_git_client_sets_costs_no_past_fix(repo, monkeypatch, variable):
    fix = with_a_fix(repo)
    repo.stage({PATH: FIXED.replace(GUARD, GUARD.replace("empty_total", "nothing"))})
    expected = report(repo.path, "--staged", "--no-cache")
    monkeypatch.setenv(*variable.split("="))
    assert report(repo.path, "--staged") == expected
    assert by_path(expected)[PATH]["past_fixes"][0]["commit"] == fix


@pytest.mark.parametrize("mode", ["--staged", "--base=HEAD"])
def test_a_change_with_no_source_is_skimmed_only_if_it_is_prose(repo, mode):
    repo.commit("Start", {"a.py": simple()})
    repo.stage({"README.md": "Words"})
    assert report(repo.path, mode)["verdict"]["review"] == "skim"
    repo.stage({"Dockerfile": "FROM scratch"})
    assert report(repo.path, mode)["verdict"]["review"] == "normal"


def test_the_reports_that_a_run_reads_and_writes_are_no_part_of_the_change(repo):
    repo.commit("Start", {"a.py": SOURCE})
    repo.write({"README.md": "Words", "a.lcov": lcov(1), "risk.json": ""})
    scan(repo.path, "--base=HEAD", "--coverage=a.lcov", "--format=json", "--output=risk.json")
    assert json.loads((repo.path / "risk.json").read_text())["verdict"]["review"] == "skim"


@in_each_mode
def test_a_long_line_of_data_takes_no_file_past_the_gate(risky, mode):
    risky.stage({"a.py": f'{SOURCE}PICTURE = "{"x" * 21_000}"\n'})
    assert scan(risky.path, mode, "--fail-on", "high").status == 1
