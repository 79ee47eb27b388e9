"""Pieces of Markdown in which other people's text stays text.

Backslashes do not stop GitHub from making mentions, references and links. Only a code span does.
"""

import re
from collections.abc import Iterable, Sequence

from sdp_hook.formats.style import MAX_NAME, clipped
from sdp_hook.support.terminal import printable

MAX_PROSE = 500
_PLAIN_WORD = re.compile(r"""[("]?(?:[A-Za-z'-]+|[-+]?\d[\d,.]{0,5}[%x]?|\d{1,3}(?:,\d{3})+|→)[)"]?[.,:;]?""")


def code(text: str, limit: int = MAX_NAME) -> str:
    shown = printable(clipped(text, limit))
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    padding = " " if len(fence) > 1 or shown != shown.strip() else ""
    return f"{fence}{padding}{shown}{padding}{fence}"


def prose(text: str) -> str:
    """A sentence that may quote anything. Whatever is not a plain word or number is set as code."""
    words = clipped(text, MAX_PROSE).replace(" -> ", " → ").split()
    return " ".join(word if _PLAIN_WORD.fullmatch(word) else code(word) for word in words)


def _cell(markdown: str) -> str:
    # A bar ends a cell even inside a code span, and parsers disagree about one that follows a backslash.
    return markdown.replace("\\|", "\\\\x7c").replace("|", "\\|")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (headings, ["---"] * len(headings), *rows)
    return "\n".join(f"| {' | '.join(map(_cell, cells))} |" for cells in lines)


def folded(summary: str, *blocks: str) -> str:
    """Without the blank lines, the blocks would be read as HTML."""
    return "\n\n".join([f"<details><summary>{summary}</summary>", *filter(None, blocks), "</details>"])
