"""Starts measuring a small change before the rest of the analysis is even imported."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from sdp_hook.git.versions import Versions
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.background import Wait, meanwhile

# A larger change is worth a pool of workers, which share out their files evenly.
MAX_FILES = 30
FILES_PER_PROCESS = 2


def _measure(workspace: Workspace, versions: Sequence[Versions]) -> None:
    from sdp_hook.diff.sides import measure_into_cache

    measure_into_cache(workspace, versions)


@contextmanager
def measuring_ahead(workspace: Workspace, versions: Sequence[Versions]) -> Iterator[Wait]:
    """Gives the way to wait until the measurements are in the cache."""
    judged = [each for each in versions if workspace.selection.admits(each.new.path)]
    count = min(-(-len(judged) // FILES_PER_PROCESS), workspace.jobs)
    waits = [
        meanwhile(partial(_measure, workspace, judged[index::count]), may_fork=workspace.jobs > 1)
        for index in range(count if workspace.use_cache and len(judged) <= MAX_FILES else 0)
    ]

    def wait() -> None:
        while waits:
            waits.pop()()

    try:
        yield wait
    finally:
        wait()
