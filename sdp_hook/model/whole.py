"""How the risks of a change's files add up to one."""

from collections.abc import Sequence
from math import expm1, log1p

from sdp_hook.model.card import Model


def weight_of_others(model: Model) -> float:
    """A card that has no figure of its own takes the files for independent."""
    stored = model.about.get("whole")
    weight = stored.get("weight_of_others") if isinstance(stored, dict) else None
    return weight if isinstance(weight, float) and 0 <= weight <= 1 else 1.0


def whole_risk(risks: Sequence[float], weight: float) -> float:
    """One fix often rewrites several files of a change, so those after the riskiest count for less."""
    if len(risks) < 2:
        return max(risks, default=0.0)
    hazards = sorted(-log1p(-min(risk, 1 - 1e-12)) for risk in risks)
    return -expm1(-hazards[-1] - weight * sum(hazards[:-1]))
