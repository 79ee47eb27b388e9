"""Functions that an edit takes code from, with nothing in its place."""

import re
from collections.abc import Iterable

from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.touched import Touched, touched_functions
from sdp_hook.metrics.values import CodeLine


def says_something(line: CodeLine) -> bool:
    """Which of two like brackets a commit wrote is a matter of opinion."""
    return any(map(str.isalnum, line.text)) and line.text not in ("end", "else", "}\telse\t{", "else\t:")


def words_in(texts: Iterable[str]) -> set[str]:
    """Of ASCII alone, which reads the same in any encoding."""
    return set(re.findall(r"\w+", " ".join(texts), re.ASCII))


def _deleted(touched: Touched, unreplaced: set[CodeLine]) -> list[CodeLine]:
    """Other edits to the function may stand in for what it lost, if they add lines or take up its words."""
    deleted = [line for line in touched.removed if line in unreplaced and says_something(line)]
    replaced = [line for line in touched.removed if line not in unreplaced]
    lost, old, new = (words_in(line.text for line in lines) for lines in (deleted, replaced, touched.added))
    return deleted if len(touched.added) <= len(replaced) and lost.isdisjoint(new - old) else []


def shortened_in(file: FileEdit) -> list[Touched]:
    """Each with the lines that are simply gone as its `removed`."""
    unreplaced = {line for hunk in file.edit.hunks if not hunk.added for line in hunk.removed}
    if not unreplaced:
        return []
    added = {line.text for line in file.edit.added}
    return [
        each._replace(removed=deleted)
        for each in touched_functions(file.edit)
        if (deleted := _deleted(each, unreplaced)) and not added.issuperset(line.text for line in deleted)
    ]
