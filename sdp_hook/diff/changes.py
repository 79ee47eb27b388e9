"""Reads a change from git as edits to measured files."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.diff.edits import Edit, edit_between, own_part, without_moves
from sdp_hook.git.versions import Versions
from sdp_hook.metrics.measuring import Outcome, Source, blob_source, file_source, measure_all
from sdp_hook.metrics.values import Measurement
from sdp_hook.skipped import NEWLY, NEWLY_SILENCED, PASSING_FAILURES, SILENCED, Skipped
from sdp_hook.sources.languages import EXTENSIONS
from sdp_hook.sources.rule_changes import newly_left_out
from sdp_hook.sources.scripts import UNSEEN
from sdp_hook.sources.selection import verdicts
from sdp_hook.sources.work_tree import IN_WORK_TREE, language_in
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


def _sides(versions: Versions, is_read: Callable[[git.Entry], bool]) -> list[git.Entry | None]:
    """The entries to measure. An earlier version that was no source file of ours counts as empty."""
    new, old, others = versions
    earlier = [entry if entry.is_file and is_read(entry) else None for entry in (old, *others)]
    return [new if _present(new) else None, *earlier]


def _edit_or_reason(outcomes: Sequence[Outcome]) -> Edit | str:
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
    edit = edit_between(measured[0], after)
    for other in measured[1:]:
        edit = own_part(edit, other)
    return edit


def _results(workspace: Workspace, blobs: git.Blobs, listed: Sequence[Versions]) -> dict[str, Edit | str]:
    """For each changed source file its edit, or the reason that it has none."""
    repository = workspace.require_repository()
    language = cache(partial(language_in, repository.root, blobs))
    by_path = {v.new.path: v for v in listed if language(v.new if _present(v.new) else v.old)}
    verdict = verdicts(workspace.selection, repository, list(by_path))
    left_out = {path: reason for path in by_path if (reason := verdict[path].reason_to_skip)}
    newly = newly_left_out(workspace, blobs, listed, [by_path[path] for path in left_out])
    results: dict[str, Edit | str] = {p: NEWLY[why] if p in newly else why for p, why in left_out.items()}
    sides = {
        path: _sides(versions, lambda entry: language(entry) in (*EXTENSIONS, UNSEEN))
        for path, versions in by_path.items()
        if path not in left_out
    }

    def sources() -> Iterator[Source | str]:
        for path, entries in sides.items():
            for entry in filter(None, entries):
                if entry.blob == IN_WORK_TREE:
                    yield file_source(repository.root, path, verdict[path].vouched_for)
                else:
                    yield blob_source(blobs, entry, verdict[path].vouched_for)

    outcomes = measure_all(sources(), workspace.cache, workspace.jobs, with_code=True)
    for path, entries in with_progress(sides.items(), len(sides), "Measuring file"):
        results[path] = _edit_or_reason([next(outcomes) if entry else Measurement() for entry in entries])
    next(outcomes, None)  # lets the workers go
    return results


def _withheld_after_failure(results: dict[str, Edit | str]) -> dict[str, Edit | str]:
    """Each file's numbers rest on the whole change, so one that the machine lost would alter the others'."""
    reasons = (result for result in results.values() if isinstance(result, str))
    failure = next(
        (known for reason in reasons for known in PASSING_FAILURES if reason.endswith(known)), None
    )
    withheld = f"its score rests on another changed file: {failure}"
    return {path: withheld if failure and isinstance(r, Edit) else r for path, r in results.items()}


def read_change(workspace: Workspace, listed: Sequence[Versions]) -> Change:
    with git.open_blobs(workspace.require_repository()) as blobs:
        results = _withheld_after_failure(_results(workspace, blobs, listed))
    edits = {path: edit for path, edit in results.items() if isinstance(edit, Edit)}
    edits = dict(zip(edits, without_moves(list(edits.values())), strict=True))
    remaining = {v.new.path: v for v in listed if v.new.path in results and _present(v.new)}
    return Change(
        files=[
            FileEdit(path, versions.old.path if _present(versions.old) else None, edits[path])
            for path, versions in remaining.items()
            if path in edits and (edits[path].hunks or not versions.others)
        ],
        skipped=[Skipped(path, str(results[path])) for path in remaining if path not in edits],
    )
