"""How good a score is, over the data frames of many repositories."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sdp_training.evaluation.ranking import (
    MIN_FIXED,
    RESAMPLES,
    Floats,
    Interval,
    found_within,
    interval,
)

Measure = Callable[[pd.DataFrame, Floats], float]


def found_in_top_tenth(rows: pd.DataFrame, scores: Floats) -> float:
    return found_within(rows.fixed, scores, np.ones(len(rows)), 0.1) / int(rows.fixed.sum())


def by_repository(measure: Measure, rows: pd.DataFrame, scores: Floats) -> "pd.Series[float]":
    parts = {name: (rows.iloc[i], scores[i]) for name, i in rows.groupby("repository").indices.items()}
    judged = {name: part for name, part in parts.items() if MIN_FIXED <= part[0].fixed.sum() < len(part[0])}
    return pd.Series({name: measure(*part) for name, part in judged.items()}, dtype=float)


def mean_over_repositories(values: "pd.Series[float]") -> Interval:
    known = values.dropna().to_numpy()
    return interval(
        known.mean(), np.random.default_rng(0).choice(known, (RESAMPLES, len(known))).mean(axis=1)
    )


def calibration(fixed: ArrayLike, risks: Floats) -> pd.DataFrame:
    """For each tenth of the risk scale: how many rows, their mean risk, and the share later fixed."""
    bins = pd.DataFrame({"fixed": np.asarray(fixed), "risk": risks}).groupby(
        np.minimum(risks * 10, 9).astype(int)
    )
    return bins.agg(rows=("fixed", "size"), risk=("risk", "mean"), fixed=("fixed", "mean"))


def calibration_error(fixed: ArrayLike, risks: Floats) -> float:
    bins = calibration(fixed, risks)
    return float(np.average((bins.risk - bins.fixed).abs(), weights=bins.rows))
