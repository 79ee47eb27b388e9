"""Tests, coverage, the reading order and the verdict."""

import os

import pytest

from baskets import BASKET, FIXED, PATH, staged, with_a_fix
from repos import by_path, report, scan, simple, tangled

LONGER = BASKET.replace("round(amount, 2)", "round(amount, 3)")


def lcov(lines, path=PATH):
    return (
        f"SF:/home/ci/build/{path}\n"
        + "".join(f"DA:{n},{int(ran)}\n" for n, ran in lines.items())
        + "end_of_record\n"
    )


@pytest.mark.parametrize(
    ("path", "others", "usual"),
    [
        (PATH, ["tests/test_basket.py", "tests/test_basketball.py"], ["tests/test_basket.py"]),
        (PATH, ["tests/test_shop_basket.py"], ["tests/test_shop_basket.py"]),
        (PATH, ["sport/basket.py", "tests/sport/test_basket.py"], []),
        ("shop/basket/__init__.py", ["tests/test_basket.py", "tests/__init__.py"], ["tests/test_basket.py"]),
    ],
)
def test_the_usual_test_by_name(repo, path, others, usual):
    repo.commit("Start", {path: BASKET} | dict.fromkeys(others, simple()))
    assert staged(repo, LONGER, path=path)["tests"] == {"changed": [], "usual": usual}


def test_history_beats_a_name_unless_the_test_is_gone(repo):
    repo.commit("Start", {"tests/test_basket.py": simple()})
    repo.import_commits(("Extend", {PATH: BASKET + "#" * n, "tests/test_till.py": "#" * n}) for n in range(3))
    assert staged(repo, LONGER)["tests"]["usual"] == ["tests/test_till.py"]
    repo.git("rm", "-q", "tests/test_till.py")
    assert staged(repo, LONGER)["tests"] == {"changed": [], "usual": ["tests/test_basket.py"]}


def test_a_changed_test_counts_only_for_the_file_that_it_is_about(repo):
    repo.commit("Start", {PATH: BASKET, "shop/tax.py": simple()})
    repo.stage({"shop/tax.py": simple(value=2), "tests/test_till.py": "assert Basket().total(0) == 0\n"})
    assert staged(repo, LONGER)["tests"]["changed"] == ["tests/test_till.py"]
    assert by_path(report(repo.path, "--base", "HEAD"))["shop/tax.py"]["tests"]["changed"] == []
    assert "Tests changed, but none that we can tie to it" in scan(repo.path, "--staged", "shop/tax.py").out


def test_rusts_own_tests_count_and_move_no_score(repo):
    text = "fn rate(a: u8) -> u8 {\n    a + %d\n}\n#[cfg(test)]\nmod tests {\n    fn t() { %s }\n}\n"
    repo.commit("Start", {"src/rate.rs": text % (1, "")})
    alone, tested = (
        staged(repo, text % (2, body), path="src/rate.rs") for body in ("", "assert!(rate(1) > 1);")
    )
    assert alone["tests"] == {"changed": [], "usual": ["src/rate.rs"]}
    assert (tested["tests"]["changed"], tested["risk"]) == (["src/rate.rs"], alone["risk"])


@pytest.fixture
def risky(repo):
    """Lines 14 and on are added, and the file is high."""
    repo.commit("Start", {PATH: BASKET, "shop/tax.py": simple()})
    repo.stage({PATH: BASKET + tangled()})
    return repo


def gated(repo, text):
    (repo.path.parent / "lcov.info").write_text(text)
    return scan(repo.path, "--staged", "--coverage", "../lcov.info", "--fail-on", "untested")


def test_the_untested_gate_trips_until_the_added_lines_are_run(risky):
    status, out, err = gated(risky, lcov({3: False, 15: True, 16: False, 17: False, 20: False}))
    assert status == 1 and "No test ran 3 of 4 added lines: lines 16-17, 20" in out
    assert f"{PATH} is high, and no test ran lines 16-17, 20" in err
    file = by_path(report(risky.path, "--staged", "--coverage", "../lcov.info"))[PATH]
    assert file["coverage"] == {"covered": 1, "total": 4, "untested_lines": [16, 17, 20]}
    assert (file["places"][0]["function"], file["next_step"]) == (
        "settle_0",
        "Add a test that runs lines 16-17, 20.",
    )
    assert scan(risky.path, "--hook", "--coverage", "../lcov.info", "--fail-on", "untested").status == 1
    assert gated(risky, lcov({3: False, 15: True, 16: True})).status == 0


@pytest.mark.parametrize(
    "text", [lcov({1: False}, "shop/tax.py"), lcov({15: False, 9000: False})], ids=["absent", "stale"]
)
def test_a_file_that_was_not_measured_is_named_and_passes(risky, text):
    status, out, err = gated(risky, text)
    assert (status, "Coverage: not measured" in out, f"{PATH} is high, but was not measured" in err) == (
        0,
        True,
        True,
    )


def test_a_low_file_passes_and_a_gate_without_a_report_does_not(risky):
    assert scan(risky.path, "--staged", "--fail-on", "untested").status == 2
    assert scan(risky.path, "--base", "HEAD", "--head", "HEAD", "--coverage", "missing.xml").status == 2
    risky.stage({PATH: LONGER})
    assert gated(risky, lcov({5: False})).status == 0
    assert scan(risky.path, "--coverage", "../lcov.info", "--fail-on", "untested").status == 2


def test_the_hook_passes_over_a_settings_report_from_before_the_edit(risky):
    risky.write({".sdp.toml": 'coverage = "lcov.info"\nfail-on = "untested"'})
    assert "was not measured" in scan(risky.path, "--hook").out
    risky.write({"lcov.info": lcov({16: False})})
    assert scan(risky.path, "--hook").status == 1
    os.utime(risky.path / "lcov.info", (0, 0))
    assert scan(risky.path, "--hook").status == 0


def test_a_report_of_the_merge_is_read_in_the_heads_lines(risky):
    risky.git("switch", "-qc", "topic")
    risky.commit("Settle")
    risky.git("switch", "-q", "main")
    base = risky.commit("Move every line down", {PATH: "import os\n" * 5 + BASKET})
    risky.git("merge", "-q", "--no-edit", "topic")
    risky.write({"lcov.info": lcov({20: True, 21: False})})
    found = report(risky.path, "--base", base, "--head", "topic", "--coverage", "lcov.info")
    assert by_path(found)[PATH]["coverage"] == {"covered": 1, "total": 2, "untested_lines": [16]}


def test_a_scan_lists_risky_files_that_are_poorly_covered(risky):
    risky.write({PATH: tangled(functions=40), "lcov.info": lcov({2: True, 3: False, 4: False})})
    assert f"Risky, and under half covered: {PATH} (33%)." in scan(risky.path, "--coverage", "lcov.info").out
    assert by_path(report(risky.path, "--coverage", "lcov.info"))["shop/tax.py"]["coverage"] is None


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


def test_the_verdict(repo):
    def verdict(files):
        repo.stage(files)
        found = report(repo.path, "--staged")
        assert found["verdict"]["risk"] >= max(
            (f["risk"] for f in found["files"] if f["change"]["added"]), default=0
        )
        return found["verdict"]["review"]

    repo.commit("Start", {"a.py": "limit = 1\n"})
    assert verdict({"README.md": "words"}) == verdict({"a.py": "limit = 2\n"}) == "skim"
    assert verdict({"b.lua": "print(1)"}) == "normal"
    assert verdict({"c.py": tangled()}) == "careful"
    assert report(repo.path)["verdict"] is None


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
    return " ".join(scan(repo.path, "--staged").out.split())


def test_a_test_folder_s_notes_are_no_tests(repo):
    repo.commit("Start", {PATH: BASKET})
    assert "No test changed" in said_of_tests(
        repo, {"tests/README.md": "Basket", "tests/.gitignore": "*.log"}
    )


def test_a_test_in_utf_16_is_read(repo):
    repo.commit("Start", {PATH: BASKET})
    said = said_of_tests(repo, {"tests/test_shop_floor.py": "Basket().total(0)\n".encode("utf-16")})
    assert "Tests changed: tests/test_shop_floor.py" in said


def test_deleting_a_file_s_test_is_said(repo):
    repo.commit("Start", {PATH: BASKET, "tests/test_basket.py": "Basket().total(0)\n"})
    repo.git("rm", "-q", "tests/test_basket.py")
    assert "Deletes tests/test_basket.py" in said_of_tests(repo, {})


def test_a_run_of_commits_counts_the_warnings_that_it_hides(repo):
    repo.commit("Start")
    repo.commit("Grow", {f"{name}.py": tangled(name) for name in "abc"})
    assert "And 2 more files like these" in scan(repo.path, "--commits", "HEAD~..HEAD", "--top", "1").out


def test_a_change_that_only_deletes_source_says_so(repo):
    repo.commit("Start", {PATH: BASKET, "tests/test_basket.py": "Basket()\n", "notes.txt": "None"})
    repo.git("rm", "-qr", ".")
    assert report(repo.path, "--staged")["notes"] == ["Deleted, and so given no score: 1 source file."]
    assert scan(repo.path, "--hook") == (0, "", "")


def test_a_change_to_markup_is_not_called_a_change_of_layout(repo):
    component = '<template><p v-if="{}"/></template>\n<script>\nconst shown = true\n</script>\n'
    repo.commit("Start", {"a.vue": component.format("shown")})
    repo.stage({"a.vue": component.format("!shown")})
    assert "Its markup and styles are not read." in scan(repo.path, "--staged").out


def test_a_long_subject_is_cut_between_words(repo):
    repo.commit("Start", {PATH: BASKET})
    repo.commit(f"Fix a crash {'in totals ' * 5}too (#12345)", {PATH: BASKET.replace(", 2", ", 4")})
    assert 'in totals too…", today' in said_of_tests(repo, {})
