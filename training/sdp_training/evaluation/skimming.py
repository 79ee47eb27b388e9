"""Backtests the verdict `skim` on one repository's commits, beside a plain limit on their size."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sdp_hook.model.choice import Models
from sdp_hook.model.whole import weight_of_others, whole_risk
from sdp_training.evaluation.hindsight import Hindsight, has_history
from sdp_training.evaluation.ranking import MIN_FIXED, Floats, Interval, resampled

Flags = NDArray[np.bool_]

THRESHOLDS = (0.02, 0.04, 0.06, 0.08, 0.12)
# A suggested threshold skims no more than this share of the commits that were later fixed.
TOLERATED_SHARE = 0.05


class Commits(NamedTuple):
    """One value for each commit, in every field."""

    fixed: Flags
    lines_added: Floats
    risks: Floats
    may_skim: Flags  # nothing but its risk could keep it from a skim
    runs_the_same: Flags  # it changes no code, and so needs no threshold

    def skimmed(self, threshold: float) -> Flags:
        """A threshold of 0 gives the default."""
        return self.may_skim & (self.runs_the_same | (self.risks < threshold))

    def size_limit(self, count: int) -> int:
        """The limit on lines added that lets through as nearly this many commits as their ties allow."""
        sizes, counts = np.unique(self.lines_added, return_counts=True)
        return int(sizes[np.abs(counts.cumsum() - count).argmin()])

    def safer_by(self, chosen: Flags, others: Flags) -> Interval:
        """How much less often the chosen commits were fixed than the others."""

        def difference(weights: Floats) -> float:
            if not (weights[chosen].any() and weights[others].any()):
                return 0.0
            own, theirs = (np.average(self.fixed[part], weights=weights[part]) for part in (chosen, others))
            return float(theirs - own)

        return resampled(difference, np.arange(len(self.fixed)))

    def beats_size(self, threshold: float) -> bool:
        """Whether the commits that it skims were clearly fixed less often than as many of the smallest."""
        skimmed = self.skimmed(threshold)
        smallest = self.lines_added <= self.size_limit(int(skimmed.sum()))
        return bool(skimmed.any()) and self.safer_by(skimmed, smallest).low > 0

    def suggested_threshold(self) -> float | None:
        """The highest that skims few of the fixed commits, and that beats a limit on size."""
        allowed = TOLERATED_SHARE * self.fixed.sum()
        tolerated = (t for t in reversed(THRESHOLDS) if self.fixed[self.skimmed(t)].sum() <= allowed)
        return next(filter(self.beats_size, tolerated), None) if self.fixed.sum() >= MIN_FIXED else None


def _each_commit(models: Models, changes: Hindsight) -> Iterator[tuple[bool, int, float, bool, bool]]:
    scored = zip(changes.rows, changes.risks.tolist(), strict=True)
    for _, of_commit in groupby(scored, key=lambda pair: pair[0]["event"]):
        files = list(of_commit)
        rows = [row for row, _ in files]
        model = models.choose("change", has_history(rows[0]))
        edited = [risk for row, risk in files if row["added"] or row["removed"]]
        whole_change = whole_risk(edited, weight_of_others(model))
        is_low = whole_change < model.thresholds["high"] and all(model.level(r) == "low" for _, r in files)
        yield (
            any(row["fixed"] for row in rows),
            sum(row["lines_added"] for row in rows),
            whole_change,
            is_low and bool(rows[0]["may_skim"]),
            not edited,
        )


def commits_of(models: Models, changes: Hindsight) -> Commits:
    return Commits(*map(np.array, zip(*_each_commit(models, changes), strict=True)))
