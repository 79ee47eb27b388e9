"""Folding a fitted stack, members and meta-model alike, into one additive forest."""

from collections.abc import Hashable, Iterable

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sdp_hook.errors import SdpError
from sdp_hook.model.arrays import transform
from sdp_hook.model.forest import LEAF, Forest
from sdp_training.learning import members
from sdp_training.learning.members import Floats
from sdp_training.learning.stack import TunedStack
from sdp_training.learning.trees import Split, Tree, read_trees

_PROBE_ROWS = 64
_TOLERANCE = 1e-4  # in log-odds; XGBoost adds its leaves in float32


def export_forest(stack: TunedStack) -> Forest:
    """A forest with the stack's log-odds, and the weighted sum of its members' SHAP values."""
    check_is_fitted(stack)
    if stack.member_output != "raw":
        raise SdpError('a stack fed probabilities is no sum of trees: fit it with member_output="raw"')
    weights = {name: weight for name, weight in stack.member_weights_.items() if weight}
    trees = (tree for name in weights for tree in read_trees(name, stack.members_[name], weights[name]))
    forest = _lay_out(_merge(trees), stack.means_)

    # The bias is whatever the trees leave over: the intercept, base scores and trees without a split.
    # That it is the same for every row shows that the trees were read rightly.
    rows = _probe_rows(forest)
    seen = transform(rows, stack.means_)
    outputs = (weights[name] * members.raw_output(name, stack.members_[name], seen) for name in weights)
    left_over = stack.intercept_ + sum(outputs) - forest.log_odds(rows)
    if np.ptp(left_over) > _TOLERANCE:
        raise SdpError("the stack is no sum of threshold splits: remove the grid parameter that makes it so")
    return forest.with_bias(float(left_over.mean()))


def _merge(trees: Iterable[Tree]) -> list[Split]:
    """Add up the trees that can be added without changing any SHAP value."""
    merged: dict[Hashable, Split] = {}
    for tree in trees:
        if not isinstance(tree, Split):
            continue
        if isinstance(tree.left, Split) or isinstance(tree.right, Split):
            key = _shape(tree)
        else:
            key = tree.feature, tree.threshold, tree.left < tree.right
        merged[key] = _add(merged[key], tree) if key in merged else tree
    return list(merged.values())


def _shape(tree: Tree) -> Hashable:
    if not isinstance(tree, Split):
        return None
    return tree.feature, tree.threshold, tree.left_share, _shape(tree.left), _shape(tree.right)


def _add(first: Split, second: Split) -> Split:
    share = first.left_share
    if share != second.left_share:
        # Two stumps that step the same way: this share keeps the mean of their sum, and so its SHAP values.
        steps = [_leaf(stump.left) - _leaf(stump.right) for stump in (first, second)]
        share = (share * steps[0] + second.left_share * steps[1]) / sum(steps)
    left, right = (
        _add(one, other) if isinstance(one, Split) and isinstance(other, Split) else _leaf(one) + _leaf(other)
        for one, other in ((first.left, second.left), (first.right, second.right))
    )
    return first._replace(left_share=share, left=left, right=right)


def _leaf(tree: Tree) -> float:
    assert not isinstance(tree, Split)
    return tree


def _lay_out(trees: Iterable[Split], means: Floats) -> Forest:
    nodes: list[Tree] = list(trees)
    for node in nodes:  # The list grows as it is read, which is breadth first.
        if isinstance(node, Split):
            nodes += node.left, node.right
    splits = [node for node in nodes if isinstance(node, Split)]
    return Forest(
        bias=0.0,
        means=means,
        features=np.array([node.feature if isinstance(node, Split) else LEAF for node in nodes], np.int16),
        thresholds=np.array([split.threshold for split in splits], np.float32),
        left_shares=np.array([split.left_share for split in splits], np.float32),
        values=np.array([node for node in nodes if not isinstance(node, Split)], np.float32),
    )


def _probe_rows(forest: Forest) -> Floats:
    """Raw rows whose values lie about the forest's thresholds."""
    random = np.random.default_rng(0)
    seen = random.normal(scale=0.1, size=(_PROBE_ROWS, forest.feature_count))
    for feature in sorted(set(forest.features) - {LEAF}):
        seen[:, feature] += random.choice(forest.arrays.thresholds_of(feature), _PROBE_ROWS)
    return np.asarray(np.sign(seen) * np.expm1(np.abs(seen)))
