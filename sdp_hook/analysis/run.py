"""What one report is made from."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.proposals import Moment
from sdp_hook.features.subjects import FileSubject
from sdp_hook.history.past import Lookup
from sdp_hook.history.tracing import Tracer
from sdp_hook.model.card import Model
from sdp_hook.model.choice import Models
from sdp_hook.report import View
from sdp_hook.sources.workspace import Workspace

if TYPE_CHECKING:
    from sdp_hook.history.lines import FilePast


class Run(NamedTuple):
    """What `api` has settled."""

    workspace: Workspace
    models: Models
    scopes: frozenset[str]
    view: View
    # For each measured file, whether a test ran each line. The reports are read on the first call.
    coverage: Callable[[], Mapping[str, Mapping[int, bool]]] = dict


class Scene(NamedTuple):
    """A run at one moment of a branch's past."""

    run: Run
    moment: Moment
    tracer: Tracer
    lookup: Lookup

    def model(self, subject: str) -> Model:
        return self.run.models.choose(subject, self.lookup.history is not None)

    def pasts(self, files: Sequence[FileSubject | FileEdit]) -> dict[str, "FilePast"]:
        """By each file's present path, the past of its lines as they are in the base."""
        base, commit, now = self.moment
        old_paths = {file.path: file.old_path for file in files if file.old_path}
        found = self.tracer.lines(list(old_paths.values()), base, now, commit)
        return {path: found[old] for path, old in old_paths.items() if old in found}


def scene_at(run: Run, moment: Moment, tracer: Tracer) -> Scene:
    return Scene(run, moment, tracer, tracer.past.after(moment.base, moment.now, moment.commit))
