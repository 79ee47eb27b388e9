import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from sdp_training.evaluation import ranking


@pytest.mark.parametrize("seed", range(3))
def test_the_interval_is_that_of_drawing_whole_units_again(seed, monkeypatch):
    monkeypatch.setattr(ranking, "RESAMPLES", 100)
    chance = np.random.default_rng(seed)
    fixed, units = chance.random(150) < 0.3, np.arange(150) % 40 * 7
    scores, rival = chance.integers(6, size=150) + 2 * fixed, chance.integers(3, size=150)

    def gain(drawn):
        rows = np.concatenate([np.flatnonzero(units == unit * 7) for unit in drawn])
        return roc_auc_score(fixed[rows], scores[rows]) - roc_auc_score(fixed[rows], rival[rows])

    draws = np.random.default_rng(0)
    ends = np.quantile([gain(draws.integers(40, size=40)) for _ in range(20)], [0.025, 0.975])
    assert ranking.auc_gain(fixed, scores, rival, units) == pytest.approx((gain(range(40)), *ends))


@pytest.mark.parametrize(("fixed", "scores"), [([1, 1], [1, 2]), ([], []), ([0, 1], [1, np.nan])])
def test_there_is_no_auc_without_both_kinds_of_row_and_every_score(fixed, scores):
    assert np.isnan(ranking.area_under_curve(fixed, scores))
