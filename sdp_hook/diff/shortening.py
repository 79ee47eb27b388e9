"""Functions that an edit only takes code from."""

from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.touched import Touched, touched_functions
from sdp_hook.metrics.values import CodeLine


def says_something(line: CodeLine) -> bool:
    """Which of two like brackets a commit wrote is a matter of opinion."""
    return any(map(str.isalnum, line.text)) and line.text not in ("end", "else", "}\telse\t{", "else\t:")


def only_shortened(file: FileEdit) -> list[Touched]:
    if file.old_path is None or all(hunk.added for hunk in file.edit.hunks):
        return []
    touched = touched_functions(file.edit)
    return [
        each for each in touched if each.before and not each.added and any(map(says_something, each.removed))
    ]
