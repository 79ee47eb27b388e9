"""A repository's tests, before and after one change."""

from collections.abc import Sequence
from functools import cache, cached_property

from sdp_hook import git
from sdp_hook.analysis.contents import Contents
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.testing.files import TestEdit, TestFile
from sdp_hook.analysis.testing.names import may_hold_tests
from sdp_hook.git.versions import Versions


class Suite:
    def __init__(self, scene: Scene, versions: Sequence[Versions], contents: Contents) -> None:
        self.scene, self.contents, self.versions = scene, contents, versions
        self.repository = scene.run.workspace.require_repository()
        self.file = cache(self._file)
        # By its old path, each file of the change that may hold tests.
        self.changed = {
            old.path: TestEdit(self.file(old), self.file(new))
            for new, old, _ in versions
            if may_hold_tests(old.path) or may_hold_tests(new.path)
        }

    def _file(self, entry: git.Entry) -> TestFile:
        return TestFile(entry, self.contents, self.scene.run.workspace.cache)

    @cached_property
    def before(self) -> dict[str, git.Entry]:
        """Every file of the base, by its path."""
        base = self.scene.moment.base
        return {entry.path: entry for entry in git.tree_entries(self.repository, base)} if base else {}

    @cached_property
    def after(self) -> dict[str, git.Entry]:
        left = {each.old.path for each in self.versions}
        kept = {path: entry for path, entry in self.before.items() if path not in left}
        return kept | {each.new.path: each.new for each in self.versions if each.new.is_file}

    def text(self, path: str) -> str:
        """Of a file as the change leaves it. Empty if there is none that can be read."""
        return (self.contents.of(self.after[path]) if path in self.after else "") or ""

    def holds_tests(self, path: str) -> bool:
        return path in self.after and self.file(self.after[path]).holds_tests
