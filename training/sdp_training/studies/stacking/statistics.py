"""The paper's tests: Shapiro-Wilk, Wilcoxon effect sizes and Scott-Knott ESD."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import stats

from sdp_training.learning.members import Floats

MAGNITUDES = ("negligible", "small", "medium", "large")
_MAGNITUDE_LIMITS = (0.1, 0.3, 0.5)
_NEGLIGIBLE_COHENS_D = 0.2


def normality(scores: Floats) -> float:
    """The p-value of the Shapiro-Wilk test; NaN where the test is undefined."""
    return float(stats.shapiro(scores).pvalue) if len(scores) >= 3 and np.ptp(scores) else math.nan


def signed_rank_effect(first: Floats, second: Floats) -> float:
    """r = Z / sqrt(pairs) of Wilcoxon's test for paired scores; positive when `first` is higher."""
    # Rounding lets equal differences tie, whichever scores they came from.
    differences = np.round(first - second, 12)
    differences = differences[differences != 0]
    if not len(differences):
        return 0.0
    ranks = stats.rankdata(np.abs(differences))
    return float(np.sign(differences) @ ranks / math.sqrt(ranks @ ranks * len(first)))


def rank_sum_effect(first: Floats, second: Floats) -> float:
    """r = Z / sqrt(all scores) of Wilcoxon's test for independent scores; positive when `first` is higher."""
    count = len(first) + len(second)
    ranks = stats.rankdata(np.concatenate([first, second])) - (count + 1) / 2
    variance = ranks @ ranks * len(first) * len(second) / (count * (count - 1))
    return float(ranks[: len(first)].sum() / math.sqrt(variance * count)) if variance else 0.0


def magnitude(effect: float) -> int:
    """An index into MAGNITUDES, by Cohen's thresholds."""
    return bisect_left(_MAGNITUDE_LIMITS, abs(effect))


def cohens_d(first: Floats, second: Floats) -> float:
    difference = float(first.mean() - second.mean())
    squares = len(first) * first.var() + len(second) * second.var()
    if not squares:
        return math.copysign(math.inf, difference) if difference else 0.0
    return difference / math.sqrt(squares / (len(first) + len(second) - 2))


def scott_knott_esd(scores: Mapping[str, Floats]) -> dict[str, int]:
    """Each treatment's rank, from 1 for the group with the highest means.

    As in version 2 of the R package ScottKnottESD: treatments sorted by mean are cut where the sum of squares
    between the two parts is greatest, until Cohen's d between the two ends of each group is negligible.
    """

    def partition(names: Sequence[str]) -> list[Sequence[str]]:
        if abs(cohens_d(scores[names[0]], scores[names[-1]])) < _NEGLIGIBLE_COHENS_D:
            return [names]
        means = np.array([scores[name].mean() for name in names])
        cut = max(range(1, len(names)), key=lambda cut: _squares_between(means[:cut], means[cut:]))
        return partition(names[:cut]) + partition(names[cut:])

    groups = partition(sorted(scores, key=lambda name: -scores[name].mean()))
    return {name: rank for rank, group in enumerate(groups, 1) for name in group}


def double_ranking(rankings: Sequence[Mapping[str, int]]) -> dict[str, int]:
    """Scott-Knott ESD again, on each treatment's ranks over the data sets."""
    return scott_knott_esd(
        {name: -np.array([ranks[name] for ranks in rankings], float) for name in rankings[0]}
    )


def _squares_between(left: Floats, right: Floats) -> float:
    return float(len(left) * len(right) / (len(left) + len(right)) * (left.mean() - right.mean()) ** 2)
