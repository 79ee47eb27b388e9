"""Tests, coverage, the reading order and the verdict."""

import pytest

from baskets import BASKET, FIXED, PATH, staged, with_a_fix
from repos import a_test, by_path, report, scan, simple, tangled

LONGER = BASKET.replace("round(amount, 2)", "round(amount, 3)")


@pytest.mark.parametrize(
    ("path", "others", "usual"),
    [
        (PATH, ["tests/test_basket.py", "tests/test_basketball.py"], ["tests/test_basket.py"]),
        (PATH, ["tests/test_shop_basket.py"], ["tests/test_shop_basket.py"]),
        (PATH, ["sport/basket.py", "tests/sport/test_basket.py"], []),
        (PATH, ["tests/fixtures/basket.py", "tests/basket.test.js", "tests/basket.json"], []),
        ("shop/views.py", ["shop/tests.py", "till/tests.py"], ["shop/tests.py"]),
        (
            "shop/user.service.py",
            ["tests/user.service.test.py", "tests/user.view.test.py"],
            ["tests/user.service.test.py"],
        ),
        ("shop/Ledger.py", ["tests/LedgerIT.py"], ["tests/LedgerIT.py"]),
        ("shop/basket/__init__.py", ["tests/test_basket.py", "tests/__init__.py"], ["tests/test_basket.py"]),
    ],
)
def test_the_usual_test_by_name(repo, path, others, usual):
    repo.commit("Start", {path: BASKET} | dict.fromkeys(others, a_test()))
    assert staged(repo, LONGER, path=path)["tests"] == {"changed": [], "usual": usual}


def test_history_beats_a_name_unless_the_test_is_gone(repo):
    repo.commit("Start", {"tests/test_basket.py": a_test()})
    repo.import_commits(
        ("Extend", {PATH: BASKET + "#" * n, "tests/test_till.py": a_test(n)}) for n in range(3)
    )
    assert staged(repo, LONGER)["tests"]["usual"] == ["tests/test_till.py"]
    repo.git("rm", "-q", "tests/test_till.py")
    assert staged(repo, LONGER)["tests"] == {"changed": [], "usual": ["tests/test_basket.py"]}


def test_a_changed_test_counts_only_for_the_file_that_it_is_about(repo):
    repo.commit("Start", {PATH: BASKET, "shop/tax.py": simple()})
    repo.stage({"shop/tax.py": simple(value=2), "tests/test_till.py": a_test("Basket().total(0) == 0")})
    assert staged(repo, LONGER)["tests"]["changed"] == ["tests/test_till.py"]
    assert by_path(report(repo.path, "--base", "HEAD"))["shop/tax.py"]["tests"]["changed"] == []
    assert (
        "Tests changed, but none that we can tie to it"
        in scan(repo.path, "--staged", "--explain", "shop/tax.py").out
    )


def test_rusts_own_tests_count_and_move_no_score(repo):
    text = "fn rate(a: u8) -> u8 {\n a + %d\n}\n#[cfg(test)]\nmod tests {\n #[test]\n fn t() { %s }\n}\n"
    repo.commit("Start", {"src/rate.rs": text % (1, "")})
    alone, tested = (
        staged(repo, text % (2, body), path="src/rate.rs") for body in ("", "assert!(rate(1) > 1);")
    )
    assert alone["tests"] == {"changed": [], "usual": ["src/rate.rs"]}
    assert (tested["tests"]["changed"], tested["risk"]) == (["src/rate.rs"], alone["risk"])


def test_the_reading_order_goes_by_new_logic_and_past_fixes(repo):
    with_a_fix(repo)
    text = FIXED.replace(
        "return Basket(combined)", "if other.shut:\n            log(other)\n        return Basket(combined)"
    )
    (place,) = staged(repo, text)["places"]
    assert place == {"function": "Basket.merge", "line": 11, "end_line": 12, "summary": "complexity 1 -> 2"}
    file = staged(repo, text.replace("empty_total", "minimum"))
    assert [place["function"] for place in file["places"]] == ["Basket.total", "Basket.merge"]
    assert {f["qualified_name"] for f in file["functions"] if f["changed"]} == {
        "Basket.total",
        "Basket.merge",
    }
    assert len(staged(repo, FIXED + tangled())["places"]) == 3


def test_a_simpler_function_earns_one_line(repo):
    repo.commit("Start", {"a.py": tangled(functions=2)})
    repo.stage({"a.py": tangled(functions=2, branches=3)})
    for name in ("text", "markdown"):
        assert scan(repo.path, "--staged", "--format", name).out.count("Simpler now: ") == 1


def test_commits_shows_only_those_worth_reading(repo):
    repo.grow_history()
    repo.commit("Settle orders", {"a.py": tangled()})
    out = scan(repo.path, "--commits", "HEAD~10..HEAD").out
    assert (out.count("commit "), "Settle orders" in out, "10 commits, 1 with a warning" in out) == (
        1,
        True,
        True,
    )


def test_a_stand_in_is_not_shown_as_a_fact(repo):
    with_a_fix(repo)
    assert staged(repo, simple(), path="new.py")["features"]["days_since_fix"] is None
    assert staged(repo, FIXED + "# a comment\n")["features"]["age"] is None
    assert "never  days since its last fix" in scan(repo.path, "--staged", "--explain", "new.py").out


def test_thresholds_set_the_levels(repo):
    repo.stage({"a.py": simple(), ".sdp.toml": "[thresholds]\nhigh = 0.0001"})
    assert "a.py" in scan(repo.path, "--hook").out


def said_of_tests(repo, files):
    repo.stage({PATH: BASKET.replace(", 2", ", 3"), **files})
    return " ".join(scan(repo.path, "--staged", "--explain", PATH).out.split())


def test_a_test_folder_s_notes_are_no_tests(repo):
    repo.commit("Start", {PATH: BASKET})
    assert "No test changed" in said_of_tests(
        repo, {"tests/README.md": "Basket", "tests/.gitignore": "*.log"}
    )


def test_a_script_that_may_be_a_test_keeps_us_from_saying_that_none_changed(repo):
    repo.commit("Start", {PATH: BASKET})
    assert "No test changed" not in said_of_tests(repo, {"testscripts/basket.txt": "exec shop total"})


def test_a_test_in_utf_16_is_read(repo):
    repo.commit("Start", {PATH: BASKET})
    said = said_of_tests(repo, {"tests/test_shop_floor.py": a_test("Basket().total(0)").encode("utf-16")})
    assert "Tests changed: tests/test_shop_floor.py" in said


def test_deleting_a_file_s_test_is_said(repo):
    repo.commit("Start", {PATH: BASKET, "tests/test_basket.py": a_test("Basket().total(0)")})
    repo.git("rm", "-q", "tests/test_basket.py")
    assert staged(repo, BASKET + tangled())["next_step"].startswith("Deletes tests/test_basket.py")


@pytest.mark.parametrize(
    ("others", "step"),
    [
        (["tests/test_basket.py"], "to tests/test_basket.py"),
        (["shop/tax.py", "tests/unit/tax_test.py"], "in a new tests/unit/basket_test.py"),
        (["tests/test_till.py"], "under tests/"),
    ],
)
def test_untested_new_logic_is_told_where_a_test_would_go(repo, others, step):
    repo.commit("Start", {PATH: BASKET} | dict.fromkeys(others, a_test()))
    assert (
        staged(repo, BASKET + tangled(functions=1, branches=40))["next_step"]
        == f"No test changed. Add one for settle_0 {step}"
    )


def test_new_files_share_one_entry(repo):
    repo.commit("Start", {"tests/test_till.py": simple()})
    repo.stage({f"shop/{name}.py": tangled(name) for name in ("tax", "fee")})
    for options in (["--hook"], ["--staged"], ["--staged", "--format", "markdown"]):
        out = scan(repo.path, *options).out.partition("<details>")[0]
        assert (out.count("Read first"), out.count("No test changed"), out.count("new file")) == (2, 1, 1)


def test_files_in_other_languages_share_one_line(repo):
    repo.stage({"a.sh": "true", "b.sql": "select 1"})
    assert (
        scan(repo.path, "--hook").out
        == "Skipped, in languages that we do not read: a.sh (Shell), b.sql (SQL).\n"
    )


def test_a_run_of_commits_counts_the_warnings_that_it_hides(repo):
    repo.commit("Start")
    repo.commit("Grow", {f"{name}.py": tangled(name) for name in "abc"})
    assert "And 2 more files like these" in scan(repo.path, "--commits", "HEAD~..HEAD", "--top", "1").out


def test_a_change_that_only_deletes_source_says_so(repo):
    repo.commit("Start", {PATH: BASKET, "tests/test_basket.py": "Basket()\n", "notes.txt": "None"})
    repo.git("rm", "-qr", ".")
    assert report(repo.path, "--staged")["notes"] == ["Deleted, and so given no score: 1 source file."]
    assert scan(repo.path, "--hook") == (0, "", "")


def test_a_long_subject_is_cut_between_words(repo):
    repo.commit("Start", {PATH: BASKET})
    repo.commit(f"Fix a crash {'in totals ' * 5}too (#12345)", {PATH: BASKET.replace(", 2", ", 4")})
    assert 'in totals too…", today' in said_of_tests(repo, {})
