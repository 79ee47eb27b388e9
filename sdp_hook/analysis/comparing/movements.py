"""What rose, fell, appeared and went since an earlier commit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from math import copysign
from posixpath import dirname
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.comparing.counterparts import file_pairs, folder_pairs, function_pairs, renames_since
from sdp_hook.analysis.comparing.why_moved import Scored, is_edited, reasons_for_moves
from sdp_hook.analysis.run import Run
from sdp_hook.analysis.scanning.scan import Scan, scan_commit, scan_work_tree
from sdp_hook.report import Comparison, Driver, Finding, Folder, Movement, Report, ScoredFunction
from sdp_hook.support.wording import percent

# Time alone moves every risk a little. Code that did not change must move this far to be listed.
NOTABLE = 0.02
VISIBLE = 0.01  # and code that did, this far, which its figures then show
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
    if not isinstance(pair[0], Folder) and percent(old.figure) == percent(new.figure):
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


def _scored_movements(then: Scan, now: Scan, pairs: Sequence[Pair], top: int | None) -> list[Movement]:
    """Of files or functions. Causes cost much, so code that was not edited has them only within the `top`."""
    movements = [_movement(pair) for pair in pairs]
    both = {
        i: (old, new)
        for i, (old, new) in enumerate(pairs)
        if isinstance(old, Scored) and isinstance(new, Scored)
    }
    unedited = [index for index, pair in both.items() if not is_edited(then, now, *pair)]
    if _same_models(then, now):
        wanted = sorted(both.keys() - set(unedited[len(unedited) if top is None else top :]))
        reasons = reasons_for_moves(then, now, [both[index] for index in wanted])
        for index, why in zip(wanted, reasons, strict=True):
            movements[index] = movements[index]._replace(**why._asdict())
    for index in unedited:
        movements[index] = movements[index]._replace(driver=_unedited(_shift(pairs[index])))
    return movements


def _unedited(shift: float) -> Driver:
    return "surroundings" if shift > 0 else "time"


def _files_behind(folder: Pair, files: Iterable[Pair]) -> list[Pair]:
    """Those that moved with a folder. A file that changed folders went from one and came to the other."""

    def inside(file: Ranked | None, side: Ranked | None) -> Ranked | None:
        return file if file and side and (dirname(file.path) or ".") == side.path else None

    own = ((inside(old, folder[0]), inside(new, folder[1])) for old, new in files)
    sign = copysign(1, _shift(folder))
    return _largest_first(pair for pair in own if sign * _shift(pair) >= ONE_POINT)


def _folder_movements(
    then: Scan, now: Scan, folders: Sequence[Pair], files: Sequence[Pair]
) -> Iterator[Movement]:
    """What drove the most of its files' movement drove a folder."""
    behind = [_files_behind(folder, files) for folder in folders]
    moved = iter(_scored_movements(then, now, list(chain.from_iterable(behind)), top=0))
    for folder, pairs in zip(folders, behind, strict=True):
        own, shares = list(islice(moved, len(pairs))), defaultdict[Driver, float](float)
        for pair, file in zip(pairs, own, strict=True):
            shares[file.driver] += abs(_shift(pair))
        driver = max(shares, key=shares.__getitem__, default=_unedited(_shift(folder)))
        named = sorted(own, key=lambda file: file.driver != driver)[:FILES_NAMED]
        yield _movement(folder)._replace(files=named, driver=driver if all(folder) else "change")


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
        moved = (
            _folder_movements(then, now, own, files)
            if view.by == "folder"
            else _scored_movements(then, now, own, view.top)
        )
        found[kind] = sorted(moved, key=lambda movement: movement.driver != "change")

    notes = list(now.report.notes)
    if then.files and now.files and not _same_models(then, now):
        notes.append(
            f"Only one side has enough history, so {ref} and the work tree were scored by different models."
        )
    return now.report._replace(comparison=Comparison(ref, commit, **found), notes=notes)
