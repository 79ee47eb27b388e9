"""What rose, fell, appeared and went since an earlier commit."""

from collections.abc import Iterable
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.counterparts import file_pairs, folder_pairs, function_pairs, renames_since
from sdp_hook.analysis.run import Run
from sdp_hook.analysis.scanning import scan_commit, scan_work_tree
from sdp_hook.report import Comparison, Finding, Folder, Movement, Report, ScoredFunction

# Time alone moves every risk a little. Code that did not change must move this far to be listed.
NOTABLE = 0.02
VISIBLE = 0.005  # and code that did, this far

Ranked = Finding | Folder | ScoredFunction


class _Side(NamedTuple):
    path: str = ""
    figure: float | None = None
    nloc: int = 0
    function: str | None = None
    line: int | None = None


def _side(item: Ranked | None) -> _Side:
    if isinstance(item, ScoredFunction):
        return _Side(item.path, item.risk, item.metrics.nloc, item.qualified_name, item.start)
    if isinstance(item, Folder):
        return _Side(item.path, item.expected_fixes, item.nloc)
    return _Side(item.path, item.risk, item.metrics.nloc) if item else _Side()


def _kind(old: _Side, new: _Side) -> str | None:
    if old.figure is None or new.figure is None:
        return "appeared" if new.path else "went"
    if abs(new.figure - old.figure) < (NOTABLE if old.nloc == new.nloc else VISIBLE):
        return None
    return "rose" if new.figure > old.figure else "fell"


def _movements(pairs: Iterable[tuple[Ranked | None, Ranked | None]]) -> dict[str, list[Movement]]:
    found: dict[str, list[Movement]] = {"rose": [], "fell": [], "appeared": [], "went": []}
    for old, new in (map(_side, pair) for pair in pairs):
        if kind := _kind(old, new):
            last = new if new.path else old
            names = last.path, old.path or new.path, last.function
            found[kind].append(Movement(*names, old.figure, new.figure, old.nloc, new.nloc, last.line))
    for movements in found.values():
        movements.sort(key=lambda m: (-abs((m.after or 0) - (m.before or 0)), m.path, m.line or 0))
    return found


def compare(run: Run, ref: str) -> Report:
    commit = git.require_commit(run.workspace.require_repository(), ref)
    renamed, now = renames_since(run.workspace, commit), scan_work_tree(run)
    then = scan_commit(run._replace(view=run.view._replace(top=0)), commit, renamed)
    files = file_pairs(then, now, renamed)
    if run.view.by == "function":
        found = _movements(function_pairs(run.workspace, commit, then, now, files))
    else:
        found = _movements(folder_pairs(then, now, files) if run.view.by == "folder" else files)

    notes = list(now.notes)
    if then.files and now.files and (then.history == "full") != (now.history == "full"):
        notes.append(
            f"Only one side has enough history, so {ref} and the work tree were scored by different models."
        )
    return now._replace(comparison=Comparison(ref, commit, **found), notes=notes)
