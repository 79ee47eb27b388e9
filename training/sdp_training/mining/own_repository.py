"""One team's repository, mined for `evaluate` and `fit`."""

from pathlib import Path
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.model.choice import shipped_model
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.terminal import note
from sdp_training.mining.rows import TABLES, mine_rows
from sdp_training.mining.site import Row, Sampling
from sdp_training.mining.targets import open_target, targets_in

SAMPLING = Sampling(years=5, changed_files=5_000, files_per_snapshot=2_000)
ADVICE_ON_FIXES = (
    "A row needs a year of later commits for its verdict. If you word fixes otherwise, pass --fix-pattern"
)


class OwnRepository(NamedTuple):
    name: str
    workspace: Workspace
    head: str

    def rows(self, sampling: Sampling) -> dict[str, list[Row]]:
        """By the subject of the model that reads them."""
        note(f"Replaying the past of {self.name}")
        tables = mine_rows(self.workspace, self.head, sampling)
        return {subject: tables[name] for subject, name in TABLES.items()}

    def corpus_warning(self) -> str:
        """Empty unless the shipped models were trained on this very project."""
        roots = set(git.root_commits(self.workspace.require_repository(), self.head))
        for twin, theirs in shipped_model("file").about["root_commits"].items():
            if roots.intersection(theirs):
                return (
                    f"This repository ({twin}) was in the training corpus, which flatters the shipped models."
                )
        return ""


def open_own_repository(source: str, clones: Path, fix_pattern: str | None, jobs: int) -> OwnRepository:
    target, *others = targets_in(source)
    if others:
        raise SdpError(f"{source} lists several repositories, and this command takes one")
    return OwnRepository(target.name, *open_target(target, clones, fix_pattern, jobs))
