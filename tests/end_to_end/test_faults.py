"""A hostile machine or repository costs time or one file, never the scan."""

import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from repos import Repo, by_path, report, scan, simple, skipped, tangled
from sdp_hook import SdpError, git, judge
from sdp_hook.errors import Unreadable
from sdp_hook.metrics import measure
from sdp_hook.support import cache
from sdp_hook.support.workers import Workers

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


def test_batches_and_workers_change_no_commit_of_a_run(grown, monkeypatch):
    grown.git("mv", "a.py", "b.py")
    grown.commit("Rename", {"c.py": tangled("other"), "tests/test_c.py": simple()})
    grown.commit("Describe", {"README.md": "Words"})
    grown.commit("Fix a crash", {"b.py": tangled(branches=11), "lib/part1.py": simple(value=77)})

    def judged(span, *options):
        return scan(grown.path, "--format", "json", "--commits", span, *options).out

    expected = "".join(judged(f"HEAD~{n + 1}..HEAD~{n}", "--no-cache") for n in reversed(range(6)))
    monkeypatch.setattr("sdp_hook.analysis.judging.changes.COMMITS_AT_ONCE", 4)
    for name, value in {"BATCH_FILES": 3, "BATCH_BYTES": 1_000, "PARALLEL_BYTES": 0}.items():
        monkeypatch.setattr(f"sdp_hook.metrics.measuring.{name}", value)
    assert expected.count('"verdict"') == 6
    assert judged("HEAD~6..HEAD", "--jobs", "2") == judged("HEAD~6..HEAD") == expected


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
    assert report(clone.path)["history"] == "partial"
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


def test_a_git_in_the_checkout_never_runs(grown, monkeypatch):
    """A relative entry on the PATH does here what Windows does by default."""
    grown.write({"git": "#!/bin/sh\necho ran > alarm\n"})
    (grown.path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f".::{os.environ['PATH']}")
    assert report(grown.path)["history"] == "full"
    assert not (grown.path / "alarm").exists()


@pytest.mark.parametrize("failure", [MemoryError, TimeoutError])
@pytest.mark.parametrize("mode", ["", "--staged", "--hook"])
def test_a_failure_of_the_machine_passes_no_gate_and_is_not_remembered(grown, monkeypatch, failure, mode):
    grown.stage({"b.py": tangled("other"), "c.py": simple()})
    arguments, real = mode.split(), measure.measure

    def failing(path, *rest):
        if path == "b.py":
            raise failure
        return real(path, *rest)

    expected = scan(grown.path, "--no-cache", *arguments)
    whole = report(grown.path, "--no-cache", *["--staged"][: len(arguments)])
    with monkeypatch.context() as patch:
        patch.setattr(measure, "measure", failing)
        status, out, _ = scan(grown.path, *arguments)
        assert (status, "b.py: ran out of" in out) == (0, True)
        assert scan(grown.path, "--fail-on", "high", *arguments).status == 2
        assert all(
            file in whole["files"] for file in report(grown.path, *["--staged"][: len(arguments)])["files"]
        )
        grown.write({".sdp.toml": 'fail-on = "high"'})
        with pytest.raises(SdpError, match="ran out of"):
            judge(grown.path, staged=True)
    assert scan(grown.path, "--fail-on", "never", *arguments) == expected


def test_a_killed_worker_loses_only_its_own_job():
    # As text, because a worker cannot import this file.
    jobs = [f"{n} * 2" if n != 7 else "__import__('signal').raise_signal(9)" for n in range(20)]
    with Workers(2) as workers:
        workers.start()
        assert list(workers.map(eval, jobs, "lost")) == [2 * n if n != 7 else "lost" for n in range(20)]


def test_a_killed_git_is_not_taken_for_a_missing_or_shorter_file(grown):
    with git.open_blobs(git.find_repository(grown.path)) as blobs:
        content = blobs.read("HEAD:a.py")
        blobs._process.kill()
        with pytest.raises(Unreadable, match="killed"):
            blobs.read("HEAD:a.py")
        assert blobs.read("HEAD:a.py") == content


def test_content_that_the_clone_lacks_passes_no_gate(grown):
    blob = grown.git("rev-parse", "HEAD:a.py")
    (grown.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert scan(grown.path, "--commits", "HEAD~..HEAD", "--fail-on", "high").status == 2


def test_the_cache_follows_our_code_and_the_readers(grown, tmp_path):
    installed = tmp_path / "installed"
    shutil.copytree(cache.PACKAGE, installed / "sdp_hook", ignore=shutil.ignore_patterns("__pycache__"))
    opening = (
        "from pathlib import Path; from sdp_hook.support.cache import Cache; cache = Cache(Path('c/c'));"
    )

    def survives():
        program = f"{opening} print(bool(cache.get(['key']))); cache.put({{'key': b'value'}})"
        return subprocess.check_output([sys.executable, "-c", program], cwd=installed, text=True) == "True\n"

    assert (survives(), survives()) == (False, True)
    with (installed / "sdp_hook/metrics/measure.py").open("a") as file:
        file.write("# upgraded\n")
    assert (survives(), survives()) == (False, True)
    (installed / "tree_sitter_ruby-99.0.dist-info").mkdir()
    assert not survives()


@pytest.mark.parametrize("way", ["replace", "graft"])
def test_the_cache_follows_replaced_history(grown, way):
    fix = grown.commit("Fix a crash", {"lib/part1.py": simple(value=99)})
    grown.commit("Add", {"b.py": simple()})
    before, older = report(grown.path), grown.git("rev-parse", "HEAD~6")
    if way == "replace":
        grown.git("replace", "--graft", fix, older)
        grown.git("pack-refs", "--all")
    else:
        grown.write({".git/info/grafts": f"{fix} {older}\n"})
    assert report(grown.path) == report(grown.path, "--no-cache") != before


@pytest.mark.parametrize("death", ["kill -9 $$", "echo 'fatal: Out of memory' >&2; exit 128"])
def test_a_git_that_dies_reading_history_changes_no_score(grown, tmp_path, monkeypatch, death):
    wrapper = tmp_path / "git"
    wrapper.write_text(
        f'#!/bin/sh\ncase "$*" in *diff-tree*) {death};; esac\nexec {shutil.which("git")} "$@"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert scan(grown.path)[:2] == (2, "")
