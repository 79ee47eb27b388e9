"""A forest as numpy arrays, which score many rows at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdp_hook.model.forest import LEAF, Forest

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_ROWS_AT_ONCE = 20_000
_CELLS_AT_ONCE = 100_000  # rows times trees; this many stay in the processor's cache


class ForestArrays(NamedTuple):
    """A leaf is its own left child and sends every row left, so all trees can take the same steps."""

    splits: Indices  # the numbers of the nodes that are not leaves
    left: Indices  # this and the rest are per node
    feature: Indices
    threshold: NDArray[np.float32]
    value: Floats  # zero for a split

    def thresholds_of(self, feature: int) -> NDArray[np.float32]:
        return self.threshold[self.splits].compress(self.feature[self.splits] == feature)


def arrays_of(forest: Forest) -> ForestArrays:
    features = np.array(forest.features, np.intp)
    splits = np.flatnonzero(features != LEAF)
    left = np.arange(len(features))
    left[splits] = forest.tree_count + 2 * np.arange(len(splits))
    threshold = np.full(len(features), np.inf, dtype=np.float32)
    threshold[splits] = forest.thresholds
    value = np.zeros(len(features))
    value[features == LEAF] = forest.values
    return ForestArrays(splits, left, np.maximum(features, 0), threshold, value)


def transform(rows: ArrayLike, means: ArrayLike) -> NDArray[np.float32]:
    """What every tree sees, in training and in scoring: gaps filled, then a signed log(1+x), as float32."""
    raw, width = np.asarray(rows, dtype=np.float64), np.size(means)
    if raw.shape == (0,):
        raw = raw.reshape(0, width)
    if raw.ndim != 2 or raw.shape[1] != width:
        raise ValueError(f"expected rows of {width} features, got an array of shape {raw.shape}")
    filled = np.nan_to_num(np.where(np.isnan(raw), means, raw))
    return np.ascontiguousarray(np.sign(filled) * np.log1p(np.abs(filled)), dtype=np.float32)


def log_odds(forest: Forest, rows: ArrayLike) -> Floats:
    raw = np.asarray(rows, dtype=np.float64)
    _, left, feature, threshold, value = forest.arrays
    totals = np.full(len(raw), forest.bias, dtype=np.float64)
    step = min(_ROWS_AT_ONCE, 1 + _CELLS_AT_ONCE // max(forest.tree_count, forest.feature_count))
    for start in range(0, len(raw), step):
        chunk = transform(raw[start : start + step], forest.means)
        row_starts = np.arange(len(chunk))[:, None] * forest.feature_count
        nodes = np.tile(np.arange(forest.tree_count), (len(chunk), 1))
        for _ in range(forest.depth):
            nodes = left.take(nodes) + (chunk.take(row_starts + feature.take(nodes)) > threshold.take(nodes))
        if forest.tree_count:
            # `sum` may choose its order of addition by the array's shape; `cumsum` cannot.
            totals[start : start + step] += value.take(nodes).cumsum(axis=1)[:, -1]
    return totals
