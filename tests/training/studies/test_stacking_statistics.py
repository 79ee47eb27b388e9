import math

import numpy as np
import pytest
from scipy import stats

from sdp_training.studies.stacking import statistics


def samples(seed):
    """Whole numbers, so that there are ties and equal pairs."""
    random = np.random.default_rng(seed)
    return random.integers(1, 9, 40).astype(float), random.integers(0, 7, 40).astype(float)


def around(mean):
    """Three scores with a standard deviation of 1, so that Cohen's d is the difference of two means."""
    return np.array([mean - 1.0, mean, mean + 1.0])


@pytest.mark.parametrize("seed", range(3))
def test_effect_sizes_agree_with_scipy(seed):
    high, low = samples(seed)
    paired_z = stats.wilcoxon(high, low, method="asymptotic", alternative="greater").zstatistic
    unpaired_z = stats.norm.isf(
        stats.mannwhitneyu(high, low, use_continuity=False, alternative="greater").pvalue
    )
    assert statistics.signed_rank_effect(high, low) == pytest.approx(paired_z / math.sqrt(40))
    assert statistics.signed_rank_effect(low, high) == pytest.approx(-paired_z / math.sqrt(40))
    assert statistics.rank_sum_effect(high, low) == pytest.approx(unpaired_z / math.sqrt(80))
    assert statistics.rank_sum_effect(low, high) == pytest.approx(-unpaired_z / math.sqrt(80))
    assert statistics.cohens_d(high, low) == pytest.approx(
        stats.ttest_ind(high, low).statistic / math.sqrt(20)
    )


def test_equal_scores_have_no_effect():
    same = np.full(10, 0.5)
    assert statistics.signed_rank_effect(same, same) == statistics.rank_sum_effect(same, same) == 0
    assert statistics.scott_knott_esd({"a": same, "b": same}) == {"a": 1, "b": 1}
    assert math.isnan(statistics.normality(same))


def test_normality_tells_a_bell_from_a_skew():
    bell = stats.norm.ppf(np.linspace(0.01, 0.99, 50))
    assert statistics.normality(np.exp(bell)) < 0.01 < 0.9 < statistics.normality(bell)


def test_a_threshold_belongs_to_the_magnitude_below_it():
    assert [statistics.magnitude(effect) for effect in (0.1, 0.11, -0.3, 0.31, 0.5, -0.51)] == [
        0,
        1,
        1,
        2,
        2,
        3,
    ]


def test_scott_knott_cuts_until_each_group_is_negligible():
    # Neighbours from a to d are all under 0.2 apart, but a and d are not; the widest gap parts them.
    means = {"e": 3.0, "c": 4.75, "a": 5.0, "d": 4.7, "b": 4.9, "f": 2.85}
    ranks = statistics.scott_knott_esd({name: around(mean) for name, mean in means.items()})
    assert ranks == {"a": 1, "b": 1, "c": 2, "d": 2, "e": 3, "f": 3}


@pytest.mark.parametrize("seed", range(5))
def test_scott_knott_cuts_where_analysis_of_variance_would(seed):
    inner = np.sort(np.random.default_rng(seed).uniform(0, 0.201, 5))[::-1]
    scores = [around(mean) for mean in (0.201, *inner, 0)]
    cut = max(
        range(1, 7), key=lambda cut: stats.f_oneway(np.ravel(scores[:cut]), np.ravel(scores[cut:])).statistic
    )
    ranks = statistics.scott_knott_esd(dict(zip("abcdefg", scores, strict=True)))
    assert list(ranks.values()) == [1] * cut + [2] * (7 - cut)


def test_the_double_ranking_puts_low_ranks_first():
    rankings = [{"a": 3, "b": 1, "c": 2}, {"a": 3, "b": 2, "c": 1}]
    assert statistics.double_ranking(rankings) == {"b": 1, "c": 1, "a": 2}
    assert statistics.double_ranking(rankings[:1]) == {"b": 1, "c": 2, "a": 3}
