"""The files of a change as it leaves them, each with the past of its lines up to there."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.contents import open_contents
from sdp_hook.analysis.run import Scene
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.matching import matching_lines
from sdp_hook.diff.proposals import Proposal
from sdp_hook.history.lines import FilePast
from sdp_hook.metrics.owners import lines_by_function
from sdp_hook.report import Place


class EndFile(NamedTuple):
    file: FileEdit
    committed_as: str | None  # its path in the last commit
    past: FilePast  # numbered as the change leaves it. What is not committed has none


def end_files(scene: Scene, proposal: Proposal, files: Sequence[FileEdit]) -> dict[str, EndFile]:
    """The scene is that of the change's last commit, which the work tree or the index may have edited."""
    repository, (tip, _, now) = scene.run.workspace.require_repository(), scene.moment
    committed = {entry.path: entry for entry in git.tree_entries(repository, tip)} if tip else {}
    last = {file.path: committed.get(file.path) or committed.get(file.old_path or "") for file in files}
    pasts = scene.past.lines([entry.path for entry in last.values() if entry], scene.moment)
    final, found = {each.new.path: each.new for each in proposal.versions}, {}
    with open_contents(repository) as contents:
        for file in files:
            entry, past = last[file.path], FilePast((), (), {}, now)
            if entry and entry.path in pasts:
                past = pasts[entry.path]
                if entry.blob != final[file.path].blob:
                    old, new = ((contents.of(each) or "").split("\n") for each in (entry, final[file.path]))
                    past = past.renumbered(matching_lines(old, new, replaced=True))
            found[file.path] = EndFile(file, entry and entry.path, past)
    return found


def lines_around(file: FileEdit, place: Place) -> Sequence[int]:
    """Those of the function that holds a place, or else the place's own."""
    functions = file.edit.after.functions
    for function, numbers in zip(functions, lines_by_function(functions), strict=True):
        if function.qualified_name == place.function and function.start <= place.line <= function.end:
            return numbers
    return range(place.line, place.end_line + 2)  # a deletion is marked on the line below it


def writers_of(
    end: EndFile, numbers: Iterable[int], commits: Container[str], first: Container[int] = ()
) -> list[tuple[str, int]]:
    """Which of some commits wrote the added lines among `numbers`, and how many, or else deleted code there.

    Those that wrote most of the `first` lines lead.
    """
    added = {line.number for line in end.file.edit.added}
    lines, leading = Counter[str](), Counter[str]()
    for number in numbers:
        line = end.past.line(number)
        if number in added:
            lines[line.writer] += 1
            leading[line.writer] += number in first
        # What is cut inside code that the change itself wrote was never in the base.
        elif end.file.edit.removed:
            lines.update(dict.fromkeys(line.cuts, 0))
    ranked = sorted(lines, key=lambda commit: (-leading[commit], -lines[commit], commit))
    return [(commit, lines[commit]) for commit in ranked if commit in commits]
