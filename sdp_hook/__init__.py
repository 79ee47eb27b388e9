"""Tells you which changed files are likely to need a bug fix, and why."""

__version__ = "0.1.0"

# Raise this when a metric or a feature changes its meaning: models trained on the old one are then refused.
FEATURE_VERSION = 1
