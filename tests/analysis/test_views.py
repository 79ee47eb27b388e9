"""`--by` and `--compare`."""

import csv
import math

import pytest

from repos import by_path, report, scan, simple, tangled
from sdp_hook.analysis.comparing import movements
from sdp_hook.report import Finding, Metrics


@pytest.fixture
def project(repo):
    repo.grow_history()
    repo.commit(
        "Start", {"shop/pay.py": tangled(functions=3), "shop/tax.py": tangled("tax"), "shop/__init__.py": ""}
    )
    return repo


def test_every_function_is_ranked_with_exact_reasons(project):
    found = report(project.path, "--by", "function")
    functions = found["functions"]
    assert len(functions) == sum(len(file["functions"]) for file in found["files"]) == 21
    assert [f["risk"] for f in functions] == sorted((f["risk"] for f in functions), reverse=True)
    for f in functions:
        assert f["base_value"] + sum(f["contributions"].values()) == pytest.approx(
            math.log(f["risk"] / (1 - f["risk"]))
        )
    first = next(f for f in functions if f["path"] == "shop/tax.py")
    assert by_path(found)["shop/tax.py"]["places"][0]["function"] == first["qualified_name"]


def test_effort_and_what_the_top_costs(project):
    functions = report(project.path, "--by", "function", "--sort", "effort")["functions"]
    worth = [f["risk"] / (f["nloc"] + 10) for f in functions]
    assert worth == sorted(worth, reverse=True)
    lines, share = (
        sum(f["nloc"] for f in functions[:4]),
        sum(f["risk"] for f in functions[:4]) / sum(f["risk"] for f in functions),
    )
    said = " ".join(scan(project.path, "--by", "function", "--sort", "effort", "--top", "4").out.split())
    assert f"Reading the first 4 costs {lines} lines" in said and f"should meet {share:.0%} of" in said


def test_an_empty_file_never_leads(project):
    assert report(project.path, "--sort", "effort")["files"][-1]["path"] == "shop/__init__.py"


def test_folders_total_their_files(project):
    project.write({"lcov.info": "SF:shop/pay.py\nDA:1,1\nDA:2,0\nend_of_record\n"})
    found = report(project.path, "--by", "folder", "--coverage", "lcov.info")
    shop, lib = sorted(found["folders"], key=lambda folder: folder["path"], reverse=True)
    own = [file for file in found["files"] if file["path"].startswith("shop/")]
    assert (shop["files"], shop["nloc"]) == (3, sum(file["metrics"]["nloc"] for file in own))
    assert shop["expected_fixes"] == pytest.approx(sum(file["risk"] for file in own))
    assert (shop["coverage"], lib["coverage"]) == ({"covered": 1, "total": 2}, None)


def moved(project, *arguments):
    found = report(project.path, "--compare", *arguments)["comparison"]
    kinds = ("rose", "fell", "appeared", "went")
    return {(m["old_path"], m["path"], m["function"]): kind for kind in kinds for m in found[kind]}


def test_compare_follows_a_file_that_was_renamed_and_then_rewritten(project):
    project.git("mv", "shop/pay.py", "shop/till.py")
    project.commit("Rename")
    project.git("rm", "-q", "lib/part0.py")
    project.commit("Fix a crash", {"shop/till.py": tangled("other", functions=30)})
    project.write({"shop/new.py": tangled("new"), "shop/tax.py": simple()})
    (project.path / "lib/part1.py").rename(project.path / "lib/moved.py")
    before = project.git("status", "--porcelain")
    found = moved(project, "HEAD~2")
    assert found[("shop/pay.py", "shop/till.py", None)] == "rose"
    assert found[("shop/tax.py", "shop/tax.py", None)] == "fell"
    assert {key[1]: kind for key, kind in found.items() if kind in ("appeared", "went")} == {
        "shop/new.py": "appeared",
        "lib/part0.py": "went",
    }
    assert project.git("status", "--porcelain") == before


def risen(project, *arguments):
    """The largest rise at each path."""
    return {
        m["path"]: m for m in reversed(report(project.path, "--compare", *arguments)["comparison"]["rose"])
    }


def test_a_rise_is_put_down_to_figures_that_rose(project):
    before = by_path(report(project.path))["shop/pay.py"]
    project.write({"shop/pay.py": tangled(functions=30)})
    after, pay = by_path(report(project.path))["shop/pay.py"], risen(project, "HEAD")["shop/pay.py"]
    shifts = {name: share - before["contributions"][name] for name, share in after["contributions"].items()}
    assert pay["causes"][0]["feature"] == max(shifts, key=shifts.get) and not pay["just_fixed"]
    for cause in pay["causes"]:
        name = cause["feature"]
        assert cause["before"] == before["features"][name] < after["features"][name] == cause["after"]
        assert cause["shift"] == pytest.approx(shifts[name])
    for name in ("text", "markdown"):
        said = " ".join(scan(project.path, "--compare", "HEAD", "--format", name).out.split())
        assert f"has {after['metrics']['nloc']:,} lines of code (was {before['metrics']['nloc']})" in said
    [file] = risen(project, "HEAD", "--by", "folder")["shop"]["files"]
    assert file == pay


@pytest.mark.parametrize("by", ["file", "function"])
def test_what_rose_by_being_fixed_says_so(project, by):
    project.commit("Fix a crash", {"shop/pay.py": tangled(functions=3).replace("> limit", ">= limit", 2)})
    project.commit("Go further", {"shop/tax.py": tangled("tax", branches=25)})
    found = risen(project, "HEAD~2", "--by", by)
    assert (found["shop/pay.py"]["just_fixed"], found["shop/tax.py"]["just_fixed"]) == (True, False)
    table, _, folded = scan(project.path, "--compare", "HEAD~2", "--by", by).out.partition("just fixed: ")
    assert "shop/tax.py" in table and "shop/pay.py" not in table
    assert folded.startswith("shop/pay.py." if by == "file" else "settle_0.")


@pytest.mark.parametrize("by", ["file", "function", "folder"])
def test_what_only_aged_is_one_line_after_what_changed(project, by):
    project.grow_history()
    project.commit("Start", {"till/sum.py": tangled("sum")})
    project.git("tag", "v1")
    project.commit("Wait", days=400)
    project.grow_history(31)
    project.commit("Simplify", {"shop/tax.py": tangled("tax", branches=1)})
    fell = report(project.path, "--compare", "v1", "--by", by)["comparison"]["fell"]
    drivers = [movement["driver"] for movement in fell]
    assert drivers == sorted(drivers) and set(drivers) == {"change", "time"}
    assert {movement["driver"] for movement in fell if movement["path"].startswith("till")} == {"time"}
    for name in ("text", "markdown"):
        out = scan(project.path, "--compare", "v1", "--by", by, "--format", name).out
        assert out.count("Fell, though no simpler: ") == 1 and "till" not in out.partition("Fell, though")[0]
        assert "share of" not in out and "average" not in out


@pytest.mark.parametrize(("before", "after"), [(0.276, 0.284), (0.991, 0.9999), (0.0001, 0.0049)])
def test_a_movement_that_would_read_the_same_is_none(before, after):
    old = Finding("a.py", "python", before, "low", Metrics(nloc=10))
    assert movements._kind((old, old._replace(risk=after, metrics=Metrics(nloc=20)))) is None


@pytest.mark.parametrize("by", ["file", "function", "folder"])
def test_nothing_has_moved_since_head(project, by):
    assert moved(project, "HEAD", "--by", by) == {}


@pytest.mark.parametrize("view", [["--by", "function"], ["--by", "folder"], ["--compare", "HEAD~"]])
def test_each_view_in_each_format(project, view):
    for name in ("text", "markdown", "html"):
        status, out, _ = scan(project.path, *view, "--format", name)
        assert (status, "shop" in out) == (0, True)
    rows = list(csv.DictReader(scan(project.path, *view, "--format", "csv").out.splitlines()))
    assert any(row["path"].startswith("shop") for row in rows)
    assert scan(project.path, *view, "--format", "sarif").status == 2
    assert scan(project.path, *view, "--commits", "HEAD~..").status == 2
    assert scan(project.path, *view, "--staged").status == (0 if "function" in view else 2)


def test_a_new_file_under_a_renamed_one_s_name_is_new(project):
    project.git("mv", "shop/pay.py", "shop/till.py")
    project.commit("Rename", days=0)
    project.commit("Start again", {"shop/pay.py": simple()}, days=0)
    found = moved(project, "HEAD~2")
    assert {key[1]: kind for key, kind in found.items() if kind in ("appeared", "went")} == {
        "shop/pay.py": "appeared"
    }


def test_files_that_swap_names_keep_their_pasts(project):
    for old, new in (("pay", "spare"), ("tax", "pay"), ("spare", "tax")):
        project.git("mv", f"shop/{old}.py", f"shop/{new}.py")
        project.commit("Rename", days=0)
    project.write({"shop/tax.py": tangled(functions=30)})
    found = moved(project, "HEAD~3")
    assert found[("shop/pay.py", "shop/tax.py", None)] == "rose"
    assert {"appeared", "went"}.isdisjoint(found.values())


def test_a_file_that_another_replaced_went(project):
    project.git("rm", "-q", "shop/tax.py")
    project.commit("Remove", days=0)
    project.git("mv", "shop/pay.py", "shop/tax.py")
    found = moved(project, "HEAD~")
    assert found[("shop/tax.py", "shop/tax.py", None)] == "went" and "appeared" not in found.values()


def test_a_renamed_folder_is_the_same_folder(project):
    project.git("mv", "shop", "store")
    project.commit("Rename", {"store/new.py": tangled("new")})
    assert moved(project, "HEAD~", "--by", "folder", "--no-history") == {("shop", "store", None): "rose"}


def checks(name, count):
    return "".join(f"  if (v.{name}{n} > {n}) {{ send({name}{n}); }}\n" for n in range(count))


@pytest.mark.parametrize(
    ("path", "whole", "function"),
    [
        ("a.js", "\n{}", "on('{0}', (v) => {{\n{1}}});\n"),
        ("A.java", "class A {{\n{}}}\n", "void run({0} v) {{\n{1}}}\n"),
    ],
)
def test_callbacks_and_overloads_are_told_apart(project, path, whole, function):
    def source(**sizes):
        return whole.format("".join(function.format(name, checks(name, n)) for name, n in sizes.items()))

    project.commit("Start", {path: source(Long=30, Short=2, Grown=8)})
    project.write({path: source(New=1, Long=30, Short=2, Grown=16)})
    found = report(project.path, "--compare", "HEAD", "--by", "function", "--no-history")["comparison"]
    assert [(m["line"], m["nloc_after"]) for m in found["appeared"]] == [(2, 3)]
    assert [(m["line"], m["nloc_before"], m["nloc_after"]) for m in found["rose"]] == [(41, 10, 18)]
    assert found["went"] == [] and all(m["nloc_before"] == m["nloc_after"] for m in found["fell"])


def test_a_function_that_was_renamed_or_moved_has_not_gone(project):
    first, _, rest = tangled(functions=3).partition("def settle_1")
    project.write({"shop/pay.py": f"def renamed{rest}", "shop/tax.py": tangled("tax") + first})
    assert {"appeared", "went"}.isdisjoint(moved(project, "HEAD", "--by", "function").values())


def test_a_function_is_followed_to_a_new_file_though_it_changed(project):
    first, _, rest = tangled(functions=3).partition("def settle_1")
    grown = tangled(functions=1, branches=16)
    assert grown.startswith(first[:200])
    project.write({"shop/pay.py": f"def settle_1{rest}", "shop/new.py": grown})
    found = moved(project, "HEAD", "--by", "function", "--no-history")
    assert found[("shop/pay.py", "shop/new.py", "settle_0")] == "rose"
    assert {"appeared", "went"}.isdisjoint(found.values())


def test_a_report_of_a_longer_version_measures_nothing(project):
    project.write({"lcov.info": "SF:lib/part1.py\nDA:1,1\nDA:90,0\nend_of_record\n"})
    assert by_path(report(project.path, "--coverage", "lcov.info"))["lib/part1.py"]["coverage"] is None
