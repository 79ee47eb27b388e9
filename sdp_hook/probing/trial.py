"""One thing to take out."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sdp_hook.probe_report import Gap
from sdp_hook.probing.patches import Edits, File


class Trial(NamedTuple):
    """Its files are made only when its turn comes, since a large change has thousands of trials."""

    gap: Gap  # what to report if no test notices
    tests: Sequence[str]  # the files that are likeliest to notice
    edits: Callable[[], Edits]
    breakages: Callable[[], Iterable[tuple[str, File]]]  # each file that the tests must be shown to load
    new_cases: Sequence[
        tuple[str, Edits]
    ] = ()  # each name, with the edit that makes the case fail if it runs
