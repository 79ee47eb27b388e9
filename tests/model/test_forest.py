import math
import struct
import subprocess
import sys
import zlib
from itertools import combinations

import numpy as np
import pytest

from sdp_hook.errors import SdpError
from sdp_hook.model import treeshap
from sdp_hook.model.arrays import transform
from sdp_hook.model.forest import LEAF, MAX_DEPTH, Forest
from sdp_hook.model.treeshap import explain


def forest_of(features, feature_count=4, seed=0):
    random = np.random.default_rng(seed)
    splits = sum(feature != LEAF for feature in features)
    return Forest(
        bias=-1.5,
        means=random.normal(size=feature_count),
        features=np.array(features, np.int16),
        thresholds=random.normal(0, 0.7, splits).astype(np.float32),
        # Shares of 0 and 1 are CatBoost's empty leaves.
        left_shares=random.uniform(-0.2, 1.2, splits).clip(0, 1).astype(np.float32),
        values=random.normal(size=len(features) - splits).astype(np.float32),
    )


def replace(forest, **changes):
    parts = ("bias", "means", "features", "thresholds", "left_shares", "values")
    return Forest(**{name: getattr(forest, name) for name in parts} | changes)


def random_forest(seed, trees=4, depth=6):
    random = np.random.default_rng(seed)
    features, width = [], trees
    for _ in range(depth):
        level = np.where(random.random(width) < 0.75, random.integers(0, 4, width), LEAF)
        features += level.tolist()
        width = 2 * int((level != LEAF).sum())
    return forest_of(features + [LEAF] * width, seed=seed)


def chain(depth, feature_count):
    features = [node for level in range(depth) for node in (level % feature_count, LEAF)]
    return forest_of([features[0], *features[2:], LEAF, LEAF], feature_count)


def random_rows(count, width=4):
    random = np.random.default_rng(1)
    return np.where(random.random((count, width)) < 0.1, np.nan, random.normal(0, 2, (count, width)))


def expectation(forest, row, known):
    """The forest's mean log-odds when only some of a row's features are known, walked node by node."""
    seen = transform([row], forest.means)[0]

    def walk(node):
        split = node - forest.features[:node].count(LEAF)
        feature = forest.features[node]
        if feature == LEAF:
            return float(forest.values[node - split])
        left = forest.tree_count + 2 * split
        if feature in known:
            return walk(left if seen[feature] <= forest.thresholds[split] else left + 1)
        share = float(forest.left_shares[split])
        return share * walk(left) + (1 - share) * walk(left + 1)

    return forest.bias + sum(map(walk, range(forest.tree_count)))


def shapley_values(forest, row):
    count = forest.feature_count
    subsets = [frozenset(subset) for size in range(count + 1) for subset in combinations(range(count), size)]
    worth = {subset: expectation(forest, row, subset) for subset in subsets}
    return [
        sum(
            (worth[subset | {feature}] - worth[subset]) / (count * math.comb(count - 1, len(subset)))
            for subset in subsets
            if feature not in subset
        )
        for feature in range(count)
    ]


def test_transform_fills_gaps_and_keeps_signs():
    seen = transform([[np.nan, -3, 0, np.inf]], np.array([7.0, 0, 0, 0]))
    assert seen.dtype == np.float32
    assert seen[0, :3] == pytest.approx([math.log(8), -math.log(4), 0])
    assert 700 < seen[0, 3] < np.inf


@pytest.mark.parametrize("seed", range(4))
def test_scores_and_contributions_follow_their_definitions(seed):
    forest, rows = random_forest(seed), random_rows(4)
    base_value, contributions = explain(forest, rows)
    assert forest.log_odds(rows) == pytest.approx([expectation(forest, row, range(4)) for row in rows])
    assert base_value == pytest.approx(expectation(forest, rows[0], ()))
    assert contributions == pytest.approx(np.array([shapley_values(forest, row) for row in rows]), abs=1e-10)


def test_a_deep_tree_is_explained_exactly(monkeypatch):
    forest = chain(120, 60)
    forest = replace(
        forest, thresholds=np.add(forest.thresholds, 2), left_shares=np.full(120, 0.98, np.float32)
    )
    rows = random_rows(5, 60)
    base_value, contributions = explain(forest, rows)
    assert base_value + contributions.sum(axis=1) == pytest.approx(forest.log_odds(rows), abs=1e-10)
    monkeypatch.setattr(treeshap, "_CELLS_AT_ONCE", 1000)
    assert np.array_equal(explain(forest, np.tile(rows, (4, 1)))[1], np.tile(contributions, (4, 1)))


@pytest.mark.parametrize("seed", range(10))
def test_the_plain_walk_has_the_bits_of_the_array_one(seed):
    forest, random = random_forest(seed, trees=40), np.random.default_rng(seed)
    # Leaves of very different sizes show any change in the order of addition.
    forest = replace(forest, values=forest.values * 10 ** random.uniform(-9, 9, forest.leaf_count))
    edges = np.float32(forest.thresholds)
    seen = np.float64([*edges, *np.nextafter(edges, 9), *np.nextafter(edges, -9)])
    on_edges = random.choice(np.sign(seen) * np.expm1(np.abs(seen)), (100, 4))
    extremes = random.choice([0, -0.0, 5e-324, 1e308, np.inf, -np.inf, np.nan], (20, 4))
    rows = np.vstack([random_rows(30), on_edges, extremes])
    assert [forest.walk(row) for row in rows.tolist()] == forest.log_odds(rows).tolist()


@pytest.mark.parametrize("splits", [1, 8, 9, 16, 17, 33, 64, 65])
def test_rows_that_differ_in_one_test_are_explained_apart(splits):
    forest = replace(chain(splits, splits), thresholds=[0.5] * splits, left_shares=[0.9] * splits)
    rows = np.tile(np.eye(splits + 1, splits), (8, 1))
    assert np.array_equal(explain(forest, rows)[1][-2:], explain(forest, rows[-2:])[1])
    base_value, contributions = explain(forest, rows)
    assert base_value + contributions.sum(axis=1) == pytest.approx(forest.log_odds(rows))


def test_a_row_gets_the_same_bits_in_any_batch():
    forest, rows = random_forest(0, trees=60), random_rows(4000)
    scores, contributions = forest.log_odds(rows), explain(forest, rows[:300])[1]
    assert np.array_equal(forest.log_odds(np.asfortranarray(rows[::-1])), scores[::-1])
    for index in range(9):
        assert forest.log_odds(rows[[index]])[0] == scores[index]
        assert np.array_equal(explain(forest, rows[[index]])[1][0], contributions[index])


def test_no_rows_and_no_trees():
    assert random_forest(0).log_odds([]).shape == (0,)
    assert explain(random_forest(0), [])[1].shape == (0, 4)
    constant = Forest.from_bytes(forest_of([]).to_bytes())
    base_value, contributions = explain(constant, random_rows(2))
    assert constant.log_odds(random_rows(2)).tolist() == [base_value] * 2 == [-1.5] * 2
    assert not contributions.any()


def test_rows_of_the_wrong_width_are_refused():
    with pytest.raises(ValueError, match="4 features"):
        random_forest(0).log_odds(np.zeros((2, 3)))


def test_bytes_round_trip():
    forest, rows = random_forest(2), random_rows(50)
    loaded = Forest.from_bytes(forest.to_bytes())
    assert loaded.to_bytes() == forest.to_bytes()
    assert np.array_equal(loaded.log_odds(rows), forest.log_odds(rows))


def test_cut_lengthened_and_foreign_bytes_are_refused():
    data = random_forest(0, depth=2).to_bytes()
    content = zlib.decompress(data)
    huge_counts = content[:8] + struct.pack("<III", *[2**32 - 1] * 3) + content[20:]
    inner = [content[:-1], content + b"\0", content[:10], b"x" * 99, huge_counts]
    for damaged in [*(data[:end] for end in range(len(data))), data + b"\0", *map(zlib.compress, inner)]:
        with pytest.raises(SdpError, match="unusable"):
            Forest.from_bytes(damaged)


def test_a_compression_bomb_is_refused():
    with pytest.raises(SdpError, match="too large"):
        Forest.from_bytes(zlib.compress(bytes(40_000_000), level=1))


def test_any_altered_byte_is_refused_or_still_a_sound_forest():
    content, rows, refused = zlib.decompress(random_forest(0, depth=2).to_bytes()), random_rows(2), 0
    for at in range(len(content)):
        for byte in (b"\x00", b"\x7f", b"\xff"):
            try:
                forest = Forest.from_bytes(zlib.compress(content[:at] + byte + content[at + 1 :]))
            except SdpError:
                refused += 1
            else:
                assert np.isfinite(forest.log_odds(rows)).all()
                assert np.isfinite(explain(forest, rows)[1]).all()
    assert refused


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"features": np.array([LEAF, 0, LEAF], np.int16)}, "descends from itself"),
        ({"features": np.array([4, LEAF, LEAF], np.int16)}, "unknown feature"),
        ({"features": np.array([0, 0, LEAF], np.int16)}, "differ in length"),
        ({"values": np.array([np.nan, 0], np.float32)}, "not finite"),
        ({"means": [1, 2, 3, math.inf]}, "not finite"),
        ({"left_shares": np.array([2], np.float32)}, "outside 0 to 1"),
        ({"bias": math.inf}, "not finite"),
    ],
)
def test_unsound_arrays_are_refused(changes, fault):
    with pytest.raises(SdpError, match=fault):
        replace(forest_of([0, LEAF, LEAF]), **changes)


def test_depth_is_bounded():
    assert chain(MAX_DEPTH, 4).depth == MAX_DEPTH
    with pytest.raises(SdpError, match="deeper"):
        chain(MAX_DEPTH + 1, 4)


def test_loading_and_walking_import_no_numpy():
    data = forest_of([0, LEAF, LEAF]).to_bytes()
    program = f"""import sys, sdp_hook.model.forest as f
f.Forest.from_bytes({data}).walk([1] * 4)
print(*sys.modules)"""
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "dataclasses"} & set(modules)


def test_explaining_imports_no_training_library():
    program = "import sys, sdp_hook.model.treeshap; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"sklearn", "scipy", "sdp_training"} & set(modules)
