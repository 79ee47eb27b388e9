"""Expands the patterns by which the option, the setting and the Action's input may name reports."""

import os
from collections.abc import Iterable
from pathlib import Path


def _matches(name: Path) -> list[Path]:
    # The part that exists is taken as it is spelled, since a checkout's folder may be called `shop [old]`.
    start = next((part for part in (name, *name.parents) if os.path.lexists(part)), None)
    if start is None or start == name:
        return [name] if start else []
    try:
        return sorted(start.glob(str(name.relative_to(start))))
    except (OSError, ValueError):  # such as `a**b`, which is no pattern
        return []


def find_reports(names: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The files that these names or patterns stand for, and the names that stand for none."""
    matches = {name: _matches(name) for name in names}
    reports = dict.fromkeys(report for found in matches.values() for report in found)
    return list(reports), [name for name, found in matches.items() if not found]
