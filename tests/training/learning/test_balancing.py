import numpy as np
import pytest

from sdp_training.learning.balancing import smote


def imbalanced(positives):
    labels = (np.arange(60) < positives).astype(np.int64)
    return np.random.default_rng(0).random((60, 3)) + 10 * labels[:, None], labels


@pytest.mark.parametrize("positives", [2, 4, 12])
def test_new_rows_lie_among_the_rare_class_and_even_the_classes_out(positives):
    rows, labels = imbalanced(positives)
    all_rows, all_labels = smote(rows, labels, seed=1)
    assert np.bincount(all_labels).tolist() == [60 - positives] * 2
    np.testing.assert_array_equal(all_rows[:60], rows)
    assert (all_rows[60:] >= 10).all()
    np.testing.assert_array_equal(all_rows, smote(rows, labels, seed=1)[0])


@pytest.mark.parametrize("positives", [0, 1])
def test_too_few_positives_change_nothing(positives):
    rows, labels = imbalanced(positives)
    np.testing.assert_array_equal(smote(rows, labels, seed=1)[0], rows)


def test_new_rows_have_gaps_as_their_parents_do():
    rows, labels = imbalanced(10)
    rows[::2, 0] = rows[:, 1] = np.nan
    all_rows, _ = smote(rows, labels, seed=1)
    np.testing.assert_array_equal(all_rows[:60], rows)
    sometimes, always, never = np.isnan(all_rows[60:]).mean(axis=0)
    assert 0.2 < sometimes < 0.8
    assert (always, never) == (1, 0)
