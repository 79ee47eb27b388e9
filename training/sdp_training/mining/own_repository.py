"""One team's repository, mined for `evaluate` and `fit`."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.model.choice import shipped_model
from sdp_hook.support.terminal import note
from sdp_training.mining.rows import COLUMNS, TABLES, mine_rows
from sdp_training.mining.site import Sampling
from sdp_training.mining.store import open_target
from sdp_training.mining.targets import targets_in

SAMPLING = Sampling(years=5, changed_files=5_000, files_per_snapshot=2_000)
ADVICE_ON_FIXES = (
    "A row needs a year of later commits for its verdict. If you word fixes otherwise, pass --fix-pattern"
)


class OwnRepository(NamedTuple):
    tables: dict[str, pd.DataFrame]
    # Empty unless the shipped models were trained on this very project.
    corpus_warning: str


def mine_own_repository(
    source: str, clones: Path, sampling: Sampling, fix_pattern: str | None, jobs: int
) -> OwnRepository:
    target, *others = targets_in(source)
    if others:
        raise SdpError(f"{source} lists several repositories, and this command takes one")
    workspace, head = open_target(target, clones, fix_pattern, jobs)
    note(f"Replaying the past of {target.name}")
    tables = mine_rows(workspace, head, sampling)
    roots, corpus = (
        set(git.root_commits(workspace.require_repository(), head)),
        shipped_model("file").about["root_commits"],
    )
    twin = next((name for name, theirs in corpus.items() if roots.intersection(theirs)), None)
    warning = (
        f"This repository ({twin}) was in the training corpus, which flatters the shipped models."
        if twin
        else ""
    )
    return OwnRepository(
        {
            subject: pd.DataFrame(tables[name], columns=COLUMNS[name]).assign(repository=target.name)
            for subject, name in TABLES.items()
        },
        warning,
    )
