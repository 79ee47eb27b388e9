"""Data sets, mining, stacking and the papers' studies. Needs the `train` extra."""
