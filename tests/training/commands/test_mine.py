"""`mine` on a cluster, whose worker is another process in another folder."""

import os

import pytest
from distributed import LocalCluster

from repos import Repo, run_main, simple, tangled
from sdp_hook.errors import SdpError
from sdp_training import cli
from sdp_training.mining.targets import Target, local_copy

LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp://", "scheduler_port": 0, "dashboard_address": None}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_cluster_gives_the_same_files_and_only_the_client_writes_them(tmp_path):
    rows = ["repo,split", f"{(tmp_path / 'gone').as_uri()},train"]
    for name, split in (("one", "train"), ("two", "test")):
        repo = Repo.create(tmp_path / "team" / name)
        repo.grow_history()
        repo.commit("Fix a crash", {"lib/part1.py": tangled(name)})
        repo.commit("Much later", {"late.py": simple()}, days=400)
        rows.append(f"{repo.path.as_uri()},{split}")
    (tmp_path / "list.csv").write_text("\n".join(rows))
    (elsewhere := tmp_path / "elsewhere").mkdir()

    def mine(*options):
        return run_main(cli.main, tmp_path, "mine", "list.csv", *options)

    with LocalCluster(n_workers=1, threads_per_worker=2, **LOOPBACK) as local:
        with local.get_client() as client:
            client.run(os.chdir, elsewhere)
        first, second = (mine("--scheduler", local.scheduler_address, "--output", "far") for _ in "12")
    assert (first.status, "could not clone" in first.err, "1 of 3" in first.err) == (2, True, True)
    assert second.err.count("already mined") == 2
    assert [path.name for path in elsewhere.iterdir()] == ["sdp-work"]
    assert not (tmp_path / "sdp-work").exists()

    mine("--jobs", "1", "--output", "near")
    assert contents(tmp_path / "far") == contents(tmp_path / "near")
    assert (tmp_path / "far/team+one/change.csv.xz").is_file()
    assert (tmp_path / "far/index.csv").read_text().endswith(",test\n")


def test_a_folder_that_a_worker_lacks_is_not_taken_for_the_repository_around_it(repo):
    with pytest.raises(SdpError, match="list its URL"):
        local_copy(Target("app", repo.path / "app"), repo.path / "clones")
