"""The one answer to "is this commit a fix?", from the team's settings and our own rules.

In order of weight: `not-fixes`, the tracker, the team's patterns, a changelog fragment, and the wording of
the message. A hook with a warm cache needs only the stamp, so all that reads messages or exports is imported
late.
"""

import zlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.cache import pack, unpack
from sdp_hook.support.text import decode

# Verdicts are plain numbers, so that they can be stored, and only the first is false.
NO_FIX = 0
GUESSED_FIX = 1  # from the wording of its message, which its patch may yet disprove
CERTAIN_FIX = 2  # the team has said so

MAX_EXPORT_BYTES = 100_000_000


def _export_at(path: Path) -> bytes:
    try:
        if not path.is_file():
            cause = "that is not a file" if path.exists() else "there is no such file"
        elif path.stat().st_size > MAX_EXPORT_BYTES:
            cause = f"it is larger than the limit of {MAX_EXPORT_BYTES // 1_000_000} MB; export fewer columns"
        else:
            return path.read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    raise SdpError(f"issues: cannot read {path}: {cause}")


class FixRules:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._settings = workspace, workspace.settings
        self._pattern, self._extra_pattern = self._settings.fix_pattern, self._settings.extra_fix_pattern

    @cached_property
    def stamp(self) -> str:
        """Differs whenever a verdict could. It is the same on every machine."""
        exports = [zlib.crc32(_export_at(path)) for path in self._settings.issues]
        rests_on = (self._pattern, self._extra_pattern, self._settings.not_fixes, exports)
        return f"{zlib.crc32(ascii(rests_on).encode()):x}"

    def _read_tickets(self) -> bytes:
        from sdp_hook.history.exports import read_export
        from sdp_hook.history.tickets import merged_tickets

        listed: list[tuple[str, bool]] = []
        for path in self._settings.issues:
            try:
                listed += read_export(decode(_export_at(path))).items()
            except Unreadable as error:
                raise SdpError(f"issues: cannot read {path.name}: {error}") from error
        return pack(merged_tickets(listed))

    @cached_property
    def tickets(self) -> Mapping[str, bool]:
        """Through the cache, or every new commit would cost a reading of the exports."""
        if not self._settings.issues:
            return {}
        return dict(unpack(self._workspace.cache.kept(f"tickets/{self.stamp}", self._read_tickets)))

    def _is_struck_out(self, commit: str) -> bool:
        return commit.startswith(self._settings.not_fixes)

    def _tracker_says(self, message: str, is_merge: bool) -> bool | None:
        if not self.tickets:
            return None
        from sdp_hook.history.tickets import tickets_say_fix

        return tickets_say_fix(self.tickets, message, is_merge=is_merge)

    def is_evidence(self, path: str) -> bool:
        """Whether `verdict` needs to hear that a commit added this file."""
        from sdp_hook.history.fragments import kind_of

        return kind_of(path) is not None

    def verdict(self, commit: str, message: str, added: Iterable[str] = (), *, is_merge: bool = False) -> int:
        """`added` are the paths of new files. A merge that is not silent is judged as a whole."""
        from sdp_hook.history.fixes import is_fix, matches, merge_is_fix
        from sdp_hook.history.fragments import fragments_say_fix

        if self._is_struck_out(commit):
            return NO_FIX
        by_message = merge_is_fix if is_merge else is_fix
        said = self._tracker_says(message, is_merge)
        if said is None and (self._pattern or matches(self._extra_pattern, message)):
            said = bool(by_message(message, self._pattern, self._extra_pattern))
        if said is None:
            said = fragments_say_fix(added)
        if said is not None:
            return CERTAIN_FIX if said else NO_FIX
        return GUESSED_FIX if by_message(message, None, self._extra_pattern) else NO_FIX

    def is_silent_merge(self, commit: str, message: str) -> bool:
        """Whether a merge says nothing of its content, so that its commits must speak for themselves."""
        from sdp_hook.history.fixes import merge_is_fix

        if self._is_struck_out(commit) or self._tracker_says(message, is_merge=True) is not None:
            return False
        return merge_is_fix(message, self._pattern, self._extra_pattern) is None

    def with_merged(self, verdict: int, commit: str, message: str, merged: Mapping[str, str]) -> int:
        """A pull request's verdict, once we also know the message of each commit inside it."""
        if not (self._settings.issues or self._settings.not_fixes) or self._is_struck_out(commit):
            return verdict
        standing = {name: own for name, own in merged.items() if not self._is_struck_out(name)}
        # To strike out the commit that made the fix is to strike out its pull request.
        if len(standing) < len(merged) and not any(self.verdict(name, own) for name, own in standing.items()):
            return NO_FIX
        if self._tracker_says(message, is_merge=True) is not None:
            return verdict
        # Some of them may be merges of the main branch into the request's, and are read as such.
        said = {self._tracker_says(own, is_merge=True) for own in standing.values()} - {None}
        return (CERTAIN_FIX if True in said else NO_FIX) if said else verdict
