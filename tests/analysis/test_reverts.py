import random

import pytest

from baskets import BASKET, FIXED, GUARD, PATH, staged, with_a_fix
from repos import by_path, report, scan, simple, tangled

FORMATS = ("text", "markdown", "github", "sarif", "gitlab", "line", "html")


@pytest.fixture
def fix(repo):
    return with_a_fix(repo)


def test_a_revert_is_said_everywhere_whatever_its_level(repo, fix):
    file = staged(repo, BASKET)
    assert (file["level"], file["change"]["undoes_fix"]) == ("low", fix)
    assert (file["places"][0]["function"], file["past_fixes"][0]["commit"]) == ("Basket.total", fix)
    verdict = report(repo.path, "--staged")["verdict"]
    assert (verdict["review"], verdict["why"]) == ("careful", ["reverts a fix"])
    for options in (["--hook", "--fail-on", "high"], *(["--staged", "--format", name] for name in FORMATS)):
        status, out, _ = scan(repo.path, *options)
        assert status == 0 and "Reverts the fix" in out and fix[:7] in out, options


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("LIMIT = 10\n", "LIMIT = 100\n"),
        ('def f(a):\n    return a.split(",")\n', 'def f(a):\n    return a.split(";")\n'),
        ("def f(a):\n    a.close()\n    a.send()\n", "def f(a):\n    a.send()\n"),
        ("def f(a):\n    a.close()\n    a.send()\n", "def f(a):\n    a.send()\n    a.close()\n"),
        (
            "def f(a):\n    if a:\n        g(a)\n        h(a)\n",
            "def f(a):\n    if a:\n        g(a)\n    h(a)\n",
        ),
        (
            "def f(a):\n    a.send()\n",
            "def f(a):\n    a.send()\n    while a.is_full:\n        a.wait()\n    a.send()\n",
        ),
        ("from old import parse\n", "from new import parse\n"),
        ("class A:\n    size = 1\n", "class A:\n    size = 1\n    def __hash__(self):\n        return 7\n"),
    ],
    ids=["a constant", "a sign", "a deletion", "an order", "a dedent", "a repeat", "an import", "a method"],
)
@pytest.mark.parametrize("rest", ["", tangled(functions=2)], ids=["alone", "buried"])
def test_putting_back_what_a_fix_replaced(repo, before, after, rest):
    repo.commit("Start", {PATH: before + simple()})
    fix = repo.commit("Fix a crash", {PATH: after + simple()})
    repo.commit("Count more", {PATH: after + simple(value=2)})
    assert staged(repo, before + simple(value=2) + rest)["change"]["undoes_fix"] == fix


@pytest.mark.parametrize(
    "text",
    [
        FIXED.replace(GUARD, "        self.require_items()\n"),
        FIXED.replace("empty_total", "minimum"),
        "class Basket:\n" + FIXED[FIXED.index("    def merge") :],
        FIXED.replace("        amount = amount - discount.applied_to(amount)\n", ""),
        BASKET.replace("round(amount, 2)", "round(amount, 2) if amount else self.empty_total"),
        BASKET.replace("        combined =", f"{GUARD}        combined ="),
    ],
    ids=["replaced", "rewritten", "the function went too", "another's line", "folded in", "moved"],
)
def test_other_edits_are_silent(repo, fix, text):
    repo.stage({PATH: text})
    assert scan(repo.path, "--hook") == (0, "", "")


def test_a_guard_that_moves_to_another_file_is_not_reverted(repo, fix):
    repo.stage({PATH: BASKET, "shop/till.py": f"class Till:\n    def charge(self):\n{GUARD}"})
    assert scan(repo.path, "--hook") == (0, "", "")


def test_one_place_of_a_wide_fix_is_too_little_and_half_is_a_part(repo):
    def text(*fixed):
        return "".join(simple(f"sum_{n}", f"step_{n}(2)" if n in fixed else f"step_{n}(1)") for n in range(6))

    repo.commit("Start", {PATH: text()})
    repo.commit("Fix a crash", {PATH: text(*range(6))})
    assert staged(repo, text(*range(5)))["change"]["undoes_fix"] is None
    repo.stage({PATH: text(0, 1, 2)})
    assert "Reverts part of the fix" in scan(repo.path, "--hook").out


@pytest.mark.parametrize(
    ("path", "encoding", "start", "guard", "end"),
    [
        ("a.cs", "utf-16", "class A {\r\nint F(B x) {\r\n", "x.Check();\r\n", "return x.n;\r\n}\r\n}\r\n"),
        ("a.c", "latin-1", "int f(B x) {\n", 'check(x, "déjà vu");\n', "return x.n;\n}\n"),
        ("A.java", "utf-8", "class A {\nint f(B x) {\n", "x.check(/* all */ true);\n", "return x.n;\n}\n}\n"),
        ("a.rs", "utf-8", "fn f(x: &B) -> u8 {\n", 'x.check(r#"a"#);\n', "x.n\n}\n"),
    ],
)
def test_a_revert_is_found_however_the_file_is_written(repo, path, encoding, start, guard, end):
    repo.commit("Start", {path: (start + end).encode(encoding)})
    fix = repo.commit("Fix a crash", {path: (start + guard + end).encode(encoding)})
    assert staged(repo, (start + end).encode(encoding), path=path)["change"]["undoes_fix"] == fix


def test_a_fix_is_followed_through_a_rename(repo, fix):
    repo.git("mv", PATH, "shop/cart.py")
    repo.commit("Rename")
    assert staged(repo, BASKET, path="shop/cart.py")["change"]["undoes_fix"] == fix


@pytest.mark.parametrize("fixed_side", ["main", "topic"])
def test_a_merge_that_takes_one_side_drops_the_others_fix(repo, fixed_side):
    repo.commit("Add a basket", {PATH: BASKET})
    repo.git("branch", "topic")
    for side in ("topic", "main"):
        repo.git("switch", "-q", side)
        if side == fixed_side:
            fix = repo.commit("Fix crash on an empty basket", {PATH: FIXED})
        else:
            repo.commit(
                "Count the postage", {PATH: (other := BASKET.replace("item.price", "item.price + 1"))}
            )
    assert repo.run("git", "merge", "topic").status == 1
    repo.stage({PATH: other})
    assert f"Reverts the fix {fix[:7]}" in scan(repo.path, "--hook").out
    repo.stage({PATH: FIXED.replace("item.price", "item.price + 1")})
    assert scan(repo.path, "--hook").out == ""


def test_any_clean_revert_of_a_random_fix_is_named(repo):
    chance, lines = random.Random(5), [f"value_{n} = {n}\n" for n in range(60)]
    versions = ["".join(lines)]
    for n in range(12):
        at = 5 * (11 - n)
        removed = chance.randint(0, 2)
        lines[at : at + removed] = [
            f"name_{n}_{k} = call({n})\n" for k in range(chance.randint(not removed, 3))
        ]
        versions.append("".join(lines))
    repo.import_commits((f"Fix crash {n}", {"a.py": text}) for n, text in enumerate(versions))
    named = []
    for fix in repo.git("rev-list", "HEAD").split()[:-1]:
        repo.git("reset", "-q", "--hard")
        repo.git("revert", "-n", fix)
        named.append(by_path(report(repo.path, "--staged"))["a.py"]["change"]["undoes_fix"] == fix)
    assert named == [True] * 12


def test_dropping_only_the_import_that_a_wider_fix_needed_reverts_nothing(repo):
    repo.commit(
        "Start", {PATH: BASKET, "shop/till.py": "import os\n" + simple(), "shop/tax.py": "rate = 1\n"}
    )
    repo.commit("Fix a crash", {PATH: FIXED, "shop/till.py": "import os\nimport cents\n" + simple()})
    repo.stage({"shop/tax.py": "rate = 2\n"})
    assert staged(repo, "import os\n" + simple(), path="shop/till.py")["change"]["undoes_fix"] is None


@pytest.mark.parametrize(
    ("fixed", "later"),
    [
        (
            "    self.writer = Writer(style=self.current_style())\n    close(self)\n",
            "    close(self)\ndef writer_of(self):\n    return Writer(style=self.current_style())\n",
        ),
        ("    self.settle_before_closing = True\n    close(self)\n", "    close(self)\n"),
    ],
    ids=["done in other words", "its feature goes"],
)
def test_a_deleted_line_is_not_always_a_revert(repo, fixed, later):
    start, till = "def start(self):\n    self.current_style()\n", "shop/till.py"
    repo.commit(
        "Start", {PATH: start + "    close(self)\n", till: "settle_before_closing = False\n" + simple()}
    )
    fix = repo.commit("Fix a crash", {PATH: start + fixed})
    assert staged(repo, start + "    close(self)\n")["change"]["undoes_fix"] == fix
    repo.stage({till: simple()})
    assert staged(repo, start + later)["change"]["undoes_fix"] is None


def test_a_commit_whose_patch_repairs_nothing_cannot_be_reverted(repo):
    repo.commit("Start", {PATH: BASKET})
    repo.commit("Fix a crash", {PATH: BASKET.replace("(basket):", "(basket: Basket) -> str:")})
    assert staged(repo, BASKET)["change"]["undoes_fix"] is None


def test_a_guard_that_moves_into_a_helper_under_other_names_is_not_reverted(repo):
    text = "def size(values):\n%s    return len(values)\ndef mean(items):\n%s    return 1 / size(items)\n"
    guard = "    if not %s:\n        raise ValueError('nothing to count')\n"
    repo.commit("Start", {PATH: text % ("", "")})
    repo.commit("Fix a crash", {PATH: text % ("", guard % "items")})
    repo.stage({PATH: text % (guard % "values", "")})
    assert scan(repo.path, "--hook") == (0, "", "")


def test_the_place_to_read_is_the_function_that_loses_its_last_line(repo):
    before = "def close(a):\n    a.flush()\n%sdef other(b):\n    return b\n"
    repo.commit("Start", {PATH: before % ""})
    repo.commit("Fix a leak", {PATH: before % "    a.release_all_handles()\n"})
    place = staged(repo, before % "" + tangled())["places"][0]
    assert (place["function"], place["line"]) == ("close", 2)


def test_a_line_that_only_moved_rewrites_no_fix(repo):
    line, text = (
        "    a.release_all_handles()\n",
        "def close(a):\n    a.flush()\n%s    a.seal()\n    a.log()\n%s",
    )
    repo.commit("Start", {PATH: text % ("", "")})
    repo.commit("Fix a leak", {PATH: text % (line, "")})
    (fix,) = staged(repo, text % ("", line))["past_fixes"]
    assert (fix["overlap"], fix["lines"]) == ("function", 0)
