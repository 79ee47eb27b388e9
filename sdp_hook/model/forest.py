"""An additive forest as plain arrays: its log-odds is a bias plus one leaf of every tree."""

import struct
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdp_hook.errors import SdpError

LEAF = -1

# A model may come from an untrusted repository, so its size is bounded before anything is built from it.
MAX_FEATURES = 10_000
MAX_NODES = 4_000_000
MAX_DEPTH = 256

_MAGIC = b"sdp-tree"
_HEADER = struct.Struct("<8sIIId")  # magic, features, trees, splits, bias
_ARRAYS = {"means": "<f8", "features": "<i2", "thresholds": "<f4", "left_shares": "<f4", "values": "<f4"}
_MAX_BYTES = _HEADER.size + 8 * (MAX_FEATURES + MAX_NODES)

_ROWS_AT_ONCE = 20_000
_CELLS_AT_ONCE = 100_000  # rows times trees; this many stay in the processor's cache


def transform(rows: ArrayLike, means: NDArray[np.float64]) -> NDArray[np.float32]:
    """What every tree sees, in training and in scoring: gaps filled, then a signed log(1+x), as float32."""
    raw = np.asarray(rows, dtype=np.float64)
    if raw.shape == (0,):
        raw = raw.reshape(0, len(means))
    if raw.ndim != 2 or raw.shape[1] != len(means):
        raise ValueError(f"expected rows of {len(means)} features, got an array of shape {raw.shape}")
    filled = np.nan_to_num(np.where(np.isnan(raw), means, raw))
    return np.ascontiguousarray(np.sign(filled) * np.log1p(np.abs(filled)), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Forest:
    """Nodes are numbered breadth first across all trees, so no child pointers are stored.

    The roots come first, and the children of the k-th split are nodes `tree_count + 2k` and the next one.
    A row goes left when its transformed value is at most the threshold.
    """

    bias: float
    means: NDArray[np.float64]  # per feature: what stands in for a missing value
    features: NDArray[np.int16]  # per node: the feature that it tests, or LEAF
    thresholds: NDArray[np.float32]  # per split
    left_shares: NDArray[np.float32]  # per split: the share of its training weight that went left
    values: NDArray[np.float32]  # per leaf

    def __post_init__(self) -> None:
        for name, dtype in _ARRAYS.items():
            array = getattr(self, name)
            _require(array.ndim == 1 and array.dtype == dtype, f"{name} has the wrong type or shape")
            _require(np.isfinite(array).all(), f"{name} holds a value that is not finite")
        _require(np.isfinite(self.bias), "the bias is not finite")
        _require(0 < self.feature_count <= MAX_FEATURES, f"it needs 1 to {MAX_FEATURES:,} features")
        _require(len(self.features) <= MAX_NODES, f"it has more than {MAX_NODES:,} nodes")
        _require(((self.features >= LEAF) & (self.features < self.feature_count)).all(), "unknown feature")
        _require(((self.left_shares >= 0) & (self.left_shares <= 1)).all(), "a share is outside 0 to 1")
        _require(
            len(self.splits) == len(self.thresholds) == len(self.left_shares)
            and len(self.splits) + self.leaf_count == len(self.features),
            "its arrays differ in length",
        )
        _require((self._left_children > self.splits).all(), "a node descends from itself")
        _require(self.depth <= MAX_DEPTH, f"a tree is deeper than {MAX_DEPTH}")

    @property
    def feature_count(self) -> int:
        return len(self.means)

    @property
    def leaf_count(self) -> int:
        return len(self.values)

    @property
    def tree_count(self) -> int:
        return self.leaf_count - len(self.thresholds)

    @property
    def depth(self) -> int:
        return len(self.levels) - 1

    @cached_property
    def splits(self) -> NDArray[np.intp]:
        """The numbers of the nodes that are not leaves."""
        return np.flatnonzero(self.features != LEAF)

    @cached_property
    def levels(self) -> tuple[slice, ...]:
        """The nodes at each depth, from the roots down."""
        levels = [slice(0, self.tree_count)]
        while (start := levels[-1].stop) < len(self.features) and len(levels) <= MAX_DEPTH + 1:
            levels.append(slice(start, self.tree_count + 2 * int(np.searchsorted(self.splits, start))))
        return tuple(levels)

    @cached_property
    def node_values(self) -> NDArray[np.float64]:
        """Per node: a leaf's value, or zero."""
        values = np.zeros(len(self.features))
        values[self.features == LEAF] = self.values
        return values

    @property
    def _left_children(self) -> NDArray[np.intp]:
        return self.tree_count + 2 * np.arange(len(self.splits))

    def log_odds(self, rows: ArrayLike) -> NDArray[np.float64]:
        """Score raw feature rows. A row's result does not depend on the others, to the last bit."""
        raw = np.asarray(rows, dtype=np.float64)
        # A leaf is its own left child and sends every row left, so all trees can take the same steps.
        left = np.arange(len(self.features))
        left[self.splits] = self._left_children
        thresholds = np.full(len(self.features), np.inf, dtype=np.float32)
        thresholds[self.splits] = self.thresholds
        columns = np.maximum(self.features, 0).astype(np.intp)

        totals = np.full(len(raw), self.bias, dtype=np.float64)
        step = min(_ROWS_AT_ONCE, 1 + _CELLS_AT_ONCE // max(self.tree_count, self.feature_count))
        for start in range(0, len(raw), step):
            chunk = transform(raw[start : start + step], self.means)
            row_starts = np.arange(len(chunk))[:, None] * self.feature_count
            nodes = np.tile(np.arange(self.tree_count), (len(chunk), 1))
            for _ in range(self.depth):
                nodes = left.take(nodes) + (
                    chunk.take(row_starts + columns.take(nodes)) > thresholds.take(nodes)
                )
            if self.tree_count:
                # `sum` may choose its order of addition by the array's shape; `cumsum` cannot.
                totals[start : start + step] += self.node_values.take(nodes).cumsum(axis=1)[:, -1]
        return totals

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(_MAGIC, self.feature_count, self.tree_count, len(self.splits), self.bias)
        return zlib.compress(header + b"".join(getattr(self, name).tobytes() for name in _ARRAYS), level=9)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        content = _inflate(data)
        _require(len(content) >= _HEADER.size and content.startswith(_MAGIC), "it is not a forest")
        _, features, trees, splits, bias = _HEADER.unpack_from(content)
        lengths = (features, trees + 2 * splits, splits, splits, trees + splits)
        arrays = {}
        offset = _HEADER.size
        for (name, dtype), length in zip(_ARRAYS.items(), lengths, strict=True):
            end = offset + length * np.dtype(dtype).itemsize
            _require(end <= len(content), "it is shorter than its header says")
            arrays[name] = np.frombuffer(content[offset:end], dtype)
            offset = end
        _require(offset == len(content), "it is longer than its header says")
        return cls(bias, **arrays)


def _inflate(data: bytes) -> bytes:
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(data, _MAX_BYTES + 1)
    except zlib.error:
        raise _unusable("its bytes are damaged") from None
    _require(len(content) <= _MAX_BYTES, "it is too large")
    _require(inflater.eof and not inflater.unused_data, "it is cut short or has bytes after its end")
    return content


def _require(condition: bool | np.bool_, fault: str) -> None:
    if not condition:
        raise _unusable(fault)


def _unusable(fault: str) -> SdpError:
    return SdpError(f"the model's forest is unusable ({fault}): restore the file or train the model again")
