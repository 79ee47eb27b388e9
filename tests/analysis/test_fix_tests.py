"""A fix's own tests: what a warning says of them, and the loss of one."""

import json
import shlex
import sys

import pytest

from baskets import BASKET, FIXED, PATH, staged
from repos import a_test, report, scan, tangled

TESTS = "tests/test_basket.py"
OLD = "from shop.basket import Basket\n\n\ndef test_merge():\n    assert Basket.merge\n"
CASE = """

def test_empty_basket():
    basket = Basket()
    basket.items, basket.empty_total = [], 0
    assert basket.total(None) == 0
"""
TABLE = """

@pytest.mark.parametrize(("items", "amount"), [([], 0), ([1], 1)])
def test_totals(items, amount):
    basket = Basket()
    basket.items, basket.empty_total = items, 0
    assert basket.total(None) == amount
"""
SMOKE = "tests/smoke/test_shop.py"
PORTED = "def test_empty_basket(shop):\n    basket = shop.open(items=[])\n    assert basket.total() == 0\n"
REWRITTEN = FIXED.replace("return self.empty_total", "return self.minimum")


@pytest.fixture
def fix(repo):
    repo.commit("Add a basket", {PATH: BASKET, TESTS: OLD, "conftest.py": ""})
    return repo.commit("Fix crash on an empty basket", {PATH: FIXED, TESTS: OLD + CASE})


def told(repo, text=REWRITTEN):
    file = staged(repo, text)
    return [tuple(test.values()) for test in file["past_fixes"][0]["tests"]], file["next_step"]


def test_the_command_that_we_print_fails_without_the_fix(repo, fix):
    tests, step = told(repo, BASKET)
    assert (tests, step) == (
        [(TESTS, "test_empty_basket", "kept")],
        f"Run: pytest {TESTS}::test_empty_basket",
    )
    command = [sys.executable, "-m", *shlex.split(step.removeprefix("Run: ")), "-p", "no:cacheprovider"]
    assert "1 failed" in repo.run(*command, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}).out
    assert f"\n  {step}\n" in scan(repo.path, "--hook").out


@pytest.mark.parametrize(
    ("files", "path", "case"),
    [
        ({TESTS: OLD + CASE.replace("test_empty_basket", "test_nothing")}, TESTS, "test_nothing"),
        (
            {TESTS: OLD + "\n\nlimit = 1\n" * 9, "tests/test_till.py": CASE},
            "tests/test_till.py",
            "test_empty_basket",
        ),
        ({TESTS: OLD + TABLE}, TESTS, "test_totals"),
        ({TESTS: OLD + "\n\nlimit = 1\n" * 9, SMOKE: PORTED}, SMOKE, "test_empty_basket"),
    ],
    ids=["renamed", "moved", "folded", "ported"],
)
def test_a_case_is_followed_and_is_not_lost(repo, fix, files, path, case):
    repo.stage(files)
    assert report(repo.path, "--staged")["lost_tests"] == []
    repo.commit("Tidy the tests")
    assert told(repo)[0] == [(path, case, "kept")]


def test_a_case_that_moved_earlier_can_still_be_lost(repo, fix):
    repo.commit("Split the tests", {TESTS: OLD, "tests/test_till.py": "limit = 1\n" + CASE})
    repo.stage({"tests/test_till.py": "limit = 1\n"})
    assert [lost["commit"] for lost in report(repo.path, "--staged")["lost_tests"]] == [fix]


def test_a_test_that_the_change_edits_is_to_be_read_first(repo, fix):
    repo.stage({TESTS: OLD + CASE.replace("== 0", "== 5")})
    assert told(repo)[0] == [(TESTS, "test_empty_basket", "edited")]
    assert "Edits its test too, so read that first: test_empty_basket" in scan(repo.path, "--staged").out


def test_a_revert_with_its_test_says_both_once(repo, fix):
    repo.git("revert", "-n", fix)
    assert told(repo, BASKET)[1] == f"Also deletes its test. Restore and run test_empty_basket in {TESTS}"
    assert report(repo.path, "--staged")["lost_tests"] == []


def test_a_test_that_has_gone(repo, fix):
    repo.commit("Drop a test", {TESTS: OLD})
    assert told(repo) == (
        [(TESTS, "test_empty_basket", "gone")],
        f"That fix's test, test_empty_basket, is gone. Add one to {TESTS}",
    )


def test_a_row_names_the_case_that_reads_it_and_a_fixture_names_itself(repo):
    table = (
        "ROWS = [\n    (1, 2),\n%s]\n\n\ndef test_rows():\n    for row in ROWS:\n        check(row)\n" + CASE
    )
    repo.commit("Add a basket", {PATH: BASKET, TESTS: table % ""})
    repo.commit("Fix a crash", {PATH: FIXED, TESTS: table % "    (0, 'nothing'),\n"})
    assert told(repo)[0] == [(TESTS, "test_rows", "kept")]
    repo.stage({PATH: FIXED, TESTS: table % ""})
    assert "Removes checks from the test of the fix" in scan(repo.path, "--hook").out
    repo.commit(
        "Fix rounding",
        {
            PATH: FIXED.replace(", 2", ", 3"),
            TESTS: table % "    (0, 'nothing'),\n",
            "tests/data/cents.json": "{}",
        },
    )
    assert told(repo, FIXED.replace(", 2", ", 4"))[0] == [("tests/data/cents.json", None, "kept")]
    assert "cents.json" not in scan(repo.path, "--staged", "--format", "tests").out


@pytest.mark.parametrize(
    ("text", "verb"),
    [
        (OLD, "Deletes"),
        (None, "Deletes"),
        (OLD + CASE.replace("def test_", "def no_test_"), "Deletes"),
        (OLD + CASE.replace("\n", "\n# "), "Deletes"),
        (OLD + "\n\ndef test_other():\n    assert Basket().merge(Basket())\n", "Deletes"),
        (OLD + CASE.replace("def ", "@pytest.mark.skip(reason='slow')\ndef "), "Skips"),
        (OLD + CASE.replace("    basket = ", "    pytest.skip()\n    basket = "), "Skips"),
        ("pytestmark = pytest.mark.skip\n" + OLD + CASE, "Skips"),
        (OLD + CASE.replace("    assert", "    return\n    assert"), "Skips"),
        (f"{OLD}'''{CASE}'''\n", "Deletes"),
        (OLD + CASE.replace("    assert basket.total(None) == 0\n", ""), "Removes checks from"),
    ],
)
def test_a_lost_test_is_named_though_no_source_changed(repo, fix, text, verb):
    repo.stage({TESTS: text}) if text else repo.git("rm", "-q", TESTS)
    found = report(repo.path, "--staged")
    lost = {
        "commit": fix,
        "subject": "Fix crash on an empty basket",
        "path": TESTS,
        "case": "test_empty_basket",
    }
    assert (found["lost_tests"], found["verdict"]["review"]) == ([lost], "careful")
    assert f"{verb} the test of the fix {fix[:7]}" in scan(repo.path, "--hook").out


def test_a_lost_test_reaches_every_format(repo, fix):
    repo.git("rm", "-q", TESTS)
    for name in ("text", "markdown", "github", "sarif", "gitlab", "line"):
        assert "Deletes the test of the fix" in scan(repo.path, "--staged", "--format", name).out, name
    (alert,) = json.loads(scan(repo.path, "--staged", "--format", "gitlab").out)
    assert alert["location"] == {"path": PATH, "lines": {"begin": 3}}


@pytest.mark.parametrize(
    "files",
    [
        {PATH: "class Basket:\n" + FIXED[FIXED.index("    def merge") :], TESTS: OLD},
        {TESTS: "from shop.basket import Basket\n" + CASE},
        {TESTS: OLD + CASE.replace("def ", "@pytest.mark.skipif(WINDOWS, reason='slow')\ndef ")},
    ],
    ids=["the feature goes too", "another test", "under a condition"],
)
def test_other_losses_are_silent(repo, fix, files):
    repo.stage(files)
    assert scan(repo.path, "--hook") == (0, "", "")


def test_the_tests_to_run_come_in_order(repo, fix):
    others = ("tests/test_tax.py", "tests/test_a_till.py", "tests/helpers.py")
    repo.commit("Add tax", {"shop/tax.py": "rate = 1\n"} | dict.fromkeys(others, OLD))
    repo.stage({PATH: REWRITTEN, "shop/tax.py": tangled(), others[1]: OLD + CASE, others[2]: "limit = 1\n"})
    assert scan(repo.path, "--staged", "--format", "tests").out.split() == [TESTS, others[1], others[0]]
    assert scan(repo.path / "tests", "--staged", "--format", "tests").out.split()[0] == "test_basket.py"
    first = report(repo.path, "--staged")["tests_to_run"][0]
    assert first == {
        "path": TESTS,
        "cases": ["test_empty_basket"],
        "why": f"came with the fix {fix[:7]} to {PATH}",
    }


def test_a_wide_fix_lends_a_file_no_test_of_its_other_files(repo):
    others = {f"shop/part{n}.py": f"def part():\n    return limit({n})\n" for n in range(6)}
    repo.commit("Start", {PATH: BASKET, "conftest.py": "", **others})
    others = {
        path: text.replace("limit(", f"{'abcdef'[n]}(") for n, (path, text) in enumerate(others.items())
    }
    repo.commit(
        "Fix a crash", {PATH: FIXED, "tests/test_parts.py": "def test_part():\n    part()\n", **others}
    )
    file = staged(repo, BASKET)
    assert file["change"]["undoes_fix"] and file["past_fixes"][0]["tests"] is None
    assert "Rewrites" not in scan(repo.path, "--staged").out and staged(repo, REWRITTEN)["next_step"] is None


def test_a_case_is_not_followed_back_through_sweeps_of_every_test(repo, fix):
    """Each file then seems to take its lines from every other, and following them all would never end."""

    def cases(step):
        return {
            f"tests/test_{n}.py": f"def test_{n}():\n    check({step}, {n % 2})\n    done({step})\n"
            for n in range(28)
        }

    repo.import_commits(("Rework the tests", cases(step % 2)) for step in range(8))
    repo.stage({"tests/test_1.py": "", TESTS: OLD})
    assert [lost["commit"] for lost in report(repo.path, "--staged")["lost_tests"]] == [fix]


def test_the_tests_of_another_module_are_no_home(repo):
    repo.commit("Start", {"build/src/plugin.py": "", "template/tests/test_rule.py": OLD})
    assert "template" not in staged(repo, tangled(), path="build/src/plugin.py")["next_step"]


def test_a_word_in_a_message_does_not_tie_a_test_to_a_file(repo):
    repo.commit("Start", {"tests/test_till.py": OLD})
    repo.stage({"tests/test_till.py": OLD + "    assert said == 'no address found'\n"})
    assert staged(repo, "def address():\n    return 1\n", path="shop/post.py")["tests"]["changed"] == []
    repo.stage({"tests/test_till.py": OLD + "    assert address()\n"})
    assert staged(repo, "def address():\n    return 1\n", path="shop/post.py")["tests"]["changed"]


def test_a_case_is_not_lost_while_its_twin_remains(repo):
    repo.commit("Add a basket", {PATH: BASKET, TESTS: OLD, SMOKE: OLD})
    fix = repo.commit("Fix a crash", {PATH: FIXED, TESTS: OLD + CASE, SMOKE: OLD + CASE})
    repo.stage({SMOKE: OLD})
    assert report(repo.path, "--staged")["lost_tests"] == []
    repo.stage({TESTS: OLD})
    assert {lost["commit"] for lost in report(repo.path, "--staged")["lost_tests"]} == {fix}


def test_a_library_named_after_a_runner_is_no_runner_and_a_helper_is_no_test(repo):
    source, test, helper = "ui/rate.js", "ui/rate.test.js", "ui/tests/helpers/rate.js"
    manifests = {
        "package.json": '{"devDependencies": {"vitest": "3"}}',
        "ui/package.json": '{"devDependencies": {"jest-diff": "29"}}',
    }
    repo.commit("Start", {source: "", test: "it('is zero', () => rate())\n", helper: "", **manifests})
    repo.stage({helper: "export const zero = rate()\n"})
    branches = "".join(f"if (a({n})) {{\n b({n})\n}}\n" for n in range(60))
    step = staged(repo, f"function rate() {{\n{branches}}}\n", path=source)["next_step"]
    assert step == f"Run: npx vitest run {test}"


def test_of_several_fixtures_the_one_nearest_to_the_file_is_named(repo):
    fixtures = ("tests/data/admin/out.json", "tests/data/shop/out.json")
    repo.commit("Start", {PATH: BASKET} | dict.fromkeys(fixtures, "1"))
    repo.commit("Fix a crash", {PATH: FIXED} | dict.fromkeys(fixtures, "2"))
    assert told(repo)[1] == f"Run the tests that read its fixture: {fixtures[1]}"


def test_a_case_that_is_rewritten_under_a_shorter_name_is_not_lost(repo):
    repo.commit("Add a basket", {PATH: BASKET, TESTS: OLD})
    long = CASE.replace("test_empty_basket", "test_total_of_an_empty_basket_raises_nothing")
    repo.commit("Fix a crash", {PATH: FIXED, TESTS: OLD + long})
    repo.stage({TESTS: OLD + "\n\n" + PORTED.replace("test_empty_basket", "test_empty_basket_total")})
    assert report(repo.path, "--staged")["lost_tests"] == []


def test_a_fixture_that_is_merged_into_another_is_not_lost(repo):
    own, other, rows = "tests/data/empty.py", "tests/data/all.py", "basket = []\ntotal = nothing\n"
    repo.commit("Start", {PATH: BASKET, other: tangled()})
    repo.commit("Fix a crash", {PATH: FIXED, own: rows})
    repo.git("rm", "-q", own)
    assert [lost["path"] for lost in report(repo.path, "--staged")["lost_tests"]] == [own]
    repo.stage({other: tangled() + rows})
    assert report(repo.path, "--staged")["lost_tests"] == []


@pytest.mark.parametrize(("times", "usual"), [(3, []), (5, ["tests/cart_test.rb"])])
def test_a_test_in_another_language_must_have_come_along_often(repo, times, usual):
    repo.import_commits(
        ("Extend", {PATH: f"rate = {n}\n", "tests/cart_test.rb": f"def test_cart\n  check {n}\nend\n"})
        for n in range(times)
    )
    assert staged(repo, BASKET)["tests"]["usual"] == usual


def test_a_namesake_is_a_test_though_its_name_is_a_helpers(repo):
    repo.commit("Start", {"shop/base.py": "", "tests/test_base.py": OLD, "conftest.py": ""})
    repo.stage({"tests/test_base.py": OLD + CASE})
    assert staged(repo, tangled(), path="shop/base.py")["tests"]["changed"] == ["tests/test_base.py"]
    assert scan(repo.path, "--staged", "--format", "tests").out == "tests/test_base.py\n"


@pytest.mark.parametrize(
    ("name", "is_lost"),
    [(f"{TESTS}.bak", True), ("tests/old_basket.py", True), ("tests/unit/test_cart.py", False)],
)
def test_a_file_that_is_renamed_out_of_the_suite_loses_its_tests(repo, fix, name, is_lost):
    (repo.path / name).parent.mkdir(exist_ok=True)
    repo.git("mv", TESTS, name)
    assert bool(report(repo.path, "--staged")["lost_tests"]) == is_lost


def test_a_commit_whose_patch_repairs_nothing_has_no_test_to_lose(repo):
    repo.commit("Add a basket", {PATH: BASKET, TESTS: OLD})
    repo.commit("Fix a crash", {PATH: BASKET.replace("(basket):", "(basket: Basket):"), TESTS: OLD + CASE})
    repo.stage({TESTS: OLD})
    assert report(repo.path, "--staged")["lost_tests"] == []


def test_a_line_that_the_file_holds_twice_is_not_taken_for_the_fixs(repo):
    check = "    assert Basket().total(None) == Basket().empty_total\n"
    first, second = "def test_new():\n    start()\n", "def test_old():\n    begin()\n"
    repo.commit("Add a basket", {PATH: BASKET, TESTS: first + second + check + "    end()\n"})
    fix = repo.commit("Fix a crash", {PATH: FIXED, TESTS: first + check + second + check + "    end()\n"})
    repo.stage({TESTS: first + check})
    assert report(repo.path, "--staged")["lost_tests"] == []
    repo.stage({TESTS: first + second + check + "    end()\n"})
    assert [lost["commit"] for lost in report(repo.path, "--staged")["lost_tests"]] == [fix]


def test_a_test_is_not_to_be_restored_when_what_it_calls_goes_too(repo):
    helper = "def is_blank(basket):\n    return not basket.items\n"
    repo.commit("Add a basket", {PATH: BASKET, TESTS: OLD})
    case = "def test_blank():\n    assert is_blank(Basket())\n"
    repo.git("revert", "-n", repo.commit("Fix a crash", {PATH: FIXED + helper, TESTS: OLD + case}))
    said = scan(repo.path, "--hook").out
    assert "Reverts the fix" in said and "Restore" not in said and "no test" not in said


def test_many_lost_tests_are_counted_and_not_listed(repo):
    def files(count):
        source = "".join(f"def step_{n}(a):\n    return a.part_{n}({int(n < count)})\n" for n in range(40))
        tests = "".join(f"def test_{n}():\n    assert step_{n}(a) == {n}\n" for n in range(count))
        return {PATH: source, TESTS: OLD + tests}

    repo.import_commits([("Start", files(0)), *((f"Fix crash {n}", files(n)) for n in range(1, 41))])
    repo.git("rm", "-q", TESTS)
    said = scan(repo.path, "--hook").out
    assert (said.count("lost test"), "And 35 more warnings on past fixes" in said) == (5, True)
    assert len(report(repo.path, "--staged")["lost_tests"]) == 40


def test_a_step_does_not_send_the_author_to_their_own_tests(repo):
    repo.commit("Start", {PATH: BASKET, TESTS: OLD, "conftest.py": ""})
    repo.stage({TESTS: OLD + CASE})
    assert staged(repo, BASKET + tangled())["next_step"] is None


def test_the_changed_test_named_after_a_file_comes_before_one_that_often_came_with_it(repo):
    other = "tests/test_till.py"
    repo.import_commits(("Extend", {PATH: f"{BASKET}rate = {n}\n", other: a_test(n)}) for n in range(4))
    repo.stage({other: a_test() + CASE, TESTS: OLD})
    assert staged(repo, BASKET)["tests"]["changed"] == [TESTS, other]


def test_top_does_not_shorten_the_list_of_tests(repo):
    names = ("tax", "fee", "rate")
    repo.commit("Start", {f"shop/{n}.py": "" for n in names} | {f"tests/test_{n}.py": OLD for n in names})
    repo.stage({f"shop/{name}.py": f"{name} = 1\n" for name in names})
    assert len(scan(repo.path, "--staged", "--format", "tests", "--top", "1").out.split()) == 3
    assert len(report(repo.path, "--staged", "--top", "1")["tests_to_run"]) == 3


MIXIN = "class Checks:\n    def test_one(self):\n        pass\n"


@pytest.mark.parametrize(
    ("path", "text", "holds_tests"),
    [
        ("shop/test.py", "class Client:\n    def test_request(self):\n        pass\n", False),
        ("tests/mock_server.py", "def serve():\n    pass\n", False),
        ("tests/test_shared.py", MIXIN, False),
        ("tests/test_own.py", MIXIN + "class TestInt(Checks):\n    n = 1\n", True),
        ("tests/helpers.py", OLD, True),
        ("src/test/java/BaseTest.java", "abstract class BaseTest {\n  @Test\n  void a() {\n  }\n}\n", False),
        ("spec/shared_spec.rb", "shared_examples 'a' do\n  it 'b' do\n    c\n  end\nend\n", False),
        ("test/suite.js", "export function suite(a) {\n  it('b', () => {\n    a()\n  })\n}\n", False),
        ("tests/util.rs", "pub fn start() {}\n", False),
        ("test/build.gradle", "plugins { id 'java' }\n", False),
    ],
)
def test_a_file_is_a_test_to_run_only_if_it_holds_cases(repo, path, text, holds_tests):
    repo.commit("Start", {PATH: BASKET})
    repo.stage({PATH: FIXED, path: text})
    assert scan(repo.path, "--staged", "--format", "tests").out == (f"{path}\n" if holds_tests else "")
