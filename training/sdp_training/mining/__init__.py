"""Turns a repository's past into labelled rows."""
