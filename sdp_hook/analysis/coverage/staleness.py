"""The one rule for whether a report measured a file as it is: by its age, and by how its lines fit.

Neither is enough. A checkout makes every file newer than a sound report, and a download makes an old report
newer than every file. An edit within a line leaves the fit perfect.

Age. A report must be newer than the file's last save or, if the file is committed, than that commit, so a CI
artifact may be older than the checkout. If the commit is newer than the report but the edit may not be, the
report must fit this version better than the one that stood when it was written.

Fit. Its lines must be possible for this version, and must not fit an earlier one better.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from math import inf
from typing import Literal

from sdp_hook import git
from sdp_hook.analysis.coverage.fit import fit_of
from sdp_hook.analysis.coverage.versions import Version, read_version
from sdp_hook.git.recency import is_tracked, latest_commits
from sdp_hook.sources.coverage.values import Measured
from sdp_hook.sources.work_tree import IN_WORK_TREE
from sdp_hook.sources.workspace import Workspace

# A report that fits oddly is also tried against the file as it was in this many of the latest commits.
RECENT_COMMITS = 5

# Of a report, beside the code. It is "unsure" if it predates the commit, but the edit may still be older.
Age = Literal["newer", "older", "unsure"]


class Checkout:
    """What the tests should have run on: the work tree or, if one is named, a commit."""

    def __init__(self, workspace: Workspace, blobs: git.Blobs | None, commit: str | None) -> None:
        self._workspace, self._blobs, self._commit = workspace, blobs, commit
        self._tip = commit or "HEAD"
        self._commit_before = cache(self._find_commit_before)
        self._is_tracked = cache(lambda report: is_tracked(workspace.require_repository(), report))

    def version(self, path: str) -> Version | None:
        return self._at(self._commit, path) if self._commit else self.read(path, IN_WORK_TREE)

    def read(self, path: str, name: str) -> Version | None:
        return read_version(self._workspace, self._blobs, path, name)

    def _at(self, commit: str | None, path: str) -> Version | None:
        return self.read(path, f"{commit}:{path}") if commit else None

    def _latest(self, count: int, until: int | None = None) -> list[str]:
        repository = self._workspace.repository
        return latest_commits(repository, self._tip, count, until) if repository else []

    @cached_property
    def _recent(self) -> list[str]:
        return self._latest(RECENT_COMMITS)

    @cached_property
    def _committed(self) -> int:
        return git.commit_time(self._workspace.require_repository(), self._tip)

    def _find_commit_before(self, time: float) -> str | None:
        # Git counts whole seconds, so a commit of the same second may have come after.
        return next(iter(self._latest(1, until=int(time) - 1)), None)

    def _saved(self, version: Version) -> float:
        """When the work tree's file was last written, if it holds this version."""
        with suppress(OSError):
            if not self._commit or _is_same(self.read(version.path, IN_WORK_TREE), version):
                return (self._workspace.root / version.path).stat().st_mtime
        return inf

    def age(self, measured: Measured, version: Version) -> Age:
        saved = self._saved(version)
        if measured.written >= saved:
            return "newer"
        if not _is_same(self._at(self._tip, version.path), version):
            return "older"
        if _is_same(self._at(self._commit_before(measured.written), version.path), version):
            return "newer"
        # A file that is older than its commit was edited here. A checkout, which also writes the reports that
        # git tracks, leaves dates that say nothing of the edit.
        was_edited_here = saved < self._committed and not self._is_tracked(measured.report)
        return "older" if was_edited_here else "unsure"

    def _earlier(self, path: str, base: Version | None) -> Iterator[Version | None]:
        yield base
        yield from (self._at(commit, path) for commit in self._recent)

    def is_stale(self, measured: Measured, version: Version, base: Version | None = None) -> bool:
        """`base` is the file before the change, if a change is being judged."""
        age, fit = self.age(measured, version), fit_of(measured.lines, version)
        if age == "older" or fit.is_impossible:
            return True
        if age == "unsure":
            # The report must then show that it is not of the code that stood when it was written.
            then = self._at(self._commit_before(measured.written), version.path) or base
            if then and fit_of(measured.lines, then).is_as_good_as(fit):
                return True
        if fit.is_perfect:
            return False
        others = (each for each in self._earlier(version.path, base) if each and not _is_same(each, version))
        fits = (fit_of(measured.lines, other) for other in others)
        return any(other != fit and other.is_as_good_as(fit) for other in fits)


def _is_same(one: Version | None, other: Version) -> bool:
    return one is not None and one.text == other.text
