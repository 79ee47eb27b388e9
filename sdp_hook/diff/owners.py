"""Moved to `metrics.owners`."""

from sdp_hook.metrics.owners import lines_by_function as lines_by_function
