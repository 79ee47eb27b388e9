"""The one answer to "is this commit a fix?", from the team's settings and our own rules.

In order of weight: `not-fixes` and `fixes`, the tracker, the team's patterns, a fragment or a trailer, an
entry in a changelog, and the wording of the message. A hook with a warm cache needs only the stamp, so all
that reads messages or exports is imported late.
"""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.cache import pack, unpack
from sdp_hook.support.text import decode

if TYPE_CHECKING:
    from sdp_hook.history.changelogs import Edit
    from sdp_hook.history.evidence import Evidence
    from sdp_hook.history.tickets import Tickets

# Verdicts are plain numbers, so that they can be stored, and only the first is false.
NO_FIX = 0
GUESSED_FIX = 1
LISTED_FIX = 2
TRACKED_FIX = 3
PATTERN_FIX = 4
FRAGMENT_FIX = 5
TRAILER_FIX = 6
ENTRY_FIX = 7
RELEASED_FIX = 8  # its entry came with a new version, which may be all that its patch holds
NAMED_FIX = 9  # by an entry in another commit, so only the timeline gives this one

_WHY = {
    NO_FIX: "no fix",
    GUESSED_FIX: "message",
    LISTED_FIX: "fixes setting",
    TRACKED_FIX: "tracker",
    PATTERN_FIX: "pattern",
    FRAGMENT_FIX: "changelog fragment",
    TRAILER_FIX: "changelog trailer",
    ENTRY_FIX: "changelog entry",
    RELEASED_FIX: "changelog entry",
    NAMED_FIX: "later changelog entry",
}

MAX_EXPORT_BYTES = 100_000_000
# One piece of work writes no more entries than this. A release does, or a catching up.
FEW_ENTRIES = 4
# In a longer pull request, a ticket that one commit names is not what the whole is for.
FEW_COMMITS = 5


def why(verdict: int) -> str:
    """The rule that gave a verdict, in a few plain words."""
    return _WHY[verdict]


def is_guess(verdict: int) -> bool:
    """Whether the commit's patch may yet disprove it."""
    return verdict in (GUESSED_FIX, RELEASED_FIX)


def commit_key(commit: str) -> str:
    """How a commit is known among the keys of tickets and pull requests."""
    return f"@{commit[:7]}"


class Judgement(NamedTuple):
    """A commit's verdict, and the keys that tie it to the changelog entries of other commits."""

    verdict: int
    # Whether only its wording has spoken, so that a later entry may still make it a fix.
    is_open: bool = False
    request: str | None = None
    tickets: Sequence[str] = ()  # that it works on
    # What each of its new entries for a fix refers to. If all are about earlier requests, it is only
    # catching up, and the other verdict stands.
    entries: Sequence[Sequence[str]] = ()
    without_entries: int = NO_FIX
    # The work that its entries call fixes, and the work that they call something else.
    names_fixes: Sequence[str] = ()
    names_others: Sequence[str] = ()


class ExportUse(NamedTuple):
    path: Path
    tickets: int  # that it lists
    commits: int  # that name one of them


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
        rests_on = (
            self._pattern,
            self._extra_pattern,
            self._settings.not_fixes,
            exports,
            self._settings.fixes,
        )
        return f"{zlib.crc32(ascii(rests_on).encode()):x}"

    def _export(self, path: Path) -> "tuple[int, Tickets]":
        """How many tickets it lists, and their keys. Through the cache, or every new commit would read it."""

        def read() -> bytes:
            from sdp_hook.history.exports import by_key, tickets_in

            try:
                listed = tickets_in(decode(_export_at(path)))
            except Unreadable as error:
                raise SdpError(f"issues: cannot read {path.name}: {error}") from error
            return pack([len({ticket.keys[0] for ticket in listed}), by_key(listed)])

        key = f"tickets/{self.stamp}/{self._settings.issues.index(path)}"
        count, tickets = unpack(self._workspace.cache.kept(key, read))
        return count, tickets

    @cached_property
    def tickets(self) -> "Tickets":
        from sdp_hook.history.tickets import merged_tickets

        exports = (self._export(path)[1] for path in self._settings.issues)
        return merged_tickets(ticket for export in exports for ticket in export.items())

    def export_uses(self, messages: Iterable[Sequence[str]]) -> list[ExportUse]:
        """For each export, how many units of work name a ticket in it. Each unit is given by its messages."""
        if not self._settings.issues:
            return []
        from sdp_hook.history.tickets import keys_by_weight

        named = [
            {key for text in own for keys in keys_by_weight(text, is_merge=len(own) > 1) for key in keys}
            for own in messages
        ]
        uses = []
        for path in self._settings.issues:
            count, tickets = self._export(path)
            uses.append(ExportUse(path, count, sum(not tickets.keys().isdisjoint(keys) for keys in named)))
        return uses

    def _is_struck_out(self, commit: str) -> bool:
        return commit.startswith(self._settings.not_fixes)

    def _is_listed(self, commit: str) -> bool:
        return commit.startswith(self._settings.fixes)

    def _tracker_says(self, message: str, *, is_merge: bool) -> bool | None:
        from sdp_hook.history.tickets import tickets_say_fix

        return tickets_say_fix(self.tickets, message, is_merge=is_merge)

    def _by_settings(self, commit: str, message: str, *, is_merge: bool) -> int | None:
        from sdp_hook.history.fixes import commit_is_fix, matches, merge_is_fix
        from sdp_hook.history.titles import title_of

        if self._is_struck_out(commit):
            return NO_FIX
        if self._is_listed(commit):
            return LISTED_FIX
        if (is_bug := self._tracker_says(message, is_merge=is_merge)) is not None:
            return TRACKED_FIX if is_bug else NO_FIX
        if self._extra_pattern and matches(self._extra_pattern, f"{message}\n{title_of(message)}"):
            return PATTERN_FIX
        if self._pattern:
            by_message = merge_is_fix if is_merge else commit_is_fix
            return PATTERN_FIX if by_message(message, self._pattern) else NO_FIX
        return None

    def judge(self, commit: str, message: str, evidence: "Evidence", *, is_merge: bool) -> Judgement:
        """A merge that is not silent is judged as a whole."""
        from sdp_hook.history.fixes import announces_a_chore, commit_is_fix, merge_is_fix
        from sdp_hook.history.tickets import tickets_worked_on
        from sdp_hook.history.titles import request_of, title_of

        verdict = self._by_settings(commit, message, is_merge=is_merge)
        if verdict is None:
            verdict = NO_FIX if evidence.only_builds else _by_notes(evidence.kinds, [message])
        if verdict is not None:
            judgement = Judgement(verdict, request=request_of(message))
        else:
            guess = GUESSED_FIX if (merge_is_fix if is_merge else commit_is_fix)(message) else NO_FIX
            tickets = tickets_worked_on(message, is_merge=is_merge)
            is_open = bool(guess) or not announces_a_chore(title_of(message))
            judgement = Judgement(guess, is_open, request=request_of(message), tickets=tickets)
            if evidence.changelog and not evidence.only_adds:
                judgement = _by_entries(judgement, evidence.changelog, message)
        return with_names(judgement, evidence)

    def verdict(self, commit: str, message: str, *, is_merge: bool = False) -> int:
        """From the settings and the message alone."""
        from sdp_hook.history.evidence import NO_EVIDENCE

        return self.judge(commit, message, NO_EVIDENCE, is_merge=is_merge).verdict

    def is_silent_merge(self, commit: str, message: str) -> bool:
        """Whether a merge says nothing of its content, so that its commits must speak for themselves."""
        from sdp_hook.history.fixes import merge_is_fix

        if self._is_struck_out(commit) or self._is_listed(commit):
            return False
        if self._tracker_says(message, is_merge=True) is not None:
            return False
        return merge_is_fix(message, self._pattern, self._extra_pattern) is None

    def with_merged(self, own: Judgement, commit: str, message: str, merged: Mapping[str, str]) -> Judgement:
        """A pull request's judgement, once we also know the message of each commit inside it."""
        from sdp_hook.history.tickets import tickets_worked_on

        verdict = self._by_merged(commit, message, merged)
        if verdict is None and own.is_open and own.verdict in (NO_FIX, GUESSED_FIX):
            verdict = _by_notes((), merged.values())
        if verdict is not None:
            return own._replace(verdict=verdict, is_open=False, entries=())
        if not own.is_open or len(merged) > FEW_COMMITS:
            return own
        inside = (key for text in merged.values() for key in tickets_worked_on(text, is_merge=True))
        return own._replace(tickets=[*own.tickets, *inside])

    def _by_merged(self, commit: str, message: str, merged: Mapping[str, str]) -> int | None:
        settings = self._settings
        if not (settings.issues or settings.not_fixes or settings.fixes):
            return None
        if self._is_struck_out(commit) or self._is_listed(commit):
            return None
        if any(map(self._is_listed, merged)):
            return LISTED_FIX
        standing = {name: own for name, own in merged.items() if not self._is_struck_out(name)}
        # To strike out the commit that made the fix is to strike out its pull request.
        if len(standing) < len(merged) and not any(self.verdict(name, own) for name, own in standing.items()):
            return NO_FIX
        if self._tracker_says(message, is_merge=True) is not None:
            return None
        # Some of them may be merges of the main branch into the request's, and are read as such.
        said = {self._tracker_says(own, is_merge=True) for own in standing.values()} - {None}
        return (TRACKED_FIX if True in said else NO_FIX) if said else None


def _by_notes(kinds: Sequence[str], messages: Iterable[str]) -> int | None:
    from sdp_hook.history.fragments import kinds_in_trailers, kinds_say_fix

    if (is_fix := kinds_say_fix(kinds)) is not None:
        return FRAGMENT_FIX if is_fix else NO_FIX
    if (is_fix := kinds_say_fix([kind for text in messages for kind in kinds_in_trailers(text)])) is not None:
        return TRAILER_FIX if is_fix else NO_FIX
    return None


def _by_entries(guessed: Judgement, edit: "Edit", message: str) -> Judgement:
    from sdp_hook.history.fixes import announces_a_release, announces_an_addition, is_typed_as_a_feature
    from sdp_hook.history.titles import title_of

    title, new = title_of(message), [entry for entry in edit.entries if entry.is_new]
    fixes = [entry.references for entry in new if entry.says_fix]
    is_release = announces_a_release(title)
    if len(new) > FEW_ENTRIES and (is_release or edit.opens_a_release):
        return guessed._replace(verdict=NO_FIX, is_open=False)
    if is_release:
        return guessed._replace(is_open=False)
    # A feature may mend something on its way, and most of its lines are still no fix.
    is_a_feature = is_typed_as_a_feature(title) or (len(fixes) < len(new) and announces_an_addition(title))
    if not fixes or is_a_feature or len(new) > FEW_ENTRIES:
        return guessed
    verdict = RELEASED_FIX if edit.opens_a_release else ENTRY_FIX
    return guessed._replace(verdict=verdict, entries=fixes, without_entries=guessed.verdict)


def with_names(judgement: Judgement, evidence: "Evidence") -> Judgement:
    """Adds the work that a commit's entries name, which counts whatever the commit itself is."""
    entries = evidence.changelog.entries if evidence.changelog else []
    if not entries:
        return judgement
    return judgement._replace(
        names_fixes=[key for entry in entries if entry.says_fix for key in entry.references],
        names_others=[key for entry in entries if entry.says_fix is False for key in entry.references],
    )
