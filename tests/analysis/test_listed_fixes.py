"""`sdp-scan --fixes`."""

import csv

import pytest

from baskets import BASKET, FIXED, PATH
from repos import Repo, a_test, report, scan, simple


@pytest.fixture
def fixes(repo):
    repo.commit("Start", {PATH: BASKET, "lib/tax.py": simple(), "lib/version.py": '__version__ = "1.0"\n'})
    tests = {"tests/test_basket.py": a_test(), "tests/data/empty.json": "[]"}
    basket = repo.commit("Fix crash on an empty basket", {PATH: FIXED, **tests})
    repo.commit("Fix a crash", {"lib/version.py": '__version__ = "1.1"\n'})  # its patch shows other work
    tax = repo.commit("=SHOP-12 count the tax", {"lib/tax.py": simple(value=2)})
    repo.write({"bugs.txt": "SHOP-12\nSHOP-13\n", "pyproject.toml": '[tool.sdp]\nissues = ["bugs.txt"]\n'})
    return tax, basket


def test_each_fix_has_its_rule_its_files_and_its_tests(repo, fixes):
    found = report(repo.path, "--fixes")
    assert list(found.items())[:2] == [("schema_version", 2), ("mode", "fixes")]
    assert [(f["commit"], f["why"], f["files"], f["tests"]) for f in found["fixes"]] == [
        (fixes[0], "tracker", ["lib/tax.py"], []),
        (fixes[1], "message", [PATH], ["tests/test_basket.py", "tests/data/empty.json"]),
    ]
    assert found["fixes"][1]["date"] == "2020-09-15"
    assert found["exports"] == [{"name": "bugs.txt", "tickets": 2, "commits": 1}]


def test_top_cuts_the_list_and_not_the_counts(repo, fixes):
    found = report(repo.path, "--fixes", "--top", "1")
    assert (len(found["fixes"]), found["rules"]) == (1, {"tracker": 1, "message": 1})
    text = scan(repo.path, "--fixes", "--top", "1").out
    assert text.startswith("Fixes, newest first") and fixes[1][:7] not in text
    assert text.endswith("1 by tracker, 1 by message.\nbugs.txt lists 2 tickets, and matched 1 commit.\n")


def test_csv_keeps_its_counts_out_of_the_rows(repo, fixes):
    _, out, err = scan(repo.path, "--fixes", "--format", "csv")
    assert out.startswith("commit,date,subject,why,") and "1 by tracker" in err and "bugs.txt" in err
    subjects = [row["subject"] for row in csv.DictReader(out.splitlines())]
    assert subjects == ["'=SHOP-12 count the tax", "Fix crash on an empty basket"]


def test_a_path_follows_its_renames(repo, fixes):
    repo.git("mv", "shop", "store")
    repo.commit("Rename the shop")
    assert [f["commit"] for f in report(repo.path, "--fixes", "store")["fixes"]] == [fixes[1]]
    assert scan(repo.path, "--fixes", "lib/version.py").out.startswith("No fix among 2 commits")
    assert scan(repo.path, "--fixes", "nowhere").status == 2


def test_a_rust_fix_may_hold_its_own_test(repo):
    source = "fn total(n: u32) -> u32 {\n    n + 1\n}\n"
    repo.commit("Start", {"src/lib.rs": source})
    test = "#[test]\nfn totals() {\n    assert_eq!(total(0), 0);\n}\n"
    repo.commit("Fix a wrong total", {"src/lib.rs": source.replace(" + 1", "") + test})
    assert report(repo.path, "--fixes")["fixes"][0]["tests"] == ["src/lib.rs"]


@pytest.mark.parametrize("name", ["text", "json", "csv"])
def test_output_replaces_an_earlier_list(repo, fixes, tmp_path, name):
    for _ in range(2):
        assert scan(repo.path, "--fixes", "--format", name, "--output", tmp_path / "list").status == 0
    assert fixes[0][:7] in (tmp_path / "list").read_text()


@pytest.mark.parametrize(("option", "state"), [("--depth=2", "shallow"), ("--filter=blob:none", "partial")])
def test_an_incomplete_clone_gets_a_note(repo, fixes, tmp_path, option, state):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", option, repo.path.as_uri(), str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert report(clone.path, "--fixes")["history"] == state and state in scan(clone.path, "--fixes").err


def test_before_the_first_commit(repo):
    assert scan(repo.path, "--fixes").out.startswith("No fix among 0 commits")


@pytest.mark.parametrize("options", [["--staged"], ["--format", "sarif"], ["--by", "function"]])
def test_other_options_are_refused(repo, options):
    assert scan(repo.path, "--fixes", *options).status == 2
