"""Starts measuring a small change before the rest of the analysis is even imported."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from math import ceil

from sdp_hook.git.versions import Versions
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.background import Wait, meanwhile

# A larger change is worth a pool of workers, which share out their files evenly.
MAX_FILES = 30
FILES_PER_PROCESS = 2


def _measure(workspace: Workspace, versions: Sequence[Versions]) -> None:
    from sdp_hook.diff.sides import measure_into_cache

    measure_into_cache(workspace, versions)


def measuring_ahead(workspace: Workspace, versions: Sequence[Versions]) -> AbstractContextManager[Wait]:
    """Gives the way to wait until the measurements are in the cache."""
    judged = [each for each in versions if workspace.selection.admits(each.new.path)]
    is_small = workspace.use_cache and len(judged) <= MAX_FILES
    count = min(ceil(len(judged) / FILES_PER_PROCESS), workspace.jobs) if is_small else 0
    return meanwhile([partial(_measure, workspace, judged[n::count]) for n in range(count)], workspace.jobs)
