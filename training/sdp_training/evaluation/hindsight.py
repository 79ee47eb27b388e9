"""What the models would have said in one repository's past, beside what then happened."""

from collections.abc import Mapping, Sequence
from math import floor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdp_hook.features.registry import FROM_HISTORY
from sdp_hook.model.card import Model
from sdp_hook.model.choice import Models
from sdp_training.evaluation.comparison import CHANCE, OWN, SHIPPED, gain_over
from sdp_training.evaluation.ranking import MIN_FIXED, SIZES, Floats, Interval, baselines
from sdp_training.mining.rows import COLUMNS, TABLES
from sdp_training.mining.site import Row


class Hindsight(NamedTuple):
    subject: str
    rows: Sequence[Row]
    columns: Mapping[str, Floats]
    model: str  # OWN or SHIPPED
    levels: NDArray[np.str_]
    scores: Mapping[str, Floats]  # the model's, and then its rivals'
    gains: Mapping[str, Interval]  # in AUC, over chance and the rivals that matter most

    @property
    def risks(self) -> Floats:
        return self.scores[self.model]

    def by_commit(self, values: Floats | NDArray[np.bool_]) -> Floats:
        """The highest value among each commit's files."""
        events, places = np.unique(self.columns["event"], return_inverse=True)
        highest = np.zeros(len(events))
        np.maximum.at(highest, places, values)
        return highest

    @property
    def spoken_share(self) -> float:
        return float(self.by_commit(self.levels == "high").mean())


def can_judge(rows: Sequence[Row]) -> bool:
    return bool(MIN_FIXED <= sum(row["fixed"] for row in rows) <= len(rows) - MIN_FIXED)


def has_history(row: Row) -> bool:
    return not FROM_HISTORY.isdisjoint(row)


def _risks(model: Model, rows: Sequence[Row]) -> list[float]:
    if "time" in model.features:  # Halstead's, where a mined row has its date
        rows = [row | {"time": round(row["effort"] / 18, 3)} for row in rows]
    return model.risks(rows)


def _as_scanned(
    models: Models, subject: str, rows: Sequence[Row], use_history: bool = True
) -> tuple[Floats, NDArray[np.str_]]:
    """Each row's risk and level, from the model that a scan would have chosen for it."""
    with_history = np.array([use_history and has_history(row) for row in rows])
    risks, levels = np.zeros(len(rows)), np.empty(len(rows), "U8")
    for is_known in set(with_history.tolist()):
        model, places = models.choose(subject, is_known), np.flatnonzero(with_history == is_known)
        risks[places] = _risks(model, [rows[place] for place in places.tolist()])
        levels[places] = list(map(model.level, risks[places]))
    return risks, levels


def look_back(models: Models, subject: str, rows: Sequence[Row]) -> Hindsight:
    names = set(COLUMNS[TABLES[subject]]) - {"language"}
    columns = {name: np.array([row.get(name) for row in rows], float) for name in names}
    risks, levels = _as_scanned(models, subject, rows)
    shipped = _as_scanned(Models(), subject, rows)[0] if models.own else risks
    model = SHIPPED if np.array_equal(risks, shipped) else OWN
    scores = {model: risks, SHIPPED: shipped}
    plain, _ = _as_scanned(Models(), subject, rows, use_history=False)
    if not np.array_equal(plain, shipped):
        scores[f"{SHIPPED} without history"] = plain
    scores |= baselines(subject, columns)
    rivals = {name: scores[name] for name in (*SIZES[subject], SHIPPED) if name != model}
    gains = {
        name: gain_over(subject, columns, risks, rival)
        for name, rival in (rivals | {CHANCE: np.zeros(len(rows))}).items()
    }
    return Hindsight(subject, rows, columns, model, levels, scores, gains)


def threshold_for(share: float, risks: Floats) -> float:
    """A short number that as nearly this share of the risks reach as their ties allow."""
    values, counts = np.unique(risks, return_counts=True)
    reaching = counts[::-1].cumsum()[::-1] / len(risks)
    place = int(np.abs(reaching - share).argmin())
    value, below = float(values[place]), float(values[place - 1]) if place else -1.0
    shortened = (floor(value * 10**digits) / 10**digits for digits in range(2, 17))
    return next((short for short in shortened if below < short <= value), value)
