"""How good a score is, and the trivial scores that it must beat."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from sdp_training.learning.members import Floats

LINES = {"file": "lines of code", "change": "lines added", "function": "lines of code"}
# With fewer fixed rows than this, one repository's figure is mostly chance.
MIN_FIXED = 5
RESAMPLES = 2_000

Measure = Callable[[pd.DataFrame, Floats], float]


class Interval(NamedTuple):
    """An estimate and its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    def shown(self, style: str = ".3f") -> str:
        return f"{self.value:{style}} ({self.low:{style}} to {self.high:{style}})"


def baselines(subject: str, rows: pd.DataFrame) -> dict[str, Floats]:
    scores = {"lines added": rows.lines_added} if subject == "change" else {}
    scores |= {
        "lines of code": rows.nloc,
        "past fixes": rows.fixes,
        "hotspots (commits x lines)": rows.commits * rows.nloc,
    }
    return {name: np.asarray(score.fillna(0), float) for name, score in scores.items()}


def area_under_curve(fixed: ArrayLike, scores: ArrayLike) -> float:
    positive = np.asarray(fixed, bool)
    count, others = positive.sum(), (~positive).sum()
    if not (count and others):
        return float("nan")
    return float((rankdata(scores)[positive].sum() - count * (count + 1) / 2) / count / others)


def auc(rows: pd.DataFrame, scores: Floats) -> float:
    return area_under_curve(rows.fixed, scores)


def _found_within(fixed: ArrayLike, scores: Floats, costs: ArrayLike, share: float) -> float:
    """Fixed rows reached, best score first, within a share of the whole cost. Ties are read evenly."""
    by_score = (
        pd.DataFrame({"fixed": np.asarray(fixed), "cost": np.asarray(costs)}).groupby(-scores).sum().cumsum()
    )
    return float(np.interp(share * by_score.cost.iloc[-1], [0, *by_score.cost], [0, *by_score.fixed]))


def found_in_top_tenth(rows: pd.DataFrame, scores: Floats) -> float:
    return _found_within(rows.fixed, scores, np.ones(len(rows)), 0.1) / int(rows.fixed.sum())


def found_in_fifth_of_lines(rows: pd.DataFrame, scores: Floats) -> float:
    """In each snapshot, reading by score per line. A constant score reads the smallest files first."""
    fixed, lines = rows.fixed.to_numpy(), rows.nloc.clip(lower=1).to_numpy()
    snapshots = rows.groupby("event").indices.values()
    return sum(_found_within(fixed[i], scores[i] / lines[i], lines[i], 0.2) for i in snapshots) / int(
        fixed.sum()
    )


def by_repository(measure: Measure, rows: pd.DataFrame, scores: Floats) -> "pd.Series[float]":
    parts = {name: (rows.iloc[i], scores[i]) for name, i in rows.groupby("repository").indices.items()}
    judged = {name: part for name, part in parts.items() if MIN_FIXED <= part[0].fixed.sum() < len(part[0])}
    return pd.Series({name: measure(*part) for name, part in judged.items()}, dtype=float)


def _interval(value: float, resampled: Sequence[float] | Floats) -> Interval:
    return Interval(float(value), *map(float, np.nanquantile(resampled, [0.025, 0.975])))


def mean_over_repositories(values: "pd.Series[float]") -> Interval:
    known = values.dropna().to_numpy()
    return _interval(
        known.mean(), np.random.default_rng(0).choice(known, (RESAMPLES, len(known))).mean(axis=1)
    )


def auc_gain(fixed: ArrayLike, scores: Floats, rival: Floats, units: ArrayLike) -> Interval:
    """Within one repository or table. Rows of one unit, such as a commit, are drawn together."""
    labels, chance = np.asarray(fixed), np.random.default_rng(0)
    members = list(pd.Series(labels).groupby(np.asarray(units)).indices.values())

    def gain(drawn: Sequence[int]) -> float:
        rows = np.concatenate([members[unit] for unit in drawn])
        return area_under_curve(labels[rows], scores[rows]) - area_under_curve(labels[rows], rival[rows])

    draws = (chance.integers(len(members), size=len(members)).tolist() for _ in range(RESAMPLES // 5))
    return _interval(gain(range(len(members))), [gain(drawn) for drawn in draws])


def calibration(fixed: ArrayLike, risks: Floats) -> pd.DataFrame:
    """For each tenth of the risk scale: how many rows, their mean risk, and the share later fixed."""
    bins = pd.DataFrame({"fixed": np.asarray(fixed), "risk": risks}).groupby(
        np.minimum(risks * 10, 9).astype(int)
    )
    return bins.agg(rows=("fixed", "size"), risk=("risk", "mean"), fixed=("fixed", "mean"))


def calibration_error(fixed: ArrayLike, risks: Floats) -> float:
    bins = calibration(fixed, risks)
    return float(np.average((bins.risk - bins.fixed).abs(), weights=bins.rows))
