"""A probe must never lie or harm."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from probing.shops import AFTER, COMMAND, PATH, PYTHON, TEST_PATH, places, probe, with_one_gap
from repos import scan
from sdp_hook.probing import trials

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these watch processes through /proc")
THE_GAP = [(PATH, 4, "condition")]
# True while the first condition, which the tests notice, is taken out.
FIRST_IS_OUT = f"grep -q 'None) and False' {PATH}"


@pytest.fixture
def shop(repo):
    with_one_gap(repo, {".gitignore": "data/\nbuilt\n", "notes.txt": "kept\n"})
    repo.write({"data/prices": "1\n"})
    return repo


def state(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "sdp-hook" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files}


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def is_gone(process_file):
    return not Path("/proc", process_file.read_text().strip()).exists()


def test_a_failing_clean_run_exits_2_with_the_end_of_its_output(shop):
    result = scan(shop.path, "--probe", "seq 1000; exit 1")
    assert result.status == 2 and "999\n1000\n" in result.err and "\n500\n" not in result.err


def test_tests_that_load_another_copy_give_no_gap_even_behind_a_syntax_check(shop, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "installed")
    found = probe(shop, command=f"{PYTHON} -m py_compile {PATH} && cd '{tmp_path}/installed' && {COMMAND}")
    assert (found["gaps"], found["tried"]) == ([], 0)
    assert "do not load this copy" in found["not_probed"][0]["reason"]


def test_one_flaky_failure_does_not_prove_that_a_file_is_loaded(shop, tmp_path):
    count = tmp_path / "count"
    assert probe(shop, "shop", command=f"echo >> '{count}'; [ $(wc -l < '{count}') != 3 ]")["gaps"] == []


def test_one_lucky_pass_is_no_gap(shop, tmp_path):
    lucky = f"{FIRST_IS_OUT} && mkdir '{tmp_path}/once'"
    assert places(probe(shop, command=f"{{ {lucky}; }} || {COMMAND}")) == THE_GAP


def test_tests_that_pass_only_once_are_said_to(shop, tmp_path):
    found = probe(shop, command=f"mkdir '{tmp_path}/once'")
    assert (found["tried"], found["untried"], found["stopped"]) == (0, 3, "unsteady")


def test_a_test_that_rewrites_its_snapshot_has_noticed(shop):
    shop.commit("Keep a snapshot", {"snapshot": "3\n"})
    take = f"{PYTHON} -c 'from shop.basket import total; print(total([1] * 4))' > snapshot"
    assert probe(shop, "shop", command=f"{COMMAND} && {take}")["gaps"] == []


@pytest.mark.parametrize(
    "harm", ["rm -rf data tests .git .gitignore", "echo 2 > data/prices", 'rm -rf "$PWD"']
)
def test_what_broken_code_destroys_is_back_for_the_next_piece(shop, harm):
    before = state(shop.path)
    command = f"if {FIRST_IS_OUT}; then {harm}; fi; grep -q 1 data/prices && {COMMAND}"
    assert places(probe(shop, command=command)) == THE_GAP
    assert state(shop.path) == before


def test_what_a_run_leaves_behind_is_gone_for_the_next(shop):
    (shop.path / "empty").mkdir()
    assert places(probe(shop, command=f"mkdir out && touch out/a empty/b && {COMMAND}")) == THE_GAP


def test_git_works_in_the_copy_and_cannot_reach_the_original(shop, monkeypatch):
    shop.git("tag", "v1")
    monkeypatch.setenv("GIT_INDEX_FILE", str(shop.path / ".git/index"))
    before = state(shop.path)
    command = (
        f"git describe --tags && git rm -qf --cached --ignore-unmatch notes.txt && git tag -f v2 && {COMMAND}"
    )
    assert places(probe(shop, command=command)) == THE_GAP
    assert state(shop.path) == before


GREEDY = {
    "seconds": (1, "sleep 600"),
    "memory": (2**26, f"{PYTHON} -c 'import time; x = b\"x\" * 2**27; time.sleep(600)'"),
    "processes": (10, "for n in $(seq 40); do sleep 600 & done; wait"),
}


@pytest.mark.parametrize("limit", GREEDY)
def test_an_endless_or_greedy_run_is_stopped_with_its_children(shop, tmp_path, monkeypatch, limit):
    floor, greed = GREEDY[limit]
    monkeypatch.setattr(trials, "FLOORS", trials.FLOORS | {"seconds": 600, limit: floor})
    daemon = f"(setsid sleep 600 & echo $! > '{tmp_path}/daemon')"
    found = probe(shop, command=f"if {FIRST_IS_OUT}; then {daemon}; {greed}; else {COMMAND}; fi")
    assert (places(found), found["tried"]) == (THE_GAP, 3)
    assert is_gone(tmp_path / "daemon")


def test_a_child_that_outlives_a_passing_run_is_stopped(shop, tmp_path):
    assert places(probe(shop, command=f"sleep 600 & echo $! > '{tmp_path}/child'; {COMMAND}")) == THE_GAP
    assert is_gone(tmp_path / "child")


@pytest.mark.parametrize("how", [(), ("--in-place",)], ids=["copy", "in place"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, 9])
def test_no_signal_leaves_broken_code_a_process_or_a_copy(shop, tmp_path, how, number):
    before, child, temp = state(shop.path), tmp_path / "child", tmp_path / "temp"
    temp.mkdir()
    command = f"if {FIRST_IS_OUT}; then sleep 600 & echo $! > '{child}'; wait; fi; {COMMAND}"
    program = subprocess.Popen(
        [sys.executable, "-m", "sdp_hook", "shop", "--probe", command, *how],
        cwd=shop.path,
        env=os.environ | {"TMPDIR": str(temp)},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    until(lambda: child.exists() and child.read_text())
    os.killpg(program.pid, number)
    assert b"Traceback" not in program.communicate()[1]
    assert program.returncode in (128 + number, -9)
    after = {path: file for path, file in state(shop.path).items() if path.suffix != ".pyc"}
    assert is_gone(child) and after == before and not any(temp.iterdir())


def test_in_place_restores_the_tree_and_builds_the_real_code_last(shop):
    shop.write({"coverage.log": "not tracked\n"})
    command = f"cp {PATH} built; if {FIRST_IS_OUT}; then rm notes.txt .gitignore; fi; {COMMAND}"
    assert places(probe(shop, "shop", "--in-place", command=command)) == THE_GAP
    assert shop.git("status", "--porcelain").replace("?? shop/__pycache__/", "").strip() == "?? coverage.log"
    assert (shop.path / "built").read_text() == AFTER and (shop.path / "data/prices").exists()


@pytest.mark.parametrize("edit", [{"notes.txt": "edited\n"}, {"shop/new.py": "X = 1\n"}, {TEST_PATH: ""}])
def test_in_place_needs_a_clean_tree(shop, edit):
    shop.write(edit)
    result = scan(shop.path, "--in-place", "--probe", "touch ran")
    assert result.status == 2 and "needs a clean tree" in result.err and not (shop.path / "ran").exists()


def test_in_place_needs_the_head_checked_out(shop):
    shop.commit("Move on", {"notes.txt": "later\n"})
    result = scan(shop.path, "--base", "HEAD~2", "--head", "HEAD^", "--in-place", "--probe", COMMAND)
    assert result.status == 2 and "checked out" in result.err


def test_the_settings_cannot_supply_a_command(shop):
    shop.write({"pyproject.toml": f'[tool.sdp]\nprobe = "touch {shop.path}/ran"\n'})
    assert "probe" in scan(shop.path).err and not (shop.path / "ran").exists()
