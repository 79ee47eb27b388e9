"""Looks again at a file in which the tokens found nothing that a formatter might not have done.

It is unchanged only if its parse tree is too. Without a tree, its tokens must be exactly what they were.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook.diff.alignment import Ranges, in_order
from sdp_hook.diff.layout import Comparison
from sdp_hook.metrics.values import TOKEN_SEPARATOR, Measurement

INDENTED = ("python", "scala")
# No compiler minds these: a long string cut in two, a space between closing templates, and a last comma.
_EQUIVALENTS = (('"\t"', ""), (">\t>", ">>"), (",\t}", "}"))


class Texts(NamedTuple):
    path: str
    before: str
    after: str


def _as_written(version: Measurement, lines: Sequence[str]) -> list[str]:
    """Each code line's tokens, with its line break where that ends a preprocessor line or a `return`."""
    written, in_directive = [], False
    for line in version.code:
        in_directive = in_directive or line.text.startswith("#")
        ends = in_directive and not lines[line.number - 1].rstrip().endswith("\\")
        ends |= line.text.endswith(("return", "yield")) and version.language not in ("c", "cpp", "objectivec")
        written.append(line.text + "\n" * ends)
        in_directive = in_directive and not ends
    return written


def _joined(written: Sequence[str], span: range) -> str:
    text = TOKEN_SEPARATOR.join(written[span.start : span.stop])
    for spelling, plainer in _EQUIVALENTS:
        text = text.replace(spelling, plainer)
    return text


def _uncounted(version: Measurement) -> str:
    return TOKEN_SEPARATOR.join(line.text for line in version.code if not line.counted)


def strictly_edited(before: Measurement, after: Measurement, found: Comparison, texts: Texts) -> list[Ranges]:
    """Nothing if the file is unchanged, and otherwise the lines that most likely changed it."""
    old, new = before.code, after.code
    old_lines, new_lines = texts.before.split("\n"), texts.after.split("\n")
    retyped = [
        (range(i, i + 1), range(j, j + 1))
        for i, j in found.same_lines(len(old))
        if old_lines[old[i].number - 1] != new_lines[new[j].number - 1]
    ]
    counted, set_aside = in_order(found.edited, found.repunctuated), in_order(found.rewrapped, retyped)
    if not (counted or set_aside):
        return []  # only whole lines of comment differ, and no parser need be loaded
    from sdp_hook.metrics.same_tree import same_tree

    was, now = _as_written(before, old_lines), _as_written(after, new_lines)
    # A tree leaves out the comments that tools obey, and takes in the tests that the file holds.
    has_tree = before.own_tests == after.own_tests and _uncounted(before) == _uncounted(after)
    is_same = same_tree(*texts, after.language) if has_tree else None
    if is_same is None and after.language not in INDENTED:
        is_same = _joined(was, range(len(was))) == _joined(now, range(len(now)))
    if is_same:
        return []
    respelled = [(a, b) for a, b in set_aside if _joined(was, a) != _joined(now, b)]
    return counted or respelled or set_aside
