"""One repository's past, read once for every kind of row."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.history.log import YEAR
from sdp_hook.history.past import Past
from sdp_hook.history.ticket_note import ticket_notes
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.terminal import note, with_progress
from sdp_training.mining.labels import HORIZON, Steps

Row = dict[str, Any]


@dataclass(frozen=True)
class Sampling:
    years: int = 3  # of changes with a verdict
    changed_files: int = 1_000
    files_per_snapshot: int = 400

    @property
    def snapshots(self) -> int:
        """They are a year apart, and each needs three more years of patches before it."""
        return max(self.years - 1, 2)

    @property
    def functions_per_snapshot(self) -> int:
        return 5 * self.files_per_snapshot


class Site(NamedTuple):
    past: Past
    end: int
    steps: Steps  # the latest landings, from the oldest that gives a row
    fixes: frozenset[str]


def open_site(workspace: Workspace, head: str, sampling: Sampling) -> Site:
    repository = workspace.require_repository()
    end = git.commit_time(repository, head)
    first_change, first_snapshot = end - HORIZON - sampling.years * YEAR, end - sampling.snapshots * HORIZON
    # A snapshot falls on the last commit before its date, which in a quiet project is some time before.
    past = Past(workspace, head, min(first_change, first_snapshot - YEAR))
    if past.is_shallow:
        raise SdpError(f"{workspace.root} is a shallow clone: run git fetch --unshallow there first")
    landings = past.landings
    for advice in ticket_notes(workspace, landings):
        note(advice)
    snapshots = snapshot_indexes(past, end, sampling.snapshots)
    since = min([first_change, *(landings[index].time for index in snapshots)])
    first = next((index for index, landing in enumerate(landings) if landing.time >= since), 0)
    steps = with_progress(
        past.replay(landings[first:]), len(landings) - first, f"{workspace.root.name}: replaying commit"
    )
    replayed = list(steps)
    fixes = past.real_fixes(unit for landing, _ in replayed for unit in landing.units)
    return Site(past, end, replayed, frozenset(fixes))


def snapshot_indexes(past: Past, end: int, count: int) -> list[int]:
    """Newest first. Each snapshot's year of labels ends before the next snapshot is taken."""
    found = []
    for _ in range(count):
        earlier = [
            i for i, landing in enumerate(past.landings) if past.earliest <= landing.time <= end - HORIZON
        ]
        if earlier:
            found.append(earlier[-1])
            end = past.landings[earlier[-1]].time
    return found
