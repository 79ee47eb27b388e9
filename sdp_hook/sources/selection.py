"""Which source files are judged: the one rule for scans, hooks, history and mining."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.settings import Patterns
from sdp_hook.skipped import EXCLUDED
from sdp_hook.sources.conventions import kind_by_path
from sdp_hook.sources.languages import language_of

_ATTRIBUTES = {"linguist-vendored": "vendored", "linguist-generated": "generated"}


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # imported late: most repositories set no patterns

    return GitIgnoreSpec.from_lines(patterns).match_file


class Selection(Patterns):
    """A team's patterns, over our own rules."""

    def insists_on(self, path: str) -> bool:
        return bool(self.include) and matcher(self.include)(path)

    def reason_to_skip(self, path: str, marks: Iterable[tuple[str, bool]] = ()) -> str | None:
        """`marks` are what git's attributes say the file is, or is not."""
        if self.exclude and matcher(self.exclude)(path):
            return EXCLUDED
        if self.insists_on(path):
            return None
        said = dict(marks)
        ruled_out = [kind for kind, is_so in said.items() if not is_so]
        return kind_by_path(path, ruled_out) or next(filter(said.get, said), None)

    def admits(self, path: str) -> bool:
        return language_of(path) is not None and self.reason_to_skip(path) is None


class Ruling(NamedTuple):
    """What the settings, git's attributes and a file's path say about judging it."""

    reason_to_skip: str | None
    # Somebody said that this is real source, so its looks do not count against it.
    vouched_for: bool


def rulings(
    selection: Selection, repository: git.Repository | None, paths: Sequence[str]
) -> dict[str, Ruling]:
    attributes = git.attributes(repository, paths, list(_ATTRIBUTES)) if repository and paths else {}
    found = {}
    for path in paths:
        marks = {_ATTRIBUTES[name]: value for name, value in attributes.get(path, {}).items()}
        vouched_for = marks.get("generated") is False or selection.insists_on(path)
        found[path] = Ruling(selection.reason_to_skip(path, marks.items()), vouched_for)
    return found
