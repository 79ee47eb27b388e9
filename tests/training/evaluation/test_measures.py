import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from sdp_training.evaluation import figures, measures, ranking
from sdp_training.models.fitting import even_weights


def test_auc_agrees_with_scikit_learn_under_ties():
    chance = np.random.default_rng(0)
    fixed, scores = chance.random(200) < 0.3, chance.integers(5, size=200)
    assert ranking.area_under_curve(fixed, scores) == pytest.approx(roc_auc_score(fixed, scores))


def test_fixes_met_in_the_first_tenth_of_the_lines():
    rows = pd.DataFrame(
        {"nloc": [10] * 8 + [120], "later_fixes": [3, 0, 1, 1, 1, 1, 0, 0, 3], "event": 0, "repository": "a"}
    )
    rows = rows.assign(fixed=rows.later_fixes.clip(upper=1))
    risks = np.array([0.3, 0.2, *[0.01] * 6, 0.6])
    assert figures.fixes_met(rows, figures.by_effort("function", rows, risks))["a"] == pytest.approx(0.3)
    assert figures.fixes_met(rows, risks)["a"] == pytest.approx(0.3 * 20 / 120)


def test_ties_cannot_flatter_the_top_tenth():
    rows = pd.DataFrame({"fixed": [1] * 10 + [0] * 90})
    assert measures.found_in_top_tenth(rows, np.zeros(100)) == pytest.approx(0.1)


def test_calibration_error():
    assert measures.calibration_error([0, 0, 1, 1], np.array([0.1, 0.1, 0.7, 0.7])) == pytest.approx(0.2)


def test_weights_even_out_base_rates():
    rows = pd.DataFrame(
        {"repository": ["a"] * 1000 + ["b"] * 1000, "fixed": [1] * 50 + [0] * 1650 + [1] * 300}
    )
    weighted = rows.assign(weight=even_weights(rows)).groupby("repository")
    assert [np.average(part.fixed, weights=part.weight) for _, part in weighted] == pytest.approx(
        [0.175] * 2, abs=0.005
    )
