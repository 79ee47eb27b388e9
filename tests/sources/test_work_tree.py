import os
import sys

import pytest

from repos import START, Repo, report, simple, skipped
from sdp_hook import git
from sdp_hook.sources import work_tree
from sdp_hook.support.text import MAX_BYTES


def changed(repo, base="HEAD"):
    listed = work_tree.work_tree_versions(git.find_repository(repo.path), base)
    return {versions.new.path: versions.new.mode for versions in listed}


def test_a_file_is_read_only_if_git_cannot_vouch_for_it(repo, monkeypatch):
    first = repo.commit("Start", {"a.py": simple(value=1), "b.py": simple(value=1)})
    repo.commit("Extend", {"b.py": simple(value=2)})
    read, read_work_file = [], work_tree.read_work_file
    monkeypatch.setattr(
        work_tree, "read_work_file", lambda root, path: read.append(path) or read_work_file(root, path)
    )
    for name in ("a.py", "b.py"):
        os.utime(repo.path / name, (START, START))
    assert (changed(repo), read) == ({}, ["a.py", "b.py"])
    repo.git("update-index", "--refresh")
    read.clear()
    assert (changed(repo), read) == ({}, [])
    assert list(changed(repo, first)) == ["b.py"]
    repo.write({"a.py": simple(value=3)})
    assert list(changed(repo)) == ["a.py"]


def test_an_edit_in_the_second_of_the_commit_is_seen(repo):
    repo.commit("Start", {"a.py": simple(value=1)})
    before = (repo.path / "a.py").stat()
    repo.write({"a.py": simple(value=3)})
    os.utime(repo.path / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert list(changed(repo)) == ["a.py"]


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes")
def test_every_kind_of_change_is_listed_as_git_would_stage_it(repo):
    inner = Repo.create(repo.path / "module")
    inner.commit("Inner")
    Repo.create(repo.path / "still").commit("Inner")
    for name in ("link", "same link"):
        (repo.path / name).symlink_to("a.py")
    names = ("a.py", "run.sh", "Dockerfile", ".github/workflows/ci.yml", "gone.md", "same.md", "folder")
    repo.commit("Start", {name: f"# {name}\n" for name in names} | {"logo.png": b"\x89\0\1"})
    assert changed(repo) == {}

    inner.commit("Move on")
    for name in ("link", "gone.md", "folder"):
        (repo.path / name).unlink()
    (repo.path / "link").symlink_to("run.sh")
    (repo.path / "run.sh").chmod(0o755)
    repo.write(dict.fromkeys(("Dockerfile", ".github/workflows/ci.yml", "new.json", "folder/a.txt"), "x\n"))
    repo.write({"logo.png": b"\x89\0\2"})
    unstaged = changed(repo)
    repo.git("add", "-A")
    staged = git.differences(git.find_repository(repo.path), "HEAD", None)
    assert unstaged == changed(repo) == {new.path: new.mode for _, new in staged}
    assert len(staged) == 10


def test_line_ends_and_modes_that_git_does_not_track_are_no_change(repo):
    repo.commit("Start", {"notes.md": "one\ntwo\n", "run.sh": "true\n"})
    repo.git("config", "core.fileMode", "false")
    repo.write({"notes.md": "one\r\ntwo\r\n"})
    (repo.path / "run.sh").chmod(0o755)
    assert changed(repo) == {}


def test_a_file_past_the_size_limit_is_part_of_a_change_only_if_it_differs(repo):
    large = "x = 1\n" * (MAX_BYTES // 5)
    (repo.path / "link.py").symlink_to("same.py")
    repo.commit("Start", {"same.py": large, "edited.py": large})
    (repo.path / "link.py").unlink()
    repo.write({"edited.py": large.replace("1", "2", 1), "link.py": large})
    assert set(skipped(report(repo.path, "--base", "HEAD"))) == {"edited.py", "link.py"}
