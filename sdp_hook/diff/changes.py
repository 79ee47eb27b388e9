"""Reads a change from git as edits to measured files."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property, partial
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.diff.edits import Edit, keep_own_part, link_edits, unlinked_edit
from sdp_hook.diff.sides import Sides
from sdp_hook.diff.strictness import Texts
from sdp_hook.errors import Unreadable
from sdp_hook.git.versions import Versions
from sdp_hook.metrics.measuring import Outcome, measure_all
from sdp_hook.metrics.values import Measurement
from sdp_hook.skipped import NEWLY, NEWLY_SILENCED, PASSING_FAILURES, SILENCED, Skipped
from sdp_hook.sources.rule_changes import newly_left_out
from sdp_hook.sources.work_tree import read_entry
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.background import Wait
from sdp_hook.support.terminal import with_progress
from sdp_hook.support.text import source_text


class FileEdit(NamedTuple):
    path: str
    old_path: str | None  # None for a new file
    edit: Edit


class Change:
    """Deleted files are not in it, though code that moved out of them counts as moved."""

    def __init__(self, files: Sequence[FileEdit], skipped: Sequence[Skipped]) -> None:
        self.files, self.skipped = files, skipped

    @cached_property
    def size(self) -> int:
        return sum(file.edit.size for file in self.files)

    @cached_property
    def edited_files(self) -> int:
        return sum(bool(file.edit.hunks) for file in self.files)

    @cached_property
    def files_adding(self) -> Counter[str]:
        """For the text of each added line, how many files add it."""
        return Counter(text for file in self.files for text in {line.text for line in file.edit.added})


def _edit_or_reason(outcomes: Sequence[Outcome], read: Callable[[], Texts]) -> Edit | str:
    after, *earlier = outcomes
    measured = [outcome for outcome in earlier if isinstance(outcome, Measurement)]
    was_in_sight = len(measured) == len(earlier) and not any(version.silenced for version in measured)
    if isinstance(after, str):
        # A new file that a tool wrote was never in sight.
        existed = any(version.language for version in measured)
        return NEWLY.get(after, after) if was_in_sight and existed else after
    if after.silenced:
        return SILENCED if any(version.silenced for version in measured) else NEWLY_SILENCED
    if len(measured) < len(earlier):
        return "its previous version: " + next(outcome for outcome in earlier if isinstance(outcome, str))
    try:
        edit = unlinked_edit(measured[0], after, read)
    except Unreadable as error:
        return str(error)
    for other in measured[1:]:
        keep_own_part(edit, other)
    return edit


def _withheld_after_failure(results: dict[str, Edit | str]) -> dict[str, Edit | str]:
    """Each file's numbers rest on the whole change, so one that the machine lost would alter the others'."""
    reasons = (result for result in results.values() if isinstance(result, str))
    failure = next(
        (known for reason in reasons for known in PASSING_FAILURES if reason.endswith(known)), None
    )
    withheld = f"its score rests on another changed file: {failure}"
    return {path: withheld if failure and isinstance(r, Edit) else r for path, r in results.items()}


def _change(listed: Sequence[Versions], results: dict[str, Edit | str]) -> Change:
    edits = {path: edit for path, edit in results.items() if isinstance(edit, Edit)}
    old_paths = {versions.new.path: versions.old.path for versions in listed}
    link_edits(list(edits.values()), [old_paths[path] for path in edits])
    remaining = {v.new.path: v for v in listed if v.new.path in results and v.new.has_blob}
    return Change(
        files=[
            FileEdit(path, versions.old.path if versions.old.has_blob else None, edits[path])
            for path, versions in remaining.items()
            if path in edits and (edits[path].changes_code or not versions.others)
        ],
        skipped=[Skipped(path, str(results[path])) for path in remaining if path not in edits],
    )


def _changes(
    workspace: Workspace, blobs: git.Blobs, changes: Sequence[Sequence[Versions]], wait: Wait
) -> Iterator[Change]:
    sides = Sides(workspace, blobs, changes)
    wait()

    def texts(versions: Versions) -> Texts:
        new, old, _ = versions
        return Texts(
            new.path, *(source_text(read_entry(workspace.root, blobs, entry)) for entry in (old, new))
        )

    with closing(measure_all(sides.sources(), workspace.cache, workspace.jobs, with_code=True)) as outcomes:
        for listed, files, judged in zip(changes, sides.files, sides.entries, strict=True):
            left_out = {path: reason for path in files if (reason := sides.ruling[path].reason_to_skip)}
            newly = newly_left_out(workspace, blobs, listed, [files[path] for path in left_out])
            results: dict[str, Edit | str] = {
                p: NEWLY[why] if p in newly else why for p, why in left_out.items()
            }
            for path, entries in with_progress(judged.items(), len(judged), "Measuring file"):
                measured = [next(outcomes) if entry else Measurement() for entry in entries]
                results[path] = _edit_or_reason(measured, partial(texts, files[path]))
            yield _change(listed, _withheld_after_failure(results))


def read_changes(
    workspace: Workspace, changes: Sequence[Sequence[Versions]], wait: Wait = tuple
) -> Iterator[Change]:
    """They share their git processes, and later ones are measured while the caller judges the earlier."""
    with git.open_blobs(workspace.require_repository()) as blobs:
        yield from _changes(workspace, blobs, changes, wait)


def read_change(workspace: Workspace, listed: Sequence[Versions], wait: Wait = tuple) -> Change:
    """`wait` is called just before the cache is asked for the measurements."""
    (change,) = read_changes(workspace, [listed], wait)
    return change
