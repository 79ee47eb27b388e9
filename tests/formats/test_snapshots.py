"""Every format's whole output, from frozen models. `UPDATE_SNAPSHOTS=1 pytest` rewrites the snapshots."""

import json
import os
import re
from pathlib import Path

import pytest

from released import shop
from released.record import MODELS
from repos import scan
from sdp_hook import __version__
from sdp_hook.formats import VIEWS

SNAPSHOTS = Path(__file__).parent / "snapshots"
MODES = {"scan": ["billing", "vendor", "--top", "2"], "change": ["--staged", "--top", "2"]}
VIEW_OPTIONS = {
    "function": ["--by", "function"],
    "folder": ["--by", "folder"],
    "compare": ["--compare", "HEAD~60"],
}
RUNS = {
    **{f"{mode}-{name}": [*options, "--format", name] for mode, options in MODES.items() for name in VIEWS},
    **{f"commits-{name}": ["--commits", "HEAD~3..HEAD", "--format", name] for name in ("text", "csv")},
    **{
        f"{view}-{name}": [*options, "--top", "2", "--format", name]
        for view, options in VIEW_OPTIONS.items()
        for name in ("text", "markdown", "csv")
    },
    "scan-whole": ["--verbose"],
    "scan-explain": ["--explain", "billing/invoice.py"],
    "change-explain": ["--explain", "billing/invoice.py", "--staged"],
    "hook-advisory": ["--hook"],
    "hook-gate": ["--hook", "--fail-on", "elevated"],
}
del RUNS["scan-tests"]  # only a change has tests to run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shop.build(tmp_path_factory.mktemp("snapshots") / "shop").path


def comparable(name, text):
    """Without what differs between versions and processors, and with JSON spread out for a diff."""
    if name.endswith("html"):
        text = re.search(r'<script id="report" type="application/json">(.*?)</script>', text, re.DOTALL)[1]
    if name.endswith(("html", "json")):
        text = json.dumps(json.loads(text), indent=1) + "\n"
    text = text.replace(f'"{__version__}"', '"VERSION"').replace("\r\n", "\n")
    return re.sub(r"-?\d+\.\d{7,}(?:e-\d+)?", lambda number: str(round(float(number[0]), 6) + 0.0), text)


@pytest.mark.parametrize("name", RUNS)
def test_output_matches_its_snapshot(folder, name):
    status, out, err = scan(folder, "--model", MODELS, "--jobs", "1", *RUNS[name])
    assert status == (name == "hook-gate"), err
    snapshot, text = SNAPSHOTS / f"{name}.txt", comparable(name, out)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, encoding="utf-8", newline="\n")
    assert text == snapshot.read_text(encoding="utf-8")
