"""Each shipped model's figures, from rows scored by models that never saw their repository."""

from typing import Any

import numpy as np
import pandas as pd

from sdp_hook.formats.views import READING_SHARE
from sdp_hook.report import View
from sdp_training.evaluation.measures import by_repository, mean_over_repositories
from sdp_training.evaluation.ranking import LINES, SIZES, Interval, auc, found_within
from sdp_training.evaluation.validation import MEMBER
from sdp_training.learning.members import Floats
from sdp_training.models.fitting import by_commit

# A value that a team might give `thresholds.skim`.
EXAMPLE_SKIM = 0.04


def lines_of(subject: str, rows: pd.DataFrame) -> Floats:
    return np.asarray(rows[SIZES[subject][LINES[subject]]], float)


def auc_and_gain(subject: str, rows: pd.DataFrame, scores: Floats) -> tuple[Interval, Interval]:
    """The mean AUC, and its gain over counting lines."""
    own = by_repository(auc, rows, scores)
    lines = by_repository(auc, rows, lines_of(subject, rows))
    return mean_over_repositories(own), mean_over_repositories(own - lines)


def best_member(rows: pd.DataFrame) -> str:
    """Chosen with hindsight, which flatters it."""
    members = [column for column in rows if column.startswith(MEMBER)]
    return str(max(members, key=lambda member: by_repository(auc, rows, rows[member].to_numpy()).mean()))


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


def _met(rows: pd.DataFrame, order: Floats) -> float:
    """A fix counts once for each file or function that it edits."""
    fixes, lines = rows.later_fixes.to_numpy(), rows.nloc.to_numpy()
    snapshots = rows.groupby("event").indices.values()
    return sum(found_within(fixes[i], order[i], lines[i], READING_SHARE) for i in snapshots) / int(
        fixes.sum()
    )


def fixes_met(rows: pd.DataFrame, order: Floats) -> "pd.Series[float]":
    """By repository: the share of next year's fixes in the first tenth of the lines, highest first."""
    return by_repository(_met, rows, order)


def by_effort(subject: str, rows: pd.DataFrame, risks: Floats) -> Floats:
    """The order of `--sort effort`."""
    view, pairs = View(sort="effort"), zip(risks.tolist(), rows.nloc.tolist(), strict=True)
    return -np.array([view.rank(risk, lines, None, subject) for risk, lines in pairs])


def most_changed_first(subject: str, rows: pd.DataFrame) -> Floats:
    return np.asarray(rows["file_commits" if subject == "function" else "commits"].fillna(0), float)


def whole_changes(rows: pd.DataFrame) -> pd.DataFrame:
    """Scored commits. In cross-validation, each fold has figures of its own for verdicts."""
    parts = []
    for (weight, high_from), part in rows.groupby(["weight_of_others", "high_from"]):
        commits = by_commit(part, weight)
        is_low = (part.level == "low").groupby([part.repository, part.event]).all().to_numpy()
        may_skim = commits.may_skim != 0
        parts.append(
            commits.assign(
                careful=commits.risk >= high_from,
                skim=may_skim & (commits.added + commits.removed == 0),
                skim_by_threshold=may_skim & is_low & (commits.risk < EXAMPLE_SKIM),
            )
        )
    return pd.concat(parts, ignore_index=True)
