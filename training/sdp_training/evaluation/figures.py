"""Each shipped model's figures, from rows scored by models that never saw their repository."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sdp_training.evaluation import measures
from sdp_training.evaluation.measures import (
    LINES,
    Interval,
    auc,
    baselines,
    by_repository,
    mean_over_repositories,
)
from sdp_training.evaluation.validation import MEMBER
from sdp_training.learning.members import Floats


def auc_and_gain(subject: str, rows: pd.DataFrame, scores: Floats) -> tuple[Interval, Interval]:
    """The mean AUC, and its gain over counting lines."""
    own = by_repository(auc, rows, scores)
    lines = by_repository(auc, rows, baselines(subject, rows)[LINES[subject]])
    return mean_over_repositories(own), mean_over_repositories(own - lines)


def best_member(rows: pd.DataFrame) -> str:
    """Chosen with hindsight, which flatters it."""
    members = [column for column in rows if column.startswith(MEMBER)]
    return str(max(members, key=lambda member: by_repository(auc, rows, rows[member].to_numpy()).mean()))


def found_early(subject: str, rows: pd.DataFrame, scores: Floats | None) -> Interval:
    """With no scores: smallest first for files, most lines added first for changes."""
    if subject == "file":
        measure, trivial = measures.found_in_fifth_of_lines, np.ones(len(rows))
    else:
        measure, trivial = measures.found_in_top_tenth, rows.lines_added.to_numpy(float)
    return mean_over_repositories(by_repository(measure, rows, trivial if scores is None else scores))


def flag_rates(subject: str, rows: pd.DataFrame, flagged: "pd.Series[bool]") -> "pd.Series[float]":
    """In each repository: the share of files flagged or, for changes, of commits with a flagged file."""
    if subject == "change":
        return flagged.groupby([rows.repository, rows.event]).any().groupby("repository").mean()
    return flagged.groupby(rows.repository).mean()


def lift(rows: pd.DataFrame, flagged: "pd.Series[bool]") -> Interval:
    """How many times its repository's base rate a flagged row is fixed."""

    def measure(part: pd.DataFrame, flags: Floats) -> float:
        return float(part.fixed[flags > 0].mean() / part.fixed.mean())

    return mean_over_repositories(by_repository(measure, rows, flagged.to_numpy(float)))


def card_figures(subject: str, rows: pd.DataFrame) -> dict[str, Any]:
    own, gain = auc_and_gain(subject, rows, rows.risk.to_numpy())
    figures = {"auc": own, f"auc gain over {LINES[subject]}": gain}
    return {
        "method": "mean over repositories that the model did not see, then its 95% interval",
        **{name: np.round(interval, 4).tolist() for name, interval in figures.items()},
    }


def function_ranking(rows: pd.DataFrame) -> Mapping[str, Mapping[str, "pd.Series[float]"]]:
    """For each repository: how often a fix rewrote the function ranked first, and the AUC within the file."""
    orders = {
        "function model": rows.nasa + rows.nloc * 1e-9,  # as in a report, length breaks ties
        "longest function first": rows.nloc,
        "any function": rows.nloc * 0,
    }
    files = rows.groupby(["repository", "event"])
    found = {}
    for name, scores in orders.items():
        by_file = scores.groupby([rows.repository, rows.event])
        first = rows.fixed.where(scores == by_file.transform("max"))
        count, size = files.fixed.sum(), files.size()
        rank_sum = by_file.rank().where(rows.fixed > 0).groupby([rows.repository, rows.event]).sum()
        per_file = {
            "first": first.groupby([rows.repository, rows.event]).mean(),
            "auc": (rank_sum - count * (count + 1) / 2) / count / (size - count),
        }
        found[name] = {measure: values.groupby("repository").mean() for measure, values in per_file.items()}
    return found
