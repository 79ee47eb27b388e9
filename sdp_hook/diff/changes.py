"""Reads a change from git as edits to measured files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.diff.edits import Edit, edit_between, own_part, without_moves
from sdp_hook.git.versions import Versions
from sdp_hook.metrics.measuring import Outcome, Source, blob_source, file_source, measure_all
from sdp_hook.metrics.values import Measurement
from sdp_hook.skipped import NEWLY_SILENCED, SILENCED, Skipped
from sdp_hook.sources.languages import language_of
from sdp_hook.sources.selection import verdicts
from sdp_hook.sources.work_tree import IN_WORK_TREE
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.terminal import with_progress


class FileEdit(NamedTuple):
    path: str
    old_path: str | None  # None for a new file
    edit: Edit


@dataclass(frozen=True)
class Change:
    """Deleted files are not in it, though code that moved out of them counts as moved."""

    files: Sequence[FileEdit]
    skipped: Sequence[Skipped]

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


def _present(entry: git.Entry) -> bool:
    return entry.mode not in (git.ABSENT, git.SUBMODULE)


def _sides(versions: Versions) -> list[git.Entry | None]:
    """The entries to measure. An earlier version that was no source file counts as empty."""
    new, old, others = versions
    earlier = [
        e if _present(e) and e.mode != git.SYMLINK and language_of(e.path) else None for e in (old, *others)
    ]
    return [new if _present(new) else None, *earlier]


def _edit_or_reason(outcomes: Sequence[Outcome]) -> Edit | str:
    after, *earlier = outcomes
    if isinstance(after, str):
        return after
    measured = [outcome for outcome in earlier if isinstance(outcome, Measurement)]
    if after.silenced:
        return SILENCED if any(version.silenced for version in measured) else NEWLY_SILENCED
    if len(measured) < len(earlier):
        return "its previous version: " + next(outcome for outcome in earlier if isinstance(outcome, str))
    edit = edit_between(measured[0], after)
    for other in measured[1:]:
        edit = own_part(edit, other)
    return edit


def read_change(workspace: Workspace, listed: Sequence[Versions]) -> Change:
    repository = workspace.require_repository()
    by_path = {versions.new.path: versions for versions in listed if language_of(versions.new.path)}
    verdict = verdicts(workspace.selection, repository, list(by_path))
    results: dict[str, Edit | str] = {p: reason for p in by_path if (reason := verdict[p].reason_to_skip)}
    sides = {path: _sides(versions) for path, versions in by_path.items() if path not in results}

    def sources(blobs: git.Blobs) -> Iterator[Source | str]:
        for path, entries in sides.items():
            for entry in filter(None, entries):
                if entry.blob == IN_WORK_TREE:
                    yield file_source(repository.root, path, verdict[path].vouched_for)
                else:
                    yield blob_source(blobs, entry, verdict[path].vouched_for)

    with git.open_blobs(repository) as blobs:
        outcomes = measure_all(sources(blobs), workspace.cache, workspace.jobs, with_code=True)
        for path, entries in with_progress(sides.items(), len(sides), "Measuring file"):
            results[path] = _edit_or_reason([next(outcomes) if entry else Measurement() for entry in entries])
        next(outcomes, None)  # lets the workers go

    edits = {path: edit for path, edit in results.items() if isinstance(edit, Edit)}
    edits = dict(zip(edits, without_moves(list(edits.values())), strict=True))
    remaining = {path: versions for path, versions in by_path.items() if _present(versions.new)}
    return Change(
        files=[
            FileEdit(path, versions.old.path if _present(versions.old) else None, edits[path])
            for path, versions in remaining.items()
            if path in edits and (edits[path].hunks or not versions.others)
        ],
        skipped=[Skipped(path, str(results[path])) for path in remaining if path not in edits],
    )
