"""Tests models on rows that they did not learn from, beside the trivial baselines."""
