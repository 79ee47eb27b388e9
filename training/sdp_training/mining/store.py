"""Mined rows on disk: a folder for each repository, finished when its `about.json` is there."""

import json
import lzma
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sdp_hook import FEATURE_VERSION, git
from sdp_hook.errors import SdpError
from sdp_hook.history.fix_rules import FixRules
from sdp_hook.support.storage import write_atomically
from sdp_training.mining.rows import COLUMNS, mine_rows
from sdp_training.mining.site import Row, Sampling
from sdp_training.mining.targets import Target, open_target

ABOUT = "about.json"


@dataclass(frozen=True)
class Mined:
    about: list[dict[str, Any]]
    # By name. Each has the mined columns and `repository`.
    tables: dict[str, pd.DataFrame]


def _packed(rows: Sequence[Row], columns: Sequence[str]) -> bytes:
    table = pd.DataFrame(rows, columns=columns)
    return lzma.compress(table.to_csv(index=False, float_format="%.12g", lineterminator="\n").encode())


def mined_files(
    target: Target,
    clones: Path,
    sampling: Sampling,
    fix_pattern: str | None,
    jobs: int,
    finished: bytes | None,
) -> dict[str, bytes] | None:
    """The files of one repository's folder. None if `finished`, its `about.json`, names the same work."""
    workspace, head = open_target(target, clones, fix_pattern, jobs)
    about = {
        "repository": target.name,
        "commit": head,
        "split": target.split,
        "root_commits": git.root_commits(workspace.require_repository(), head),
        "feature_version": FEATURE_VERSION,
        "columns": zlib.crc32(repr(COLUMNS).encode()),
        "sampling": asdict(sampling),
        "fix_pattern": workspace.settings.fix_pattern,
        "extra_fix_pattern": workspace.settings.extra_fix_pattern,
        "fix_rules": FixRules(workspace).stamp,
        "selection": workspace.selection._asdict(),
    }
    if (described := (json.dumps(about, indent=1) + "\n").encode()) == finished:
        return None
    tables = mine_rows(workspace, head, sampling)
    return {f"{name}.csv.xz": _packed(rows, COLUMNS[name]) for name, rows in tables.items() if rows} | {
        ABOUT: described
    }


def finished_about(output: Path, target: Target) -> bytes | None:
    path = output / target.slug / ABOUT
    return path.read_bytes() if path.is_file() else None


def save_mined(output: Path, target: Target, files: Mapping[str, bytes]) -> None:
    folder = output / target.slug
    for stale in (ABOUT, *(f"{name}.csv.xz" for name in COLUMNS)):
        (folder / stale).unlink(missing_ok=True)
    for name in sorted(files, key=lambda name: name == ABOUT):
        write_atomically(folder / name, files[name])


def write_index(output: Path) -> None:
    """A list that `sdp-train mine` takes, to mine the same commits again."""
    abouts = (json.loads(path.read_text()) for path in sorted(output.glob(f"*/{ABOUT}")))
    index = pd.DataFrame(
        [(about["repository"], about["commit"], about.get("split", "train")) for about in abouts],
        columns=["repo", "commit", "split"],
    )
    write_atomically(output / "index.csv", index.to_csv(index=False, lineterminator="\n").encode())


def _table(name: str, abouts: Mapping[Path, Mapping[str, Any]]) -> pd.DataFrame:
    """A column that did not exist when some rows were mined is missing for those rows."""
    parts = [
        pd.read_csv(path).assign(repository=about["repository"])
        for folder, about in abouts.items()
        if (path := folder / f"{name}.csv.xz").is_file()
    ]
    table = pd.concat(parts, ignore_index=True).infer_objects() if parts else pd.DataFrame()
    return table.reindex(columns=list(dict.fromkeys([*table, *COLUMNS.get(name, ()), "repository"])))


def load_mined(output: Path) -> Mined:
    abouts = {path.parent: json.loads(path.read_text()) for path in sorted(output.glob(f"*/{ABOUT}"))}
    if not abouts:
        raise SdpError(f"nothing is mined in {output}: run sdp-train mine")
    if any(about["feature_version"] != FEATURE_VERSION for about in abouts.values()):
        raise SdpError(f"{output} was mined by a newer sdp-hook: upgrade this one")
    stored = {path.name.removesuffix(".csv.xz") for folder in abouts for path in folder.glob("*.csv.xz")}
    return Mined(list(abouts.values()), {name: _table(name, abouts) for name in sorted({*COLUMNS, *stored})})
