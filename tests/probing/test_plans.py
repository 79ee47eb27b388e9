"""What is tried, in what order, and when a probe stops."""

import shutil
from types import SimpleNamespace

import pytest

from probing.shops import (
    AFTER,
    BEFORE,
    COMMAND,
    PATH,
    RUNNER,
    TEST_PATH,
    TESTS,
    places,
    probe,
    start,
    with_one_gap,
)
from repos import scan
from sdp_hook.probing import trials

ROUNDED = BEFORE.replace("sum(items)", "round(sum(items))")
VAIN_TEST = "\n\ndef test_rounding():\n    assert total([1.0]) == 1\n"
REAL_TEST = VAIN_TEST.replace("1.0", "1.2")


def guards(name, count):
    return f"def {name}(x):\n" + "".join(f"    if x == {n}:\n        return {n}\n" for n in range(count))


def test_a_change_stops_at_five_gaps_which_it_spreads_over_functions(repo):
    start(repo)
    repo.commit("Add more", {PATH: BEFORE + guards("small", 2) + guards("large", 9)})
    found = probe(repo)
    assert [gap["function"] for gap in found["gaps"]] == ["large", "small", "large", "small", "large"]
    assert (found["tried"], found["untried"], found["stopped"]) == (5, 6, "gaps")
    assert len(probe(repo, "shop")["gaps"]) == 11


def test_a_past_fix_in_an_edited_function_comes_first_and_is_named(repo):
    fixed = "def total(items):\n    if not items:\n        return 0\n    return sum(items)\n"
    start(repo, {PATH: BEFORE + guards("other", 1)})
    fix = repo.commit("Fix crash on an empty basket", {PATH: fixed + guards("other", 2)})
    repo.commit(
        "Allow text",
        {PATH: fixed.replace("):\n", '):\n    if items == "":\n        return 1\n') + guards("other", 2)},
    )
    found = probe(repo)
    assert [(gap["line"], gap["fix"]) for gap in found["gaps"]] == [(4, fix), (2, None)]
    assert found["gaps"][0]["text"].endswith(f'The fix {fix[:7]} "Fix crash on an empty basket" added it')
    assert (4, fix) in [(gap["line"], gap["fix"]) for gap in probe(repo, "shop")["gaps"]]


def test_a_fix_is_not_said_to_have_added_what_it_only_kept(repo):
    start(repo, {PATH: "def total(items):\n    return 0 if not items else sum(items[1:])\n"})
    repo.commit(
        "Fix the wrong total", {PATH: "def total(items):\n    return 0 if not items else sum(items)\n"}
    )
    assert probe(repo, "shop")["gaps"][0]["text"].endswith("wrote that line")


def test_a_new_test_that_passes_without_the_change_is_named(repo):
    start(repo, {"shop/old.py": "X = 1\n", "README.md": "Shop\n"})
    (repo.path / "shop/old.py").unlink()
    changed = {PATH: ROUNDED, "shop/new.py": "def f():\n    return 2\n", "README.md": "A shop\n"}
    repo.commit("Round totals", changed | {TEST_PATH: TESTS + VAIN_TEST})
    (gap,) = probe(repo)["gaps"]
    assert gap["kind"] == "change"
    assert gap["text"] == "The test that this change adds, test_rounding, passes without the change"
    repo.git("apply", "--index", stdin=gap["patch"])
    assert repo.git("diff", "--name-only", "HEAD^").split() == ["README.md", TEST_PATH]


def test_a_new_test_that_the_command_never_runs_is_not_said_to_pass(repo):
    start(repo, {"run.py": RUNNER.replace('("test_")', '("test_total")')})
    repo.commit("Round totals", {PATH: ROUNDED, TEST_PATH: TESTS + REAL_TEST})
    found = probe(repo)
    assert (found["tried"], found["gaps"]) == (1, [])


@pytest.mark.parametrize(
    ("message", "test", "kinds"),
    [("Fix wrong totals", "", ["fix"]), ("Fix wrong totals", REAL_TEST, []), ("Round totals", "", [])],
)
@pytest.mark.parametrize("history", [(), ("--no-history",)])
def test_a_fix_that_no_test_notices_is_a_gap(repo, message, test, kinds, history):
    start(repo)
    repo.commit(message, {PATH: ROUNDED, TEST_PATH: TESTS + test})
    assert [gap["kind"] for gap in probe(repo, "--base", "HEAD^", *history)["gaps"]] == kinds


@pytest.mark.parametrize(
    ("opening", "kinds"),
    [
        ('__version__ = "1.1"\nRATES = [\n    1,\n]\n', []),
        ('__version__ = "1.0"\nRATES = [\n    1,\n]\n@staticmethod\ndef new():\n    return 1\n', []),
        ('__version__ = "1.1"\nRATES = [\n    1,\n    2,\n]\n', ["fix"]),
    ],
)
def test_a_fix_is_taken_out_only_if_it_edits_old_code(repo, opening, kinds):
    start(repo, {PATH: '__version__ = "1.0"\nRATES = [\n    1,\n]\n' + BEFORE})
    repo.commit("Fix wrong totals", {PATH: opening + BEFORE})
    assert [gap["kind"] for gap in probe(repo, "--base", "HEAD^", "--no-history")["gaps"]] == kinds


def test_a_fix_whose_test_is_a_doctest_is_not_taken_out_with_it(repo):
    start(repo)
    doctest = '    """\n    >>> total([1.2])\n    1\n    """\n    return'
    repo.commit("Fix wrong totals", {PATH: ROUNDED.replace("    return", doctest)})
    assert probe(repo, command=f"{COMMAND} && {COMMAND.split(' -S')[0]} -m doctest {PATH}")["gaps"] == []


def test_lines_that_a_report_shows_as_untested_are_left_alone(repo, tmp_path):
    with_one_gap(repo)
    hits = "".join(f"DA:{line},{int(line != 4)}\n" for line in range(1, 7))
    (tmp_path / "lcov.info").write_text(f"SF:{PATH}\n{hits}end_of_record\n")
    found = probe(repo, "--base", "HEAD^", "--coverage", tmp_path / "lcov.info")
    assert (found["tried"], found["gaps"]) == (2, [])


def test_other_languages_are_listed_and_start_no_run(repo):
    start(repo)
    repo.commit("Script it", {"a.lua": "function f(x)\n  if x then g() end\nend\n", "b.sh": "echo 1\n"})
    found = probe(repo, command="exit 1")
    assert {each["path"] for each in found["not_probed"]} == {"a.lua", "b.sh"}


def test_the_likeliest_tests_run_first_and_the_whole_suite_only_for_survivors(repo, tmp_path):
    spaced, log = "tests/test_a b's.py", tmp_path / "log"
    start(repo)
    repo.commit("Give a discount", {PATH: AFTER, spaced: TESTS + "    assert total(None) == 0\n"})
    found = probe(repo, command=f"(set -- {{tests}}; echo $#) >> '{log}'; {COMMAND}")
    assert places(found) == [(PATH, 4, "condition")]
    runs = log.read_text().split()
    assert runs.count("0") == 2 and runs[0] == runs[-1] == "0" and set(runs) == {"0", "2"}


def test_likeliest_tests_that_fail_alone_do_not_hide_a_gap(repo):
    with_one_gap(repo)
    assert places(probe(repo, command=f"(set -- {{tests}}; [ $# = 0 ]) && {COMMAND}")) == [
        (PATH, 4, "condition")
    ]


def test_a_budget_that_ends_in_the_clean_run_leaves_all_untried(repo):
    with_one_gap(repo)
    found = probe(repo, "--base", "HEAD^", "--budget", "1", command="sleep 60")
    assert (found["tried"], found["untried"], found["stopped"]) == (0, 3, "clean run")


def test_a_run_that_the_budget_cuts_short_is_not_counted_as_tried(repo, monkeypatch):
    monkeypatch.setattr(trials, "time", SimpleNamespace(monotonic=lambda: 1e12))  # each run has all of it
    with_one_gap(repo)
    command = f"! grep -q False {PATH} || sleep 60; {COMMAND}"
    result = scan(repo.path, "--base", "HEAD^", "--budget", "2", "--probe", command)
    assert "tried 1 piece, and found no gap. 2 more not tried: the budget ran out" in result.out


def test_a_folder_outside_git_is_probed(repo):
    with_one_gap(repo)
    shutil.rmtree(repo.path / ".git")
    assert places(probe(repo, ".")) == [(PATH, 4, "condition")]
