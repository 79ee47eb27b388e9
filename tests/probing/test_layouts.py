"""The copy must hold the version that is judged, and the tests must load it from there."""

import shutil
import subprocess
import sys
import venv

import pytest

from probing.shops import (
    AFTER,
    BEFORE,
    COMMAND,
    NONE_TEST,
    PATH,
    RUNNER,
    TEST_PATH,
    TESTS,
    places,
    probe,
    start,
    with_one_gap,
)
from repos import Repo

THE_GAP = [(PATH, 4, "condition")]
STRICT = TESTS + "    assert total([1] * 4) == 3\n"
FINDER = """import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "shop" else None
sys.meta_path.append(Finder)
"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"no {program}")


def test_staged_is_probed_without_unstaged_or_untracked_work(repo):
    start(repo)
    repo.stage({PATH: AFTER, TEST_PATH: TESTS + NONE_TEST})
    repo.write({PATH: "# later\n" + AFTER, TEST_PATH: STRICT + NONE_TEST, "tests/test_more.py": STRICT})
    assert places(probe(repo, "--staged")) == THE_GAP
    assert probe(repo, "--base", "HEAD")["gaps"] == []


def test_a_head_that_is_not_checked_out_is_probed_as_it_was(repo):
    with_one_gap(repo)
    repo.git("rm", "-q", "run.py")
    repo.commit("Move on", {PATH: BEFORE, "tests/test_more.py": STRICT})
    assert places(probe(repo, "--base", "HEAD~2", "--head", "HEAD^")) == THE_GAP


def test_a_linked_worktree_with_a_submodule(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit("Start", {"version": "1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "library")
    with_one_gap(repo)
    linked = Repo(tmp_path / "linked tree")
    repo.git("worktree", "add", "-q", "--detach", linked.path)
    linked.git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init")
    Repo(linked.path / "library").commit("Move on", {"version": "2\n"})
    command = f"grep 1 library/version && git -C library tag -f made && git tag -f made && {COMMAND}"
    assert places(probe(linked, "--base", "HEAD^", "--head", "HEAD", command=command)) == THE_GAP
    assert linked.git("tag") == linked.git("-C", "library", "tag") == ""


@pytest.mark.parametrize("attributes", ["", "*.py text eol=crlf\n"])
@pytest.mark.parametrize("head", [(), ("--head", "HEAD")])
def test_the_patch_applies_to_a_checkout_with_crlf(repo, attributes, head):
    start(repo, {".gitattributes": attributes})
    repo.commit("Give a discount", {PATH: AFTER.replace("\n", "\r\n"), TEST_PATH: TESTS + NONE_TEST})
    (gap,) = probe(repo, "--base", "HEAD^", *head)["gaps"]
    repo.git("apply", stdin=gap["patch"])
    assert b"and False:\r\n" in (repo.path / PATH).read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="a virtual environment has other folders there")
@pytest.mark.parametrize("place", ["repo/.venv", "outside"])
@pytest.mark.parametrize("style", ["path", "finder"])
def test_an_editable_install_of_a_src_layout(repo, tmp_path, place, style):
    kept = {"run.py": RUNNER, "src/shop/__init__.py": "", ".gitignore": ".venv\n"}
    repo.commit("Start", kept | {f"src/{PATH}": BEFORE, TEST_PATH: TESTS})
    repo.commit("Give a discount", {f"src/{PATH}": AFTER, TEST_PATH: TESTS + NONE_TEST})
    venv.create(tmp_path / place, symlinks=True)
    (packages,) = (tmp_path / place).glob("lib/*/site-packages")
    (packages / "__editable___shop_finder.py").write_text(FINDER.format(f"{repo.path}/src/shop/__init__.py"))
    (packages / "shop.pth").write_text(
        f"{repo.path}/src" if style == "path" else "import __editable___shop_finder"
    )
    # An environment in the checkout is rewritten, so it needs no help from variables.
    python = ".venv/bin/python -E" if place == "repo/.venv" else f"'{tmp_path}/outside/bin/python'"
    assert places(probe(repo, command=f"{python} run.py {{tests}}")) == [(f"src/{PATH}", 4, "condition")]


def test_mutants_of_one_size_do_not_share_their_bytecode(repo, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    start(repo)
    calls = "".join(f"    seen.add({n})\n" for n in range(6))
    test = "from shop.basket import total\nassert total(set()) >= {0, 2, 4}\n"
    repo.commit("Remember", {PATH: f"def total(seen):\n{calls}    return seen\n", TEST_PATH: test})
    assert [line for _, line, _ in places(probe(repo))] == [3, 5, 7]


@needs("node")
@pytest.mark.parametrize("is_absolute", [False, True])
def test_a_node_workspace_link_leads_into_the_copy(repo, is_absolute):
    code = "exports.f = x => {\n  if (x < 0) return 0\n  if (x > 9) return 9\n  return x\n}\n"
    test = 'require("fs").writeFileSync("node_modules/cache", "new")\nprocess.exit(require("shop").f(-1))\n'
    repo.commit("Start", {".gitignore": "node_modules\n", "check.js": test})
    repo.commit("Clamp", {"packages/shop/index.js": code, "node_modules/cache": "old"})
    (repo.path / "node_modules/shop").symlink_to(
        repo.path / "packages/shop" if is_absolute else "../packages/shop"
    )
    assert places(probe(repo, command="node check.js")) == [("packages/shop/index.js", 3, "condition")]
    assert (repo.path / "node_modules/cache").read_text() == "old"


CLAMP = """int f(int x) {
  if (x < 0) return 0;
  if (x > 9) return 9;
  if (x == 5) return 0;
  return x;
}
"""
MAKEFILE = "check: prog\n\t./prog\nprog: main.o clamp.o\n\tcc -o $@ $^\n"


@needs("make")
@needs("cc")
@pytest.mark.parametrize("how", [(), ("--in-place",)])
def test_make_builds_each_version_and_leaves_no_broken_program(repo, how):
    main = "int f(int);\nint main(void) { return f(-1) || f(5); }\n"
    repo.commit("Start", {"Makefile": MAKEFILE, "main.c": main, ".gitignore": "*.o\nprog\n"})
    repo.commit("Clamp", {"clamp.c": CLAMP})
    assert repo.run("make").status == 0
    assert places(probe(repo, "--base", "HEAD^", *how, command="make")) == [("clamp.c", 3, "condition")]
    assert repo.run("./prog").status == 0


@needs("cargo")
def test_cargo_shares_no_build_folder_and_keeps_new_tests_when_the_change_goes(repo, tmp_path, monkeypatch):
    if subprocess.run(["cargo", "--version"], capture_output=True).returncode:
        pytest.skip("cargo has no toolchain")
    monkeypatch.setenv("CARGO_TARGET_DIR", str(tmp_path / "shared"))
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    case = "    #[test]\n    fn keeps() {\n        assert_eq!(super::f(1), 1);\n    }\n"
    tests = f"#[cfg(test)]\nmod tests {{\n{case}}}\n"
    repo.commit("Start", {"Cargo.toml": manifest, "src/lib.rs": "pub fn f(x: i32) -> i32 {\n    x\n}\n"})
    repo.commit("Clamp", {"src/lib.rs": "pub fn f(x: i32) -> i32 {\n    x.min(9)\n}\n" + tests})
    (gap,) = probe(repo, command="cargo test --offline --lib")["gaps"]
    assert "keeps, passes without the change" in gap["text"] and "-    fn keeps" not in gap["patch"]
    assert not (tmp_path / "shared").exists()


@needs("go")
def test_go_still_builds_without_the_only_use_of_a_name(repo):
    code = 'package shop\n\nimport "sort"\n\nfunc F(x []int) int {\n\tsort.Ints(x)\n\treturn x[0]\n}\n'
    test = 'package shop\n\nimport "testing"\n\nfunc TestF(t *testing.T) { F([]int{1}) }\n'
    repo.commit("Start", {"go.mod": "module shop\n\ngo 1.20\n"})
    repo.commit("Sort", {"shop.go": code, "shop_test.go": test})
    assert places(probe(repo, command="go test ./...")) == [("shop.go", 6, "call")]
