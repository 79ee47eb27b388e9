"""A repository's tests, before and after one change."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from sdp_hook import git
from sdp_hook.analysis.contents import Contents, word_set
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.testing.cases import Case, cases_in
from sdp_hook.analysis.testing.names import may_hold_tests
from sdp_hook.errors import Unreadable
from sdp_hook.git.versions import Versions
from sdp_hook.metrics.measure import measure
from sdp_hook.sources.languages import language_of
from sdp_hook.support.text import check_shape


class Suite:
    def __init__(self, scene: Scene, versions: Sequence[Versions], contents: Contents) -> None:
        self.scene, self.contents, self._versions = scene, contents, versions
        self.repository = scene.run.workspace.require_repository()
        # By its old path, each file of the change that may hold tests.
        self.changed = {
            each.old.path: each
            for each in versions
            if may_hold_tests(each.old.path) or may_hold_tests(each.new.path)
        }
        self._cases: dict[tuple[str, str], list[Case] | None] = {}

    @cached_property
    def before(self) -> dict[str, git.Entry]:
        """Every file of the base, by its path."""
        base = self.scene.moment.base
        return {entry.path: entry for entry in git.tree_entries(self.repository, base)} if base else {}

    @cached_property
    def after(self) -> dict[str, git.Entry]:
        left = {each.old.path for each in self._versions}
        kept = {path: entry for path, entry in self.before.items() if path not in left}
        return kept | {each.new.path: each.new for each in self._versions if each.new.is_file}

    def text(self, path: str) -> str:
        """Of a file as the change leaves it. Empty if there is none that can be read."""
        return (self.contents.of(self.after[path]) if path in self.after else "") or ""

    def cases(self, entry: git.Entry) -> list[Case] | None:
        """None for a file that cannot be read, of whose tests nothing may be said."""
        key = entry.path, entry.blob
        if key not in self._cases:
            self._cases[key] = (
                self._read(entry) if may_hold_tests(entry.path) and language_of(entry.path) else []
            )
        return self._cases[key]

    def _read(self, entry: git.Entry) -> list[Case] | None:
        if (text := self.contents.of(entry)) is not None:
            with suppress(Unreadable, TimeoutError):
                check_shape(text)
                return cases_in(measure(entry.path, text, with_tests=True), text)
        return None

    def fresh_cases(self, versions: Versions) -> list[Case]:
        """Those that the change adds to one file, or edits."""
        old = {(case.name, case.body) for case in self.cases(versions.old) or ()}
        return [case for case in self.cases(versions.new) or () if (case.name, case.body) not in old]

    def added_text(self, file: Versions) -> str:
        """The lines that the change brings to one file, in no order."""
        old, new = ((self.contents.of(entry) or "").split("\n") for entry in (file.old, file.new))
        return "\n".join({*new}.difference(old))

    @cached_property
    def _words_gained(self) -> dict[str, set[str]]:
        return {
            path: word_set(self.added_text(file))
            for path, file in self.changed.items()
            if language_of(file.new.path)
        }

    def likely_homes(self, words: set[str], most: int) -> list[Versions]:
        """The changed files whose new lines hold any of these words, the fullest first."""
        counts = Counter({path: len(words & gained) for path, gained in self._words_gained.items()})
        return [self.changed[path] for path, count in counts.most_common(most) if count]
