"""Which model scores what: a team's own where it has one that fits, and otherwise ours."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sdp_hook.errors import SdpError
from sdp_hook.model.card import CARD, Model, load_model

# A wheel holds the models inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parents[1]
PRETRAINED = _PACKAGE / "pretrained" if (_PACKAGE / "pretrained").is_dir() else _PACKAGE.parent / "pretrained"


@cache
def shipped_model(name: str) -> Model:
    return load_model(PRETRAINED / name, is_shipped=True)


class Models(NamedTuple):
    folder: Path | None = None
    own: Sequence[Model] = ()
    thresholds: Mapping[str, Mapping[str, float]] = {}  # a team's own levels, by subject

    def choose(self, subject: str, has_history: bool) -> Model:
        model, chosen = self._as_stored(subject, has_history), self.thresholds.get(subject, {})
        if "high" not in chosen and "elevated" not in chosen:
            return model
        high = chosen.get("high", max(model.thresholds["high"], chosen.get("elevated", 0)))
        elevated = chosen.get("elevated", min(model.thresholds["elevated"], high))
        # The card's rates are those of its own levels.
        return model._replace(thresholds={"elevated": elevated, "high": high}, fix_rates={})

    def _as_stored(self, subject: str, has_history: bool) -> Model:
        usable = [m for m in self.own if m.subject == subject and (has_history or not m.uses_history)]
        if usable:
            return max(usable, key=lambda model: model.uses_history)
        return shipped_model(subject if has_history else f"{subject}-no-history")

    def notes_on(self, model: Model) -> list[str]:
        if self.own and not any(model.forest is own.forest for own in self.own):
            return [f"Used the shipped {model.name} model: {self.folder} has none."]
        return []


def cards_in(folder: Path) -> list[Path]:
    """A team's folder holds one model, or a folder for each."""
    return [*folder.glob(CARD), *sorted(folder.glob(f"*/{CARD}"))]


def models_in(folder: Path | None) -> Models:
    if folder is None:
        return Models()
    cards = cards_in(folder)
    if not cards:
        raise SdpError(f"no model in {folder}: expected a {CARD} from sdp-train fit")
    return Models(folder, [load_model(card.parent) for card in cards])
