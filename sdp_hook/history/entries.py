"""Reads the entries of a changelog in Markdown or reStructuredText, and the kind that each is filed under.

Changelogs keep to neither standard, and mix the two, so this goes by the shape of each line.
"""

import re
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from sdp_hook.history.fixes import is_fix

MAX_HEADING = 80
MAX_ENTRY = 2_000

_FIX_WORDS = frozenset(
    """fix fixes fixed bugfix bugfixes bug bugs hotfix hotfixes regression regressions security corrections
    correcciones corregido correções corrigido corrigé correctifs behoben fehlerbehebungen исправлено
    исправления 修复 问题修复 バグ修正""".split()
)
# One of these outweighs the words above, as in "Documentation fixes" and "Known bugs".
_OTHER_WORDS = frozenset(
    """add added adds additions new feature features feat enhancement enhancements improved improvement
    improvements performance perf deprecated deprecation deprecations removed removal removals doc docs
    documentation documented typo typos test tests testing ci build packaging dependencies dependency deps
    chore chores maintenance internal refactor refactoring refactors style known contributors""".split()
)
# "Fixed issues" and "Fixes to the parser" are kinds, but "Fix command" and "Security headers" are areas.
_AFTER_A_KIND = frozenset("issues problems advisories updates in for to since de".split())

_BULLET = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,3}[.)])[ \t]+(\S.*)")
_HASHES = re.compile(r" {0,3}(#{1,6})(?:[ \t]+|(?=[A-Za-z]))(.*)")
_UNDERLINE = re.compile(r"""([-=~^"'+*#_.`:])\1{2,}\s*""")
_FENCE = re.compile(r"\s*(?:```|~~~)")
# A line that is all bold, or a few words and a colon, serves as a heading.
_LABEL = re.compile(r"(?:\*\*|__|<summary>|\.\. rubric::).*(?:\*\*|__|>|\w):?|[^.:]{1,40}:|\[[\w ]+\]")
_VERSION = re.compile(r"(?i)\d\.[\dx]|\d{4}-\d\d|\bunreleased\b")
_DECORATION = re.compile(r"\]\([^)]*\)|<[^>]*>|:\w+:")
# "Fixed a crash", "`FIX`: ...", "[BUG #12] ...", "#12: Fix ...", "parser: fix ..."
_STARTS_AS_A_FIX = re.compile(
    r"(?i)[\W\d]*+(?:[\w/-]{1,30}\W{0,2}:[\W\d]*+){0,2}?(?=(?:bug ?fix|fix|fixe[sd]|bug|security\W*:)\W)"
)
_PLACEHOLDER = re.compile(
    r"(?i)\W*(?:none|nothing|n/?a|tb[ad]|todo|empty|placeholder|no \w+)?(?: yet| so far)?\W*"
)
_RELEASE = re.compile(r"(?i)\W*(?:<small>\W*)?(?:version |release |v)?\d+\.\d")

# Labels rank below every real heading.
_LABEL_STYLE = "label"


class Entry(NamedTuple):
    lines: range
    text: str
    says_fix: bool | None  # what its headings say, if they tell


class _Heading(NamedTuple):
    style: str  # its hashes or its underline
    says_fix: bool | None


def _words(heading: str) -> list[str]:
    plain = re.sub(r"what.?s new|new in\b|\(.*\)", " ", _DECORATION.sub(" ", heading[:MAX_ENTRY]).lower())
    return re.findall(r"[^\W\d_]+", plain)


@lru_cache(maxsize=256)
def _heading_says_fix(heading: str) -> bool | None:
    words = _words(heading)
    # A release may be called "1.2.1, a bugfix release", and still list all kinds of work.
    if not words or _RELEASE.match(heading):
        return None
    if not _FIX_WORDS.isdisjoint(words) and ("and" in words or re.search(r"\w ?[&/,] ?[A-Za-z]", heading)):
        # "Features and fixes" leaves it to each entry, unlike "Bug and security fixes".
        return True if _FIX_WORDS.issuperset(set(words) - {"and"}) else None
    if not _OTHER_WORDS.isdisjoint(words):
        return False
    is_qualified = any(word in _FIX_WORDS and after in _AFTER_A_KIND for word, after in pairwise(words[:3]))
    return True if is_qualified or (words[-1] in _FIX_WORDS and len(words) <= 4) else None


def _is_only_a_kind(text: str) -> bool:
    """Whether an item of a list, or a bare line, is a heading such as `Bugfixes`."""
    words = _words(text) if len(text) <= MAX_HEADING else []
    is_kind = 0 < len(words) <= 3 and (words[-1] in _FIX_WORDS or words[-1] in _OTHER_WORDS)
    return is_kind and not any(map(str.isdigit, text))


def _heading_at(lines: Sequence[str], index: int) -> tuple[str, str] | None:
    """Its style and its text."""
    line = lines[index]
    if hashes := _HASHES.match(line):
        return hashes[1], hashes[2]
    if not line.strip() or _BULLET.match(line) or _UNDERLINE.fullmatch(line):
        return None
    if index + 1 < len(lines) and _UNDERLINE.fullmatch(below := lines[index + 1]):
        is_overlined = index > 0 and lines[index - 1].strip() == below.strip()
        if is_overlined or not line[0].isspace():
            return (f"over {below[0]}" if is_overlined else f"under {below[0]}"), line.strip()
    if line[0].isspace() or len(line) > MAX_HEADING:
        return None
    text = line.strip()
    if _RELEASE.match(text):
        return "version", text
    return (_LABEL_STYLE, text) if _LABEL.fullmatch(text) or _is_only_a_kind(text) else None


def names_a_release(lines: Sequence[str], index: int) -> bool:
    """Whether a line is the heading of a version."""
    if not lines[index] or lines[index].startswith(("- ", "* ", "  ")):
        return False
    heading = _VERSION.search(lines[index]) and _heading_at(lines, index)
    if not heading or heading[0] == _LABEL_STYLE:
        return False
    return _heading_says_fix(heading[1]) is None


def _below(above: list[_Heading], style: str, text: str) -> list[_Heading]:
    """The headings that hold the lines after a new one. A style's rank is the order in which it appears."""

    def is_ended(open_style: str) -> bool:
        is_deeper = style[0] == open_style[0] == "#" and len(open_style) > len(style)
        return is_deeper or open_style in (style, _LABEL_STYLE)

    kept = next((depth for depth, each in enumerate(above) if is_ended(each.style)), len(above))
    says_fix = _heading_says_fix(text)
    # Among features, security is an area.
    if _words(text) == ["security"] and _verdict([each.says_fix for each in above[:kept]]) is False:
        says_fix = None
    return [*above[:kept], _Heading(style, says_fix)]


def _verdict(said: Sequence[bool | None]) -> bool | None:
    """The nearest heading that tells."""
    return next((each for each in reversed(said) if each is not None), None)


def _indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip())


def _end_of_item(lines: Sequence[str], start: int) -> int:
    """An item holds what is indented below it, and any line that wraps it without an indent."""
    indent, end = _indent(lines[start]), start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if not line.strip():
            continue
        if _indent(line) <= indent and (
            index > end
            or _BULLET.match(line)
            or _heading_at(lines, index)
            or line.startswith(("[", "<", ".."))
        ):
            break
        end = index + 1
    return end


def _entry(place: range, lines: Sequence[str], says_fix: bool | None) -> Iterator[Entry]:
    text = " ".join(" ".join(lines).split())[:MAX_ENTRY]
    if not _PLACEHOLDER.fullmatch(text[:MAX_HEADING]):
        yield Entry(place, text, says_fix)


def _items(lines: Sequence[str], start: int, end: int, said: Sequence[bool | None]) -> Iterator[Entry]:
    """An item is one entry, unless it only names a kind or an area for the items below it."""
    bullet = _BULLET.match(lines[start])
    assert bullet
    text = bullet[2].strip()
    first = next((index for index in range(start + 1, end) if lines[index].strip()), end)
    is_heading = _is_only_a_kind(text) or (len(text.split()) <= 3 and "#" not in text)
    if not (is_heading and first < end and _BULLET.match(lines[first]) and len(said) < 10):
        yield from _entry(range(start, end), [text, *lines[start + 1 : end]], _verdict(said))
        return
    while first < end:
        if _BULLET.match(lines[first]):
            stop = min(_end_of_item(lines, first), end)
            yield from _items(lines, first, stop, [*said, _heading_says_fix(text)])
            first = stop
        else:
            first += 1


def _end_of_aside(lines: Sequence[str], start: int) -> int:
    """The line after a comment or a block of code that starts here, which may show an example of an entry."""
    line = lines[start]
    if line.lstrip().startswith("<!--"):
        closers = (index for index in range(start, len(lines)) if "-->" in lines[index])
    else:
        closers = (index for index in range(start + 1, len(lines)) if _FENCE.match(lines[index]))
    return next(closers, len(lines)) + 1


def entries_in(lines: Sequence[str], start: int, stop: int, wanted: Set[str]) -> Iterator[Entry]:
    """Those that begin between two lines and hold one of the wanted lines.

    `start` is the top of the file or the heading of a release.
    """
    for entry in _entries_near(lines, start, stop, wanted):
        if not wanted.isdisjoint(lines[entry.lines.start : entry.lines.stop]):
            yield entry


def _entries_near(lines: Sequence[str], start: int, stop: int, wanted: Set[str]) -> Iterator[Entry]:
    above: list[_Heading] = []
    index = start
    while index < stop:
        line, following = lines[index], index + 1
        if _BULLET.match(line):
            following = _end_of_item(lines, index)
            if not wanted.isdisjoint(lines[index:following]):
                yield from _items(lines, index, following, [each.says_fix for each in above])
        elif heading := _heading_at(lines, index):
            above = _below([] if names_a_release(lines, index) else above, *heading)
            following += heading[0].startswith(("over", "under"))
        elif line.lstrip().startswith(("<!--", "```")):
            following = _end_of_aside(lines, index)
        elif line[:1].isalpha() and above and above[-1].says_fix and not line.rstrip().endswith(":"):
            # Some write each fix as a paragraph.
            following = _end_of_item(lines, index)
            yield from _entry(range(index, following), lines[index:following], says_fix=True)
        index = following


def tells_of_a_fix(entry: Entry) -> bool:
    """Under a heading that does not tell, an entry must open with the word, and read as a fix."""
    if entry.says_fix is not None:
        return entry.says_fix
    text = re.sub(r"\]\([^)]*\)|<http[^>]*>`_*|:\w+:(?=`)", "", entry.text)
    opening = _STARTS_AS_A_FIX.match(text[: 2 * MAX_HEADING])
    if opening is None:
        return False
    return text[opening.end() :].lower().startswith("security") or is_fix(text)
