"""A hostile machine or repository costs time or one file, never the scan."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from repos import Repo, by_path, report, scan, simple, skipped, tangled

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals, limits and file names")
SDP_SCAN = [sys.executable, "-m", "sdp_hook", "--format", "json"]


@pytest.fixture
def grown(repo):
    repo.grow_history()
    repo.commit("Add", {"a.py": tangled()})
    return repo


@pytest.fixture
def large(grown):
    """Enough source to start the workers."""
    grown.write({f"big/{n}.py": tangled(f"part{n}") for n in range(30)})
    return grown


def cache_of(repo):
    return repo.path / ".git/sdp-hook/cache.sqlite"


def start(repo, *arguments, **options):
    return subprocess.Popen(
        [*SDP_SCAN, *arguments], cwd=repo.path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    )


def test_cache_and_jobs_change_no_report(large):
    expected = report(large.path, "--no-cache", "--jobs", "1")
    assert not cache_of(large).exists()
    together = [start(large, "--jobs", jobs) for jobs in "123"]
    assert [json.loads(process.communicate()[0]) for process in together] == [expected] * 3
    assert report(large.path) == expected


def test_a_damaged_cache_changes_no_report(grown):
    expected = report(grown.path)
    whole, chance = cache_of(grown).read_bytes(), random.Random(0)
    for attempt in range(20):
        damaged = bytearray(whole[: chance.randrange(1, len(whole))] if attempt % 4 == 0 else whole)
        for _ in range(chance.choice([3, 300])):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        cache_of(grown).write_bytes(damaged)
        assert report(grown.path) == expected


def test_a_kill_in_the_middle_of_a_cache_write(grown):
    expected = report(grown.path)
    dying = (
        "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('PRAGMA cache_size = 1');"
        "db.execute('UPDATE entries SET value = randomblob(50000)'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", dying, cache_of(grown)]).returncode == -9
    assert cache_of(grown).with_name("cache.sqlite-journal").exists()
    assert report(grown.path) == expected


def test_a_locked_cache_is_left_alone(grown, monkeypatch):
    expected = report(grown.path)
    monkeypatch.setattr("sdp_hook.support.cache.LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(cache_of(grown))) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert report(grown.path) == expected
    assert cache_of(grown).exists()


def test_a_cache_folder_that_cannot_be_made(grown):
    cache_of(grown).parent.write_text("a file is in the way, even for root")
    assert report(grown.path) == report(grown.path, "--no-cache")


def test_a_full_disk(large):
    import resource

    process = start(
        large, "--jobs", "2", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    )
    assert json.loads(process.communicate()[0]) == report(large.path, "--no-cache")
    status, _, err = scan(large.path, "--output", "/dev/full")
    assert (status, err.splitlines()[-1]) == (2, "sdp-scan: [Errno 28] No space left on device")


def test_ctrl_c_and_a_closed_pipe_end_quietly(large):
    # Both happen mid-run: the report is larger than a pipe holds.
    interrupted = start(large, start_new_session=True)
    interrupted.stdout.read(1)
    os.killpg(interrupted.pid, signal.SIGINT)
    assert (interrupted.communicate()[1], interrupted.returncode) == (b"", 130)
    cut_off = start(large)
    cut_off.stdout.close()
    assert (cut_off.stderr.read(), cut_off.wait()) == (b"", 141)


def test_no_git_on_the_path(grown, monkeypatch):
    expected = report(grown.path, "--no-history")["files"]
    monkeypatch.setenv("PATH", "")
    assert report(grown.path)["files"] == expected
    status, _, err = scan(grown.path, "--staged")
    assert (status, "git is not on the PATH" in err) == (2, True)


def test_a_partial_clone_fetches_nothing(grown, tmp_path):
    grown.git("mv", "a.py", "b.py")
    grown.commit("Rename and edit", {"b.py": tangled() + simple(), "lib/part1.py": simple(value=77)})
    grown.git("config", "uploadpack.allowFilter", "true")
    grown.git("clone", "-q", "--filter=blob:none", grown.path.as_uri(), tmp_path / "partial")
    clone = Repo(tmp_path / "partial")
    objects = clone.git("count-objects", "-v")
    assert report(clone.path)["history"] == "full"
    assert "not in this clone" in skipped(report(clone.path, "--commits", "HEAD~..HEAD"))["lib/part1.py"]
    assert clone.git("count-objects", "-v") == objects


def test_one_missing_blob_costs_no_other_commit_its_renames(grown):
    grown.git("mv", "a.py", "b.py")
    grown.commit("Rename and edit", {"b.py": tangled() + simple()})
    grown.commit("Add", {"old.bin": "one"})
    grown.git("rm", "-q", "old.bin")
    grown.commit("Replace", {"new.bin": "two"})
    expected, blob = report(grown.path, "--no-cache"), grown.git("rev-parse", "HEAD~:old.bin")
    (grown.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert report(grown.path) == expected


@pytest.mark.parametrize("in_git", [True, False])
def test_links_are_never_followed(tmp_path, in_git):
    folder = Repo.create(tmp_path / "app").path if in_git else tmp_path / "app"
    folder.mkdir(exist_ok=True)
    (tmp_path / "secret.py").write_text(simple())
    for name, target in {"out.py": "../secret.py", "loop.py": "loop.py", "up": "..", "self": "."}.items():
        (folder / name).symlink_to(target)
    found = report(folder)
    assert (found["files"], skipped(found)) == ([], {"loop.py": "symbolic link", "out.py": "symbolic link"})


def test_a_pipe_named_like_source_does_not_hang(tmp_path):
    os.mkfifo(tmp_path / "a.py")
    assert skipped(report(tmp_path)) == {"a.py": "not a regular file"}


@pytest.mark.parametrize("mode", [[], ["--staged"]])
def test_odd_names_are_judged_and_stay_text(grown, mode):
    names = [os.fsdecode(b"caf\xe9.py"), "red\x1b[31m.py", "two\n::error::lines.py", "##[group].py"]
    grown.commit("Fix a crash", dict.fromkeys(names, simple()))
    grown.stage({name: tangled(f"f{index}") for index, name in enumerate(names)})
    assert set(names) <= set(by_path(report(grown.path, *mode)))
    for name in ("text", "csv"):
        out = scan(grown.path, *mode, "--format", name).out
        assert all(line.isprintable() and not line.lstrip().startswith("::") for line in out.split("\n"))
        assert "##[" not in out


def test_a_file_past_a_limit_is_skipped_and_the_rest_judged(grown):
    grown.stage({"0huge.py": "a = 1\n" * 700_000, "deep.py": "(\n" * 2000, "z.py": simple()})
    found = report(grown.path, "--staged")
    assert (list(by_path(found)), list(skipped(found))) == (["z.py"], ["0huge.py", "deep.py"])
