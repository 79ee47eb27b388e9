"""How the risks of a change's files add up to one."""

from collections.abc import Sequence
from math import expm1, isfinite, log1p
from typing import NamedTuple

from sdp_hook.model.card import Model


class Whole(NamedTuple):
    weight_of_others: float
    skim_below: float


def whole_of(model: Model) -> Whole:
    """A card that has no figures of its own takes the files for independent."""
    stored = model.about.get("whole")
    values = [stored.get(name) for name in Whole._fields] if isinstance(stored, dict) else [None]
    numbers = [value for value in values if isinstance(value, float) and isfinite(value) and 0 <= value <= 1]
    return Whole(*numbers) if numbers == values else Whole(1.0, model.thresholds["elevated"] / 4)


def whole_risk(risks: Sequence[float], weight_of_others: float) -> float:
    """One fix often rewrites several files of a change, so those after the riskiest count for less."""
    if len(risks) < 2:
        return max(risks, default=0.0)
    hazards = sorted(-log1p(-min(risk, 1 - 1e-12)) for risk in risks)
    return -expm1(-hazards[-1] - weight_of_others * sum(hazards[:-1]))
