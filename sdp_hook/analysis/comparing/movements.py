"""What rose, fell, appeared and went since an earlier commit."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from math import copysign
from posixpath import dirname
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.comparing.counterparts import file_pairs, folder_pairs, function_pairs, renames_since
from sdp_hook.analysis.comparing.why_moved import Scored, reasons_for_moves
from sdp_hook.analysis.run import Run
from sdp_hook.analysis.scanning.scan import Scan, scan_commit, scan_work_tree
from sdp_hook.report import Comparison, Finding, Folder, Movement, Report, ScoredFunction

# Time alone moves every risk a little. Code that did not change must move this far to be listed.
NOTABLE = 0.02
VISIBLE = 0.005  # and code that did, this far
# A folder names this many of its files, if their percentages differ.
FILES_NAMED = 3
ONE_POINT = 0.01

Ranked = Finding | Folder | ScoredFunction
Pair = tuple[Ranked | None, Ranked | None]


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


def _kind(pair: Pair) -> str | None:
    old, new = map(_side, pair)
    if old.figure is None or new.figure is None:
        return "appeared" if new.path else "went"
    if abs(new.figure - old.figure) < (NOTABLE if old.nloc == new.nloc else VISIBLE):
        return None
    return "rose" if new.figure > old.figure else "fell"


def _movement(pair: Pair) -> Movement:
    old, new = map(_side, pair)
    last = new if new.path else old
    names = last.path, old.path or new.path, last.function
    return Movement(*names, old.figure, new.figure, old.nloc, new.nloc, last.line)


def _shift(pair: Pair) -> float:
    old, new = map(_side, pair)
    return (new.figure or 0) - (old.figure or 0)


def _largest_first(pairs: Iterable[Pair]) -> list[Pair]:
    def key(pair: Pair) -> tuple[float, str, int]:
        last = _side(pair[1] or pair[0])
        return -abs(_shift(pair)), last.path, last.line or 0

    return sorted(pairs, key=key)


def _files_behind(folder: Pair, files: Iterable[Pair]) -> list[Pair]:
    """Those that moved a folder most. A file that changed folders went from one and came to the other."""

    def inside(file: Ranked | None, side: Ranked | None) -> Ranked | None:
        return file if file and side and (dirname(file.path) or ".") == side.path else None

    own = ((inside(old, folder[0]), inside(new, folder[1])) for old, new in files)
    sign = copysign(1, _shift(folder))
    return _largest_first(pair for pair in own if sign * _shift(pair) >= ONE_POINT)[:FILES_NAMED]


def _explained(then: Scan, now: Scan, shown: Sequence[Pair], files: Sequence[Pair]) -> list[Movement]:
    if shown and isinstance(shown[0][0] or shown[0][1], Folder):
        behind = [_files_behind(folder, files) for folder in shown]
        moved = iter(_explained(then, now, list(chain.from_iterable(behind)), files))
        return [
            _movement(folder)._replace(files=list(islice(moved, len(own))))
            for folder, own in zip(shown, behind, strict=True)
        ]
    movements = [_movement(pair) for pair in shown]
    both = {
        index: (old, new)
        for index, (old, new) in enumerate(shown)
        if isinstance(old, Scored) and isinstance(new, Scored) and _same_models(then, now)
    }
    for index, (causes, is_fixed) in zip(both, reasons_for_moves(then, now, [*both.values()]), strict=True):
        movements[index] = movements[index]._replace(causes=causes, just_fixed=is_fixed)
    return movements


def _same_models(then: Scan, now: Scan) -> bool:
    return (then.scene.lookup.history is None) == (now.scene.lookup.history is None)


def compare(run: Run, ref: str) -> Report:
    commit, view = git.require_commit(run.workspace.require_repository(), ref), run.view
    renamed, now = renames_since(run.workspace, commit), scan_work_tree(run)
    then = scan_commit(run._replace(view=view._replace(top=0)), commit, renamed)
    files = file_pairs(then.report, now.report, renamed)
    pairs: Sequence[Pair] = files
    if view.by == "function":
        pairs = function_pairs(run.workspace, commit, then.report, now.report, files)
    elif view.by == "folder":
        pairs = folder_pairs(then.report, now.report, files)

    found: dict[str, list[Movement]] = {}
    for kind in ("rose", "fell", "appeared", "went"):
        own = _largest_first(pair for pair in pairs if _kind(pair) == kind)
        shown = _explained(then, now, own[: view.top], files)
        found[kind] = shown + [_movement(pair) for pair in own[len(shown) :]]

    notes = list(now.report.notes)
    if then.files and now.files and not _same_models(then, now):
        notes.append(
            f"Only one side has enough history, so {ref} and the work tree were scored by different models."
        )
    return now.report._replace(comparison=Comparison(ref, commit, **found), notes=notes)
