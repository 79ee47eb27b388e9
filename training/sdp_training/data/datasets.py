"""The two papers' data sets: where each comes from, and how it is read."""

import csv
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sdp_hook.errors import SdpError
from sdp_training.data.tables import Table, read_table, without_duplicates

DEFAULT_DATA_DIR = Path("sdp-work/data")
MANIFEST = Path(__file__).with_name("datasets.csv")


@dataclass(frozen=True)
class DataSet:
    """Both papers have a JM1, a KC1 and a PC5. The stacking paper's lack duplicates, and end in `-merged`."""

    name: str
    paper: str
    path: str  # inside the data folder
    source: str  # OWNER/REPOSITORY/COMMIT/PATH on GitHub
    sha256: str
    label: str
    ignore: tuple[str, ...]
    features: int  # the paper uses this many columns, counted from the left
    paper_rows: int
    paper_defective: int

    @property
    def title(self) -> str:
        """What its paper calls it."""
        return self.name.removesuffix("-merged")

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


@cache
def manifest() -> Mapping[str, DataSet]:
    entries = csv.DictReader(MANIFEST.read_text(encoding="utf-8").splitlines())
    return {
        entry["name"]: DataSet(
            name=entry["name"],
            paper=entry["paper"],
            path=entry["path"],
            source=entry["source"],
            sha256=entry["sha256"],
            label=entry["label"],
            ignore=tuple(entry["ignore"].split()),
            features=int(entry["features"]),
            paper_rows=int(entry["paper_rows"]),
            paper_defective=int(entry["paper_defective"]),
        )
        for entry in entries
    }


def names(paper: str) -> tuple[str, ...]:
    """The names to `load` for "stacking-2022" or "shap-2023"."""
    return tuple(name for name, dataset in manifest().items() if dataset.paper == paper)


def choose(paper: str, wanted: Iterable[str] | None) -> tuple[str, ...]:
    """The names to `load` for those that a user typed, as the paper spells them. None typed means all."""
    known = {manifest()[name].title: name for name in names(paper)}
    spellings = {spelling.casefold(): name for title, name in known.items() for spelling in (title, name)}
    chosen = []
    for typed in wanted or known:
        if typed.strip().casefold() not in spellings:
            raise SdpError(f"{paper} has no data set {typed}; choose from {', '.join(known)}")
        chosen.append(spellings[typed.strip().casefold()])
    return tuple(dict.fromkeys(chosen))


def checked_path(dataset: DataSet, data_dir: Path | None) -> Path:
    path = (data_dir or DEFAULT_DATA_DIR) / dataset.path
    if not path.is_file():
        raise SdpError(f"{path} is missing; run sdp-train data, or point --data-dir at a copy")
    if not dataset.matches(path.read_bytes()):
        raise SdpError(f"{path} does not have the expected SHA-256; run sdp-train data for a fresh copy")
    return path


def load(name: str, data_dir: Path | None) -> Table:
    """The table carries the name that its paper uses."""
    if name not in manifest():
        raise SdpError(f"there is no data set {name}; choose from {', '.join(manifest())}")
    dataset = manifest()[name]
    whole = read_table(checked_path(dataset, data_dir), dataset.label, ignore=dataset.ignore)
    used = slice(dataset.features)
    table = Table(dataset.title, whole.features[used], whole.rows[:, used].copy(), whole.labels)
    return table if dataset.name == dataset.title else without_duplicates(table)
