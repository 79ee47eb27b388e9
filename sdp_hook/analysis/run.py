"""What one report is made from."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook.diff.proposals import Moment
from sdp_hook.features.subjects import FileSubject
from sdp_hook.history.past import Lookup, Past
from sdp_hook.model.card import Model
from sdp_hook.model.choice import Models
from sdp_hook.report import View
from sdp_hook.sources.workspace import Workspace

if TYPE_CHECKING:
    from sdp_hook.history.lines import FilePast
    from sdp_hook.sources.coverage.values import ByFile


class Run(NamedTuple):
    """What `api` has settled."""

    workspace: Workspace
    models: Models
    scopes: frozenset[str]
    view: View
    # What each report says of each file. They are read on the first call.
    coverage: Callable[[], "ByFile"] = dict


class Scene(NamedTuple):
    """A run at one moment of a branch's past."""

    run: Run
    moment: Moment
    past: Past
    lookup: Lookup

    def model(self, subject: str) -> Model:
        return self.run.models.choose(subject, self.lookup.history is not None)

    def pasts(self, files: Sequence[FileSubject]) -> dict[str, "FilePast"]:
        """By each file's present path, the past of its lines as they are in the base."""
        old_paths = {file.path: file.old_path for file in files if file.old_path}
        found = self.past.lines(list(old_paths.values()), self.moment)
        return {path: found[old] for path, old in old_paths.items() if old in found}


def scene_at(run: Run, moment: Moment, past: Past) -> Scene:
    return Scene(run, moment, past, past.activity(moment))
