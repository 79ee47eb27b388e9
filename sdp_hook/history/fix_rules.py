"""The one answer to "is this commit a fix?", from the team's settings and our own rules.

A hook with a warm cache needs only the stamp, so all that reads messages or exports is imported late.
"""

import zlib
from collections.abc import Iterable, Mapping
from functools import cached_property

from sdp_hook.sources.workspace import Workspace

# Verdicts are plain numbers, so that they can be stored, and only the first is false.
NO_FIX = 0
GUESSED_FIX = 1  # from the wording of its message, which its patch may yet disprove
CERTAIN_FIX = 2  # the team has said so


class FixRules:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._settings = workspace, workspace.settings
        self._patterns = (self._settings.fix_pattern, self._settings.extra_fix_pattern)

    @cached_property
    def stamp(self) -> str:
        """Differs whenever a verdict could. It is the same on every machine."""
        return f"{zlib.crc32(ascii((self._patterns, self._settings.not_fixes)).encode()):x}"

    def is_evidence(self, path: str) -> bool:
        """Whether `verdict` needs to hear that a commit added this file."""
        return False

    def verdict(self, commit: str, message: str, added: Iterable[str] = (), *, is_merge: bool = False) -> int:
        """`added` are the paths of new files. A merge that is not silent is judged as a whole."""
        from sdp_hook.history.fixes import is_fix, merge_is_fix

        if commit.startswith(self._settings.not_fixes):
            return NO_FIX
        return GUESSED_FIX if (merge_is_fix if is_merge else is_fix)(message, *self._patterns) else NO_FIX

    def is_silent_merge(self, commit: str, message: str) -> bool:
        """Whether a merge says nothing of its content, so that its commits must speak for themselves."""
        from sdp_hook.history.fixes import merge_is_fix

        return (
            not commit.startswith(self._settings.not_fixes) and merge_is_fix(message, *self._patterns) is None
        )

    def strikes_out(self, merged: Mapping[str, str]) -> bool:
        """Whether `not-fixes` takes away a pull request, given the message of each commit inside it.

        It does if it names one of them, and none of the others is a fix.
        """
        struck = [commit for commit in merged if commit.startswith(self._settings.not_fixes)]
        return bool(struck) and not any(self.verdict(commit, message) for commit, message in merged.items())
