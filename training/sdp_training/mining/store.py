"""Mined rows on disk: a folder for each repository, finished when its `about.json` is there."""

import json
import lzma
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sdp_hook import FEATURE_VERSION, git
from sdp_hook.errors import SdpError
from sdp_hook.sources.settings_files import load_settings
from sdp_hook.sources.workspace import Workspace, find_workspace
from sdp_hook.support.storage import write_atomically
from sdp_training.mining.rows import COLUMNS, Sampling, mine_rows
from sdp_training.mining.targets import Target, local_copy

ABOUT = "about.json"


@dataclass(frozen=True)
class Mined:
    about: list[dict[str, Any]]
    # By subject. Each has the mined columns and `repository`.
    tables: dict[str, pd.DataFrame]


def open_target(
    target: Target, clones: Path, fix_pattern: str | None, jobs: int = 1
) -> tuple[Workspace, str]:
    """The workspace, with the repository's own settings, and the commit to mine up to."""
    workspace = find_workspace([local_copy(target, clones)])
    head = git.require_commit(workspace.require_repository(), target.commit)
    settings = load_settings(workspace.root)
    settings = settings._replace(fix_pattern=fix_pattern or settings.fix_pattern)
    return workspace._replace(settings=settings, jobs=jobs), head


def mine_into(
    output: Path, target: Target, clones: Path, sampling: Sampling, fix_pattern: str | None, jobs: int
) -> str:
    """Mine one repository unless the same work is already there. Returns a line for the log."""
    workspace, head = open_target(target, clones, fix_pattern, jobs)
    about = {
        "repository": target.name,
        "commit": head,
        "root_commits": git.root_commits(workspace.require_repository(), head),
        "feature_version": FEATURE_VERSION,
        "sampling": asdict(sampling),
        "fix_pattern": workspace.settings.fix_pattern,
        "selection": workspace.selection._asdict(),
    }
    folder, finished = output / target.slug, (json.dumps(about, indent=1) + "\n").encode()
    if (folder / ABOUT).is_file() and (folder / ABOUT).read_bytes() == finished:
        return f"{target.name}: already mined"
    tables = mine_rows(workspace, head, sampling)
    (folder / ABOUT).unlink(missing_ok=True)
    for subject, table in tables.items():
        text = table.to_csv(index=False, float_format="%.12g", lineterminator="\n")
        write_atomically(folder / f"{subject}.csv.xz", lzma.compress(text.encode()))
    write_atomically(folder / ABOUT, finished)
    counts = (f"{len(tables[s]):,} {s}s ({tables[s].fixed.sum():,} later fixed)" for s in ("file", "change"))
    return f"{target.name}: {', '.join(counts)}"


def write_index(output: Path) -> None:
    """A list that `sdp-train mine` takes, to mine the same commits again."""
    abouts = (json.loads(path.read_text()) for path in sorted(output.glob(f"*/{ABOUT}")))
    index = pd.DataFrame(
        [(about["repository"], about["commit"]) for about in abouts], columns=["repo", "commit"]
    )
    write_atomically(output / "index.csv", index.to_csv(index=False, lineterminator="\n").encode())


def _joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True).infer_objects()


def load_mined(output: Path) -> Mined:
    abouts = {path.parent: json.loads(path.read_text()) for path in sorted(output.glob(f"*/{ABOUT}"))}
    if not abouts:
        raise SdpError(f"nothing is mined in {output}: run sdp-train mine")
    if any(about["feature_version"] != FEATURE_VERSION for about in abouts.values()):
        raise SdpError(f"{output} was mined with other features: run sdp-train mine again")
    tables = {
        subject: _joined(
            pd.read_csv(folder / f"{subject}.csv.xz").assign(repository=about["repository"])
            for folder, about in abouts.items()
        )
        for subject in COLUMNS
    }
    return Mined(list(abouts.values()), tables)
