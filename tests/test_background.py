"""Work in other processes changes no result."""

import concurrent.futures
import subprocess
import sys

import pytest

from baskets import BASKET, PATH, with_a_fix
from repos import Repo, scan, tangled
from sdp_hook.support.workers import Workers


def test_a_hook_says_the_same_with_other_processes_and_without(repo):
    with_a_fix(repo)
    repo.stage({PATH: BASKET, **{f"lib/part{n}.py": tangled(f"step{n}", 2) for n in range(5)}})
    alone = scan(repo.path, "--hook", "--no-cache")
    assert "Reverts the fix" in alone.out and "Why: " in alone.out
    for jobs in ("3", "1"):
        (repo.path / ".git/sdp-hook/cache.sqlite").unlink(missing_ok=True)
        assert repo.run(sys.executable, "-m", "sdp_hook", "--hook", "--jobs", jobs) == alone


def test_a_process_that_fails_says_nothing_and_does_not_run_on(tmp_path):
    program = """if True:
        from sdp_hook.support.background import meanwhile
        print("before", end=" ")
        with meanwhile([lambda: 1 / 0], jobs=2):
            pass
        print("after")"""
    assert Repo(tmp_path).run(sys.executable, "-c", program) == (0, "before after\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_forked_process_ends_when_its_parent_is_killed():
    program = """if True:
        import os, time
        from sdp_hook.support.background import meanwhile
        with meanwhile([lambda: print("started", flush=True) or time.sleep(600)], jobs=2):
            pass"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"started\n"
        parent.kill()
        # The pipe ends only when the child has closed it too.
        assert parent.communicate(timeout=60)[0] == b""


def test_ctrl_c_during_the_imports_prints_no_traceback(tmp_path):
    program = """if True:
        import sys
        from sdp_hook.apps import cli
        class Interrupting:
            def find_spec(self, name, *_):
                if name == "sdp_hook.api":
                    raise KeyboardInterrupt
        sys.meta_path.insert(0, Interrupting())
        cli.program()"""
    assert Repo(tmp_path).run(sys.executable, "-c", program, "--hook") == (130, "", "")


def test_no_pool_is_larger_than_windows_allows(monkeypatch):
    sizes = []

    def pool(size, **_):
        sizes.append(size)
        return concurrent.futures.ThreadPoolExecutor(1)

    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", pool)
    with Workers(64) as workers:
        workers.start()
    assert sizes == [61]
