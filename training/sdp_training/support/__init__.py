"""Resumable tasks, on this machine or on a cluster."""
