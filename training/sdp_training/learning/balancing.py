"""Evening out the two classes with SMOTE."""

import numpy as np
from imblearn.over_sampling import SMOTE
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer

NEIGHBOURS = 5


def smote(
    rows: NDArray[np.float64], labels: NDArray[np.int64], seed: int
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The given rows, then enough synthetic ones to make the classes equal. Give it training rows only.

    A class of fewer than two rows has nothing to interpolate between, and is left as it is.
    """
    rarer = int(np.bincount(labels, minlength=2).min())
    if rarer < 2:
        return rows, labels
    filled = SimpleImputer(strategy="median", keep_empty_features=True).fit_transform(rows)
    # The gaps are interpolated too, so a new row has those of its nearer parent.
    # If new rows had none, a model would learn that a gap means the commoner class.
    sampler = SMOTE(k_neighbors=min(NEIGHBOURS, rarer - 1), random_state=seed)
    resampled, all_labels = sampler.fit_resample(np.hstack([filled, np.isnan(rows)]), labels)
    values, gaps = np.hsplit(resampled, 2)
    return np.where(gaps > 0.5, np.nan, values), all_labels
