"""An additive forest: its log-odds is a bias plus one leaf of every tree. Loading one needs no numpy."""

import math
import struct
import sys
import zlib
from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Self

from sdp_hook.errors import SdpError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from sdp_hook.model.arrays import Floats, ForestArrays

LEAF = -1

# A model may come from an untrusted repository, so its size is bounded before anything is built from it.
MAX_FEATURES = 10_000
MAX_NODES = 4_000_000
MAX_DEPTH = 256

_MAGIC = b"sdp-tree"
_HEADER = struct.Struct("<8sIIId")  # magic, features, trees, splits, bias
_ARRAYS = {"means": "d", "features": "h", "thresholds": "f", "left_shares": "f", "values": "f"}
_MAX_BYTES = _HEADER.size + 8 * (MAX_FEATURES + MAX_NODES)


class Forest:
    """Nodes are numbered breadth first across all trees, so no child pointers are stored.

    The roots come first, and the children of the k-th split are nodes `tree_count + 2k` and the next one.
    A row goes left when its transformed value is at most the threshold. A forest is never changed.
    """

    def __init__(
        self,
        bias: float,
        means: Iterable[float],  # per feature: what stands in for a missing value
        features: Iterable[int],  # per node: the feature that it tests, or LEAF
        thresholds: Iterable[float],  # per split
        left_shares: Iterable[float],  # per split: the share of its training weight that went left
        values: Iterable[float],  # per leaf
    ) -> None:
        self.bias = float(bias)
        self.means = array("d", means)
        self.features = array("h", features)
        self.thresholds = array("f", thresholds)
        self.left_shares = array("f", left_shares)
        self.values = array("f", values)
        self.feature_count, self.leaf_count = len(self.means), len(self.values)
        self.tree_count = self.leaf_count - len(self.thresholds)
        self._check_values()
        self._splits_before = [0, *accumulate([feature != LEAF for feature in self.features])]
        _require(
            self._splits_before[-1] == len(self.thresholds) == len(self.left_shares)
            and len(self.thresholds) + self.leaf_count == len(self.features),
            "its arrays differ in length",
        )
        self.levels = self._find_levels()
        self.depth = len(self.levels) - 1

    def _check_values(self) -> None:
        _require(math.isfinite(self.bias), "the bias is not finite")
        _require(0 < self.feature_count <= MAX_FEATURES, f"it needs 1 to {MAX_FEATURES:,} features")
        _require(len(self.features) <= MAX_NODES, f"it has more than {MAX_NODES:,} nodes")
        _require(all(map(math.isfinite, self.means)), "means holds a value that is not finite")
        for name in ("thresholds", "left_shares", "values"):  # so few float32 values cannot overflow a sum
            _require(math.isfinite(sum(getattr(self, name))), f"{name} holds a value that is not finite")
        _require(all(LEAF <= used < self.feature_count for used in set(self.features)), "unknown feature")
        shares = self.left_shares or [0]
        _require(min(shares) >= 0 and max(shares) <= 1, "a share is outside 0 to 1")

    def _find_levels(self) -> list[slice]:
        """The nodes at each depth, from the roots down."""
        levels, start, stop = [slice(0, self.tree_count)], 0, self.tree_count
        while stop < len(self.features):
            _require(start < stop, "a node descends from itself")
            _require(len(levels) <= MAX_DEPTH, f"a tree is deeper than {MAX_DEPTH}")
            start, stop = stop, self.tree_count + 2 * self._splits_before[stop]
            levels.append(slice(start, stop))
        return levels

    def with_bias(self, bias: float) -> Self:
        return type(self)(bias, *(getattr(self, name) for name in _ARRAYS))

    def walk(self, row: Sequence[float]) -> float:
        """One raw row's log-odds in plain Python, with the same bits as `log_odds`."""
        filled = (mean if math.isnan(value) else value for value, mean in zip(row, self.means, strict=True))
        seen = array("f", (math.copysign(math.log1p(min(abs(v), sys.float_info.max)), v) for v in filled))
        features, thresholds, splits_before = self.features, self.thresholds, self._splits_before
        roots, values, total = self.tree_count, self.values, 0.0
        for node in range(roots):
            while (feature := features[node]) != LEAF:
                split = splits_before[node]
                node = roots + 2 * split + (seen[feature] > thresholds[split])
            total += values[node - splits_before[node]]
        return self.bias + total

    @cached_property
    def arrays(self) -> "ForestArrays":
        from sdp_hook.model.arrays import arrays_of

        return arrays_of(self)

    def log_odds(self, rows: "ArrayLike") -> "Floats":
        """Score raw rows with numpy. A row's result does not depend on the others, to the last bit."""
        from sdp_hook.model.arrays import log_odds

        return log_odds(self, rows)

    def raw_bytes(self) -> bytes:
        header = _HEADER.pack(_MAGIC, self.feature_count, self.tree_count, len(self.thresholds), self.bias)
        parts = (_little_endian(getattr(self, name)).tobytes() for name in _ARRAYS)
        return header + b"".join(parts)

    def to_bytes(self) -> bytes:
        return zlib.compress(self.raw_bytes(), level=9)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        content = _inflate(data)
        _require(len(content) >= _HEADER.size and content.startswith(_MAGIC), "it is not a forest")
        _, features, trees, splits, bias = _HEADER.unpack_from(content)
        lengths = (features, trees + 2 * splits, splits, splits, trees + splits)
        arrays = {}
        offset = _HEADER.size
        for (name, code), length in zip(_ARRAYS.items(), lengths, strict=True):
            end = offset + length * struct.calcsize(code)
            _require(end <= len(content), "it is shorter than its header says")
            arrays[name] = _little_endian(array(code, content[offset:end]))
            offset = end
        _require(offset == len(content), "it is longer than its header says")
        return cls(bias, **arrays)


def _little_endian(numbers: "array[Any]") -> "array[Any]":
    """From the machine's byte order to the file's, or back."""
    if sys.byteorder == "big":
        numbers = numbers[:]
        numbers.byteswap()
    return numbers


def _inflate(data: bytes) -> bytes:
    inflater = zlib.decompressobj()
    try:
        content = inflater.decompress(data, _MAX_BYTES + 1)
    except zlib.error:
        raise _unusable("its bytes are damaged") from None
    _require(len(content) <= _MAX_BYTES, "it is too large")
    _require(inflater.eof and not inflater.unused_data, "it is cut short or has bytes after its end")
    return content


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise _unusable(fault)


def _unusable(fault: str) -> SdpError:
    return SdpError(f"the model's forest is unusable ({fault}): restore the file or train the model again")
