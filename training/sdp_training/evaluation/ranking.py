"""How well a score ranks rows, and the trivial scores that it must beat. This needs numpy alone."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

# The ways to count a row's lines, and their columns. The first is the stronger, and the one to beat.
# "Lines added" is git's count, which takes in comments, blank lines and reformatting.
SIZES = {
    "change": {"lines of code added": "added", "lines added": "lines_added"},
    "file": {"lines of code": "nloc"},
    "function": {"lines of code": "nloc"},
}
LINES = {subject: next(iter(sizes)) for subject, sizes in SIZES.items()}
# With fewer fixed rows than this, one repository's figure is mostly chance.
MIN_FIXED = 5
RESAMPLES = 2_000


class Columns(Protocol):
    """A data frame, or a dictionary of arrays."""

    def __getitem__(self, name: str, /) -> Any: ...

    def __contains__(self, name: object, /) -> bool: ...


class Interval(NamedTuple):
    """An estimate and its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    def shown(self, style: str = ".3f") -> str:
        return f"{self.value:{style}} ({self.low:{style}} to {self.high:{style}})"


def interval(value: float, draws: ArrayLike) -> Interval:
    return Interval(float(value), *map(float, np.nanquantile(np.asarray(draws), [0.025, 0.975])))


def baselines(subject: str, rows: Columns) -> dict[str, Floats]:
    scores = {name: rows[column] for name, column in SIZES[subject].items()}
    own = "own_" if subject == "function" else ""
    scores |= {
        "lines of code": rows["nloc"],
        "past fixes": rows[f"{own}fixes"],
        "hotspots (commits x lines)": rows[f"{own}commits"] * rows["nloc"],
    }
    return {name: np.nan_to_num(np.asarray(score, float)) for name, score in scores.items()}


def _places(values: ArrayLike) -> NDArray[np.intp]:
    """Each value's index among the distinct ones, lowest first."""
    return np.unique(np.asarray(values), return_inverse=True)[1]


def _weighted_auc(fixed: ArrayLike, scores: ArrayLike) -> Callable[[ArrayLike], float]:
    """Sorts once. A resample is then only how many times each row counts."""
    positive, places = np.asarray(fixed, bool), _places(scores)

    def area(weights: ArrayLike) -> float:
        hits, others = (np.bincount(places, kind * np.asarray(weights)) for kind in (positive, ~positive))
        pairs = hits.sum() * others.sum()
        return float((hits * (others.cumsum() - others / 2)).sum() / pairs) if pairs else float("nan")

    return area


def area_under_curve(fixed: ArrayLike, scores: ArrayLike) -> float:
    return float("nan") if np.isnan(scores).any() else _weighted_auc(fixed, scores)(1)


def auc(rows: Columns, scores: Floats) -> float:
    return area_under_curve(rows["fixed"], scores)


def resampled(measure: Callable[[Floats], float], units: ArrayLike) -> Interval:
    """`measure` is told how many times each row counts. Rows of one unit, such as a commit, go together."""
    unit_of, chance = _places(units), np.random.default_rng(0)
    count = int(unit_of.max()) + 1
    draws = (
        np.bincount(chance.integers(count, size=count), minlength=count)[unit_of].astype(float)
        for _ in range(RESAMPLES // 5)
    )
    return interval(measure(np.ones(len(unit_of))), list(map(measure, draws)))


def auc_gain(fixed: ArrayLike, scores: Floats, rival: Floats, units: ArrayLike) -> Interval:
    """Within one repository or table."""
    own, other = _weighted_auc(fixed, scores), _weighted_auc(fixed, rival)
    return resampled(lambda weights: own(weights) - other(weights), units)


def found_within(fixed: ArrayLike, scores: Floats, costs: ArrayLike, share: float) -> float:
    """Fixed rows reached, best score first, within a share of the whole cost. Ties are read evenly."""
    places = _places(-scores)
    found, spent = (np.bincount(places, np.asarray(each, float)).cumsum() for each in (fixed, costs))
    return float(np.interp(share * spent[-1], np.append(0, spent), np.append(0, found)))
