import random

import pytest

from baskets import BASKET, FIXED, PATH, staged, with_a_fix
from repos import Repo, a_test, by_path, report, scan, simple, tangled
from sdp_hook.history.titles import title_of

REWRITTEN = FIXED.replace("self.empty_total", "self.minimum")


@pytest.fixture
def fix(repo):
    return with_a_fix(repo)


def cited(file):
    return [(each["commit"], each["overlap"], each["function"]) for each in file["past_fixes"]]


@pytest.mark.parametrize(
    ("text", "overlap", "function"),
    [
        (REWRITTEN, "lines", "Basket.total"),
        (FIXED.replace("amount, 2", "amount, 3"), "function", "Basket.total"),
        (FIXED.replace("Basket(combined)", "Basket(sorted(combined))"), "file", None),
    ],
)
def test_the_overlap_is_as_close_as_is_true(repo, fix, text, overlap, function):
    assert cited(staged(repo, text)) == [(fix, overlap, function)]


def test_closest_first_then_newest_and_five_at_most(repo, fix):
    later = [repo.commit(f"Fix rounding {n}", {PATH: FIXED.replace(", 2", f", {n}")}) for n in range(3, 9)]
    file = staged(repo, REWRITTEN.replace(", 2", ", 8"))
    assert [commit for commit, *_ in cited(file)] == [fix, *later[:1:-1]]
    assert file["past_fixes"][0]["date"] == "2020-10-15"


def test_the_warning_reads_as_it_should(repo, fix):
    for n in range(3):
        repo.commit("Extend", {PATH: f"{FIXED}limit = {n}\n", "tests/test_shop.py": a_test(n)}, days=0)
    repo.stage({PATH: f"{REWRITTEN}limit = 2\n{tangled()}"})
    said = " ".join(scan(repo.path, "--hook").out.split())
    assert f'Rewrites the fix {fix[:7]} "Fix crash on an empty basket", 5 weeks ago' in said
    assert said.endswith(
        "That fix came with no test, and this change brings none. Add one to tests/test_shop.py"
    )
    assert "typical" not in said
    repo.stage({"tests/test_shop.py": a_test("Basket().total(3)")})
    assert "Add one" not in scan(repo.path, "--hook").out


def test_a_fix_is_named_only_if_it_is_near_the_edit(repo):
    def text(first, last):
        steps = "".join(f"    total += step({n})\n" for n in range(30))
        return f"def settle(total):\n    total = {first}\n{steps}    return {last}\n"

    repo.commit("Start", {PATH: text("start(total)", "total")})
    fix = repo.commit("Fix a crash", {PATH: text("start(total or 0)", "total")})
    for edited, is_named in (
        (text("start(total or 0)", "total").replace("step(1)", "leap(1)"), True),
        (text("start(total or 0)", "-total"), False),
    ):
        assert cited(staged(repo, edited)) == [(fix, "function", "settle")]
        assert (f"Edits near the fix {fix[:7]}" in scan(repo.path, "--staged").out) == is_named


def renamed(repo):
    repo.git("mv", PATH, "shop/cart.py")
    repo.commit("Rename")
    return "shop/cart.py", FIXED


def moved_to_another_file(repo):
    repo.commit("Split", {PATH: "import os\n" + simple("rest") * 9, "shop/other.py": tangled("old") + FIXED})
    return "shop/other.py", tangled("old") + FIXED


def moved_within_the_file(repo):
    text = tangled("first") + FIXED
    repo.commit("Append", {PATH: FIXED + tangled("first")})
    repo.commit("Reorder", {PATH: text})
    return PATH, text


def reformatted(repo):
    text = FIXED.replace("    ", "\t").replace("\n", "\r\n").replace("self.empty_total", "(self.empty_total)")
    repo.commit("Reformat", {PATH: text})
    return PATH, text


def rewritten_by_an_ignored_revision(repo):
    ignored = repo.commit("Fix the names", {PATH: FIXED.replace("self", "this")})
    repo.commit("Ignore that", {".git-blame-ignore-revs": ignored})
    return PATH, FIXED.replace("self", "this")


@pytest.mark.parametrize(
    "later",
    [renamed, moved_to_another_file, moved_within_the_file, reformatted, rewritten_by_an_ignored_revision],
)
def test_a_fixs_lines_are_followed(repo, fix, later):
    path, text = later(repo)
    file = staged(repo, text.replace("empty_total", "minimum"), path=path)
    assert (cited(file), file["past_fixes"][0]["lines"]) == ([(fix, "lines", "Basket.total")], 1)


def test_a_line_inherits_the_fix_but_is_not_called_its_own(repo, fix):
    repo.commit("Use the minimum", {PATH: REWRITTEN})
    (found,) = staged(repo, REWRITTEN.replace("minimum", "maximum"))["past_fixes"]
    assert (found["commit"], found["lines"]) == (fix, 0)


def test_a_merge_gives_each_line_to_the_commit_that_wrote_it(repo, fix):
    repo.git("switch", "-qc", "topic")
    sorts = FIXED.replace("Basket(combined)", "Basket(sorted(combined))")
    second = repo.commit("Fix the order", {PATH: sorts})
    repo.commit("Use semicolons", {PATH: sorts.replace('", "', '"; "')})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    assert cited(staged(repo, sorts.replace('", "', '" / "')))[0] == (second, "file", None)
    assert cited(staged(repo, FIXED.replace('", "', '"; "')))[0] == (second, "lines", "Basket.merge")


def test_a_fix_that_only_deleted_belongs_to_its_function(repo, fix):
    text = FIXED.replace("        amount = amount - discount.applied_to(amount)\n", "")
    second = repo.commit("Fix a double discount", {PATH: text})
    assert cited(staged(repo, text.replace(", 2", ", 3")))[0] == (second, "function", "Basket.total")


def test_comments_fix_nothing_and_old_fixes_fade(repo, fix):
    repo.commit(
        "Fix a crash", {PATH: FIXED.replace("        return round", "        # cents\n        return round")}
    )
    assert cited(staged(repo, REWRITTEN)) == [(fix, "lines", "Basket.total")]
    repo.git("reset", "-q", "--hard")
    repo.commit("Much later", days=1100)
    assert cited(staged(repo, REWRITTEN)) == []


def test_a_few_commits_and_a_shallow_clone_are_enough(repo, tmp_path):
    repo.commit("Start", {"a.py": simple()})
    repo.commit("Add a basket", {PATH: BASKET})
    fix = repo.commit("Fix a crash", {PATH: FIXED})
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), tmp_path / "shallow")
    for each in (repo, Repo(tmp_path / "shallow")):
        assert cited(staged(each, REWRITTEN)) == [(fix, "lines", "Basket.total")]
    assert cited(staged(repo, REWRITTEN, "--no-history")) == []


def test_a_scan_cites_the_right_function_despite_uncommitted_lines(repo, fix):
    repo.write({PATH: simple("early") * 3 + FIXED})
    functions = report(repo.path, "--by", "function", PATH)["functions"]
    assert [(f["qualified_name"], f["past_fixes"][0]["commit"]) for f in functions if f["past_fixes"]] == [
        ("Basket.total", fix)
    ]


def test_rewritten_lines_are_counted_in_the_function_that_is_named(repo):
    repo.commit("Add a basket", {PATH: BASKET})
    text = FIXED.replace("item.name", "item.title")
    repo.commit("Fix a crash", {PATH: text})
    text = (
        text.replace("title", "label").replace("empty_total", "zero").replace("not self.items", "self.idle")
    )
    (fix,) = staged(repo, text)["past_fixes"]
    assert (fix["function"], fix["lines"]) == ("Basket.total", 2)


def test_every_line_goes_to_the_commit_that_blame_names(repo):
    chance, lines = random.Random(3), [f"value_{n} = {n}\n" for n in range(30)]
    commits = [("Start", {"a.py": "".join(lines)})]
    for n in range(40):
        at = chance.randrange(len(lines))
        lines[at : at + chance.randint(0, 2)] = [
            f"name_{n}_{k} = call({n})\n" for k in range(chance.randint(0, 3))
        ]
        commits.append((f"Fix fault {n}", {"a.py": "".join(lines)}))
    repo.import_commits(commits)
    blamed = [line.split()[0] for line in repo.git("blame", "-l", "-s", "a.py").splitlines()]
    for index in chance.sample(range(len(lines)), 8):
        file = staged(repo, "".join([*lines[:index], "other = 1\n", *lines[index + 1 :]]), path="a.py")
        writers = [each["commit"] for each in file["past_fixes"] if each["lines"]]
        assert writers == [blamed[index]] * (not blamed[index].startswith("^"))
    assert by_path(report(repo.path)) == by_path(report(repo.path, "--no-cache"))


@pytest.mark.parametrize(
    ("message", "title"),
    [
        ("Fix a crash\n\nIt was bad.", "Fix a crash"),
        ("Merge pull request #12 from someone/topic\n\nFix a crash", "Fix a crash (#12)"),
        ("Merge pull request #12 from someone/fix-crash", "fix-crash (#12)"),
        ("Merge branch 'fix-crash' of example.org:someone/shop", "fix-crash"),
        ("Merge branch 'a' into 'main'\n\nFix a crash\n\nSee merge request shop!3", "Fix a crash"),
    ],
)
def test_a_merge_is_called_by_its_title_and_names_nobody(message, title):
    assert title_of(message) == title


def test_an_import_that_a_fix_needed_is_no_part_of_it(repo, fix):
    second = repo.commit(
        "Fix the order", {PATH: "import heapq\n" + FIXED.replace("(combined)", "(heapq.merge(combined))")}
    )
    file = staged(repo, "import bisect\n" + FIXED.replace("(combined)", "(heapq.merge(combined))"))
    assert cited(file)[0] == (second, "file", None)


def test_the_latest_change_to_the_code_is_kept_for_the_details(repo, fix):
    text = FIXED.replace("(combined)", "(sorted(combined))")
    recent = repo.commit("Keep baskets sorted", {PATH: text})
    assert staged(repo, text.replace("sorted", "set"))["recent_change"]["commit"] == recent
    assert recent[:7] not in scan(repo.path, "--staged").out
    assert recent[:7] in scan(repo.path, "--staged", "--explain", PATH).out
    assert staged(repo, text.replace("empty_total", "minimum"))["recent_change"] is None
