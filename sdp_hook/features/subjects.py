"""What extractors are handed: one file, one changed file, or one function."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook.diff.changes import Change, FileEdit
from sdp_hook.history.activity import Activity
from sdp_hook.metrics.owners import lines_by_function
from sdp_hook.metrics.values import Function, Measurement

if TYPE_CHECKING:
    from sdp_hook.history.lines import FilePast


class FileSubject(NamedTuple):
    path: str
    old_path: str | None  # its name in the history; None for a file that git has not seen
    measurement: Measurement
    history: Activity | None


class ChangeSubject(NamedTuple):
    file: FileEdit
    change: Change
    history: Activity | None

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
    numbers: Sequence[int]  # its own lines
    file: FileSubject
    of_file: Mapping[str, float]  # the file's history features, if there is history
    past: "FilePast | None"
    file_work: tuple[float, float]  # all the work on the file, and its fixes alone, fading with time

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def measurement(self) -> Function:
        return self.function


def functions_of(file: FileSubject, past: "FilePast | None") -> list[FunctionSubject]:
    functions = file.measurement.functions
    of_file = file.history.of(file.path, file.old_path) if file.history and functions else {}
    work = (past.faded(past.work), past.faded(w for w in past.work if w.is_fix)) if past else (0.0, 0.0)
    return [
        FunctionSubject(function, numbers, file, of_file, past, work)
        for function, numbers in zip(functions, lines_by_function(functions), strict=True)
    ]


Subject = FileSubject | ChangeSubject | FunctionSubject
