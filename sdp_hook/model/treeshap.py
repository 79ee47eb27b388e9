"""Exact path-dependent TreeSHAP, in time linear in the size of the forest.

On the path to a leaf, let z be the share of training weight that passes all tests of one feature, and o be 1
if the row passes them and 0 if not. With f(t) = z(1 - t) + ot, the leaf gives that feature

    value * integral from 0 to 1 of (o - z) / f(t) * (the product of f(t) over the path's features) dt.

The integrand is a polynomial, so a few Gauss-Legendre points integrate it exactly. The products are built
from the roots down and summed from the leaves up. When a path tests a feature again, the later branch
replaces the earlier one's factor and takes back its credit.

Rows that pass the same tests of a tree get the same values from it, so each tree visits one row of each kind.
Every sum has a fixed order, so that a row gets the same bits in any batch.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sdp_hook.model.arrays import Floats, Indices, transform
from sdp_hook.model.forest import Forest

Seen = NDArray[np.float32]

_CELLS_AT_ONCE = 100_000  # the nodes and features of the visits that are made together
_MIN_ROWS_TO_SORT = 16  # into kinds; fewer are quicker visited one by one


class _Branches(NamedTuple):
    """Per node, the branch that leads to it. A root's branch lets everything pass."""

    parent: Indices
    tree: Indices
    feature: Indices
    share: Floats  # of the parent's weight
    earlier: Indices  # the nearest branch above that tests the same feature, or a root
    # All the path's tests of the feature so far let `passing` of the weight by: lower < value <= upper.
    passing: Floats
    lower: Seen
    upper: Seen


class _Kinds(NamedTuple):
    tree: int
    examples: Indices  # a row of each kind
    of_rows: Indices


class _Level(NamedTuple):
    """The nodes at one depth, in all the visits."""

    parents: Indices  # per pair of nodes: a position in the level above
    entries: Indices  # in the tables of `_tabulate`
    values: Floats
    cells: Indices  # in the table of visits by features


def explain(forest: Forest, rows: ArrayLike) -> tuple[float, Floats]:
    """The base value, and each raw row's contribution per feature. Together they add up to its log-odds."""
    seen = transform(rows, forest.means)
    branches = _trace_branches(forest)
    costs = np.bincount(branches.tree) + forest.feature_count
    limit = max(_CELLS_AT_ONCE, len(forest.features))  # each batch tabulates the whole forest
    contributions = np.zeros(seen.shape)
    for group in _grouped(_sort_into_kinds(forest, branches, seen), costs, limit):
        counts = [len(kinds.examples) for kinds in group]
        trees = np.repeat([kinds.tree for kinds in group], counts)
        examples = np.concatenate([kinds.examples for kinds in group])
        cuts = 1 + np.flatnonzero(np.diff(costs[trees].cumsum() // (2 * limit)))
        batches = zip(np.split(trees, cuts), np.split(examples, cuts), strict=True)
        table = np.concatenate([_visit(forest, branches, seen, *batch) for batch in batches])
        for kinds, start in zip(group, np.cumsum([0, *counts]), strict=False):
            contributions += table[start:].take(kinds.of_rows, axis=0)
    return _base_value(forest, branches), contributions


def _sort_into_kinds(forest: Forest, branches: _Branches, seen: Seen) -> Iterator[_Kinds]:
    every = np.arange(len(seen))
    if len(seen) < _MIN_ROWS_TO_SORT:
        yield from (_Kinds(tree, every, every) for tree in range(forest.tree_count))
        return
    arrays, columns = forest.arrays, np.ascontiguousarray(seen.T)
    owners = branches.tree[arrays.splits]
    by_tree = np.split(arrays.splits[owners.argsort(kind="stable")], np.bincount(owners).cumsum())
    for tree, splits in enumerate(by_tree[:-1]):
        if len(splits) > 64:
            yield _Kinds(tree, every, every)
            continue
        passed = columns[arrays.feature[splits]] > arrays.threshold[splits, None]
        bits = np.array([1 << bit for bit in range(len(splits))], np.min_scalar_type(2 ** len(splits) - 1))
        keys = np.einsum("t,tr->r", bits, passed.view(np.uint8))
        yield _Kinds(tree, *np.unique(keys, return_index=True, return_inverse=True)[1:])


def _grouped(all_kinds: Iterator[_Kinds], costs: Indices, limit: int) -> Iterator[Sequence[_Kinds]]:
    group, cost = [], 0
    for kinds in all_kinds:
        group.append(kinds)
        cost += len(kinds.examples) * costs[kinds.tree] + len(kinds.of_rows) // 8  # both take memory
        if cost >= limit:
            yield group
            group, cost = [], 0
    if group:
        yield group


def _visit(forest: Forest, branches: _Branches, seen: Seen, trees: Indices, rows: Indices) -> Floats:
    """What each of the trees gives each feature, for the row beside it."""
    levels = list(_descend(forest, branches, seen, trees, rows))
    earned = [np.zeros(len(level.entries)) for level in levels]
    for point, weight in _integration_points((min(forest.depth, forest.feature_count) + 1) // 2):
        factors, credits = _tabulate(branches, point, weight)
        products = [np.ones(len(trees))]
        for level in levels:
            products.append(factors.take(level.entries) * products[-1].take(level.parents).repeat(2))
        splits, sums = np.empty(0, np.intp), np.empty(0)
        for level, product, total in zip(levels[::-1], products[::-1], earned[::-1], strict=False):
            product *= level.values
            product[splits] = sums
            total += product * credits.take(level.entries)
            splits, sums = level.parents, product[::2] + product[1::2]
    table = np.zeros(len(trees) * forest.feature_count)
    for level, total in zip(levels, earned, strict=True):
        np.add.at(table, level.cells, total)
    return table.reshape(-1, forest.feature_count)


def _descend(
    forest: Forest, branches: _Branches, seen: Seen, trees: Indices, rows: Indices
) -> Iterator[_Level]:
    left, nodes, visits = forest.arrays.left, trees, np.arange(len(trees))
    while len(parents := np.flatnonzero(left.take(nodes) != nodes)):
        nodes, visits = left.take(nodes.take(parents)).repeat(2), visits.take(parents).repeat(2)
        nodes[1::2] += 1
        features = branches.feature.take(nodes)
        tested = seen.take(rows.take(visits) * forest.feature_count + features)
        here, before = (
            (branches.lower.take(tests) < tested) & (tested <= branches.upper.take(tests))
            for tests in (nodes, branches.earlier.take(nodes))
        )
        entries = (here.astype(np.intp) + before) * len(left) + nodes
        yield _Level(
            parents, entries, forest.arrays.value.take(nodes), visits * forest.feature_count + features
        )


def _integration_points(count: int) -> Iterator[tuple[float, float]]:
    """Gauss-Legendre points and weights on 0 to 1, without the cost of importing `numpy.polynomial`."""
    order = np.arange(1, count)
    roots, vectors = np.linalg.eigh(np.diag(order / np.sqrt(4.0 * order**2 - 1), -1))
    return zip((roots + 1) / 2, vectors[0] ** 2, strict=True)


def _trace_branches(forest: Forest) -> _Branches:
    count, roots = len(forest.features), forest.tree_count
    parent = np.concatenate([np.arange(roots), forest.arrays.splits.repeat(2)])
    feature = forest.arrays.feature[parent]
    share = np.ones(count)
    share[roots::2] = forest.left_shares
    share[roots + 1 :: 2] -= share[roots::2]
    lower = np.full(count, -np.inf, dtype=np.float32)
    upper = -lower
    upper[roots::2] = lower[roots + 1 :: 2] = forest.thresholds

    earlier = parent.copy()
    searching = np.arange(roots, count)
    while len(searching):
        above = earlier[searching]
        searching = searching[(above >= roots) & (feature[above] != feature[searching])]
        earlier[searching] = parent[earlier[searching]]

    tree, passing = parent.copy(), share.copy()
    for level in forest.levels[1:]:
        tree[level] = tree[parent[level]]
        passing[level] *= passing[earlier[level]]
        lower[level] = np.maximum(lower[level], lower[earlier[level]])
        upper[level] = np.minimum(upper[level], upper[earlier[level]])
    return _Branches(parent, tree, feature, share, earlier, passing, lower, upper)


def _tabulate(branches: _Branches, point: float, weight: float) -> tuple[Floats, Floats]:
    """Each branch's factor and credit at one point, in three blocks: the row failed an earlier test of the
    feature, fails first here, or passes. Nothing is divided by a share, which is zero for an empty leaf."""
    failed = branches.passing * (1 - point)
    passed = failed + point
    passed_before = passed.take(branches.earlier)
    credit = (1 - branches.passing) * weight / passed
    credit_before = credit.take(branches.earlier)
    factors = [branches.share, failed / passed_before, passed / passed_before]
    credits = [np.zeros_like(credit), -weight / (1 - point) - credit_before, credit - credit_before]
    return np.concatenate(factors), np.concatenate(credits)


def _base_value(forest: Forest, branches: _Branches) -> float:
    reach = branches.share.copy()
    for level in forest.levels[1:]:
        reach[level] *= reach[branches.parent[level]]
    return forest.bias + float((reach * forest.arrays.value).sum())
