"""Ranks files, judges changes, and says why and where."""
