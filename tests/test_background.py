"""Work in other threads and processes changes no result."""

import concurrent.futures
import sys

from baskets import BASKET, PATH, with_a_fix
from repos import Repo, scan, tangled
from sdp_hook.support.workers import Workers


def test_a_hook_says_the_same_with_processes_with_threads_and_with_neither(repo):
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
        meanwhile(lambda: 1 / 0, may_fork=True)()
        print("after")"""
    assert Repo(tmp_path).run(sys.executable, "-c", program) == (0, "before after\n", "")


def test_no_pool_is_larger_than_windows_allows(monkeypatch):
    sizes = []

    def pool(size, **_):
        sizes.append(size)
        return concurrent.futures.ThreadPoolExecutor(1)

    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", pool)
    with Workers(64) as workers:
        workers.start()
    assert sizes == [61]
