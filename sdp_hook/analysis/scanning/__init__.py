"""Ranks files, functions and folders as they stand."""
