"""What a commit wrote in its project's changelogs, from the two versions of each."""

import re
from collections.abc import Collection, Iterator, Sequence, Set
from itertools import compress, count
from typing import NamedTuple

from sdp_hook.history.entries import Entry, entries_in, names_a_release, tells_of_a_fix
from sdp_hook.history.references import home_of, references_in
from sdp_hook.support.text import decode

BLOCK = 2_048
LINES_FOR_HOME = 200
# Among more new entries than this, it changes nothing that some are old ones reworded.
MAX_COMPARED = 200


class Written(NamedTuple):
    """An entry that is new, or was edited."""

    says_fix: bool | None
    is_new: bool
    references: list[str]


class Edit(NamedTuple):
    entries: list[Written]
    opens_a_release: bool  # it wrote the heading of a version


def _without_addresses(content: bytes) -> bytes:
    """The addresses of links are often listed at the very end, where an edit would make us read it all."""
    if not content[-BLOCK:].rstrip().rpartition(b"\n")[2].startswith(b"["):
        return content
    last_item = 0
    for opening in (b"\n#", b"\n- ", b"\n* ", b"  - ", b"  * "):
        last_item = max(last_item, content.rfind(opening, last_item))
    end = content.find(b"\n\n[", last_item)
    return content if end < 0 else content[: end + 1]


def _without_shared_end(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Changelogs grow at the top, so nearly all of a long one is left unread."""
    shared, most = 0, min(len(old), len(new))
    while shared + BLOCK <= most and old.endswith(
        new[len(new) - shared - BLOCK : len(new) - shared], 0, len(old) - shared
    ):
        shared += BLOCK
    # About one block is kept, for the rest of the last entry that changed.
    line_end = new.find(b"\n", len(new) - shared + BLOCK)
    cut = len(new) - line_end if line_end >= 0 else 0
    return old[: len(old) - cut], new[: len(new) - cut]


def _lines(content: bytes) -> list[str]:
    return decode(content).split("\n") if content else []


def _places(lines: Sequence[str], wanted: Set[str]) -> Iterator[int]:
    return compress(count(), map(wanted.__contains__, lines))


def _changed_entries(lines: Sequence[str], changed: Set[str]) -> Iterator[Entry]:
    """A release is read only if it holds a changed line, and only from its heading to the last of those."""
    stops: dict[int, int] = {}  # by the line at which reading starts
    start = searched_to = 0
    for index in _places(lines, changed):
        start = next((at for at in range(index, searched_to, -1) if names_a_release(lines, at)), start)
        searched_to, stops[start] = index, index + 1
    for start, stop in stops.items():
        yield from entries_in(lines, start, stop, changed)


def _words(entry: Entry) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W\d]+", re.sub(r"http\S+", "", entry.text.lower())))


def _is_reworded(words: frozenset[str], gone: Collection[frozenset[str]]) -> bool:
    return any(2 * len(words & other) >= len(words | other) for other in gone)


def read_edit(versions: Sequence[tuple[bytes, bytes]]) -> Edit:
    """Takes each changelog before and after. An entry that moved, even to another file, is not new."""
    trimmed = [_without_shared_end(*map(_without_addresses, pair)) for pair in versions]
    before, after = [_lines(old) for old, _ in trimmed], [_lines(new) for _, new in trimmed]
    old_lines, new_lines = set().union(*before), set().union(*after)
    came, went = new_lines - old_lines, old_lines - new_lines
    written = [(lines, entry) for lines in after for entry in _changed_entries(lines, came)]
    fresh = [entry for lines, entry in written if lines[entry.lines.start] in came]
    if 0 < len(fresh) <= MAX_COMPARED:
        gone = {_words(entry) for lines in before for entry in _changed_entries(lines, went)}
        fresh = [entry for entry in fresh if not _is_reworded(_words(entry), gone)]
    # A project may keep two copies of its changelog.
    new_entries = set({entry.text: entry for entry in fresh}.values())
    has_links = any("http" in entry.text for _, entry in written)
    home = home_of("\n".join(line for lines in after for line in lines[:LINES_FOR_HOME])) if has_links else ""
    entries = [
        Written(
            tells_of_a_fix(entry) or entry.says_fix, entry in new_entries, references_in(entry.text, home)
        )
        for _, entry in written
    ]
    opens_a_release = any(
        names_a_release(lines, index) and "unreleased" not in lines[index].lower()
        for lines in after
        for index in _places(lines, came)
    )
    return Edit(entries, opens_a_release)
