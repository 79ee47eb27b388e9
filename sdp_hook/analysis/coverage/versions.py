"""The versions of a file that a coverage report may have measured."""

from collections.abc import Collection
from functools import cached_property

from sdp_hook import git
from sdp_hook.analysis.coverage.statements import statements_in
from sdp_hook.errors import Unreadable
from sdp_hook.metrics.measuring import Source, measure_all
from sdp_hook.metrics.values import CodeLine, Measurement
from sdp_hook.sources.work_tree import IN_WORK_TREE, blob_name, read_work_file
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.text import source_text

_QUOTES = ('"', "'", "`")
_STRING_OPENINGS = (*_QUOTES, 'r"', "r'")


class Version:
    """One version of a file. Its code is measured on first use, which the cache usually answers."""

    def __init__(self, workspace: Workspace, path: str, content: bytes) -> None:
        self._workspace, self._content, self.path = workspace, content, path
        self.text = [line.rstrip() for line in source_text(content).removesuffix("\n").split("\n")]

    @cached_property
    def measurement(self) -> Measurement:
        """Empty if we cannot read it."""
        source = Source(self.path, blob_name(self._content), lambda: self._content)
        for attempt in (source, source._replace(vouched_for=True)):  # the first is likely to be cached
            (outcome,) = measure_all([attempt], self._workspace.cache, 1, with_code=True)
            if isinstance(outcome, Measurement):
                return outcome
        return Measurement()

    @cached_property
    def statements(self) -> list[list[CodeLine]]:
        return statements_in(self.measurement, self.text)

    @cached_property
    def code(self) -> Collection[int]:
        """The lines that a tool may take for code, which are more than we measure."""
        lines = list(enumerate(map(str.lstrip, self.text), 1))
        if self.measurement.own_tests or not self.measurement.code:  # the measurement lacks some code
            return {number for number, line in lines if line and not line.startswith(("//", "/*"))}
        # To coverage.py, a string under an attribute is a statement. To us, it is documentation.
        strings = {n for n, line in lines if line.startswith(_STRING_OPENINGS) or line.endswith(_QUOTES)}
        return strings | {line.number for line in self.measurement.code}


def read_version(workspace: Workspace, blobs: git.Blobs | None, path: str, name: str) -> Version | None:
    """`name` is IN_WORK_TREE, or what git calls the blob. None if there is no such file that we can read."""
    try:
        if name == IN_WORK_TREE:
            return Version(workspace, path, read_work_file(workspace.root, path))
        return Version(workspace, path, blobs.read(name)) if blobs else None
    except Unreadable:
        return None
