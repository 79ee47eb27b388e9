"""Seeded, stratified splits that keep each group of rows on one side."""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Fold = tuple[Indices, Indices]  # training rows, test rows


def can_split(labels: Indices, groups: Indices) -> bool:
    """Whether two sides can each hold both classes."""
    return bool(((_class_counts(labels, groups) > 0).sum(axis=0) >= 2).all())


def hold_out(labels: Indices, groups: Indices | None, share: float, seed: int) -> Fold | None:
    """The rest, and about `share` of the rows; more, if it takes more for the part to be split again.

    None when there are too few rows or groups for both parts to be split again.
    """
    random = np.random.default_rng(seed)
    held = np.zeros(len(labels), dtype=bool)
    if groups is None:
        for label in (0, 1):
            rows = random.permutation(np.flatnonzero(labels == label))
            if len(rows) < 4:
                return None
            held[rows[: np.clip(round(share * len(rows)), 2, len(rows) - 2)]] = True
    else:
        chosen = _choose_groups(_class_counts(labels, groups), share, random)
        held = np.isin(groups, chosen)
        if not can_split(labels[held], groups[held]):
            return None
    return np.flatnonzero(~held), np.flatnonzero(held)


def folds(labels: Indices, groups: Indices | None, count: int, seed: int, repeats: int = 1) -> list[Fold]:
    """Repeated cross-validation, with fewer folds than `count` if there are fewer groups.

    If `can_split`, every training side holds both classes, and with two folds so does every test side.
    """
    random = np.random.default_rng(seed)
    result = []
    for _ in range(repeats):
        if groups is None:
            fold_of = _deal_rows(labels, count, random)
        else:
            fold_of = _deal_groups(_class_counts(labels, groups), count, random)[groups]
        result += [(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in np.unique(fold_of)]
    return result


def _class_counts(labels: Indices, groups: Indices) -> Indices:
    counts = np.zeros((groups.max(initial=0) + 1, 2), dtype=np.intp)
    np.add.at(counts, (groups, labels), 1)
    return counts


def _choose_groups(counts: Indices, share: float, random: np.random.Generator) -> list[int]:
    has_class = counts > 0
    spare = has_class.sum(axis=0) - 2
    wanted = share * counts.sum()
    # A group larger than the whole part is taken only when the small ones do not suffice.
    order = sorted(random.permutation(len(counts)), key=lambda group: max(counts[group].sum(), wanted))
    chosen, size, holders = [], 0, np.zeros(2, dtype=np.intp)
    for group in order:
        brings_closer = size + counts[group].sum() / 2 < wanted
        is_needed = (has_class[group] & (holders < 2)).any()
        if (brings_closer or is_needed) and (holders + has_class[group] <= spare).all():
            chosen.append(int(group))
            size += counts[group].sum()
            holders += has_class[group]
    return chosen


def _deal_rows(labels: Indices, count: int, random: np.random.Generator) -> Indices:
    shuffled = random.permutation(len(labels))
    fold_of = np.empty(len(labels), dtype=np.intp)
    fold_of[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % count
    return fold_of


def _deal_groups(counts: Indices, count: int, random: np.random.Generator) -> Indices:
    """Each group goes to a fold that lacks its classes, or else to the one that has least of them.

    scikit-learn's StratifiedGroupKFold orders groups by size, so its repeats are mostly the same split.
    """
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    loads = np.zeros((count, 2))
    fold_of = np.zeros(len(counts), dtype=np.intp)
    for group in sorted(random.permutation(len(counts)), key=lambda group: not counts[group].all()):
        supplied = ((loads == 0) & (counts[group] > 0)).sum(axis=1)
        fold_of[group] = np.lexsort((loads.sum(axis=1), loads @ shares[group], -supplied))[0]
        loads[fold_of[group]] += shares[group]
    return fold_of
