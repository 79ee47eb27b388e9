import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from sdp_hook.errors import SdpError
from sdp_training import cli
from sdp_training.commands import data
from sdp_training.data import datasets

CONTENT = b"id,loc,calls,extra,bug\n1,10,2,0,0\n2,10,2,1,3\n3,30,1,0,0\n"


@pytest.fixture
def source(tmp_path, monkeypatch):
    """The one file of a made-up manifest, served on loopback. The test runs in an empty folder."""
    facts = {
        "path": "sets/a.csv",
        "source": "owner/repo/commit/D''/a b.csv",
        "sha256": hashlib.sha256(CONTENT).hexdigest(),
        "label": "bug",
        "ignore": ("id",),
        "features": 2,
        "paper_rows": 3,
        "paper_defective": 1,
    }
    manifest = {name: datasets.DataSet(name, "paper", **facts) for name in ("A", "A-merged")}
    monkeypatch.setattr(datasets, "manifest", lambda: manifest)
    served = tmp_path / "served" / facts["source"]
    served.parent.mkdir(parents=True)
    served.write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(data, "SOURCE_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield served
        server.shutdown()


def test_each_paper_has_its_own_version_of_a_shared_name():
    assert (len(datasets.names("shap-2023")), len(datasets.names("stacking-2022"))) == (12, 20)
    assert datasets.choose("shap-2023", ["kc1", "KC1"]) == ("KC1",)
    assert datasets.choose("stacking-2022", ["kc1", " jdt"]) == ("KC1-merged", "jdt")
    assert datasets.choose("shap-2023", ()) == datasets.names("shap-2023")
    with pytest.raises(SdpError, match="no data set jdt; choose from CM1, JM1"):
        datasets.choose("shap-2023", ["jdt"])


def test_downloaded_sets_load_from_the_default_folder(source):
    assert cli.main(["data"]) == 0
    whole, merged = datasets.load("A", None), datasets.load("A-merged", None)
    assert (whole.features, whole.labels.tolist()) == (("loc", "calls"), [0, 1, 0])
    assert (merged.name, merged.labels.tolist()) == ("A", [1, 0])


def test_a_sound_file_is_not_fetched_again(source):
    cli.main(["data"])
    source.unlink()
    assert cli.main(["data"]) == 0


def test_a_damaged_file_is_refused_and_then_replaced(source):
    cli.main(["data"])
    (datasets.DEFAULT_DATA_DIR / "sets/a.csv").write_bytes(CONTENT[:-11])
    with pytest.raises(SdpError, match="expected SHA-256"):
        datasets.load("A", None)
    cli.main(["data"])
    assert len(datasets.load("A", None).labels) == 3


def test_a_wrong_download_is_not_kept(source, capsys):
    source.write_bytes(b"something else")
    assert cli.main(["data"]) == 2
    assert "expected SHA-256" in capsys.readouterr().err
    with pytest.raises(SdpError, match="missing; run sdp-train data"):
        datasets.load("A", None)


def test_a_vanished_source_is_named(source, capsys):
    source.unlink()
    assert cli.main(["data"]) == 2
    assert "a%20b.csv (HTTP Error 404" in capsys.readouterr().err


def test_a_local_copy_needs_no_download(source, tmp_path):
    (tmp_path / "copy/sets").mkdir(parents=True)
    source.rename(tmp_path / "copy/sets/a.csv")
    assert cli.main(["data", "--data-dir", "copy"]) == 0
    assert datasets.load("A", None).rows.tolist() == datasets.load("A", tmp_path / "copy").rows.tolist()
