"""A change of several commits, `--by function` for a change, and `--commits`."""

import csv
import json

import pytest

from baskets import BASKET, FIXED, PATH, with_a_fix
from repos import a_test, by_path, report, scan, simple, tangled
from sdp_hook.analysis.releases import setbacks, whole
from sdp_hook.support import terminal

TESTS = "tests/test_basket.py"
OLD_TEST = a_test("Basket([pen]).total(none) == 3", "test_total")
FIX_TEST = "\n\n" + a_test("Basket([]).total(no_discount) == 0", "test_empty_basket")


def said(repo, *arguments):
    status, out, err = scan(repo.path, *arguments)
    assert status == 0, err
    return " ".join(out.split())


def undone(repo, *arguments):
    found = report(repo.path, "--base", "v1", *arguments)["release"]["undone_fixes"]
    return [(each["commit"], each["kind"], each["fix"]["commit"], each["fix"]["in_range"]) for each in found]


@pytest.fixture
def tagged(repo):
    repo.grow_history()
    repo.commit("Add a basket", {PATH: BASKET, TESTS: OLD_TEST})
    repo.git("tag", "v1")
    return repo


def test_a_place_names_the_pull_requests_that_wrote_it(tagged):
    small, large = tangled(functions=1, branches=2), tangled(functions=1)
    tagged.commit("Settle orders (#11)", {"shop/pay.py": small})
    main = tagged.commit("Settle more fields (#12)", {"shop/pay.py": large})
    tagged.commit("Count items (#13)", {"shop/pay.py": simple() + large})
    # Uncommitted lines move the place, and belong to nobody.
    tagged.write({"shop/pay.py": "LIMIT = 1\n" * 60 + simple() + large})
    for end in ([], ["--head", "HEAD"]):
        writers = by_path(report(tagged.path, "--base", "v1", *end))["shop/pay.py"]["written_by"]
        assert [(each["request"], each["lines"]) for each in writers] == [("#12", 32), ("#11", 11)]
    assert f'Written by {main[:7]} "Settle more fields (#12)"; also by #11' in said(tagged, "--base", "v1")
    assert "It spans 3 pull requests." in said(tagged, "--base", "v1", "--format", "markdown")


def test_one_commit_is_no_release(tagged):
    tagged.commit("Settle orders (#11)", {"shop/pay.py": tangled()})
    assert "release" not in report(tagged.path, "--base", "v1")
    assert "Written by" not in said(tagged, "--base", "v1")


def test_a_revert_of_an_older_fix_is_told_once_with_its_commit(repo):
    fix = with_a_fix(repo)
    repo.git("tag", "v1")
    culprit = repo.commit("Tidy the basket (#7)", {PATH: BASKET})
    repo.commit("Count items (#8)", {PATH: simple() + BASKET})
    assert undone(repo) == [(culprit, "revert", fix, False)]
    for options in ([], ["--format", "markdown"], ["--by", "function"]):
        text = said(repo, "--base", "v1", *options)
        assert text.count("Reverts the fix") == 1 and "Tidy the basket (#7)" in text


def test_a_fix_made_and_undone_inside_the_range(tagged, tmp_path):
    fix = tagged.commit("Fix crash on an empty basket (#1)", {PATH: FIXED})
    culprit = tagged.commit("Tidy the basket (#2)", {PATH: BASKET})
    found = report(tagged.path, "--base", "v1")
    assert (found["files"], found["verdict"]["review"]) == ([], "careful")
    assert undone(tagged) == undone(tagged, "--no-cache") == [(culprit, "revert", fix, True)]
    assert undone(tagged, "lib") == []
    assert culprit[:7] in said(tagged, "--base", "v1", "--format", "markdown")
    for _ in range(2):  # the second time, it must know the file for its own
        assert (
            scan(tagged.path, "--base", "v1", "--fail-on", "high", "--output", tmp_path / "out").status == 0
        )
    assert (tmp_path / "out").read_text().startswith("reverted fix")

    tagged.commit("Count items (#3)", {PATH: simple() + BASKET})
    assert report(tagged.path, "--base", "v1")["release"]["undone_fixes"][0]["line"] == 5


@pytest.mark.parametrize(
    "later",
    [FIXED, FIXED.replace("not self.items", "len(self.items) == 0"), simple()],
    ids=["as it was", "in other words", "the code went"],
)
def test_what_was_put_right_is_left_out(tagged, later):
    tagged.commit("Fix crash on an empty basket", {PATH: FIXED})
    tagged.commit("Tidy the basket", {PATH: BASKET})
    tagged.write({PATH: later})
    assert undone(tagged) == [] and len(undone(tagged, "--head", "HEAD")) == 1
    tagged.commit("Work on the basket")
    assert undone(tagged, "--head", "HEAD") == []


def test_only_the_last_to_undo_a_fix_is_named(tagged):
    tagged.commit("Fix crash on an empty basket", {PATH: FIXED})
    tagged.commit("Tidy the basket", {PATH: BASKET})
    tagged.commit("Bring the guard back", {PATH: FIXED})
    last = tagged.commit("Tidy it again", {PATH: BASKET})
    assert [commit for commit, *_ in undone(tagged)] == [last]


def test_the_commit_that_brought_a_bug_does_not_revert_its_later_fix(repo):
    repo.commit("Add a basket", {PATH: FIXED})
    repo.git("tag", "v1")
    repo.commit("Tidy the basket", {PATH: BASKET})
    repo.commit("Fix crash on an empty basket", {PATH: FIXED})
    assert undone(repo) == []


@pytest.mark.parametrize(
    ("tests", "kind"),
    [
        (OLD_TEST, "test"),
        (OLD_TEST + FIX_TEST.replace("def ", "@pytest.mark.skip\ndef "), "test"),
        (OLD_TEST + FIX_TEST.replace("== 0", "== 7"), "expectation"),
    ],
    ids=["deleted", "skipped", "altered"],
)
def test_harm_to_a_fix_s_test(tagged, tests, kind):
    fix = tagged.commit("Fix crash on an empty basket", {PATH: FIXED, TESTS: OLD_TEST + FIX_TEST})
    culprit = tagged.commit("Speed up the suite", {TESTS: tests})
    assert undone(tagged) == [(culprit, kind, fix, True)]
    assert "test_empty_basket" in said(tagged, "--base", "v1")
    tagged.commit("Check the basket again", {TESTS: OLD_TEST + FIX_TEST})
    assert undone(tagged) == []


def test_a_test_that_comes_back_in_another_file_is_not_lost(tagged):
    tagged.commit("Fix crash on an empty basket", {PATH: FIXED, TESTS: OLD_TEST + FIX_TEST})
    tagged.commit("Speed up the suite", {TESTS: OLD_TEST})
    tagged.commit("Check empty baskets", {"tests/test_empty.py": FIX_TEST})
    assert undone(tagged) == []


def test_work_on_a_merged_branch_is_checked_too(tagged):
    tagged.git("switch", "-q", "-c", "develop")
    fix = tagged.commit("Fix crash on an empty basket", {PATH: FIXED})
    culprit = tagged.commit("Tidy the basket", {PATH: BASKET})
    writer = tagged.commit("Settle orders", {"shop/pay.py": tangled()})
    tagged.git("switch", "-q", "main")
    tagged.git("merge", "-q", "--no-ff", "develop")
    assert undone(tagged) == [(culprit, "revert", fix, True)]
    assert by_path(report(tagged.path, "--base", "v1"))["shop/pay.py"]["written_by"][0]["commit"] == writer


def test_what_a_branch_merged_from_its_base_is_not_its_own(tagged):
    tagged.git("branch", "topic")
    tagged.commit("Fix crash on an empty basket", {PATH: FIXED})
    tagged.commit("Tidy the basket", {PATH: BASKET})
    tagged.git("switch", "-q", "topic")
    tagged.commit("Settle orders", {"shop/pay.py": tangled()})
    tagged.git("merge", "-q", "main")
    tagged.commit("Count items", {"shop/count.py": simple()})
    assert report(tagged.path, "--base", "main")["release"] == {
        "commits": 2,
        "requests": 0,
        "undone_fixes": [],
    }


def test_only_suspects_are_checked_and_a_harmless_one_only_once(tagged, monkeypatch):
    checked, check = [], setbacks._Search._harm
    monkeypatch.setattr(
        setbacks._Search,
        "_harm",
        lambda self, unit, *rest: checked.append(unit.commit) or check(self, unit, *rest),
    )
    tagged.commit("Fix crash on an empty basket", {PATH: FIXED})
    tagged.grow_history(5)
    suspect = tagged.commit("Drop the basket", {PATH: simple()})
    assert undone(tagged) == undone(tagged) == [] and checked == [suspect]


def test_a_range_past_the_limit_says_so(tagged, monkeypatch):
    monkeypatch.setattr(whole, "MAX_COMMITS", 2)
    tagged.grow_history(3)
    found = report(tagged.path, "--base", "v1")
    assert "release" not in found and whole.TOO_MANY in found["notes"]


def test_by_function_ranks_the_changed_functions_as_a_scan_scores_them(tagged):
    tagged.commit("Fix crash on an empty basket (#1)", {PATH: FIXED})
    tagged.commit("Settle orders (#2)", {"shop/pay.py": tangled(functions=1)})
    found = report(tagged.path, "--base", "v1", "--by", "function")
    scanned = {f["qualified_name"]: f["risk"] for f in report(tagged.path, "--by", "function")["functions"]}
    ranked = {f["qualified_name"]: f["risk"] for f in found["functions"]}
    assert ranked == {name: scanned[name] for name in ("settle_0", "Basket.total")}
    assert list(ranked.values()) == sorted(ranked.values(), reverse=True)
    assert {f["qualified_name"]: f["written_by"][0]["request"] for f in found["functions"]} == {
        "settle_0": "#2",
        "Basket.total": "#1",
    }
    for name in ("text", "markdown", "csv", "html"):
        assert "Basket.total" in said(tagged, "--base", "v1", "--by", "function", "--format", name)


def test_by_function_reads_the_index_and_tells_of_a_revert(repo):
    with_a_fix(repo)
    repo.stage({PATH: BASKET})
    repo.write({PATH: FIXED + tangled()})
    found = report(repo.path, "--staged", "--by", "function")["functions"]
    assert [f["qualified_name"] for f in found] == ["Basket.total"]
    assert "Reverts the fix" in said(repo, "--staged", "--by", "function")


def test_by_function_before_the_first_commit(repo):
    repo.stage({PATH: BASKET})
    assert len(report(repo.path, "--staged", "--by", "function")["functions"]) == 3


@pytest.fixture
def series(tagged):
    for name, functions in (("fee", 3), ("tax", 12), ("pay", 6)):
        tagged.commit(f"=Add {name}", {f"shop/{name}.py": tangled(name, functions)})
    tagged.commit("Describe the shop", {"README.md": "A shop"})
    return tagged


def test_commits_carry_their_subjects_and_verdicts(series):
    lines = scan(series.path, "--commits", "v1..", "--format", "json").out.splitlines()
    found = list(map(json.loads, lines))
    assert [each["subject"] for each in found] == ["=Add fee", "=Add tax", "=Add pay", "Describe the shop"]
    rows = csv.DictReader(scan(series.path, "--commits", "v1..", "--format", "csv").out.splitlines())
    assert [(row["subject"], row["verdict"], float(row["verdict_risk"])) for row in rows] == [
        ("'" + each["subject"], each["verdict"]["review"], each["verdict"]["risk"]) for each in found[:3]
    ]


def test_top_keeps_the_riskiest_commits(series):
    def out(*options):
        return scan(series.path, "--commits", "v1..", *options).out

    every = sorted(map(json.loads, out("--format", "json").splitlines()), key=lambda c: -c["verdict"]["risk"])
    assert list(map(json.loads, out("--format", "json", "--top", "2").splitlines())) == every[:2]
    rows = csv.DictReader(out("--format", "csv", "--top", "1").splitlines())
    assert [row["commit"] for row in rows] == [every[0]["commit"]]
    text = out("--top", "1")
    assert text.startswith(f"commit {every[0]['commit'][:12]}") and text.count("\ncommit ") == 0
    assert "4 commits, 3 with a warning" in text and "2 with a warning not shown" in text


def test_progress_goes_to_the_terminal_while_the_report_goes_to_a_file(series, tmp_path, monkeypatch):
    seconds = iter(range(0, 10**6, 100))
    monkeypatch.setattr(terminal, "time", type("Clock", (), {"monotonic": lambda: next(seconds)}))
    status, out, err = scan(series.path, "--commits", "v1..", "--output", tmp_path / "out")
    assert (status, out) == (0, "") and "Judging commit 4 of 4" in err
    assert "Judging" not in (tmp_path / "out").read_text()
