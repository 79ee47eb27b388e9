"""Data sets, mining, stacking and the papers' studies. Needs the `train` extra."""

NEEDS_TRAIN_EXTRA = 'needs the train extra: run pip install ".[train]" in a clone of sdp-hook'
