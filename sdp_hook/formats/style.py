"""How a format sets the names, commits and commands in a sentence, so that users' text stays text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sdp_hook.report import PastFix
from sdp_hook.support.wording import line_ranges

# Minified or generated code can give a function a name of any length.
MAX_NAME = 200
MAX_RANGES = 8


def clipped(text: str, limit: int = MAX_NAME) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2 - 1]}…{text[-(limit // 2) :]}"


def short(fix: PastFix) -> str:
    return fix.commit[:7]


class Style(NamedTuple):
    name: Callable[[str], str] = clipped  # a function or a path
    quote: Callable[[str], str] = '"{}"'.format  # a commit's subject
    words: Callable[[str], str] = str  # our own words, which may hold names
    commit: Callable[[PastFix], str] = short
    link: Callable[[str, str, int, int], str] = lambda text, path, line, end_line: text
    command: Callable[[str], str] = str  # to be pasted, so it is never clipped


PLAIN = Style()


def linked_lines(path: str, numbers: Sequence[int], style: Style = PLAIN) -> str:
    text = f"line{'s' * (len(numbers) > 1)} {line_ranges(numbers, MAX_RANGES)}"
    return style.link(text, path, numbers[0], numbers[0])
