"""Looks again at a file in which the tokens found nothing that a formatter might not have done.

It is unchanged only if we can show that: its parse tree must be the same, or its exact tokens in a language
for which we have no parser. So must its telling line breaks. A file that does not parse has changed.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sdp_hook.diff.alignment import Ranges, in_order
from sdp_hook.diff.layout import Comparison, outline
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Measurement
from sdp_hook.sources.languages import JAVASCRIPTS

# A line break may end a statement in these, by rules that their grammars follow only roughly.
ENDED_BY_BREAKS = frozenset({"go", "groovy", "kotlin", "lua", "ruby", "scala", "swift"})
# JavaScript's grammar knows where a statement ends, but for a break after these words or before `++` or `--`.
_STOPS_JAVASCRIPT = frozenset(
    "return yield throw break continue async abstract declare type namespace module using".split()
)
_AWAITS_MORE = frozenset("( [ { , = + - / % && || -> =>".split())
# We find every string and comment of these without a parser.
SURELY_LEXED = frozenset({"go", "java", "python", "rust"})


class Texts(NamedTuple):
    path: str
    before: str
    after: str


class SecondLook(NamedTuple):
    is_same: bool
    edited: list[Ranges]  # the lines that most likely changed the file, if any line of code is to blame


def _may_end_statement(above: CodeLine, below: CodeLine, language: str) -> bool:
    last, first = (
        above.text.rstrip(";\t").rpartition(TOKEN_SEPARATOR)[2],
        below.text.partition(TOKEN_SEPARATOR)[0],
    )
    if first in (")", "]", "}"):
        return False
    if language in JAVASCRIPTS:
        return last in _STOPS_JAVASCRIPT or first in ("++", "--")
    return last not in _AWAITS_MORE and (first != "." or language in ("go", "swift"))


def _telling_breaks(version: Measurement, lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The line breaks that may end a statement, each by how much code comes before it."""
    language, place = version.language, 0
    if language not in ENDED_BY_BREAKS | JAVASCRIPTS:
        return
    for above, below in pairwise(line for line in version.code if line.counted):
        place += len(outline([above]))
        if _may_end_statement(above, below, language):
            yield place, "break"
        # In Scala, a block or an operand carries on the line above it, unless an empty line comes between.
        if language == "scala" and (
            re.match(r"[^\w@})]", below.text) or re.search(r'[^\w{})\]",;]$', above.text)
        ):
            is_parted = not all(map(str.strip, lines[above.number : below.number - 1]))
            if is_parted:
                yield place, "empty line"


def _uncounted(version: Measurement) -> list[str]:
    return [line.text for line in version.code if not line.counted]


def _differs_only_in_comment_lines(before: Measurement, after: Measurement, texts: Texts) -> bool:
    """The commonest case, in the languages where it can be told without parsing the file again."""

    def kept(version: Measurement, text: str) -> object:
        lines = text.split("\n")
        if version.language == "python":
            written = [line for line in lines if line.lstrip()[:1] not in ("", "#")]
        else:
            written = [lines[line.number - 1] for line in version.code]
        return written, [line.text for line in version.code]

    return after.language in SURELY_LEXED and kept(before, texts.before) == kept(after, texts.after)


def _is_same_program(before: Measurement, after: Measurement, texts: Texts) -> bool | None:
    """None if the tokens are the same, but a parser cannot confirm that the program is."""
    from sdp_hook.metrics.grammars import PARSED
    from sdp_hook.metrics.same_text import token_text

    if _differs_only_in_comment_lines(before, after, texts):
        return True
    old_breaks = list(_telling_breaks(before, texts.before.split("\n")))
    if old_breaks != list(_telling_breaks(after, texts.after.split("\n"))):
        return False
    # A tree leaves out the comments that tools obey, and takes in the tests that the file holds.
    is_rest_same = before.own_tests == after.own_tests and _uncounted(before) == _uncounted(after)
    if is_rest_same and after.language in PARSED:
        from sdp_hook.metrics.same_tree import same_tree

        by_tree = same_tree(*texts, after.language)
        if by_tree is not None:
            return by_tree
    if token_text(before, texts.before) != token_text(after, texts.after):
        return False
    if after.language in ("python", "scala") and _indents(before) != _indents(after):
        return False
    return None if after.language in PARSED else True


def _indents(version: Measurement) -> list[int]:
    return [line.indent for line in version.code]


def _likeliest_edits(
    before: Measurement, after: Measurement, found: Comparison, texts: Texts
) -> list[Ranges]:
    old, new = before.code, after.code
    old_lines, new_lines = texts.before.split("\n"), texts.after.split("\n")
    retyped = [
        (range(i, i + 1), range(j, j + 1))
        for i, j in found.same_lines(len(old))
        if old_lines[old[i].number - 1] != new_lines[new[j].number - 1] or old[i].text != new[j].text
    ]

    def joined(code: Sequence[CodeLine], span: range) -> str:
        return TOKEN_SEPARATOR.join(line.text for line in code[span.start : span.stop])

    set_aside = in_order(found.rewrapped, retyped)
    respelled = [(a, b) for a, b in set_aside if joined(old, a) != joined(new, b)]
    return in_order(found.edited, found.repunctuated) or respelled or set_aside


def second_look(before: Measurement, after: Measurement, found: Comparison, texts: Texts) -> SecondLook:
    if texts.before == texts.after:
        return SecondLook(is_same=True, edited=[])
    from sdp_hook.metrics.same_text import beyond_tokens

    is_same = _is_same_program(before, after, texts)
    if is_same is False:
        return SecondLook(is_same=False, edited=_likeliest_edits(before, after, found, texts))
    is_sure = bool(is_same) and beyond_tokens(before, texts.before) == beyond_tokens(after, texts.after)
    return SecondLook(is_sure, edited=[])
