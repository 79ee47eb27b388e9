"""A model on disk: a folder with a card (`card.json`) and the forest that it names. Both are plain data."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sdp_hook import FEATURE_VERSION
from sdp_hook.errors import SdpError
from sdp_hook.features.registry import FROM_HISTORY, SUPPLIED
from sdp_hook.model.forest import Forest
from sdp_hook.report import Level
from sdp_hook.support.storage import write_atomically

FORMAT_VERSION = 1
CARD = "card.json"
MAX_FILE_BYTES = 64_000_000
# Rows times trees. Plain Python walks this many in less time than numpy takes to import.
MAX_PLAIN_WALKS = 40_000


class Model(NamedTuple):
    subject: str  # "function", "file", "change" or, with columns that are not our features, "table"
    features: Sequence[str]
    forest: Forest
    typical: Mapping[str, float]
    thresholds: Mapping[str, float]  # the lowest risk that is "elevated", and "high"
    fix_rates: Mapping[str, float]
    languages: Sequence[str]  # those that it was validated on
    about: Mapping[str, Any]  # for people: the data, the protocol and the figures

    @property
    def uses_history(self) -> bool:
        return not FROM_HISTORY.isdisjoint(self.features)

    @property
    def name(self) -> str:
        return self.subject if self.subject == "table" or self.uses_history else f"{self.subject}-no-history"

    @property
    def unsupplied_features(self) -> list[str]:
        """Those that a scan cannot give it."""
        supplied = SUPPLIED.get(self.subject, SUPPLIED["file"])
        return [name for name in self.features if name not in supplied]

    def matrix(self, rows: Iterable[Mapping[str, float]]) -> list[list[float]]:
        return [list(map(row.__getitem__, self.features)) for row in rows]

    def risks(self, rows: Sequence[Mapping[str, float]]) -> list[float]:
        if len(rows) * self.forest.tree_count <= MAX_PLAIN_WALKS:
            log_odds = list(map(self.forest.walk, self.matrix(rows)))
        else:
            log_odds = self.forest.log_odds(self.matrix(rows)).tolist()
        return [1 / (1 + math.exp(min(-odds, 700))) for odds in log_odds]

    def explain(self, rows: Sequence[Mapping[str, float]]) -> tuple[float, list[dict[str, float]]]:
        """The base value, and each row's SHAP contributions. Together they add up to its log-odds."""
        from sdp_hook.model.treeshap import explain

        base_value, contributions = explain(self.forest, self.matrix(rows))
        return base_value, [dict(zip(self.features, row, strict=True)) for row in contributions.tolist()]

    def level(self, risk: float) -> Level:
        if risk >= self.thresholds["high"]:
            return "high"
        return "elevated" if risk >= self.thresholds["elevated"] else "low"


def _digest(forest: bytes) -> str:
    import hashlib  # imported late: a hook with our own models does without

    return hashlib.sha256(forest).hexdigest()


def _forest_name(digest: str) -> str:
    return f"forest-{digest[:12]}.bin"


def save_model(model: Model, folder: Path) -> None:
    """The card is written last and names its forest, so a kill leaves the old model or the new one."""
    forest = model.forest.to_bytes()
    digest = _digest(forest)
    card = {"format_version": FORMAT_VERSION, "feature_version": FEATURE_VERSION, "forest_sha256": digest}
    card |= {name: value for name, value in model._asdict().items() if name != "forest"}
    write_atomically(folder / _forest_name(digest), forest)
    write_atomically(folder / CARD, (json.dumps(card, indent=1, allow_nan=False) + "\n").encode())
    for stale in set(folder.glob(_forest_name("?" * 12))) - {folder / _forest_name(digest)}:
        stale.unlink()


def _read(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path.name} is missing or too large")
    return path.read_bytes()


def _numbers(table: Mapping[str, Any], names: Iterable[str]) -> dict[str, float]:
    numbers = {name: float(table[name]) for name in names}
    if not all(map(math.isfinite, numbers.values())):
        raise ValueError("a number in its card is not finite")
    return numbers


def _from_card(card: Any, folder: Path, is_shipped: bool) -> Model:
    if card["format_version"] > FORMAT_VERSION:
        raise SdpError(f"the model in {folder} has a newer format: upgrade sdp-hook")
    if card["format_version"] != FORMAT_VERSION:
        raise ValueError("unknown format version")
    if card["feature_version"] != FEATURE_VERSION:
        raise SdpError(
            f"the model in {folder} was trained on version {card['feature_version']} of the features, "
            f"and this sdp-hook measures version {FEATURE_VERSION}: train it again"
        )
    content = _read(folder / _forest_name(f"{int(card['forest_sha256'], 16):064x}"))
    if not is_shipped and _digest(content) != card["forest_sha256"]:
        raise ValueError("its forest does not match the card's checksum")
    forest, features = Forest.from_bytes(content), [str(name) for name in card["features"]]
    if forest.feature_count != len(set(features)) or forest.feature_count != len(features):
        raise ValueError("its forest and its card list different features")
    return Model(
        subject=str(card["subject"]),
        features=features,
        forest=forest,
        typical=_numbers(card["typical"], features),
        thresholds=_numbers(card["thresholds"], ("elevated", "high")),
        fix_rates=_numbers(card["fix_rates"], card["fix_rates"]),
        languages=[str(name) for name in card["languages"]],
        about=dict(card["about"]),
    )


def load_model(folder: Path, *, is_shipped: bool = False) -> Model:
    """Ours were checked before they were shipped, and zlib's own checksum finds any later damage."""
    try:
        model = _from_card(json.loads(_read(folder / CARD)), folder, is_shipped)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        fault = f"its card lacks {error}" if isinstance(error, KeyError) else error
        raise SdpError(f"the model in {folder} is damaged ({fault}): restore it or train it again") from error
    if lacking := model.unsupplied_features:
        raise SdpError(
            f"the model in {folder} needs features that sdp-scan cannot supply: {', '.join(lacking)}"
        )
    return model
