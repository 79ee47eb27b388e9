"""Judges a change: its risks, its warnings and its verdict."""
