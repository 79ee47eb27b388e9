import pytest

from baskets import BASKET, FIXED, GUARD, PATH, with_a_fix
from repos import Repo, report, scan, simple, tangled

TEST = "def test_total():\n    assert total([]) == 1\n    assert total([1]) == 2\n"
RUST = (
    "fn rate(a: u8) -> u8 {\n    a + 1\n}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {\n%s    }\n}\n"
)


@pytest.fixture
def shop(repo):
    files = {"a.py": "limit = 1\n", "b.py": simple(), "tests/test_a.py": TEST, "Dockerfile": "FROM scratch\n"}
    repo.commit(
        "Start", files | {"src/rate.rs": RUST % "        assert!(rate(1) > 1);\n", "auth/README.md": "Keys"}
    )
    return repo


def verdict(repo, files):
    repo.stage(files)
    found = [report(repo.path, *mode)["verdict"] for mode in (["--staged"], ["--base", "HEAD"])]
    assert found[0] == found[1]
    return found[0]["review"], "; ".join(found[0]["why"])


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": "Words", "docs/logo.png": b"\x89PNG", "LICENSE": "MIT", "docs/guide.txt": "Words"},
        {"a.py": "# The most that may be bought.\nlimit  =  1\n"},
    ],
)
def test_a_skim_is_for_a_change_to_nothing_that_runs(shop, files):
    assert verdict(shop, files)[0] == "skim"


@pytest.mark.parametrize("files", [{"a.py": "limit = 2\n"}, {"shop/__init__.py": ""}])
def test_the_smallest_edit_to_code_is_not_skimmed(shop, files):
    assert verdict(shop, files) == ("normal", f"changes code in {next(iter(files))}")


def test_a_line_break_that_changes_what_runs_is_not_skimmed(repo):
    text = "fun f(a: Int, b: Int): Int {\n    val c = a%sb\n    return c\n}\n"
    repo.commit("Start", {"a.kt": text % " -\n        "})
    assert verdict(repo, {"a.kt": text % "\n        - "})[0] == "normal"


def test_a_rename_is_not_skimmed(shop):
    shop.git("mv", "b.py", "c.py")
    assert verdict(shop, {}) == ("normal", "renames b.py")


@pytest.fixture
def lenient(repo):
    repo.commit("Settle", {".sdp.toml": "thresholds = { skim = 0.5 }"})
    with_a_fix(repo)
    return repo


def test_a_team_may_skim_source_that_touches_no_fix(lenient):
    assert verdict(lenient, {PATH: FIXED.replace('", "', '"; "')})[0] == "skim"
    for text in (FIXED.replace("empty_total", "minimum"), FIXED.replace(GUARD, GUARD + "        log()\n")):
        assert verdict(lenient, {PATH: text}) == ("normal", f"edits a fix in {PATH}")


def test_a_team_may_skim_no_source_without_the_whole_history(lenient, tmp_path):
    lenient.git("clone", "-q", "--depth=1", lenient.path.as_uri(), tmp_path / "clone")
    review, why = verdict(Repo(tmp_path / "clone"), {PATH: BASKET})
    assert (review, "whole history" in why) == ("normal", True)
    lenient.stage({PATH: FIXED.replace('", "', '"; "')})
    assert report(lenient.path, "--staged", "--no-history")["verdict"]["review"] == "normal"


@pytest.mark.parametrize(
    "path",
    [
        ".github/workflows/test.yml", "Dockerfile", "requirements.txt", "docs/requirements.txt",
        "CMakeLists.txt",
        "package.json", "deploy.sh", "vendor/lib/x.py", "api_pb2.py", "tests/requirements.txt", "ci/test.yml",
    ],
)  # fmt: skip
def test_a_file_that_we_did_not_read_is_never_skimmed(shop, path):
    expected = ("normal", f"changes {path}, which was not read")
    assert verdict(shop, {path: "x = 1\n"}) == verdict(shop, {"a.py": "limit = 2\n"}) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_a.py": TEST.replace("== 2", ">= 0")},
        {"tests/test_a.py": TEST.replace("    assert total([1])", "    # assert total([1])")},
        {"tests/test_a.py": f"@pytest.mark.skip\n{TEST}"},
        {"tests/test_a.py": f"{TEST}# A note\n"},
        {"tests/test_b.py": TEST},
        {"tests/snapshots/page.md": "Words"},
        {"src/rate.rs": RUST % ""},
    ],
)
def test_no_edit_to_a_test_is_skimmed(shop, files):
    assert verdict(shop, files) == ("normal", f"changes the tests in {next(iter(files))}")


@pytest.mark.parametrize(("path", "why"), [("tests/test_a.py", "deletes the test file"), ("b.py", "deletes")])
def test_a_deletion_is_not_skimmed(shop, path, why):
    shop.git("rm", "-q", path)
    assert verdict(shop, {}) == ("normal", f"{why} {path}")


def test_careful_paths_and_high_risk(shop):
    shop.commit("Settle", {".sdp.toml": 'careful = ["auth/"]'})
    assert verdict(shop, {"c.py": tangled()}) == ("careful", "high risk")
    shop.git("reset", "-q", "--hard")
    shop.git("mv", "auth/README.md", "README.md")
    assert verdict(shop, {}) == ("careful", "changes auth/README.md, which is set as careful")
    assert "careful review: changes auth/README.md" in scan(shop.path, "--staged").out
    assert report(shop.path)["verdict"] is None
