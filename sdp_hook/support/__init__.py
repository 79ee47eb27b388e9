"""Plumbing that knows nothing of defects."""
