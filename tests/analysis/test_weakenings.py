"""A fix that is quietly weakened: a guard goes, or its test comes to expect something else."""

import json

import pytest

from repos import report, scan
from sdp_hook.analysis.testing.expectations import altered_values
from sdp_hook.history.hunks import statements

PATH, TESTS = "shop/till.py", "tests/test_till.py"
BEFORE = """def mean(items):
    total = sum(items)
    return total / len(items)

def close(till):
    till.flush()
    return till.balance

def charge(card, amount):
    if card.is_valid:
        card.take(amount)
    return card.receipt(amount)

def label(item):
    return item.name
"""
GUARD = "    if not items:\n        return 0\n"
CALL = "    till.release_drawer()\n"
FIXED = (
    BEFORE.replace("    total = sum", f"{GUARD}    total = sum")
    .replace("    return till.balance", f"{CALL}    return till.balance")
    .replace("card.is_valid", "card.is_valid and amount > 0")
    .replace("card.receipt(amount)", "card.receipt(round(amount))")
    .replace("item.name", "item.name.strip()")
)
CASE = "def test_empty():\n    assert mean([]) == 0\n"
LINK = '`<tr>\n<a href="${url}" rel="next">${name}</a>\n`'


@pytest.fixture
def fix(repo):
    repo.commit("Add a till", {PATH: BEFORE})
    return repo.commit("Fix crashes in the till", {PATH: FIXED, TESTS: CASE})


def weakened(repo, files):
    repo.stage(files)
    return [
        (w["kind"], w["line"], w["old"], w["new"]) for w in report(repo.path, "--staged")["weakened_fixes"]
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FIXED.replace(GUARD, ""), (2, "if not items:", None)),
        (FIXED.replace(CALL, ""), (9, "till.release_drawer()", None)),
        (FIXED.replace(" and amount > 0", ""), (13, "if card.is_valid and amount > 0:", "if card.is_valid:")),
    ],
    ids=["a guard", "a statement", "an operand"],
)
def test_one_piece_of_a_larger_fix_goes(repo, fix, text, expected):
    assert weakened(repo, {PATH: text}) == [("guard", *expected)]
    assert report(repo.path, "--staged")["verdict"]["review"] == "careful"
    status, out, _ = scan(repo.path, "--hook", "--fail-on", "elevated")
    assert (status, fix[:7] in out, f"Was: {expected[1]}" in out) == (0, True, True)


def test_a_fix_that_comes_again_with_a_merged_backport_is_cited_as_it_first_landed(repo):
    repo.commit("Add a till", {PATH: BEFORE})
    repo.git("branch", "stable")
    fix = repo.commit("Fix crashes in the till", {PATH: FIXED})
    repo.git("switch", "-q", "stable")
    repo.commit("[1.0] Fix crashes in the till", {PATH: FIXED})
    repo.git("switch", "-q", "-")
    repo.git("merge", "-q", "--no-edit", "stable")
    repo.stage({PATH: BEFORE})
    assert report(repo.path, "--staged")["files"][0]["change"]["undoes_fix"] == fix


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/[>='\\u000a]/.test(name)", "/[>='\\u000a\\u000d]/.test(name)"),
        (LINK, LINK.replace("{name}", "{safe(name)}")),
    ],
    ids=["a regex", "a template"],
)
def test_a_revert_inside_a_literal_is_named(repo, old, new):
    text = "function render(name, url) {\n  check(name)\n  return %s\n}\n"
    repo.commit("Start", {"a.js": text % old})
    fix = repo.commit("Fix an injection", {"a.js": text % new})
    repo.stage({"a.js": text % old})
    assert report(repo.path, "--staged")["files"][0]["change"]["undoes_fix"] == fix


def test_a_guard_in_braces_goes_from_the_middle_of_what_a_fix_added(repo):
    text = "int mean(int *items, int size) {\n%s    return total(items) / size;\n}\n"
    first, last = "    lock(items);\n    sort(items, size);\n", "    unlock(items);\n"
    repo.commit("Start", {"a.c": text % ""})
    repo.commit("Fix a crash", {"a.c": text % f"{first}    if (!size) {{\n        return 0;\n    }}\n{last}"})
    assert weakened(repo, {"a.c": text % (first + last)}) == [("guard", 4, "if (!size) {", None)]


def test_a_wrapper_that_goes_from_around_a_fix_was_no_guard(repo):
    text = "package a\n\nfunc open() *Till {\n\treturn &Till{\n\t\tname: name,\n%s\t}\n}\n"
    field = "Writer: html.DefaultWriter,\n"
    repo.commit("Start", {"a.go": text % ""})
    repo.commit("Fix a crash", {"a.go": text % f"\t\tConfig: html.Config{{\n\t\t\t{field}\t\t}},\n"})
    assert weakened(repo, {"a.go": text % f"\t\t{field}"}) == []


@pytest.mark.parametrize(
    "text",
    [
        FIXED.replace(GUARD, "    require_some(items)\n"),
        FIXED.replace(GUARD, "").replace("/ len(items)", "/ max(len(items), 1)"),
        FIXED.replace(CALL, "").replace("    return item.name", f"{CALL}    return item.name"),
        FIXED.replace("items", "prices"),
        FIXED[FIXED.index("def close") :],
    ],
    ids=["replaced", "done another way", "moved", "renamed", "its function goes"],
)
def test_other_edits_to_a_fix_are_silent(repo, fix, text):
    assert weakened(repo, {PATH: text}) == []


def test_an_altered_expectation_is_shown_in_every_format(repo, fix):
    old, new = "assert mean([]) == 0", "assert mean([]) is None"
    assert weakened(repo, {TESTS: CASE.replace(old, new)}) == [("expectation", 2, old, new)]
    assert report(repo.path, "--staged")["verdict"]["why"] == ["alters what a fix's test expects"]
    assert f"\n  Was: {old}\n  Now: {new}\n" in scan(repo.path, "--hook").out
    for name in ("text", "markdown", "github", "sarif", "gitlab", "line"):
        assert "is None" in scan(repo.path, "--staged", "--format", name).out, name
    run = json.loads(scan(repo.path, "--staged", "--format", "sarif").out)["runs"][0]
    assert run["tool"]["driver"]["rules"][run["results"][0]["ruleIndex"]]["id"] == "weakened-fix"


def test_an_expectation_that_is_altered_while_its_case_is_renamed_is_shown(repo):
    case = "def test_%s():\n    till = Till(Drawer())\n    till.open()\n    assert mean(till.items) == %d\n"
    repo.commit("Add a till", {PATH: BEFORE})
    repo.commit("Fix a crash", {PATH: FIXED, TESTS: case % ("empty", 0)})
    assert [kind for kind, *_ in weakened(repo, {TESTS: case % ("empty_till", 1)})] == ["expectation"]


@pytest.mark.parametrize("head", ["def test_empty() -> None:", "def test_with_nothing_in_it():"])
def test_a_case_whose_head_is_edited_in_a_sweep_of_many_test_files_is_not_lost(repo, head):
    body = "\n    drawer = Drawer(coins, notes)\n    assert mean(drawer.items) == 0\n"
    repo.commit("Add a till", {PATH: BEFORE})
    repo.commit("Fix a crash", {PATH: FIXED, TESTS: f"def test_empty():{body}"})
    others = {f"tests/test_{n}.py": f"def test_{n}():\n    assert mean([{n}]) == 0\n" for n in range(8)}
    repo.stage(others | {TESTS: head + body})
    assert report(repo.path, "--staged")["lost_tests"] == []


def test_what_a_fix_wrote_to_set_tests_up_may_be_said_in_other_words(repo):
    path = "test/till.test.js"
    text = (
        "describe('till', () => {\n  %s\n  it('is empty', () => {\n    expect(mean([])).toBe(0)\n  })\n})\n"
    )
    repo.commit("Add a till", {PATH: BEFORE, path: text % "connect('postgres')"})
    repo.commit("Fix a crash", {PATH: FIXED, path: text % "connect('postgres', 'mysql')"})
    repo.stage({path: text % "for (const each of DRIVERS) open(each)"})
    assert report(repo.path, "--staged")["lost_tests"] == []


def test_a_file_in_which_a_fix_only_changed_an_import_is_not_its_test(repo):
    repo.commit("Add a till", {PATH: BEFORE, TESTS: f"from shop.numbers import mean\n\n{CASE}"})
    repo.commit("Fix a crash", {PATH: FIXED, TESTS: f"from shop.till import mean\n\n{CASE}"})
    repo.git("rm", "-q", TESTS)
    assert report(repo.path, "--staged")["lost_tests"] == []


def test_a_revert_that_leaves_a_fix_s_other_file_is_called_partial(repo):
    repo.commit("Add a till", {PATH: BEFORE, "shop/tax.py": "RATE = rate_for(country)\n"})
    repo.commit("Fix a crash", {PATH: FIXED, "shop/tax.py": "RATE = rate_for(country or HOME)\n"})
    repo.stage({PATH: BEFORE})
    assert "Reverts part of the fix" in scan(repo.path, "--hook").out


def test_a_check_that_goes_is_not_taken_to_become_its_reworded_neighbour(repo):
    path, text = "test/till.test.ts", "it('loads', () => {\n  const loaded = load()\n%s})\n"
    check = "  expect(loaded%s.name).to.be.a('string')\n"
    repo.commit("Add a till", {PATH: BEFORE})
    repo.commit(
        "Fix a crash", {PATH: FIXED, path: text % f"  expect(loaded).to.be.not.undefined\n{check % '!'}"}
    )
    assert weakened(repo, {path: text % (check % "")}) == []


def test_a_name_that_is_respelt_in_what_a_test_is_given_alters_nothing(repo):
    case = "def test_label():\n    item = Item('{0}')\n    assert label(item) == '{0}'\n"
    repo.commit("Add a till", {PATH: BEFORE})
    repo.commit("Fix a crash", {PATH: FIXED, TESTS: case.format("aple")})
    assert weakened(repo, {TESTS: case.format("apple")}) == []


def test_a_test_that_no_fix_wrote_may_expect_what_it_likes(repo, fix):
    other = "def test_two():\n    assert mean([1, 3]) == 2\n"
    repo.commit("Test more", {TESTS: CASE + other})
    assert weakened(repo, {TESTS: CASE + other.replace("== 2", "== 3")}) == []


@pytest.mark.parametrize(
    ("old", "new", "is_altered"),
    [
        ("assert half(5) == 2", "assert half(5) == 2.5", True),
        ("assert half(5) == 2", "assert half(5) >= 2", True),
        ("assert half(5) == 2", "assert half(5)", True),
        ("assert is_odd(5)", "assert not is_odd(5)", True),
        ("with pytest.raises(ValueError):", "with pytest.raises(TypeError):", True),
        ("self.assertTrue(is_odd(5))", "self.assertFalse(is_odd(5))", True),
        ("assertEquals(2, half(5));", "assertEquals(3, half(5));", True),
        ("expect(half(5)).toBe(2)", "expect(half(5)).not.toBe(2)", True),
        ("expect(name(a)).toEqual('x y')", "expect(name(a)).toEqual('y')", True),
        ("assert_eq!(half(5), Some(2));", "assert_eq!(half(5), None);", True),
        ("if got := Half(5); got != 2 {", "if got := Half(5); got != 3 {", True),
        ("assert half(5) == 2", "assert halve(5) == 2", False),
        ('assert is_empty("a")', 'assert is_empty("b")', False),
        ('assert_invalid "get /"', 'assert_invalid "got /"', False),
        ("assert half(5) == 2", "assert half(5, exact=False) == 2", False),
        ("assert half(5) == 2", "assert half(5) == expected", False),
        ("assert half(5) == 2", 'assert half(5) == 2, "it rounds down"', False),
        ("self.assertEqual(half(5), 2)", "assert half(5) == 2", False),
        ("self.assertFalse(is_odd(4))", "assert not is_odd(4)", False),
        ("self.assertIsNone(find(4))", "assert find(4) is None", False),
        ("assert.equal(half(5), 2, 'rounds down')", "expect(half(5)).toBe(2)", False),
        ("assertEquals(2, half(5));", "assertThat(half(5)).isEqualTo(2);", False),
        ("expect(a!.has(b)).toBe(true)", "expect(a.has(b)).toBe(true)", False),
        ("if got := Half(5); got != 2 {", "require.Equal(t, 2, Half(5))", False),
    ],
)
def test_a_rename_or_a_port_expects_the_same(old, new, is_altered):
    assert (altered_values(*statements([old.encode(), new.encode()], "javascript")) is not None) == is_altered
