"""What the study runs: its variants and its two profiles."""

from dataclasses import dataclass
from typing import Literal

from sdp_training.learning.selection import SEARCHES

SEED = 2023
TEST_SHARE = 0.2


@dataclass(frozen=True)
class Variant:
    """With a search comes SMOTE. Without one it is the paper's "Pure" column, which has neither."""

    order: Literal["published", "clean"]
    search: str | None

    @property
    def name(self) -> str:
        if self.search is None:
            return "pure" if self.order == "published" else "clean-pure"
        return f"{self.order}-{self.search}"


VARIANTS = tuple(Variant(order, search) for order in ("published", "clean") for search in (None, *SEARCHES))


@dataclass(frozen=True)
class Profile:
    tree_counts: tuple[int, ...]
    learning_rates: tuple[float, ...]
    losses: tuple[str, ...]
    folds: int
    most_tuning_rows: int | None


PROFILES = {
    # Table 3. scikit-learn has renamed "deviance" to "log_loss", and of SAMME and SAMME.R keeps only SAMME.
    "full": Profile(
        tree_counts=(50, 70, 90, 100, 120, 150, 180, 200),
        learning_rates=(0.001, 0.01, 0.1, 1, 10),
        losses=("log_loss", "exponential"),
        folds=5,
        most_tuning_rows=None,
    ),
    "quick": Profile(
        tree_counts=(50, 70, 90, 100),
        learning_rates=(0.01, 0.1, 1),
        losses=("log_loss",),
        folds=3,
        most_tuning_rows=2000,
    ),
}
