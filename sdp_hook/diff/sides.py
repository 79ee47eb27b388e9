"""Which versions of a change's files are measured."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from sdp_hook import git
from sdp_hook.git.versions import Versions
from sdp_hook.metrics.measuring import Source, blob_source, file_source, measure_all
from sdp_hook.sources.scripts import may_be_read
from sdp_hook.sources.selection import rulings
from sdp_hook.sources.work_tree import IN_WORK_TREE, language_in
from sdp_hook.sources.workspace import Workspace


def _entries(versions: Versions, is_read: Callable[[git.Entry], bool]) -> list[git.Entry | None]:
    """The new version first. An earlier one that was no source file of ours counts as empty."""
    new, old, others = versions
    earlier = [entry if entry.is_file and is_read(entry) else None for entry in (old, *others)]
    return [new if new.has_blob else None, *earlier]


class Sides:
    """For each of some changes, by path: its source `files`, and the `entries` of those that are judged."""

    def __init__(self, workspace: Workspace, blobs: git.Blobs, changes: Sequence[Sequence[Versions]]) -> None:
        self._root, self._blobs = workspace.root, blobs
        language = cache(partial(language_in, workspace.root, blobs))
        self.files = [
            {v.new.path: v for v in c if language(v.new if v.new.has_blob else v.old)} for c in changes
        ]
        paths = list({path for files in self.files for path in files})
        self.ruling = rulings(workspace.selection, workspace.require_repository(), paths)
        self.entries = [
            {
                path: _entries(versions, lambda entry: may_be_read(language(entry)))
                for path, versions in files.items()
                if not self.ruling[path].reason_to_skip
            }
            for files in self.files
        ]

    def sources(self) -> Iterator[Source | str]:
        for path, entries in (item for own in self.entries for item in own.items()):
            for entry in filter(None, entries):
                if entry.blob == IN_WORK_TREE:
                    yield file_source(self._root, path, self.ruling[path].vouched_for)
                else:
                    yield blob_source(self._blobs, entry, self.ruling[path].vouched_for)


def measure_into_cache(workspace: Workspace, versions: Sequence[Versions]) -> None:
    with git.open_blobs(workspace.require_repository()) as blobs:
        sources = Sides(workspace, blobs, [versions]).sources()
        list(measure_all(sources, workspace.cache, jobs=1, with_code=False))
