"""Exact path-dependent TreeSHAP, in time linear in the size of the forest.

On the path to a leaf, let z be the share of training weight that passes all tests of one feature, and o be 1
if the row passes them and 0 if not. With f(t) = z(1 - t) + ot, the leaf gives that feature

    value * integral from 0 to 1 of (o - z) / f(t) * (the product of f(t) over the path's features) dt.

The integrand is a polynomial, so a few Gauss-Legendre points integrate it exactly. The products are built
from the roots down and summed from the leaves up. When a path tests a feature again, the later branch
replaces the earlier one's factor and takes back its credit.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdp_hook.model.forest import Forest, transform

Floats = NDArray[np.float64]

_CELLS_AT_ONCE = 1_000_000  # nodes times integration points


@dataclass(frozen=True)
class _Branches:
    """Per node, the branch that leads to it. A root's branch lets everything pass."""

    parent: NDArray[np.intp]
    feature: NDArray[np.intp]
    share: Floats  # of the parent's weight
    earlier: NDArray[np.intp]  # the nearest branch above that tests the same feature, or a root
    # All the path's tests of the feature so far let `passing` of the weight by: lower < value <= upper.
    passing: Floats
    lower: NDArray[np.float32]
    upper: NDArray[np.float32]


def explain(forest: Forest, rows: ArrayLike) -> tuple[float, Floats]:
    """The base value, and each raw row's contribution per feature. Together they add up to its log-odds."""
    seen = transform(rows, forest.means)
    branches = _trace_branches(forest)
    contributions = np.zeros(seen.shape)
    points, weights = _integration_points((min(forest.depth, forest.feature_count) + 1) // 2)
    step = 1 + _CELLS_AT_ONCE // max(len(forest.features), 1)
    for start in range(0, len(points), step):
        factors, credits = _tabulate(branches, points[start : start + step], weights[start : start + step])
        for row, total in zip(seen, contributions, strict=True):
            total += _explain_row(forest, branches, factors, credits, row)
    return _base_value(forest, branches), contributions


def _integration_points(count: int) -> tuple[Floats, Floats]:
    """Gauss-Legendre points and weights on 0 to 1, without the cost of importing `numpy.polynomial`."""
    if not count:
        return np.empty(0), np.empty(0)
    order = np.arange(1, count)
    roots, vectors = np.linalg.eigh(np.diag(order / np.sqrt(4.0 * order**2 - 1), -1))
    return (roots + 1) / 2, vectors[0] ** 2


def _trace_branches(forest: Forest) -> _Branches:
    count, roots = len(forest.features), forest.tree_count
    parent = np.concatenate([np.arange(roots), forest.splits.repeat(2)])
    feature = np.maximum(forest.features[parent], 0).astype(np.intp)
    share = np.ones(count)
    share[roots::2] = forest.left_shares
    share[roots + 1 :: 2] -= forest.left_shares
    lower = np.full(count, -np.inf, dtype=np.float32)
    upper = -lower
    upper[roots::2] = lower[roots + 1 :: 2] = forest.thresholds

    earlier = parent.copy()
    searching = np.arange(roots, count)
    while len(searching):
        above = earlier[searching]
        searching = searching[(above >= roots) & (feature[above] != feature[searching])]
        earlier[searching] = parent[earlier[searching]]

    passing = share.copy()
    for level in forest.levels[1:]:
        passing[level] *= passing[earlier[level]]
        lower[level] = np.maximum(lower[level], lower[earlier[level]])
        upper[level] = np.minimum(upper[level], upper[earlier[level]])
    return _Branches(parent, feature, share, earlier, passing, lower, upper)


def _tabulate(branches: _Branches, points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each branch's factor and credit at each point, in three blocks: the row failed an earlier test of the
    feature, fails first here, or passes. Nothing is divided by a share, which is zero for an empty leaf."""
    failed = branches.passing[:, None] * (1 - points)
    passed = failed + points
    passed_before = passed.take(branches.earlier, axis=0)
    credit = (1 - branches.passing[:, None]) * weights / passed
    credit_before = credit.take(branches.earlier, axis=0)
    factors = [
        np.broadcast_to(branches.share[:, None], failed.shape),
        failed / passed_before,
        passed / passed_before,
    ]
    credits = [np.zeros_like(credit), -weights / (1 - points) - credit_before, credit - credit_before]
    return np.concatenate(factors), np.concatenate(credits)


def _explain_row(
    forest: Forest, branches: _Branches, factors: Floats, credits: Floats, row: NDArray[np.float32]
) -> Floats:
    count = len(forest.features)
    tested = row.take(branches.feature)
    passes = (branches.lower < tested) & (tested <= branches.upper)
    entries = (passes.astype(np.intp) + passes.take(branches.earlier)) * count + np.arange(count)

    products = factors.take(entries, axis=0)
    for level in forest.levels[1:]:
        products[level] *= products.take(branches.parent[level], axis=0)
    products *= forest.node_values[:, None]
    for level in reversed(forest.levels[1:]):
        products[branches.parent[level][::2]] = products[level][::2] + products[level][1::2]
    earned = np.einsum("np,np->n", products, credits.take(entries, axis=0))
    return np.bincount(branches.feature, earned, forest.feature_count).astype(np.float64)


def _base_value(forest: Forest, branches: _Branches) -> float:
    reach = branches.share.copy()
    for level in forest.levels[1:]:
        reach[level] *= reach[branches.parent[level]]
    return forest.bias + float((reach * forest.node_values).sum())
