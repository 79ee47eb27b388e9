"""Reading each library's fitted trees into one form, with one rule: left when value <= threshold."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from sdp_training.learning import members


class Split(NamedTuple):
    feature: int
    threshold: float
    left_share: float
    left: "Tree"
    right: "Tree"


Tree = Split | float


def read_trees(name: str, model: Any, weight: float) -> Iterator[Tree]:
    """Trees whose sum is `weight` times the member's raw output, but for a constant."""
    if name in members.BAGGED:
        for tree in model.estimators_:
            yield _sklearn_tree(tree.tree_, tree.tree_.value[:, 0, 1] * weight / len(model.estimators_))
    elif name == "adaboost":
        # A tree's vote counts for one class and against the other, hence the 2.
        says = 2 * weight * model.estimator_weights_ / model.estimator_weights_.sum()
        for tree, say in zip(model.estimators_, says, strict=False):
            yield _sklearn_tree(tree.tree_, np.where(tree.tree_.value[:, 0].argmax(axis=1), say, -say))
    elif name == "gradient_boosting":
        scale = weight * model.learning_rate * members.margin_scale(model)
        for tree in model.estimators_[:, 0]:
            yield _sklearn_tree(tree.tree_, tree.tree_.value[:, 0, 0] * scale)
    elif name == "hist_gradient_boosting":
        yield from (_histogram_tree(tree.nodes, weight) for (tree,) in model._predictors)
    elif name == "xgboost":
        learner = json.loads(model.get_booster().save_raw("json"))["learner"]
        yield from (_xgboost_tree(tree, weight) for tree in learner["gradient_booster"]["model"]["trees"])
    else:
        yield from _catboost_trees(model, weight)


def _split(feature: int, threshold: float, left: tuple[Tree, float], right: tuple[Tree, float]) -> Tree:
    """Join two subtrees, each with its cover. A split between equal leaves changes no score or SHAP value."""
    (left_tree, left_cover), (right_tree, right_cover) = left, right
    if not isinstance(left_tree, Split) and left_tree == right_tree:
        return left_tree
    cover = left_cover + right_cover
    return Split(feature, threshold, left_cover / cover if cover > 0 else 0.5, left_tree, right_tree)


def _linked_tree(*columns: Any) -> Tree:
    features, thresholds, lefts, rights, covers, values = (np.asarray(column).tolist() for column in columns)

    def read(node: int) -> tuple[Tree, float]:
        # The root is nobody's child, so the libraries mark a leaf with 0 or -1.
        if lefts[node] <= 0:
            return values[node], covers[node]
        return _split(features[node], thresholds[node], read(lefts[node]), read(rights[node])), covers[node]

    return read(0)[0]


def _round_down(thresholds: Any) -> Any:
    """The float32 thresholds that part float32 values as these float64 ones do."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


def _sklearn_tree(tree: Any, values: Any) -> Tree:
    children = tree.children_left, tree.children_right
    return _linked_tree(
        tree.feature, _round_down(tree.threshold), *children, tree.weighted_n_node_samples, values
    )


def _histogram_tree(nodes: Any, weight: float) -> Tree:
    thresholds = _round_down(nodes["num_threshold"])
    children = nodes["left"], nodes["right"]
    return _linked_tree(nodes["feature_idx"], thresholds, *children, nodes["count"], nodes["value"] * weight)


def _xgboost_tree(tree: Any, weight: float) -> Tree:
    # XGBoost goes left when value < condition, and keeps a leaf's value in the same array.
    conditions = np.array(tree["split_conditions"], dtype=np.float32)
    thresholds = np.nextafter(conditions, np.float32(-np.inf))
    children = tree["left_children"], tree["right_children"]
    values = conditions.astype(np.float64) * weight
    return _linked_tree(tree["split_indices"], thresholds, *children, tree["sum_hessian"], values)


def _catboost_trees(model: Any, weight: float) -> Iterator[Tree]:
    # Only the saved form gives the thresholds in full.
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save_model(str(path), format="json")
        saved = json.loads(path.read_bytes())
    scale = weight * saved["scale_and_bias"][0]
    for tree in saved.get("oblivious_trees", ()):
        values = np.reshape(tree["leaf_values"], (len(tree["leaf_weights"]), -1)).tolist()
        level: list[tuple[Tree, float]] = [
            (_catboost_margin(value) * scale, cover)
            for value, cover in zip(values, tree["leaf_weights"], strict=True)
        ]
        # The first split is the lowest bit of a leaf's number.
        for split in tree["splits"] or ():
            level = [_catboost_split(split, *level[at : at + 2]) for at in range(0, len(level), 2)]
        yield level[0][0]
    for tree in saved.get("trees", ()):
        yield _catboost_node(tree, scale)[0]


def _catboost_node(node: Any, scale: float) -> tuple[Tree, float]:
    if "split" not in node:
        return _catboost_margin(np.ravel(node["value"]).tolist()) * scale, node["weight"]
    return _catboost_split(
        node["split"], _catboost_node(node["left"], scale), _catboost_node(node["right"], scale)
    )


def _catboost_split(split: Any, left: tuple[Tree, float], right: tuple[Tree, float]) -> tuple[Tree, float]:
    return _split(split["float_feature_index"], split["border"], left, right), left[1] + right[1]


def _catboost_margin(value: Sequence[float]) -> float:
    """The MultiClass loss keeps one value for each class."""
    return float(value[0] if len(value) == 1 else value[1] - value[0])
