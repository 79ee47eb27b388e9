"""Measures one file: picks its reader, then counts the same way for all of them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from importlib import import_module
from itertools import chain

from sdp_hook.errors import Unreadable
from sdp_hook.metrics.halstead import halstead_counts
from sdp_hook.metrics.keywords import reserved_words
from sdp_hook.metrics.nesting import indents_of, nesting_by_line
from sdp_hook.metrics.reading import ANONYMOUS, Reading, Span
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Function, Measurement
from sdp_hook.report import Metrics
from sdp_hook.skipped import OTHER_LANGUAGE
from sdp_hook.sources.languages import extension_of, language_of

PREPROCESSED = frozenset({"c", "cpp", "csharp", "swift"})
WITHOUT_SHEBANGS = frozenset({"c", "cpp", "go", "java", "rust", "scala", "swift"})  # their readers know none
OUTSIDE = -1
READERS = {
    "python": "python_reader",
    "c": "c_reader",
    "cpp": "c_reader",
    "go": "go_reader",
    "rust": "rust_reader",
    "vue": "components",
    "svelte": "components",
}


def _completed_kotlin(text: str, found: Reading) -> Reading:
    """After syntax that it does not know, the grammar may pass over the rest of the file."""
    seen = max(chain(found.tokens, found.comment_lines, found.continued_lines), default=0)
    if seen > text.rstrip().count("\n"):
        return found
    from sdp_hook.metrics import lizard_reader

    reading, starts = lizard_reader.read(text, "kotlin"), {span.start for span in found.spans}
    missed = [span for span in reading.spans if span.start not in starts and span.name != ANONYMOUS]
    reading.spans = found.spans + missed
    return reading


def _read(text: str, language: str, extension: str) -> Reading:
    # Imported late: each reader costs more to import than a typical file costs to read.
    if language in READERS:
        reading: Reading = import_module(f"sdp_hook.metrics.{READERS[language]}").read(text)
        return reading
    if language == "swift":
        from sdp_hook.metrics import lizard_reader

        return lizard_reader.read(text, language)
    from sdp_hook.metrics import tree_reader

    found = tree_reader.read(text, "tsx" if extension == ".tsx" else language)
    if language == "kotlin":
        return _completed_kotlin(text, found)
    if language != "scala":
        return found
    from sdp_hook.metrics.lexer import lex

    reading, _ = lex(text, language)
    reading.take_functions(found)
    return reading


def _reading(text: str, language: str, extension: str) -> Reading:
    try:
        reading = _read(text, language, extension)
        if language in PREPROCESSED:
            from sdp_hook.metrics.conditionals import without_rival_branches

            if (balanced := without_rival_branches(text)) != text:
                reading.take_functions(_read(balanced, language, extension))
    except (MemoryError, TimeoutError, Unreadable):
        raise  # the first two tell of the machine, not of the file
    except Exception as error:  # damaged source can break a parser in any way, and must not stop the scan
        raise Unreadable(f"could not be parsed ({type(error).__name__})") from error
    return reading


def _owners(spans: Sequence[Span], line_count: int) -> list[int]:
    """The innermost function on each line. A callback leaves its first line to the code that passes it."""
    owners = [OUTSIDE] * (line_count + 1)
    for index, span in enumerate(spans):
        first = span.start + (owners[span.start] != OUTSIDE)
        owners[first : span.end + 1] = [index] * (span.end + 1 - first)
    return owners


def measure(path: str, text: str, language: str | None = None) -> Measurement:
    language = language or language_of(path)
    if language is None:
        raise Unreadable(OTHER_LANGUAGE)
    if text.startswith("#!") and text[2:3] != "[" and language in WITHOUT_SHEBANGS:
        text = f"//{text[2:]}"
    reading = _reading(text, language, extension_of(path))
    reserved = reserved_words(language)
    lines = text.removesuffix("\n").split("\n") if text else []
    tokens = {number: found for number, found in reading.tokens.items() if number <= len(lines)}
    code_lines = tokens.keys() | reading.continued_lines
    comment_lines = reading.comment_lines - code_lines
    indents = indents_of(lines)
    nesting = nesting_by_line(indents, tokens, reserved)

    def count(numbers: Sequence[int], cyclomatic: int, parameters: int, outer_nesting: int) -> Metrics:
        if reading.uncounted_lines:
            numbers = [number for number in numbers if number not in reading.uncounted_lines]
        nloc, comments = len(code_lines.intersection(numbers)), len(comment_lines.intersection(numbers))
        starts = list(filter(tokens.__contains__, numbers))
        depth = max(0, max(map(nesting.__getitem__, starts), default=0) - outer_nesting)
        counts = halstead_counts(Counter(chain.from_iterable(map(tokens.__getitem__, starts))), reserved)
        return Metrics(nloc, comments, len(numbers) - nloc - comments, cyclomatic, depth, parameters, *counts)

    spans = [span if span.end <= len(lines) else span._replace(end=len(lines)) for span in reading.spans]
    spans = sorted((s for s in spans if 1 <= s.start <= s.end), key=lambda s: (s.start, -s.end))
    owners = _owners(spans, len(lines))
    owned = defaultdict(list)
    for number, owner in enumerate(owners):
        owned[owner].append(number)

    functions = []
    for index, span in enumerate(spans):
        numbers = owned[index] if owners[span.start] == index else [span.start, *owned[index]]
        metrics = count(numbers, span.cyclomatic, span.parameters, nesting.get(span.start, 0))
        functions.append(Function(span.name, span.start, span.end, metrics, span.qualified_name))

    decisions = reading.outside_decisions + sum(span.cyclomatic - 1 for span in spans)
    most_parameters = max((span.parameters for span in spans), default=0)
    code = [
        (n, depth, owners[n], TOKEN_SEPARATOR.join(tokens[n]), indents[n]) for n, depth in nesting.items()
    ]
    return Measurement(
        metrics=count(range(1, len(lines) + 1), 1 + decisions, most_parameters, 0),
        functions=tuple(functions),
        code=tuple(map(CodeLine._make, code)),
        language=language,
        own_tests=reading.own_tests,
        silenced=reading.silenced,
    )
