"""Turning a column of text cells into a feature's numbers or into labels."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sdp_hook.errors import SdpError
from sdp_training.data.table_cells import DECIMAL_MARKS, TRUTHS, as_number, is_missing, is_number, proven_mark


@dataclass(frozen=True)
class Column:
    name: str
    cells: tuple[str, ...]
    lines: tuple[int, ...]

    @cached_property
    def values(self) -> tuple[str, ...]:
        """Each distinct cell that is not missing, in order of appearance."""
        return tuple(cell for cell in dict.fromkeys(self.cells) if not is_missing(cell))

    @cached_property
    def decimal_marks(self) -> Mapping[str, str]:
        """Each decimal mark in use, with the first cell that proves it."""
        return {mark: cell for cell in reversed(self.values) if (mark := proven_mark(cell))}

    def fault(self, cell: str, cause: str) -> SdpError:
        line = self.lines[self.cells.index(cell)]
        return SdpError(f"line {line}, column {self.name}: {cell[:40]!r} {cause}")


def holds_numbers(column: Column) -> bool:
    """Most cells decide: a file may be called 404, and a typo must not pass a metric off as text."""
    if column.values and all(cell.casefold() in TRUTHS for cell in column.values):
        return True
    text = {cell for cell in column.values if not is_number(cell)}
    filled = [cell in text for cell in column.cells if not is_missing(cell)] if text else []
    return bool(column.values) and 2 * sum(filled) <= len(filled)


def feature_values(column: Column, table_marks: str, separator: str) -> NDArray[np.float64]:
    """`table_marks` are the decimal marks that other columns prove; they settle what this one leaves open."""
    if all(cell.casefold() in TRUTHS for cell in column.values):
        numbers = {cell: TRUTHS[cell.casefold()] for cell in column.values}
    else:
        if len(column.decimal_marks) > 1:
            point, comma = (column.decimal_marks[mark] for mark in DECIMAL_MARKS)
            raise column.fault(comma, f"has another decimal mark than {point!r}; use one throughout")
        marks = "".join(column.decimal_marks) or table_marks or DECIMAL_MARKS
        numbers = {cell: number_in(column, cell, marks, separator) for cell in column.values}
    return np.array([numbers.get(cell, math.nan) for cell in column.cells], dtype=np.float64)


def number_in(column: Column, cell: str, marks: str, separator: str) -> float:
    if len(marks) > 1 and separator == "," and "," not in cell:
        marks = "."
    readings = {number for mark in marks if (number := as_number(cell, mark)) is not None}
    if not readings:
        raise column.fault(cell, "is not a number; correct it, empty it, or --ignore the column")
    if len(readings) > 1:
        low, high = sorted(readings)
        raise column.fault(
            cell, f"could be {low:g} or {high:g}; save with commas between cells and no thousands separators"
        )
    return readings.pop()


def label_values(column: Column, positive: str | None) -> NDArray[np.int64]:
    meanings = {cell: meaning(cell) for cell in column.values}
    if positive is None:
        defective = {cell: counts_as_defective(column, cell, meanings) for cell in meanings}
    else:
        defective = equal_to_positive(column, meanings, positive)
    for cell in column.cells:
        if cell not in defective:
            raise column.fault(cell, "is no label; fill it in or remove the row")
    if len(set(defective.values())) == 1:
        share = "every" if any(defective.values()) else "no"
        raise SdpError(f"column {column.name} marks {share} row as defective; check --label and --positive")
    return np.array([defective[cell] for cell in column.cells], dtype=np.int64)


def meaning(cell: str) -> float | str:
    """One value for all spellings of a label, such as Y, yes, 1 and 1,0."""
    number = as_number(cell, proven_mark(cell) or ".")
    return TRUTHS.get(cell.casefold(), cell.casefold()) if number is None else number


def counts_as_defective(column: Column, cell: str, meanings: Mapping[str, float | str]) -> bool:
    count = meanings[cell]
    if isinstance(count, str):
        raise column.fault(cell, "is not yes, no or a count; say which value is defective with --positive")
    # Beside zeros, -1 may well stand for "unknown".
    is_signed_class = count == -1 and set(meanings.values()) <= {-1, 1}
    if not is_signed_class and (count < 0 or not count.is_integer()):
        raise column.fault(cell, "is not a count of defects; correct it or choose another --label")
    return count > 0


def equal_to_positive(column: Column, meanings: Mapping[str, float | str], positive: str) -> dict[str, bool]:
    classes = list(dict.fromkeys(meanings.values()))
    if len(classes) > 2:
        third = next(cell for cell in meanings if meanings[cell] == classes[2])
        raise column.fault(third, "is a third kind of label; --positive needs two, and counts need none")
    return {cell: value == meaning(positive.strip()) for cell, value in meanings.items()}
