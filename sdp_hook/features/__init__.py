"""Turns a file or a change into numbers, for scanning and for training alike."""
