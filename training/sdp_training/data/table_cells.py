"""What the text in one cell of a table can mean."""

import math
import re

MISSING = frozenset({"", "?", "-", "\N{EN DASH}", "\N{EM DASH}", "na", "n/a", "#n/a", "nan", "null", "none"})
TRUTHS = {
    **dict.fromkeys(("y", "yes", "t", "true", "bug", "buggy", "defective", "faulty"), 1.0),
    **dict.fromkeys(("n", "no", "f", "false", "clean", "non-buggy", "non-defective", "not defective"), 0.0),
}
DECIMAL_MARKS = ".,"
NEUTRAL_GROUPING = " '\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"
NUMBERS = {
    mark: re.compile(
        rf"(?P<sign>[-+\N{{MINUS SIGN}}]?)(?=[{mark}]?\d)"
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?:[{grouping}{NEUTRAL_GROUPING}]\d{{3}})+)"
        rf"(?:[{mark}](?P<fraction>\d*))?(?P<exponent>[eE][-+]?\d+)?(?P<percent>\s?%)?"
    )
    for mark, grouping in (".,", ",.")
}


def name_key(name: str) -> str:
    """A column's name without what people vary: case, spaces and punctuation between words."""
    return re.sub(r"[\s_?:-]", "", name).casefold()


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def as_number(cell: str, decimal_mark: str) -> float | None:
    parts = NUMBERS[decimal_mark].fullmatch(cell)
    if parts is None:
        return None
    whole = re.sub(r"\D", "", parts["whole"])
    size = float(f"0{whole}.{parts['fraction'] or ''}{parts['exponent'] or ''}")
    if not math.isfinite(size):
        return None
    return (size if parts["sign"] in ("", "+") else -size) / (100 if parts["percent"] else 1)


def is_number(cell: str) -> bool:
    return any(as_number(cell, mark) is not None for mark in DECIMAL_MARKS)


def proven_mark(cell: str) -> str | None:
    """The decimal mark that this cell must be using: 1,5 proves the comma, but 1,500 and 15 prove nothing."""
    possible = [mark for mark in DECIMAL_MARKS if NUMBERS[mark].fullmatch(cell)]
    return possible[0] if len(possible) == 1 else None
