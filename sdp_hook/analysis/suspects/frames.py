"""The one rule for frames: a file with a line number, a function's name, or the two side by side.

Nothing here knows which runtime printed a line, and a log may put anything at its start.
"""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from sdp_hook.sources.languages import any_language_of

REACH = 500  # how many characters on each side of a file's name may belong to its frame

# The end of a file's name, perhaps with a URL's query, and then a line number.
_PLACE = re.compile(
    r"""(?x) (?P<ending> \.[A-Za-z][\w+]{0,9}+ | (?<=[/\\])[A-Za-z][\w-]{0,60}+ ) (?![\w.])
    (?= (?:\?[^\s:]{0,200}+)?
        (?: [:(\[] | \#L? | \ @\  | \ (?=\d+:\d)                  # a.py:12  a.php(12)  a.dart 12:5
          | :[^\W\d]{1,12}\                                       # a.cs:line 12, in any language
          | (?P<aside>[^./\\]{0,60}?) \b[Ll]ine(?:no|_?[Nn]umber)? \W{1,4} )
        (?P<line>\d{1,9})\b (?P<column>:\d+)? )"""
)
# Such as `rate`, `Shop\Basket->rate`, `Basket.<total>b__0` or `basket::total::{{closure}}`.
_NAME = r"(?:[^\W\d]|[~<{$])(?:[\w$.#\\/<>{}~?!*-]|::)*+"
_A_NAME = rf"(?<![\w$.#\\/<>{{}}~?!*-])(?P<name>{_NAME})"
# A name is told from prose by the bracket that follows it, or by the word or counter that leads to it.
_LEAD = r"(?:\b(?:at|in|from|async|new)|\u276f|#\d+|0x\w+:?)"
_NAME_BEFORE = re.compile(rf"{_A_NAME}(?: ?\(\)(?: \w+){{0,2}} | ?[(\[@]| at (?=$))$")
_NAME_LED = re.compile(rf"{_LEAD} +{_A_NAME} +$")
_NAME_INSIDE = re.compile(rf"[\W\d]*(?:0x\w+ )?in [`']?(?:[^`':]* in |function |method )?'?(?P<name>{_NAME})")
_NAME_AFTER = re.compile(rf"[):\s]+(?=[\w\\]+(?:\.\w|::|->|\())(?P<name>{_NAME})")
_NAME_ALONE = re.compile(
    rf"(?:(?P<counter>#\d+ +(?:0x\w+ in )?|(?<!\S)(?:\d+:|\[\d+\]) +(?:0x\w+ - )?|\b0x\w{{8,}} +(?:in )?)"
    rf"|(?:\bat|(?:\t|\s\s)[^\W\d]{{1,3}}) (?=\S+[.:]\S+ ?\())"
    rf"(?P<name>{_NAME})(?= ?\(|\s*$| \+ \d| from /)"
)
_IS_LED = re.compile(rf'(?:{_LEAD} +|@|[Ff]ile "?)$')
_ARGUMENTS = re.compile(r"\([^()]*\)|(?<=\w)<[^<>]*>|\[[^][]*\]")
_PROSE = re.compile(r"(?<!\S)[^\W\d]+(?: [^\W\d]+){2}|\w(?:Error|Exception)\b[:)]")


class Frame(NamedTuple):
    name: str  # as it was printed, without arguments
    path: str = ""
    line: int | None = None


class Sighting(NamedTuple):
    """A frame where it stands in a line of text."""

    frame: Frame
    before: str  # the text since the start of the line, or since the frame before
    after: str
    is_listed: bool  # it is set out as an entry of a stack, and not only mentioned
    is_named_first: bool = False


def without_arguments(text: str) -> str:
    """`rate<long>(at, f(x))` gives `rate()`, and Go's `main.(*Basket).rate` gives `main.Basket.rate`."""
    text, count = re.sub(r"\(\*?(\w+)(?:\[[^][]*\])?\)\.|\(anonymous namespace\)::", r"\1.", text), 1
    while count:
        text, count = _ARGUMENTS.subn(lambda group: "\0" if group[0][0] == "(" else "", text)
    return text.replace("\0", "()")


def name_parts(name: str) -> list[str]:
    """`shop::Basket::price<long>(long)` gives shop, Basket and price."""
    return re.findall(r"~?\w+[?!]?(?!\w)", without_arguments(name).partition("(")[0])


def _path_ending(text: str) -> str:
    """A path may hold brackets, but only in pairs. Of one that holds spaces, the last piece is enough."""
    word = re.split(r"[\s\"'`=|]", text)[-1]
    paired = re.sub(r"\([^()]*\)|\[[^][]*\]", lambda pair: "_" * len(pair[0]), word)
    opening = re.match(r"(?:.*[(\[<])?(?:[^/\\]*/?<?@(?=\w+[-:]|/))?", paired)
    return word[opening.end() :] if opening else word


def _named(before: str, path: str, line: int, after: str) -> Sighting:
    leading = without_arguments(re.split(r"\s(?=#\d+\s)", before)[-1])
    first = _NAME_LED.search(leading) or _NAME_BEFORE.search(leading)
    match = _NAME_INSIDE.match(after) or first or _NAME_AFTER.match(after)
    name = match["name"] if match and not re.fullmatch(_LEAD, match["name"]) else ""
    is_listed = bool(name or _IS_LED.search(leading) or after.startswith(" in "))
    return Sighting(Frame(name, path, line), before, after, is_listed, bool(name) and match is first)


def _places(text: str, file_names: Container[str]) -> Iterator[tuple[int, int, str, re.Match[str]]]:
    """Where each file with a line number starts and ends, and its path. `example.com:80` is no file."""
    end = 0
    for match in _PLACE.finditer(text):
        path = _path_ending(text[max(end, match.end() - REACH) : match.end()])
        *folders, name = re.split(r"[/\\]", path)
        if any_language_of(name) or name.lower() in file_names or (folders and match["column"]):
            end = max(match.end("line"), match.end("column"))
            yield match.end() - len(path), end, path, match


def frames_in(text: str, file_names: Container[str]) -> Iterator[Sighting]:
    """Those in one line. `file_names` are the repository's, in lower case, whatever their language."""
    places = list(_places(text, file_names))
    for index, (start, end, path, match) in enumerate(places):
        since = places[index - 1][1] if index else 0
        until = places[index + 1][0] if index + 1 < len(places) else len(text)
        after = (match["aside"] or "").rstrip("\"', ") + text[end:until][:REACH]
        yield _named(text[since:start][-REACH:], path, int(match["line"]), after)
    if not places:
        plain, since = without_arguments(text[: 10 * REACH]), 0
        for match in _NAME_ALONE.finditer(plain):
            before = plain[since : match.start("name")]
            yield Sighting(Frame(match["name"]), before, "", is_listed=True)
            since = match.end()


def is_prose(text: str) -> bool:
    """Whether the text beside a frame says something of the failure, as in Perl, PHP and Ruby."""
    return bool(_PROSE.search(text))
