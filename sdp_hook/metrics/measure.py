"""Measures one file: picks its reader, then counts the same way for all of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain

from sdp_hook.errors import Unreadable
from sdp_hook.metrics.directives import directive_lines
from sdp_hook.metrics.grammars import GRAMMARS, dialect_of
from sdp_hook.metrics.halstead import halstead_counts
from sdp_hook.metrics.keywords import reserved_words
from sdp_hook.metrics.nesting import indents_of, nesting_by_line
from sdp_hook.metrics.owners import lines_by_function, owner_by_line
from sdp_hook.metrics.reading import ParsedFile
from sdp_hook.metrics.values import OUTSIDE, TOKEN_SEPARATOR, CodeLine, Function, Measurement
from sdp_hook.report import Metrics
from sdp_hook.skipped import OTHER_LANGUAGE
from sdp_hook.sources.languages import language_of

PREPROCESSED = frozenset({"c", "cpp", "csharp", "objectivec", "swift"})
# Their readers know no `#!` line, and are shown a comment.
WITHOUT_SHEBANGS = frozenset("c cpp dart go groovy java lua objectivec rust scala solidity swift zig".split())


def _completed_kotlin(text: str, found: ParsedFile) -> ParsedFile:
    """After syntax that it does not know, the grammar may pass over the rest of the file."""
    seen = max(chain(found.tokens, found.comment_lines, found.continued_lines), default=0)
    if seen > text.rstrip().count("\n"):
        return found
    from sdp_hook.metrics import lizard_reader

    parsed, starts = lizard_reader.read(text, "kotlin"), {outline.start for outline in found.outlines}
    missed = [outline for outline in parsed.outlines if outline.start not in starts and not outline.nameless]
    parsed.outlines = found.outlines + missed
    return parsed


def _read(text: str, dialect: str, with_tests: bool) -> ParsedFile:
    # Imported late: each reader costs more to import than a typical file costs to read.
    if dialect == "python":
        from sdp_hook.metrics import python_reader

        return python_reader.read(text)
    if dialect in ("c", "cpp"):
        from sdp_hook.metrics import c_reader

        return c_reader.read(text)
    if dialect == "rust":
        from sdp_hook.metrics import rust_reader

        return rust_reader.read(text, with_tests)
    if dialect in ("vue", "svelte"):
        from sdp_hook.metrics import components

        return components.read(text)
    if dialect == "swift":
        from sdp_hook.metrics import swift_reader

        return swift_reader.read(text)
    if dialect == "zig":
        from sdp_hook.metrics import zig_reader

        return zig_reader.read(text, with_tests)
    if dialect not in GRAMMARS:
        from sdp_hook.metrics import lizard_reader

        return lizard_reader.read(text, dialect)
    from sdp_hook.metrics import tree_reader

    parsed = tree_reader.read(text, dialect)
    return _completed_kotlin(text, parsed) if dialect == "kotlin" else parsed


def _parsed(text: str, dialect: str, with_tests: bool) -> ParsedFile:
    try:
        parsed = _read(text, dialect, with_tests)
        if dialect in PREPROCESSED:
            from sdp_hook.metrics.conditionals import without_rival_branches

            if (balanced := without_rival_branches(text)) != text:
                parsed.take_functions(_read(balanced, dialect, with_tests))
    except (MemoryError, TimeoutError, Unreadable):
        raise  # the first two tell of the machine, not of the file
    except Exception as error:  # damaged source can break a parser in any way, and must not stop the scan
        raise Unreadable(f"could not be parsed ({type(error).__name__})") from error
    return parsed


def _with_uncounted(
    code: list[CodeLine], extra: Mapping[int, list[str]], owners: Mapping[int, int]
) -> list[CodeLine]:
    """Add tokens that are in no metric, so that an edit to them is still seen."""
    by_number = {line.number: line for line in code}
    for number, tokens in extra.items():
        if line := by_number.get(number):
            by_number[number] = line._replace(text=TOKEN_SEPARATOR.join([line.text, *tokens]))
        else:
            text = TOKEN_SEPARATOR.join(tokens)
            by_number[number] = CodeLine(number, 0, owners.get(number, OUTSIDE), text, counted=False)
    return sorted(by_number.values())


def measure(path: str, text: str, language: str | None = None, *, with_tests: bool = False) -> Measurement:
    """`with_tests` reads the tests that a Rust or Zig file holds beside its code as if they were code too."""
    language = language or language_of(path)
    if language is None:
        raise Unreadable(OTHER_LANGUAGE)
    lines = text.removesuffix("\n").split("\n") if text else []
    if text.startswith("#!") and text[2:3] != "[" and language in WITHOUT_SHEBANGS:
        text = ("--" if language == "lua" else "//") + text[2:]
    parsed = _parsed(text, dialect_of(path, language), with_tests)
    reserved = reserved_words(language)
    tokens = {number: found for number, found in parsed.tokens.items() if number <= len(lines)}
    code_lines = tokens.keys() | parsed.continued_lines
    comment_lines = parsed.comment_lines - code_lines
    indents = indents_of(lines, tokens)
    nesting = nesting_by_line(indents, tokens, reserved)

    @cache  # or thousands of functions on one line would each count all of it
    def halstead(starts: tuple[int, ...]) -> tuple[int, int, int, int]:
        return halstead_counts(Counter(chain.from_iterable(map(tokens.__getitem__, starts))), reserved)

    def count(numbers: Sequence[int], cyclomatic: int, parameters: int, outer_nesting: int) -> Metrics:
        if parsed.uncounted_lines:
            numbers = [number for number in numbers if number not in parsed.uncounted_lines]
        nloc, comments = len(code_lines.intersection(numbers)), len(comment_lines.intersection(numbers))
        starts = tuple(filter(tokens.__contains__, numbers))
        depth = max(0, max(map(nesting.__getitem__, starts), default=0) - outer_nesting)
        counts = halstead(starts)
        return Metrics(nloc, comments, len(numbers) - nloc - comments, cyclomatic, depth, parameters, *counts)

    outlines = [o if o.end <= len(lines) else o._replace(end=len(lines)) for o in parsed.outlines]
    outlines = sorted((o for o in outlines if 1 <= o.start <= o.end), key=lambda o: (o.start, -o.end))
    functions = []
    for outline, numbers in zip(outlines, lines_by_function(outlines), strict=True):
        name, start, end, cyclomatic, parameters, qualified_name, nameless = outline
        metrics = count(numbers, cyclomatic, parameters, nesting.get(start, 0))
        functions.append(Function(name, start, end, metrics, qualified_name, nameless))

    owners = owner_by_line(outlines)
    code = [
        CodeLine(
            number, depth, owners.get(number, OUTSIDE), TOKEN_SEPARATOR.join(tokens[number]), indents[number]
        )
        for number, depth in nesting.items()
    ]
    directives = directive_lines(parsed.comments, lines, language)
    if extra := parsed.markup | {number: [line] for number, line in directives.items()}:
        code = _with_uncounted(code, extra, owners)
    decisions = parsed.outside_decisions + sum(outline.cyclomatic - 1 for outline in outlines)
    most_parameters = max((outline.parameters for outline in outlines), default=0)
    return Measurement(
        metrics=count(range(1, len(lines) + 1), 1 + decisions, most_parameters, 0),
        functions=tuple(functions),
        code=tuple(code),
        language=language,
        own_tests=parsed.own_tests,
        silenced=parsed.silenced,
    )
