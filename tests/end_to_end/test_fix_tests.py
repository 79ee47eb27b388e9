"""A fix's own test reaches a shell and the hook. The Action and the MCP server have tests of their own."""

import json

import pytest

from baskets import BASKET, FIXED, GUARD, PATH
from repos import scan, simple
from sdp_hook.apps.output import check_output

TESTS = "tests/test_basket.py"
CASE = "def test_an_empty_basket():\n    assert Basket([]).total(None) == 0\n"


@pytest.fixture
def fix(repo):
    repo.grow_history()
    repo.commit("Add a basket", {PATH: BASKET})
    return repo.commit("Fix crash on an empty basket", {PATH: FIXED, TESTS: CASE})


def test_tests_are_listed_before_there_is_any_coverage(repo, fix):
    repo.write({".sdp.toml": 'fail-on = "untested"\ncoverage = "coverage.xml"'})
    repo.stage({PATH: FIXED.replace(GUARD, GUARD.replace("empty_total", "nothing"))})
    assert scan(repo.path, "--staged", "--format", "tests") == (0, f"{TESTS}\n", "")
    assert scan(repo.path / "shop", "--base", "HEAD", "--format", "tests").out == f"../{TESTS}\n"


@pytest.mark.parametrize("arguments", ["", "--by function", "--commits HEAD~..HEAD"])
def test_only_one_change_has_tests_to_list(repo, arguments):
    status, out, err = scan(repo.path, "--format", "tests", *arguments.split())
    assert (status, out, "--format tests" in err or "writes" in err) == (2, "", True)


@pytest.mark.parametrize("named", [[], ["lib/part1.py"]])
def test_the_hook_names_a_deleted_test_though_the_runner_does_not(repo, fix, monkeypatch, named):
    monkeypatch.setenv("PRE_COMMIT", "1")
    repo.commit("Set up the runner", {".pre-commit-config.yaml": json.dumps({"repos": []})})
    (repo.path / TESTS).unlink()
    repo.stage(dict.fromkeys(named, simple(value=99)))
    status, out, _ = scan(repo.path, "--hook", *named)
    assert (status, fix[:7] in out, "test_an_empty_basket" in out) == (0, True, True)


@pytest.mark.parametrize("format_name", ["text", "markdown", "github", "gitlab", "line"])
@pytest.mark.parametrize("source", [FIXED, BASKET], ids=["lost test", "revert"])
def test_such_a_report_may_be_replaced(repo, fix, tmp_path, format_name, source):
    repo.stage({TESTS: "", PATH: source})
    assert scan(repo.path, "--staged", "--format", format_name, "--output", tmp_path / "out").status == 0
    assert fix[:7] in (tmp_path / "out").read_text(encoding="utf-8")
    check_output(tmp_path / "out", format_name)
