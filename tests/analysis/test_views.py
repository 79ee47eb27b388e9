"""`--by` and `--compare`."""

import csv
import math

import pytest

from repos import by_path, report, scan, simple, tangled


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
    assert by_path(found)["shop/tax.py"]["place"]["function"] == first["qualified_name"]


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
    assert (
        scan(project.path, *view, "--format", "sarif").status
        == scan(project.path, *view, "--staged").status
        == 2
    )
