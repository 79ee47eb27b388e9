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
        (?P<line>\d{1,9})\b (?P<column>:\d+)?
      | \ in\ [\w.<>]+\( )                                        # a.py in rate(), which names no line
    """
)
# Such as `rate`, `Shop\Basket->rate`, `Basket.<total>b__0` or `basket::total::{{closure}}`.
_IN_A_NAME = r"[\w$.#\\/<>{}~?!*-]"
_NAME = rf"(?<!{_IN_A_NAME})(?P<name>(?:[^\W\d]|[~<{{$])(?:{_IN_A_NAME}|::)*+)"
# A name is told from prose by the bracket that follows it, or by the word or counter that leads to it.
_LEAD = r"(?:\b(?:at|in|from|async|new)|\u276f|#\d+|0x\w+:?)"
_NAMES_BEFORE = (
    re.compile(rf"{_LEAD} +{_NAME} +$"),  # in rate a.c:12
    re.compile(rf"{_NAME}(?: ?\(\)(?: +\(?\w+){{0,2}} | ?[(\[@])$"),  # rate() at a.c:12   rate (a.js:12)
)
# a.py:12 in rate   a.rb:12:in `block in rate'
_NAME_WITHIN = re.compile(
    rf"""[\s,:")]*(?:0x\w+ )?(?:in [`']?(?:[^`':]* in |\w+ (?='))?|function":) ?['"]?{_NAME}"""
)
_NAME_AFTER = re.compile(rf"[):\s]+(?=[\w\\]+(?:\.\w|::|->|\()){_NAME}")  # a.php(12): Basket->rate()
# With no file, a name follows a counter or an address, or else it is a call after a short word such as `at`.
_COUNTER = r"#\d+ +(?:0x\w+ in )?|(?<!\S)(?:\d+:|\[\d+\]) +(?:0x\w+ - )?|\b0x\w{8,} +(?:in )?"
_SHORT_WORD = r"(?:\bat|(?:\t|\s\s)[^\W\d]{1,3}) (?=\S+[.:]\S+ ?\()"
_NAME_ALONE = re.compile(rf"(?:{_COUNTER}|{_SHORT_WORD}){_NAME}(?= ?\(|\s*$| \+ \d| from /| \d+: )")
_SYSTEM_LIBRARY = re.compile(r"(?<=[( ])(?:/usr)?/lib\S+")
_IS_LED = re.compile(rf'(?:{_LEAD} +|@|[Ff]ile "?)$')
# What comes before the last space of an absolute path.
_SPACED_FOLDERS = re.compile(r"""(?<=[\s("])(?:[A-Za-z]:[\\/]|/)(?:[^"':(]|\(\))* $""")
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


def _named(before: str, path: str, line: int | None, after: str) -> Sighting:
    leading = without_arguments(re.split(r"\s(?=#\d+\s)", before)[-1])
    if not _IS_LED.search(leading):
        leading = _SPACED_FOLDERS.sub("", leading)
    first = next(filter(None, (pattern.search(leading) for pattern in _NAMES_BEFORE)), None)
    match = _NAME_WITHIN.match(after) or first or _NAME_AFTER.match(after)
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
            end = max(match.end(), match.end("line"), match.end("column"))
            yield match.end() - len(path), end, path, match


def _names_alone(text: str) -> Iterator[Sighting]:
    """Frames with no line. One in a system's library gets that for its path, so that it is never ours."""
    plain, since = without_arguments(text[: 10 * REACH]), 0
    library = _SYSTEM_LIBRARY.search(text[:REACH])
    for match in _NAME_ALONE.finditer(plain):
        frame = Frame(match["name"], library[0] if library else "")
        yield Sighting(frame, plain[since : match.start("name")], "", is_listed=True)
        since = match.end()


def frames_in(text: str, file_names: Container[str]) -> Iterator[Sighting]:
    """Those in one line. `file_names` are the repository's, in lower case, whatever their language."""
    places, since = list(_places(text, file_names)), 0
    for (start, end, path, match), following in zip(places, [*places[1:], None], strict=False):
        before, after = text[since:start], text[end : following[0] if following else None]
        aside = (match["aside"] or "").rstrip("\"', ")
        seen = _named(
            before[-REACH:], path, int(match["line"]) if match["line"] else None, aside + after[:REACH]
        )
        if alone := [other for other in _names_alone(before) if other.frame.name != seen.frame.name]:
            seen = seen._replace(before=before.rpartition(alone[-1].frame.name)[2][-REACH:])
        yield from (*alone, seen)
        since = end
    yield from _names_alone(text[since:])


def is_prose(text: str) -> bool:
    """Whether the text beside a frame says something of the failure, as in Perl, PHP and Ruby."""
    return bool(_PROSE.search(text))
