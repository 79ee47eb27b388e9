"""When a report is stale, and which added lines it leaves untested."""

import ast
import json
import os
import time

import pytest

from repos import Repo, by_path, report, scan, tangled
from sdp_hook import api
from sdp_hook.analysis.coverage.statements import statements_in
from sdp_hook.metrics.measure import measure
from sdp_hook.report import EVERYTHING, View

PATH = "shop/till.py"
HOUR = 3600
STALE = "stale"


def function(name):
    return (
        f"def {name}(order):\n"
        f"    total = order.{name}_price\n\n"
        f"    # Members pay less.\n"
        f"    if order.is_{name}_member:\n"
        f"        total -= {name}_discount(order)\n\n"
        f"    return total + {name}_tax(order)\n"
    )


def module(*names):
    return "\n\n".join(map(function, names))


BEFORE = module("buy", "sell")
EDITS = {
    "a function at the start": module("swap", "buy", "sell"),
    "a function at the end": module("buy", "sell", "swap"),
    "a line in the middle": BEFORE.replace(
        "    total = order.buy", "    check(order)\n    total = order.buy"
    ),
    "within a line": BEFORE.replace("total -= buy", "total += buy"),
}
MOVING_EDITS = [name for name in EDITS if name != "within a line"]


def statement_lines(text):
    """What coverage.py and Jest list."""
    return {node.lineno for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)}


def every_line(text):
    """What c8 lists."""
    return range(1, text.count("\n") + 1)


def date(path, when):
    os.utime(path, (when, when))


def write_report(repo, numbers, when, ran=1, name="lcov.info", path=PATH):
    file = repo.path.parent / name
    file.write_text(f"SF:{path}\n" + "".join(f"DA:{n},{ran}\n" for n in numbers) + "end_of_record\n")
    date(file, when)
    return file


def edit(repo, text, when, path=PATH):
    repo.stage({path: text})
    date(repo.path / path, when)


def commit(repo, when):
    repo.time = when
    repo.commit("Extend the till", days=0)


def clone(repo, *options):
    repo.git("clone", "-q", *options, repo.path.as_uri(), str(repo.path.parent / "clone"))
    return Repo(repo.path.parent / "clone")


def said(repo, *reports, path=PATH, **change):
    """STALE, None if it was not measured, or how many lines ran and did not."""
    workspace = api.open_workspace([repo.path], api.Options(coverage=reports, jobs=1))
    if change:
        found = api.judge_change(workspace, api.proposal_of(workspace, **change), EVERYTHING, View())
    else:
        found = api.rank_files(workspace, EVERYTHING, View(top=0))
    (finding,) = (each for each in found.files if each.path == path)
    if finding.has_stale_coverage:
        assert finding.coverage is None
        return STALE
    return finding.coverage and (finding.coverage.covered, len(finding.coverage.untested_lines))


@pytest.fixture
def start(repo):
    """When the first version was committed, which is a day ago."""
    when = int(time.time()) - 24 * HOUR
    edit(repo, BEFORE, when - 1)
    commit(repo, when)
    return when


@pytest.mark.parametrize("name", EDITS)
def test_a_report_from_before_the_edit_is_stale_at_every_step(repo, start, name):
    old = write_report(repo, statement_lines(BEFORE), start + HOUR)
    edit(repo, EDITS[name], start + 2 * HOUR)
    assert said(repo, old, staged=True) == said(repo, old) == STALE
    commit(repo, start + 3 * HOUR)
    assert said(repo, old, base="HEAD^") == STALE
    fresh_clone = clone(repo)
    assert said(fresh_clone, old, base="HEAD^", head="HEAD") == said(fresh_clone, old) == STALE


@pytest.mark.parametrize("listed", [statement_lines, every_line])
@pytest.mark.parametrize("name", MOVING_EDITS)
def test_an_old_report_with_a_new_date_does_not_fit(repo, start, name, listed):
    edit(repo, EDITS[name], start + HOUR)
    old = write_report(repo, listed(BEFORE), start + 2 * HOUR)
    assert said(repo, old, staged=True) == said(repo, old) == STALE


@pytest.mark.parametrize("listed", [statement_lines, every_line])
def test_a_report_from_between_the_edit_and_its_commit_stays_good(repo, start, listed):
    text = EDITS["a line in the middle"]
    edit(repo, text, start + HOUR)
    good = write_report(repo, listed(text), start + 2 * HOUR)
    assert said(repo, good, staged=True) == (1, 0)
    commit(repo, start + 3 * HOUR)
    assert said(repo, good, base="HEAD^") == said(clone(repo), good, base="HEAD^") == (1, 0)


@pytest.mark.parametrize("hours", [3, 48], ids=["older than the checkout", "newer than it"])
def test_an_artifact_of_the_commit_is_good_in_a_fresh_clone(repo, start, hours):
    text = EDITS["within a line"]
    edit(repo, text, start + HOUR)
    commit(repo, start + 2 * HOUR)
    artifact = write_report(repo, statement_lines(text), start + hours * HOUR, ran=0)
    assert said(clone(repo, "--depth=2"), artifact, base="HEAD^") == (0, 1)


def test_an_edit_after_the_tests_is_seen_although_the_lines_still_fit(repo, start):
    text = EDITS["a function at the end"]
    old = write_report(repo, statement_lines(text), start + HOUR)
    edit(repo, text.replace("total -= swap", "total += swap"), start + 2 * HOUR)
    commit(repo, start + 3 * HOUR)
    assert said(repo, old, base="HEAD^") == STALE


def test_touching_a_file_that_is_committed_spoils_nothing(repo, start):
    good = write_report(repo, statement_lines(BEFORE), start + HOUR)
    (repo.path / PATH).touch()
    assert said(repo, good) == (10, 0)


def test_a_new_file_is_stale_until_the_tests_have_run_again(repo, start):
    old = write_report(repo, statement_lines(BEFORE), start + HOUR)
    edit(repo, module("swap"), start + 2 * HOUR, "shop/swap.py")
    edit(repo, "package shop\nfunc Swap() int { return 1 }\n", start + 2 * HOUR, "swap.go")
    assert said(repo, old, staged=True, path="shop/swap.py") == STALE
    assert said(repo, old, staged=True, path="swap.go") is None
    date(old, start + 3 * HOUR)
    assert said(repo, old, staged=True, path="shop/swap.py") == (0, 5)


SWAP = {
    ".py": module("swap"),
    ".ts": "export type Id = number\nexport function swap(id: Id) {\n  // Why.\n  return id + 1\n}\n",
}


def said_of_unlisted(repo, path, listed, manifests="", text=None, at="lcov.info"):
    """What a report of the `listed` files says of a new one. Those under /env are not the repository's."""
    names = listed.split()
    ours = [name for name in names if not name.startswith("/env")]
    repo.commit("Add", dict.fromkeys(ours, "x = 1\n") | dict.fromkeys(manifests.split(), ""), days=0)
    repo.stage({path: text or SWAP[path[-3:]]})
    repo.write({at: "".join(f"SF:{name}\nDA:1,1\nend_of_record\n" for name in names)})
    return said(repo, repo.path / at, staged=True, path=path)


@pytest.mark.parametrize(
    ("path", "listed", "manifests", "expected"),
    [
        ("bank/swap.py", "src/shop/a.py", "pyproject.toml", (0, 5)),
        ("web/swap.py", "shop/a.py", "web/package.json", (0, 5)),
        ("swap.ts", "a.js", "", (0, 2)),
        ("swap.ts", "a.py", "", None),
        ("p/a/new/swap.ts", "p/a/src/a.ts", "p/a/package.json", (0, 2)),
        ("p/b/swap.ts", "p/a/a.ts", "p/a/package.json p/b/package.json", None),
        ("p/b/swap.py", "shop/a.py", "setup.py p/b/pyproject.toml", None),
        ("p/c/swap.ts", "p/a/a.ts p/b/b.ts", "p/a/package.json p/b/package.json p/c/package.json", (0, 2)),
        ("site/swap.ts", "p/a/a.ts p/b/b.ts", "p/a/package.json p/b/package.json site/package.json", None),
        ("shop/swap.py", "tests/test_a.py tests/swap.py", "", (0, 5)),
        ("shop/swap.py", "tests/test_a.py /env/site-packages/shop/swap.py", "", None),
        ("src/swap.ts", "src/a.ts /env/node_modules/shop/swap.js", "", None),
    ],
)
def test_an_unlisted_file_is_untested_if_the_report_speaks_for_it(repo, path, listed, manifests, expected):
    assert said_of_unlisted(repo, path, listed, manifests) == expected


@pytest.mark.parametrize(("path", "expected"), [("one/new/swap.py", (0, 5)), ("two/swap.py", None)])
def test_a_report_speaks_only_for_the_folder_that_holds_it_and_its_files(repo, path, expected):
    assert said_of_unlisted(repo, path, "one/src/a.py", at="one/out/lcov.info") == expected


@pytest.mark.parametrize(
    "text",
    ["export interface Swap {\n  swap(id: number): void\n}\n", "/* istanbul ignore file */\n" + SWAP[".ts"]],
)
def test_a_file_that_tests_could_not_get_listed_is_not_measured(repo, text):
    assert said_of_unlisted(repo, "swap.ts", "a.ts", text=text) is None


def test_only_lines_added_to_an_unlisted_files_functions_are_untested(repo, start):
    repo.commit("Swap", {"swap.py": module("swap")}, days=0)
    for text, expected in [(module("swap", "lend"), (0, 5)), ("import os\n" + module("swap"), None)]:
        repo.stage({"swap.py": text})
        file = write_report(repo, statement_lines(BEFORE), time.time() + 1)
        assert said(repo, file, staged=True, path="swap.py") == expected


def test_another_packages_report_cannot_make_a_silence_fresh(repo, start):
    repo.commit("Bank", {"bank/pyproject.toml": "", "bank/a.py": BEFORE}, days=0)
    edit(repo, module("swap"), start + 2 * HOUR, "shop/swap.py")
    ours = write_report(repo, statement_lines(BEFORE), start + HOUR)
    theirs = write_report(repo, statement_lines(BEFORE), time.time(), name="bank.info", path="bank/a.py")
    assert said(repo, ours, theirs, staged=True, path="shop/swap.py") == STALE
    again = write_report(repo, statement_lines(BEFORE), time.time(), name="again.info")
    assert said(repo, ours, theirs, again, staged=True, path="shop/swap.py") == (0, 5)
    loaded = write_report(
        repo, statement_lines(module("swap")), time.time(), name="slow.info", path="shop/swap.py"
    )
    assert said(repo, again, loaded, staged=True, path="shop/swap.py") == (5, 0)


def test_a_report_that_is_stale_for_the_rest_of_the_change_is_stale_in_its_silence(repo, start):
    edit(repo, module("swap"), start + HOUR, "shop/swap.py")
    old = write_report(repo, statement_lines(BEFORE), start + 2 * HOUR)
    edit(repo, "import swap\n" + BEFORE, start + 3 * HOUR)
    assert said(repo, old, staged=True, path="shop/swap.py") == STALE


def test_a_report_from_before_a_file_was_moved_is_stale(repo, start):
    repo.commit("Bank", {"a.py": "x = 1\n"}, days=0)
    edit(repo, text := EDITS["a line in the middle"], start + HOUR)
    old = write_report(repo, statement_lines(text), time.time())
    old.write_text(old.read_text() + "SF:a.py\nDA:1,1\nend_of_record\n")
    repo.git("mv", PATH, "shop/counter.py")
    assert said(repo, old, staged=True, path="shop/counter.py") == STALE


@pytest.mark.parametrize(
    ("hours", "expected"),
    [
        ({"old": 1, "new": 3}, (0, 1)),
        ({"old": 3, "new": 4}, (1, 0)),
        ({"old": 1, "new": 1}, STALE),
        ({"old": -50_048, "new": -50_000}, (0, 1)),  # the tests set the clock back by years
    ],
)
def test_each_simplecov_suite_has_its_own_date(repo, start, hours, expected):
    repo.commit("Cart", {"cart.rb": "def first(all)\n  all.first\nend\n"}, days=0)
    edit(repo, "def first(all)\n  all.last\nend\n", start + 2 * HOUR, "cart.rb")
    suites = {
        name: {"coverage": {"cart.rb": {"lines": [1, hits, None]}}, "timestamp": start + hours[name] * HOUR}
        for name, hits in (("old", 1), ("new", 0))
    }
    (file := repo.path.parent / ".resultset.json").write_text(json.dumps(suites))
    assert said(repo, file, staged=True, path="cart.rb") == expected


def test_fresh_reports_are_joined_and_stale_ones_left_out(repo, start):
    text = EDITS["a function at the start"]
    edit(repo, text, start + 2 * HOUR)
    old = write_report(repo, statement_lines(BEFORE), start + HOUR, name="old.info")
    unit = write_report(repo, statement_lines(text), start + 3 * HOUR, ran=0, name="unit.info")
    assert said(repo, old, unit, staged=True) == (0, 5)
    write_report(repo, statement_lines(text), start + 3 * HOUR, name="slow.info")
    assert said(repo, repo.path.parent / "*.info", staged=True) == (5, 0)


def test_staged_lines_that_the_tests_never_saw_are_stale(repo, start):
    repo.stage({PATH: EDITS["a function at the end"]})
    repo.write({PATH: BEFORE})
    assert (
        said(repo, file := write_report(repo, statement_lines(BEFORE), time.time() + 1), staged=True) == STALE
    )
    repo.stage({"swap.py": module("swap")})
    (repo.path / "swap.py").unlink()
    assert said(repo, file, staged=True, path="swap.py") == STALE


def test_code_that_the_tool_was_told_to_leave_out_is_no_misfit(repo, start):
    added = function("swap").replace("(order):", "(order):  # pragma: no cover")
    edit(repo, f"{BEFORE}\n\n{added}", start + HOUR)
    assert said(repo, write_report(repo, statement_lines(BEFORE), start + 2 * HOUR), staged=True) == (0, 0)


def test_strings_under_attributes_may_be_listed(repo, start):
    text = "".join(f'RATE_{n} = {n}\n"""A rate."""\n\n' for n in range(5))
    edit(repo, text, start + HOUR)
    assert said(repo, write_report(repo, statement_lines(text), start + 2 * HOUR)) == (10, 0)


@pytest.mark.parametrize(("ran", "expected"), [(0, (0, 2)), (1, (0, 0))])
def test_lines_added_inside_a_statement_that_never_ran_are_untested(repo, start, ran, expected):
    call = "def send(order):\n    return post(\n        order,\n{}    )\n"
    edit(repo, call.format(""), start + HOUR)
    commit(repo, start + HOUR)
    edit(repo, call.format("        fee=order.fee,\n        tax=order.tax,\n"), start + 2 * HOUR)
    assert said(repo, write_report(repo, [1, 2], start + 3 * HOUR, ran), staged=True) == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "x = {\n  'a': [\n    1,\n  ],\n}\nif x:\n  y = 1 + \\\n    2\nz = 3", "1+2+3 6 7+8 9"),
        ("a.js", "f({\n a: 1,\n b: () => {\n  g()\n },\n c: 2\n})\nh()\n .i()\nj()", "1+2+3+6 4 8+9 10"),
        ("a.ts", "const a =\n b ?\n c : d\nconst e = `${a}\n`\nf()", "1+2+3 4 6"),
        ("A.java", "class A {\n int f(int a,\n  int b) {\n  return a\n   + b;\n }\n}", "1 2+3 4+5"),
        ("a.rb", "send a,\n  b: 1\nall.each do |x|\n  x.go\nend", "1+2 3 4 5"),
    ],
)
def test_statements_are_told_apart(path, text, expected):
    statements = statements_in(measure(path, text), text.split("\n"))
    assert " ".join("+".join(str(line.number) for line in each) for each in statements) == expected


@pytest.mark.parametrize(
    ("path", "text", "numbers", "expected"),
    [
        ("a.kt", "fun a(all: List<Int>) =\n    all.filter { it > 0 }\n", [2, 5, 6], [2]),
        ("a.rs", "fn a() {\n    b();\n}\n\n#[test]\nfn t() {\n    a();\n}\n", [1, 2, 3, 6, 7, 8], [1, 2, 3]),
    ],
)
def test_inlined_code_and_a_files_own_tests_are_not_counted(repo, path, text, numbers, expected):
    repo.commit("Add", {path: text})
    file = write_report(repo, numbers, time.time() + 1, ran=0, path=path)
    assert by_path(report(repo.path, "--coverage", file))[path]["coverage"]["untested_lines"] == expected


def test_a_report_of_the_merge_is_read_in_the_heads_lines(repo, start):
    repo.git("switch", "-qc", "topic")
    repo.commit("Swap", {PATH: EDITS["a function at the end"]}, days=0)
    repo.git("switch", "-q", "main")
    repo.commit("Move every line down", {PATH: "import os\n" * 5 + BEFORE}, days=0)
    repo.git("merge", "-q", "--no-edit", "topic")
    merged = write_report(repo, statement_lines((repo.path / PATH).read_text()), time.time() + 1, ran=0)
    found = by_path(report(repo.path, "--base", "HEAD^", "--head", "topic", "--coverage", merged))
    assert found[PATH]["coverage"]["untested_lines"] == [21, 22, 25, 26, 28]


def test_the_gate_trips_until_the_added_lines_are_run_and_names_what_was_not_measured(repo, start):
    def gated(path, ran):
        file = write_report(
            repo, statement_lines((repo.path / path).read_text()), time.time() + 1, ran, path=path
        )
        return scan(repo.path, "--staged", "--coverage", file, "--fail-on", "untested")

    repo.stage({"shop/settle.py": tangled()})
    assert [gated("shop/settle.py", ran).status for ran in (0, 1)] == [1, 0]
    assert gated(PATH, 1).status == 1
    repo.write({"till.rb": "x = 1\n"})
    status, _, err = gated("till.rb", 1)
    assert (status, "shop/settle.py is high, but was not measured" in err) == (0, True)


def test_a_scan_lists_risky_files_that_are_poorly_covered(repo):
    repo.commit("Settle", {PATH: (text := tangled(functions=40))})
    file = write_report(repo, statement_lines(text), time.time() + 1, ran=0)
    assert f"under half covered: {PATH} (0%)" in scan(repo.path, "--coverage", file).out
