"""How well the lines that a report lists fit one version of a file.

A report holds only line numbers. Against the version that it measured, they fall on code and pass over none.
Against another, they fall on blank lines and comments, and miss the code that was added since.
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from sdp_hook.analysis.coverage.versions import Version

# Tools have their quirks, so a few strays alone prove nothing.
MIN_STRAYS = 3
MIN_STRAY_SHARE = 0.1
# Fewer unlisted statements in a row than this may be declarations, or the likes of `else`.
MIN_GAP = 4

# Their compilers number the code that they inline from past the end of the file.
_INLINING_LANGUAGES = frozenset({"kotlin", "scala"})
# Their tools list a statement by its first line, which a closing bracket never is.
_FIRST_LINE_LANGUAGES = frozenset({"python", "javascript", "typescript"})
# What keeps code out of a report on purpose: a marker for the tool, or conditional compilation.
_LEFT_OUT = re.compile(
    r"no[ :_]?cov|(?:istanbul|[cv]8|coverage)[ :-]?(?:ignore|disable)|_EXCL_|ExcludeFromCodeCoverage"
    r"|uncoverable|coverage\(off|@Generated|TYPE_CHECKING|__main__|^\s*#\s*(?:if|el|\[cfg)|^\s*template\b",
    re.IGNORECASE,
)


class Fit(NamedTuple):
    """Counts of what is odd. All are zero for a perfect fit."""

    past_end: int
    strays: int  # runs of listed lines that begin or end where there is no code
    gaps: int  # stretches of code that the report passes over
    is_impossible: bool  # no quirk of a tool explains this much

    @property
    def is_perfect(self) -> bool:
        return not any(self)

    def is_as_good_as(self, other: "Fit") -> bool:
        return all(own <= theirs for own, theirs in zip(self, other, strict=True))


def _strays(listed: Collection[int], version: Version) -> tuple[int, int]:
    """How many ends of runs are astray, and of how many. Some tools list blank lines inside a run."""
    firsts = {number for number in listed if number - 1 not in listed}
    ends = firsts | {number for number in listed if number + 1 not in listed}
    # Generated code is put on the first line, and some tools list every line up to the last.
    strays = {number for number in ends if number not in version.code} - {1, len(version.text)}
    if version.measurement.language in _FIRST_LINE_LANGUAGES:
        strays |= {number for number in firsts if re.fullmatch(r"\s*[])}][])};,]*", version.text[number - 1])}
    return len(strays), len(ends)


def _gaps(listed: Collection[int], version: Version) -> int:
    bounds = [0, *sorted(listed), len(version.text) + 1]
    unlisted = Counter(
        bisect(bounds, statement[0].number)
        for statement in version.statements
        if statement[0].function >= 0 and not any(line.number in listed for line in statement)
    )
    stretches = (
        version.text[max(bounds[i - 1] - 1, 0) : bounds[i]] for i, n in unlisted.items() if n >= MIN_GAP
    )
    return sum(not any(map(_LEFT_OUT.search, stretch)) for stretch in stretches)


def fit_of(numbers: Collection[int], version: Version) -> Fit:
    listed = {number for number in numbers if number <= len(version.text)}
    past_end = len(numbers) - len(listed)
    if version.measurement.language in _INLINING_LANGUAGES:
        past_end = 0
    strays, ends = _strays(listed, version)
    is_impossible = past_end > 0 or strays >= max(MIN_STRAYS, ends * MIN_STRAY_SHARE)
    # A tool that lists every line, as c8 does, stops short of the end only if the file has grown since.
    lists_every_line = len(listed) == max(listed, default=0) and any(n not in version.code for n in listed)
    stops_short = lists_every_line and len(listed) < max(version.code, default=0)
    return Fit(past_end, strays, _gaps(listed, version) or int(stops_short), is_impossible)
