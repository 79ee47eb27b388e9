"""How much of the paper's protocol a run follows."""

from collections.abc import Mapping
from dataclasses import dataclass

from sdp_training.learning.members import PAPER_GRIDS, Grid


@dataclass(frozen=True)
class Profile:
    name: str
    summary: str
    grids: Mapping[str, Grid]
    tuning_repeats: int  # of 2-fold cross-validation
    repeats: int  # of the cross-validation that judges the models
    folds: int = 10
    max_rows: int | None = None


def _cheap_part(grid: Grid) -> Grid:
    limits = {"n_estimators": 100, "max_iter": 100, "depth": 5}
    return {
        key: [value for value in values if key not in limits or value <= limits[key]]
        for key, values in grid.items()
    }


PROFILES = {
    "full": Profile(
        "full",
        "the complete protocol: all rows, Table 4's whole grid searched by 5x2-fold cross-validation, "
        "and 10x10-fold evaluation",
        PAPER_GRIDS,
        tuning_repeats=5,
        repeats=10,
    ),
    "quick": Profile(
        "quick",
        "a reduced protocol: a stratified sample of at most 2,000 rows, Table 4 up to 100 trees and without "
        "CatBoost's depth 10, searched by 2x2-fold cross-validation, and one 10-fold evaluation",
        {name: _cheap_part(grid) for name, grid in PAPER_GRIDS.items()},
        tuning_repeats=2,
        repeats=1,
        max_rows=2000,
    ),
}
