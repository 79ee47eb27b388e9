"""Labelled tables of metrics, read from CSV or ARFF as people really save them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sdp_hook.errors import SdpError
from sdp_hook.support.terminal import note
from sdp_training.data.table_cells import name_key
from sdp_training.data.table_columns import Column, feature_values, holds_numbers, label_values
from sdp_training.data.table_files import Grid, read_grid

LABEL_NAMES = ("defective", "is_defective", "defect", "defects", "bug", "bugs", "bug_count", "buggy", "label")
# Often the name of a Java class or a build target, so these count only when nothing else does.
VAGUE_LABEL_NAMES = ("class", "target")
SUMMARY_WORDS = frozenset({"total", "totals", "grandtotal", "sum", "average", "mean"})


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    features: tuple[str, ...]
    rows: NDArray[np.float64]  # NaN where a value is missing
    labels: NDArray[np.int64]  # 1 for defective, else 0


def read_table(
    path: Path, label: str | None = None, positive: str | None = None, ignore: Iterable[str] = ()
) -> Table:
    """Read a CSV or ARFF file, which may be xz-compressed.

    Without `label`, the label is the one column with a usual name. Without `positive`, it holds yes or no,
    true or false, or a count of defects. Columns of text are left out, with a note.
    """
    try:
        grid = read_grid(path, (label,) if label else LABEL_NAMES + VAGUE_LABEL_NAMES)
        columns = without_ignored(named_columns(grid), ignore)
        label_column = find_label(columns, label)
        labels = label_values(label_column, positive)
        features = feature_columns([column for column in columns if column is not label_column], path)
        marks = "".join({mark for column in features for mark in column.decimal_marks})
        rows = np.column_stack([feature_values(column, marks, grid.separator) for column in features])
        refuse_summary_row(grid, rows)
    except SdpError as error:
        raise SdpError(f"{path}: {error}") from error
    name = path.with_suffix("").stem if path.suffix.lower() == ".xz" else path.stem
    return Table(name, tuple(column.name for column in features), rows, labels)


def without_duplicates(table: Table) -> Table:
    """Merge rows with equal features into the first of them, which is defective if any of them is."""
    # NaN never equals itself, and no table holds an infinity.
    comparable = np.where(np.isnan(table.rows), np.inf, table.rows)
    _, firsts, groups = np.unique(comparable, axis=0, return_index=True, return_inverse=True)
    defective = np.bincount(groups.ravel(), weights=table.labels) > 0
    order = np.argsort(firsts)
    return replace(table, rows=table.rows[firsts[order]], labels=defective[order].astype(np.int64))


def named_columns(grid: Grid) -> list[Column]:
    if not grid.records:
        raise SdpError("there are no rows under the header")
    lines = tuple(record.line for record in grid.records)
    cells = zip(*(record.cells for record in grid.records), strict=True)
    columns = [Column(name, column, lines) for name, column in zip(grid.header, cells, strict=True)]
    # pandas and R write their row numbers in a first column with no name.
    for position, column in enumerate(columns[1:], 2):
        if not column.name and column.values:
            raise replace(column, name=str(position)).fault(column.values[0], "has no name in the header")
    return [column for column in columns if column.name]


def called(columns: Sequence[Column], names: Iterable[str]) -> list[Column]:
    keys = set(map(name_key, names))
    return [column for column in columns if name_key(column.name) in keys]


def listed(columns: Iterable[Column]) -> str:
    return ", ".join(column.name for column in columns)


def without_ignored(columns: Sequence[Column], ignore: Iterable[str]) -> list[Column]:
    ignored = set()
    for name in ignore:
        if not called(columns, [name]):
            raise SdpError(f"there is no column {name} to ignore; the columns are {listed(columns)}")
        ignored.add(name_key(name))
    return [column for column in columns if name_key(column.name) not in ignored]


def find_label(columns: Sequence[Column], label: str | None) -> Column:
    if label:
        found = called(columns, [label])
    else:
        found = called(columns, LABEL_NAMES) or called(columns, VAGUE_LABEL_NAMES)
    if not found:
        raise SdpError(f"no label column was found; choose one of {listed(columns)} with --label")
    if len(found) > 1:
        raise SdpError(f"the label could be any of {listed(found)}; choose with --label, --ignore the rest")
    return found[0]


def feature_columns(columns: Sequence[Column], path: Path) -> list[Column]:
    features: dict[str, Column] = {}
    left_out = []
    for column in columns:
        if not holds_numbers(column):
            left_out.append(column)
        elif features.setdefault(name_key(column.name), column) is not column:
            raise SdpError(f"two columns are called {column.name}; rename one")
    if not features:
        raise SdpError("no column but the label holds numbers")
    if left_out:
        note(f"{path.name}: left out, as text or empty: {listed(left_out)}")
    return list(features.values())


def refuse_summary_row(grid: Grid, rows: NDArray[np.float64]) -> None:
    """A spreadsheet's last line of totals would pass for one huge, defective file."""
    last = grid.records[-1]
    sums = np.nansum(rows[:-1], axis=0)
    adds_up = len(rows) > 3 and sums.any() and np.allclose(np.nan_to_num(rows[-1]), sums)
    if adds_up or name_key(next(filter(None, last.cells))) in SUMMARY_WORDS:
        raise SdpError(f"line {last.line} sums up the other rows; remove it")
