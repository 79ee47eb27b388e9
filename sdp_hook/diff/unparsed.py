"""Reads an edit from a patch, which is too little to parse, by the same rules as from two measured files."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sdp_hook.diff.alignment import Ranges, in_order
from sdp_hook.diff.layout import STRING, compare, rewrapped_lines
from sdp_hook.git.patches import Excerpt, FilePatch
from sdp_hook.metrics.directives import directive_lines
from sdp_hook.metrics.values import OUTSIDE, TOKEN_SEPARATOR, CodeLine
from sdp_hook.sources.languages import language_of

# A patch that only repunctuates this few lines was meant. One that does more is taken for a formatter's.
FEW_LINES = 3
# The versions of a file share most of their lines, and so do its patches.
LINES_KEPT = 100_000
_BYTE_ORDER_MARKS = codecs.BOM_UTF8 + codecs.BOM_UTF16
_COMMENT_SIGNS = {"lua": ("--",), **dict.fromkeys(("python", "ruby", "perl", None), ("#",))}
_SLASHES = ("//", "/*", "*/", "* ", "*\t", "<!--")
_WORDS = re.compile(rf"""(?:[^\s"'`]++|{STRING}|\S)++""")


class Replacement(NamedTuple):
    position: int  # lines of the new file above it
    removed: Sequence[CodeLine]
    added: Sequence[CodeLine]


class PatchEdit(NamedTuple):
    replacements: list[Replacement]
    # Old and new lines that git shows as changed, but that were only laid out anew.
    relaid: list[tuple[CodeLine, CodeLine]]


def _is_code(text: str, language: str | None) -> bool:
    """A comment is known by how its line starts. One that tools obey is code."""
    if not text.startswith(_COMMENT_SIGNS.get(language, _SLASHES)):
        return text not in ("", "*")
    return bool(directive_lines([(1, text)], [text], language or ""))


def _words(text: str, language: str | None) -> str:
    """The line cut at the spaces outside its strings, and without a comment at its end."""
    words = _WORDS.findall(text) if '"' in text or "'" in text or "`" in text else text.split()
    signs = _COMMENT_SIGNS.get(language, _SLASHES)[:2]
    if signs[0][0] in text:
        words = words[: next((at for at, word in enumerate(words) if at and word.startswith(signs)), None)]
    return TOKEN_SEPARATOR.join(words).removesuffix("\t\\")


@lru_cache(maxsize=LINES_KEPT)
def _words_and_indent(line: bytes, language: str | None) -> tuple[str, int] | None:
    """None for a line that is no code.

    A patch does not say what encoding its file has. Latin-1 keeps every byte apart, and without its zero
    bytes, UTF-16 reads the same.
    """
    content = line.replace(b"\0", b"").lstrip(_BYTE_ORDER_MARKS).decode("latin-1").expandtabs()
    text = content.strip()
    return (_words(text, language), content.find(text[0])) if _is_code(text, language) else None


def code_lines(lines: Iterable[bytes], language: str | None) -> list[CodeLine]:
    """The one reading of lines that no reader has parsed. `layout.line_key` then makes them comparable."""
    return [
        CodeLine(number, 0, OUTSIDE, *found)
        for number, line in enumerate(lines, 1)
        if (found := _words_and_indent(line, language))
    ]


class _Stretch(NamedTuple):
    """The code in one excerpt, and where git says that it differs."""

    start: int  # lines of the new file above it
    old: list[CodeLine]
    new: list[CodeLine]
    changed: list[Ranges]


def _stretch(excerpt: Excerpt, language: str | None) -> _Stretch:
    old_number, new_number, body = excerpt
    _, old, new, changed = stretch = _Stretch(new_number, [], [], [])
    i = j = 0
    for line in body:
        in_old, in_new = line[:1] != b"+", line[:1] != b"-"
        old_number, new_number = old_number + in_old, new_number + in_new
        if (found := _words_and_indent(line[1:-1], language)) is None:
            continue
        words, indent = found
        if in_old and in_new:
            changed.append((range(i, len(old)), range(j, len(new))))
            i, j = len(old) + 1, len(new) + 1
        if in_old:
            old.append(CodeLine(old_number, 0, OUTSIDE, words, indent))
        if in_new:
            new.append(CodeLine(new_number, 0, OUTSIDE, words, indent))
    changed[:] = filter(any, [*changed, (range(i, len(old)), range(j, len(new)))])
    return stretch


def _changed_lines(stretches: Sequence[_Stretch], side: int) -> Iterator[CodeLine]:
    return (
        (each.old, each.new)[side][at] for each in stretches for ranges in each.changed for at in ranges[side]
    )


def _where_to_compare(stretch: _Stretch) -> list[Ranges]:
    """Once lines were indented anew, git pairs the wrong ones, so the whole stretch is lined up again."""
    removed = {line.text for line in _changed_lines([stretch], 0) if TOKEN_SEPARATOR in line.text}
    if not removed or removed.isdisjoint(line.text for line in _changed_lines([stretch], 1)):
        return stretch.changed
    return [(range(len(stretch.old)), range(len(stretch.new)))]


def _was_meant(stretches: Sequence[_Stretch]) -> bool:
    """Whether few lines changed, and none shows a formatter's hand: new spacing alone, or other quotes."""

    def is_formatted(was: str, now: str) -> bool:
        is_requoted = all(was.count(quote) != now.count(quote) for quote in "'\"")
        return is_requoted or was.replace(TOKEN_SEPARATOR, "") == now.replace(TOKEN_SEPARATOR, "")

    old, new = ([line.text for line in _changed_lines(stretches, side)] for side in (0, 1))
    return len(old) == len(new) <= FEW_LINES and not any(map(is_formatted, old, new))


def patch_edit(patch: FilePatch, *, is_sweeping: bool = False) -> PatchEdit:
    """With no tree to ask, repunctuated lines count if they are few, or if other lines were edited."""
    language = language_of(patch.new or patch.old)
    stretches = [_stretch(excerpt, language) for excerpt in patch.excerpts]
    comparisons = [compare(each.old, each.new, _where_to_compare(each), language) for each in stretches]
    is_edited = any(found.edited for found in comparisons)
    was_meant = not (is_sweeping or is_edited) and _was_meant(stretches)
    edit = PatchEdit([], [])
    for (start, old, new, changed), found in zip(stretches, comparisons, strict=True):
        edited, set_aside = found.edited, found.rewrapped + found.repunctuated
        if was_meant and not found.rewrapped:
            edited, set_aside = changed, []
        elif is_edited and not is_sweeping:
            edited, set_aside = in_order(found.edited, found.repunctuated), found.rewrapped
        for a, b in edited:
            position = new[b.start].number - 1 if b else new[b.start - 1].number if b.start else start
            edit.replacements.append(Replacement(position, old[a.start : a.stop], new[b.start : b.stop]))
        for a, b in set_aside:
            edit.relaid.extend(rewrapped_lines(old[a.start : a.stop], new[b.start : b.stop]))
        if edited != changed:
            edit.relaid.extend((old[i], new[j]) for i, j in found.same_lines(len(old)))
    return edit
