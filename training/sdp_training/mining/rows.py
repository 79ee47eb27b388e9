"""Labelled rows from one repository, through the very code that scanning uses."""

import gc

from sdp_hook.features.registry import SUPPLIED
from sdp_hook.sources.workspace import Workspace
from sdp_training.mining.changes import change_rows
from sdp_training.mining.site import Row, Sampling, open_site
from sdp_training.mining.snapshots import snapshot_rows

# These follow from other columns, and would double the size of a table.
_DERIVED = "length vocabulary difficulty effort time content error_estimate maintainability".split()
# `event` numbers the snapshot or commit that a row belongs to.
_FACTS = ["event", "time", "language", "fixed"]
_CHANGE = [*_FACTS, "named", "may_skim", "lines_added", "nloc", *SUPPLIED["change"]]
COLUMNS = {
    "file": [*_FACTS, "later_fixes", *(name for name in SUPPLIED["file"] if name not in _DERIVED)],
    "functions": [
        *_FACTS,
        "later_fixes",
        "file_commits",
        *(n for n in SUPPLIED["function"] if n not in _DERIVED),
    ],
    "change": _CHANGE,
    "named": _CHANGE,
}
# Where each kind of model finds its rows.
TABLES = {"file": "file", "function": "functions", "change": "change"}


def mine_rows(workspace: Workspace, head: str, sampling: Sampling) -> dict[str, list[Row]]:
    """Rows from the last year before `head` cannot have a verdict yet, and are left out.

    History features are missing where there was too little history.
    """
    gc.set_threshold(300_000)  # measuring makes many small values, and next to no cycles
    site = open_site(workspace, head, sampling)
    changes, named = change_rows(site, sampling)
    files, functions = snapshot_rows(site, sampling)
    return {"file": files, "functions": functions, "change": changes, "named": named}
