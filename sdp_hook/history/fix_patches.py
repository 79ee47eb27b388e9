"""Tells from its patch whether a commit that calls itself a fix repairs a bug.

A patch is too little to parse, so each rule goes by words and marks, and asks that they explain nearly all
of the patch. Where none does, the commit's message stands.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.diff.imports import is_import
from sdp_hook.diff.layout import STRING, line_key
from sdp_hook.diff.unparsed import code_lines
from sdp_hook.git.patches import FilePatch
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine
from sdp_hook.sources.languages import language_of

# These were chosen on the tuning half of benchmarks/fix_labels.py.
MANY_PLACES = 6
REPEATED = 3
NEARLY_ALL = 0.9
MAX_LINE_LENGTH = 300

_TOKEN = r"\w+|[^\w\s]"
_DEPRECATION = r"(?i)deprecat|\[obsolete"
_SILENCES_A_CHECKER = (
    r"#!?\[(?:allow|expect)\(|@Suppress|\[SuppressMessage|# ?pragma (?:warning|\w+ diagnostic)"
)
_VERSION_NUMBER = r"\d[\w.+-]*"
_SETS_A_VERSION = (
    r"(?i)(?!.*(?:min_|max_|\bif\b))[^=<>(]*(?:version|release)\w*(?:\s*:[^=]+)?"
    r"""(?:\s*[=:]\s*\(?|\s)\s*(?:["']v?\d+\.\d|\d+, ?\d)"""
)

# A type is told from a value by its capital, or by being built in. CONSTANTS are values.
_TYPE_NAME = (
    r"(?:[a-z_]+\.)*(?:_?[A-Z][A-Z\d]*[a-z]\w*|_?T|bool|bytes|bytearray|dict|float|frozenset|int|list|object|set"
    r"|str|tuple|type|any|boolean|never|number|string|unknown|void)\b"
)
_ONE_TYPE = rf"(?!True|False|None){_TYPE_NAME}(?:\[[^=:]*\]|<[^=:]*>)?+(?![.(])"
_TYPE = rf"{_ONE_TYPE}(?: ?\| ?(?:{_ONE_TYPE}|None|null|undefined))*+"
_CAST = rf"""\b(?:\w+\.)?cast\("?{_TYPE}"?, ?((?:[^()]|\([^()]*\))*)\)"""
# What each language lets one write for a checker or the compiler alone. A group is the part that does run.
_FOR_A_CHECKER = {
    "python": rf"""-> ?[^:]+(?=:)|(?<=\w): "?{_TYPE}"?(?= ?(?:[,)=#]|$))|{_CAST}""",
    "typescript": rf"(?<=[\w)])(?:\??: {_TYPE}|!(?=[.;,)]))|\bas {_TYPE}|\breadonly\b",
    "c": r"\bconst\b|^\(void\)",
    "cpp": r"\b(?:const|override)\b|^\(void\)",
    "java": r"\bfinal\b|@Override",
}


class _Place(NamedTuple):
    """The lines of code that one edit took out and put in."""

    language: str | None
    removed: list[str]
    added: list[str]


def _code(language: str | None, lines: Sequence[bytes]) -> list[CodeLine]:
    """Imports follow from the rest of a patch, and say nothing of its kind."""
    return [line for line in code_lines(lines, language) if not _is_an_import(line, language)]


def _is_an_import(line: CodeLine, language: str | None) -> bool:
    return is_import(line, language) or line.text.endswith("TYPE_CHECKING:")


def _without(lines: Sequence[CodeLine], others: Sequence[CodeLine]) -> list[str]:
    """A line that was only indented or spaced anew stands on both sides of its hunk, and is no edit."""
    unmatched, kept = Counter(map(line_key, others)), []
    for line in lines:
        unmatched[key := line_key(line)] -= 1
        if unmatched[key] < 0:
            kept.append(line.text.replace(TOKEN_SEPARATOR, " "))
    return kept


def _places(patches: Sequence[FilePatch]) -> Iterator[_Place]:
    for patch in patches:
        language = language_of(patch.new or patch.old)
        for hunk in patch.hunks:
            before, after = _code(language, hunk.removed), _code(language, hunk.added)
            removed, added = _without(before, after), _without(after, before)
            if len(removed) == len(added):
                pairs = zip(removed, added, strict=True)
                yield from (_Place(language, [old], [new]) for old, new in pairs)
            else:
                yield _Place(language, removed, added)


def _mentions_deprecation(lines: Sequence[str]) -> bool:
    return re.search(_DEPRECATION, "\n".join(lines)) is not None


def _deprecates(places: Sequence[_Place]) -> bool:
    """It brings a notice of deprecation, and a good part of what it writes stands beside one."""
    if any(_mentions_deprecation(place.removed) for place in places):
        return False
    beside = sum(len(place.added) for place in places if _mentions_deprecation(place.added))
    return 4 * beside > sum(len(place.added) for place in places)


def _what_runs(language: str | None, lines: Sequence[str]) -> list[str]:
    """The tokens that are left without types and orders to a checker."""
    unwanted = re.compile(_FOR_A_CHECKER.get(language or "", "(?!)"))
    kept = r"\1" if unwanted.groups else ""
    code = (line for line in lines if not re.match(_SILENCES_A_CHECKER, line))
    return re.findall(
        f"{STRING}|{_TOKEN}",
        " ".join(unwanted.sub(kept, line) if len(line) <= MAX_LINE_LENGTH else line for line in code),
    )


def _only_pleases_a_checker(places: Sequence[_Place]) -> bool:
    same = sum(_what_runs(language, old) == _what_runs(language, new) for language, old, new in places)
    return same >= NEARLY_ALL * len(places)


def _substitution(place: _Place) -> frozenset[str]:
    """The tokens that a rewritten place lost and gained. One that corrects a number is no substitution."""
    old, new = (Counter(re.findall(_TOKEN, " ".join(lines))) for lines in (place.removed, place.added))
    changed = {f"-{token}" for token in old - new} | {f"+{token}" for token in new - old}
    return frozenset(token for token in changed if old and new and not token[1].isdigit())


def _is_a_sweep(places: Sequence[_Place]) -> bool:
    """It makes the same few substitutions in many places, and does almost nothing else."""
    if len(places) < MANY_PLACES:
        return False
    substitutions = list(map(_substitution, places))
    uses = Counter(token for each in substitutions for token in each)
    # A place's own names may come and go too, as `Basket` does from `super(Basket, self)`.
    shapes = [frozenset(token for token in each if uses[token] >= REPEATED) for each in substitutions]
    alike = Counter(
        shape for shape, each in zip(shapes, substitutions, strict=True) if 2 * len(shape) >= len(each) > 0
    )
    swept = sum(count for count in alike.values() if count >= REPEATED)
    return swept >= max(MANY_PLACES, NEARLY_ALL * len(places))


def _only_sets_a_version(places: Sequence[_Place]) -> bool:
    """A release changes the numbers on lines that hold its version, and nothing else."""

    def is_a_bump(place: _Place) -> bool:
        old, new = " ".join(place.removed), " ".join(place.added)
        is_alike = re.sub(_VERSION_NUMBER, "", old) == re.sub(_VERSION_NUMBER, "", new)
        return is_alike and re.match(_SETS_A_VERSION, new[:MAX_LINE_LENGTH]) is not None

    edited = [place for place in places if place.removed or place.added]
    return bool(edited) and all(map(is_a_bump, edited))


def _only_edits_comments(patches: Sequence[FilePatch]) -> bool:
    def code(patch: FilePatch, lines: Sequence[bytes]) -> list[tuple[str, int]]:
        return [(line.text, line.indent) for line in code_lines(lines, language_of(patch.new or patch.old))]

    hunks = [(patch, hunk) for patch in patches for hunk in patch.hunks]
    return bool(hunks) and all(code(patch, hunk.removed) == code(patch, hunk.added) for patch, hunk in hunks)


_OTHER_WORK = (_only_sets_a_version, _deprecates, _only_pleases_a_checker, _is_a_sweep)


def repairs_a_bug(patches: Sequence[FilePatch]) -> bool:
    """Takes the patches to all the judged files of one unit of work."""
    if _only_edits_comments(patches):
        return False
    places = list(_places(patches))
    return not (places and any(is_other_work(places) for is_other_work in _OTHER_WORK))
