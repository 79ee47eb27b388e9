"""Risks, their reasons and the places to read, for scans and changes alike."""
