"""Tells you which changed files are likely to need a bug fix, and why."""

__version__ = "0.1.0"
