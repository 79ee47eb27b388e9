import numpy as np
import pytest

from sdp_training.learning.selection import (
    ITERATIONS,
    POPULATION,
    SEARCHES,
    correlation_merit,
    select_features,
)

WIDTH = 36
PLANTED = np.arange(WIDTH) % 6 == 0


def planted_table(seed):
    rows = np.random.default_rng(seed).normal(size=(500, WIDTH))
    return rows, (rows[:, PLANTED].sum(axis=1) > 0).astype(np.int64)


def overlap(mask):
    return (mask & PLANTED).sum() / (mask | PLANTED).sum()


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_recovers_planted_features_better_than_as_many_random_subsets(search):
    found, guessed = [], []
    for seed in range(6):
        rows, labels = planted_table(seed)
        subsets = np.random.default_rng(seed).random((POPULATION * ITERATIONS, WIDTH)) < 0.5
        guessed.append(overlap(max(subsets, key=correlation_merit(rows, labels))))
        found.append(overlap(select_features(search, rows, labels, seed)))
    assert np.mean(found) > np.mean(guessed) + 0.1


@pytest.mark.parametrize("search", SEARCHES)
def test_the_seed_decides_the_result(search):
    rows, labels = planted_table(0)
    assert (
        select_features(search, rows, labels, 3).tolist() == select_features(search, rows, labels, 3).tolist()
    )


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("width", [1, 2, 3])
def test_gaps_constants_and_narrow_tables(search, width):
    labels = np.arange(40) % 2
    rows = np.column_stack([labels, np.ones(40), np.full(40, np.nan)])[:, :width]
    rows[:5, 0] = np.nan
    assert select_features(search, rows, labels, 0).tolist() == [True, False, False][:width]


def test_merit_prefers_a_new_signal_to_a_copy():
    first, second = np.random.default_rng(0).normal(size=(2, 300))
    merit = correlation_merit(np.column_stack([first, np.exp(first), second]), first + second > 0)
    assert merit(np.array([True, False, True])) > merit(np.array([True, True, False]))
