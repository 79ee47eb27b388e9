"""What extractors are handed: one file, one changed file, or one function."""

from typing import NamedTuple

from sdp_hook.diff.changes import Change, FileEdit
from sdp_hook.history.activity import History
from sdp_hook.metrics.values import Function, Measurement


class FileSubject(NamedTuple):
    path: str
    old_path: str | None  # its name in the history; None for a file that git has not seen
    measurement: Measurement
    history: History | None


class ChangeSubject(NamedTuple):
    file: FileEdit
    change: Change
    history: History | None

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def old_path(self) -> str | None:
        return self.file.old_path

    @property
    def measurement(self) -> Measurement:
        return self.file.edit.after


class FunctionSubject(NamedTuple):
    function: Function

    @property
    def measurement(self) -> Function:
        return self.function


Subject = FileSubject | ChangeSubject | FunctionSubject
