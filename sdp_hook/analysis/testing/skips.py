"""Which lines of a test file do not run.

There is one rule for every framework. A mark that always holds switches off the block that it heads, ends or
stands in, and a focus switches off every other block. Blocks are known by their indentation.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.diff.layout import STRING
from sdp_hook.metrics.values import CodeLine

# Any line with a mark has one of these, and so do many others.
MARK_WORDS = re.compile(
    r"(?i:skip|xfail|expectedFailure|disable|enabled|ignore|pending|todo|fixme|incomplete|assume|only|focus)"
    r"|\b[xfXFP](?i:it|test|describe|context|specify)\b|^return;?$"
)
# The rest are matched against tokens with a space between them, and "" for each string.
_SKIP = r"""(?:[Ss]kip(?:Now|f|Test)?|(?:GTEST_)?SKIP|XCTSkip|markTest(?:Skipped|Incomplete)|xfail
    |expectedFailure|Disabled|[Ii]gnore|[Pp]ending|PendingFeature|todo|fixme)"""
# A mark is given nothing, or a reason. Anything else is a condition, or the word has another meaning.
_ALWAYS = r"""(?:$|\ [];]|\ ""|\ =\ ""|\ \.\ each|\ <|\ \(\ (?:\)|""|\w+\ =\ (?!=))|\ \($)"""
_CHAIN = r"(?:\$?\w+\ (?:\(\ \)\ )?(?:\.|->|::)\ )*"
_LEAD = r"(?:(?:@|\#?\ ?\[|throw|raise|return|pytestmark\ =\ ?\[?)\ )?"
_SKIPS = rf"""(?x) ^{_LEAD}{_CHAIN}(?:{_SKIP}{_ALWAYS}|skipif\ \(\ True\b)
    | ^[xXP](?i:it|test|describe|context|specify)\ | \bDISABLED_ | ""\ ignore\ """
# On a line that opens or closes a block, or in an annotation, a mark may be an option.
_SKIPS_AS_AN_OPTION = rf"""(?x) [,({{]\ (?::\ {_SKIP}\b|{_SKIP}\ [:=]\ (?:true|"")|enabled\ =\ false)
    | ^[)}}].*(?:\.|->)\ {_SKIP}{_ALWAYS} | ^(?:Deno\ \.\ test|@\ Test).*\.\ disabled\b"""
_FOCUSES = r"""(?x) ^(?:it|test|describe|context|suite)\ (?:\.\ \w+\ )*\.\ only\b
    | ^[fF](?i:it|describe|context)\ (?:\(\ )?"" | ""\ ,\ (?::\ focus|focus\ :\ true)\b
    | ^[)}].*->\ only\ \(\ \)"""
_MAY_SKIP = r"(?i)\b\w*skip\w*|\bxfail\b|\bassume\w+"
_CONDITIONAL = r"(?:} )?(?:if|unless|elif|elsif|else|except|catch|rescue|case|when|default|guard|for|# if)\b"
_ANNOTATION = ("@", "#[", "[")


class Marks(NamedTuple):
    """Numbers of lines."""

    off: set[int]
    doubtful: set[int]  # these are skipped under a condition


def _spaced(line: CodeLine) -> str:
    return " ".join(re.findall(r'\$?\w+|->|::|""|\S', re.sub(STRING, '""', line.text)))


def _closes(line: CodeLine) -> bool:
    return line.text[0] in ")]}"


def _head_above(lines: Sequence[CodeLine], at: int, indent: int) -> int | None:
    """The nearest line above that is indented less than this, and that opens something."""
    return next(
        (i for i in range(at - 1, -1, -1) if lines[i].indent < indent and not _closes(lines[i])), None
    )


def _block(lines: Sequence[CodeLine], head: int) -> range:
    """From an annotation or a head to the end of what it stands for."""
    indent, end, is_annotated = lines[head].indent, head + 1, lines[head].text.startswith(_ANNOTATION)
    for line in lines[head + 1 :]:
        if line.indent < indent or (line.indent == indent and not (is_annotated or _closes(line))):
            break
        if line.indent == indent and not _closes(line):
            is_annotated = line.text.startswith(_ANNOTATION)
        end += 1
    return range(head, end)


def _stands_for_a_block(lines: Sequence[CodeLine], at: int) -> bool:
    line = lines[at]
    opens = at + 1 < len(lines) and lines[at + 1].indent > line.indent and not line.text.endswith("(")
    is_one_line_case = re.match(r"[xfXFP]?(?i:it|test|specify)\b", line.text)
    return bool(opens or is_one_line_case or _closes(line) or line.text.startswith(_ANNOTATION))


def _reach(lines: Sequence[CodeLine], at: int) -> range:
    """What a mark on this line applies to."""
    line = lines[at]
    if _stands_for_a_block(lines, at):
        head = _head_above(lines, at, line.indent + 1) if _closes(line) else at
    else:
        head = _head_above(lines, at, line.indent)
    return range(len(lines)) if head is None else _block(lines, head)


def _is_conditional(lines: Sequence[CodeLine], at: int) -> bool:
    head = _head_above(lines, at, lines[at].indent)
    is_inside = head is not None and re.match(_CONDITIONAL, _spaced(lines[head]))
    return bool(is_inside or re.search(r"\b(?:if|unless)\b", _spaced(lines[at])))


def _switched_off_by(lines: Sequence[CodeLine], at: int) -> range:
    spaced = _spaced(lines[at])
    is_option = _stands_for_a_block(lines, at) and re.search(_SKIPS_AS_AN_OPTION, spaced)
    returns = spaced.rstrip(" ;") == "return"
    if not (returns or is_option or re.search(_SKIPS, spaced)) or _is_conditional(lines, at):
        return range(0)
    reach = _reach(lines, at)
    return range(at + 1, reach.stop) if returns else reach


def _in_doubt_by(lines: Sequence[CodeLine], at: int) -> range:
    if not re.search(_MAY_SKIP, _spaced(lines[at])):
        return range(0)
    # The condition that it stands in belongs to the block around that.
    head = _head_above(lines, at, lines[at].indent)
    if head is not None and re.match(_CONDITIONAL, _spaced(lines[head])):
        outer = _head_above(lines, head, lines[head].indent)
        return range(len(lines)) if outer is None else _block(lines, outer)
    return _reach(lines, at)


def may_hold_a_mark(line: CodeLine) -> bool:
    return MARK_WORDS.search(line.text) is not None


def marks_in(lines: Sequence[CodeLine]) -> Marks:
    """Takes the statements of a whole file."""
    marked = [at for at, line in enumerate(lines) if may_hold_a_mark(line)]

    def numbers(positions: Iterator[int]) -> set[int]:
        return {lines[at].number for at in positions}

    off = numbers(at for mark in marked for at in _switched_off_by(lines, mark))
    focused = {
        at for mark in marked if re.search(_FOCUSES, _spaced(lines[mark])) for at in _reach(lines, mark)
    }
    if focused:
        off |= numbers(at for at in range(len(lines)) if at not in focused)
    return Marks(off, numbers(at for mark in marked for at in _in_doubt_by(lines, mark)))
