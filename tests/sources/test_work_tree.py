import os

from repos import report, simple, skipped
from sdp_hook import git
from sdp_hook.sources import work_tree
from sdp_hook.support.text import MAX_BYTES


def test_a_file_is_read_again_only_if_it_or_the_base_differs(repo, monkeypatch):
    first = repo.commit("Start", {"a.py": simple(value=1), "b.py": simple(value=1)})
    head = repo.commit("Extend", {"b.py": simple(value=2)})
    repository, read, read_work_file = git.find_repository(repo.path), [], work_tree.read_work_file
    monkeypatch.setattr(
        work_tree, "read_work_file", lambda *given: read.append(given) or read_work_file(*given)
    )

    def changed(base):
        read.clear()
        return [versions.new.path for versions in work_tree.work_tree_versions(repository, base)], len(read)

    assert [changed(head), changed(head)] == [([], 2), ([], 2)]  # too new to trust
    monkeypatch.setattr(work_tree, "SETTLED_SECONDS", -1)
    assert [changed(head), changed(head), changed(first)] == [([], 2), ([], 0), (["b.py"], 0)]
    before = (repo.path / "a.py").stat()
    repo.write({"a.py": simple(value=3)})
    os.utime(repo.path / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert changed(head) == (["a.py"], 1)
    (repo.path / "b.py").unlink()
    assert changed(head)[0] == ["a.py", "b.py"]


def test_a_file_past_the_size_limit_is_part_of_a_change_only_if_it_differs(repo):
    large = "x = 1\n" * (MAX_BYTES // 5)
    (repo.path / "link.py").symlink_to("same.py")
    repo.commit("Start", {"same.py": large, "edited.py": large})
    (repo.path / "link.py").unlink()
    repo.write({"edited.py": large.replace("1", "2", 1), "link.py": large})
    assert set(skipped(report(repo.path, "--base", "HEAD"))) == {"edited.py", "link.py"}
