"""Where a file's import statements are."""

import re
from collections.abc import Iterator
from functools import cache

from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Measurement

# How an import starts, in a reader's tokens or a patch's words. Each space stands for the tab between them.
_NATIVE = r"# ?(?:include|import)\b|@ ?import |using [^(]"
_OPENINGS = {
    "python": r"(?:import|from) ",
    "c": _NATIVE,
    "cpp": _NATIVE,
    "objectivec": _NATIVE,
    "csharp": r"(?:global )?using (?!\(|var )",
    "go": r"import\b",
    "rust": r"(?:pub ?(?:\( ?\w+ ?\) )?)?(?:use |mod \w+ ?;)|extern crate ",
    "php": r"use [^(]",
    "ruby": r"require(?:_relative)?\b",
}
_ANY_OTHER = r"import [^(.:]"


@cache
def _opening(language: str | None) -> re.Pattern[str]:
    return re.compile(_OPENINGS.get(language or "", _ANY_OTHER).replace(" ", TOKEN_SEPARATOR))


def is_import(line: CodeLine, language: str | None) -> bool:
    """Whether an import starts on this line. In a function, `use` and `using` mean other things."""
    if line.function >= 0 and language != "rust" and line.text.startswith("us"):
        return False
    return _opening(language).match(line.text) is not None


def _bracket_balance(line: CodeLine) -> int:
    return sum((token in "({") - (token in ")}") for token in line.text.split(TOKEN_SEPARATOR))


def import_lines(measurement: Measurement) -> Iterator[range]:
    """The positions in `code` of each import statement."""
    code, language, end = measurement.code, measurement.language, 0
    opens = _opening(language).match
    for start in [at for at, line in enumerate(code) if opens(line.text)]:
        if start >= end and is_import(code[start], language):
            end, depth = start + 1, _bracket_balance(code[start])
            while depth > 0 and end < len(code):
                end, depth = end + 1, depth + _bracket_balance(code[end])
            yield range(start, end)


def import_numbers(measurement: Measurement) -> set[int]:
    """The numbers of all the lines of its import statements."""
    return {measurement.code[at].number for span in import_lines(measurement) for at in span}
