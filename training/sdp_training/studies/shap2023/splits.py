"""The two orders of balancing, selecting and splitting. Nothing else differs between them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

from sdp_training.data.tables import Table, without_duplicates
from sdp_training.learning.balancing import smote
from sdp_training.learning.selection import select_features
from sdp_training.studies.shap2023.settings import SEED, TEST_SHARE, Variant


def split(table: Table, variant: Variant) -> tuple[Table, Table]:
    """Training and test rows. In the published order, both hold synthetic rows."""
    if variant.order == "clean":
        table = without_duplicates(table)
    elif variant.search:
        table = balanced(table)
    training, test = train_test_split(
        np.arange(len(table.labels)), test_size=TEST_SHARE, stratify=table.labels, random_state=SEED
    )
    return with_rows(table, training), with_rows(table, test)


def for_fitting(training: Table, variant: Variant) -> Table:
    """The clean order balances at the last moment, so that no row it is scored on is synthetic."""
    return balanced(training) if variant.order == "clean" and variant.search else training


def chosen_features(table: Table, variant: Variant) -> list[str]:
    if variant.search is None:
        return list(table.features)
    seen = balanced(table if variant.order == "published" else split(table, variant)[0])
    mask = select_features(variant.search, seen.rows, seen.labels, SEED)
    return [feature for feature, kept in zip(table.features, mask, strict=True) if kept]


def balanced(table: Table) -> Table:
    rows, labels = smote(table.rows, table.labels, SEED)
    return replace(table, rows=rows, labels=labels)


def with_rows(table: Table, positions: NDArray[np.intp]) -> Table:
    return replace(table, rows=table.rows[positions], labels=table.labels[positions])


def with_features(table: Table, features: list[str]) -> Table:
    columns = [table.features.index(feature) for feature in features]
    return replace(table, features=tuple(features), rows=table.rows[:, columns])
