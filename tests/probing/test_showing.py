"""A gap reaches every format, and the Python API."""

import json

import pytest

import sdp_hook
from probing.shops import COMMAND, PATH, probe, with_one_gap
from repos import report, scan

SAID = "No test notices if `len(items) > 3` on line 4 is never true"


@pytest.fixture
def shop(repo):
    with_one_gap(repo)
    return repo


def shown(repo, name, *arguments):
    result = scan(repo.path, *(arguments or ("--base", "HEAD^")), "--probe", COMMAND, "--format", name)
    assert result.status == 0, result.err
    return result.out


def test_json_holds_the_gap_with_a_patch_that_git_takes(shop):
    found = probe(shop)
    (gap,) = found["gaps"]
    assert (found["command"], found["tried"], found["untried"]) == (COMMAND, 3, 0)
    assert gap | {"patch": ""} == {
        "path": PATH,
        "line": 4,
        "function": "total",
        "kind": "condition",
        "fix": None,
        "patch": "",
        "text": SAID,
    }
    assert not shop.git("status", "--porcelain", "--ignored")
    shop.git("apply", stdin=gap["patch"])
    assert "if (len(items) > 3) and False:" in (shop.path / PATH).read_text()


def test_json_has_no_probe_unless_one_was_asked_for(shop):
    assert "probe" not in report(shop.path, "--base", "HEAD^")


@pytest.mark.parametrize("name", ["text", "markdown", "github", "gitlab", "line"])
def test_a_gap_in_a_low_file_is_shown(shop, name):
    assert shown(shop, name).count(SAID) == 1


@pytest.mark.parametrize("view", [("--by", "function"), ("--by", "folder"), ("--top", "1")])
def test_a_scan_shows_its_gaps_in_any_view(shop, view):
    assert shown(shop, "text", *view).count(SAID) == 1


@pytest.mark.parametrize("name", ["text", "markdown", "github", "gitlab", "line", "sarif"])
def test_a_report_that_starts_with_a_gap_may_be_replaced(shop, name, tmp_path):
    (tmp_path / "earlier").write_text(shown(shop, name))
    assert (
        scan(shop.path, "--base", "HEAD^", "--format", "json", "--output", tmp_path / "earlier").status == 0
    )


def test_sarif_has_a_rule_for_gaps(shop):
    (run,) = json.loads(shown(shop, "sarif"))["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "test-gap"
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 4


def test_a_gap_trips_no_gate(shop):
    assert scan(shop.path, "--base", "HEAD^", "--probe", COMMAND, "--fail-on", "elevated").status == 0


def test_the_api_probes_a_change_and_a_scan(shop):
    judged = sdp_hook.judge(shop.path, base="HEAD^", probe=COMMAND)
    scanned = sdp_hook.scan(shop.path / "shop", probe=COMMAND, budget=60)
    assert [gap.line for gap in judged.probe.gaps] == [gap.line for gap in scanned.probe.gaps] == [4]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--probe"], "expected one argument"),
        (["--probe", " "], "has no command"),
        (["--probe", "{tests}"], "has no command"),
        (["--probe", "no-such-runner"], "was not found"),
        (["--probe", "true", "--budget", "0"], "from 1 up"),
        (["--budget", "5"], "needs --probe"),
        (["--in-place"], "needs --probe"),
        (["--probe", "true", "--commits", "HEAD^..HEAD"], "does not go with --commits"),
        (["--probe", "true", "--format", "csv"], "has no place"),
    ],
)
def test_a_mistake_gets_a_clear_error(shop, arguments, said):
    result = scan(shop.path, *arguments)
    assert result.status == 2 and said in result.err


@pytest.mark.parametrize("hook", ["--hook", "--push-hook", "--agent-hook"])
def test_no_hook_takes_a_command(shop, hook):
    shop.stage({PATH: "def total(items):\n    if items:\n        return 1\n"})
    result = scan(shop.path, hook, "--probe", "touch ran")
    assert "a hook runs no tests" in result.out + result.err
