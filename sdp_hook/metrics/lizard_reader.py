"""The languages that lizard reads, with its misreadings set right. It also reads what a parser cannot."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import lizard_languages
from lizard_core.file_analyzer import condition_counter, line_counter, preprocessing
from lizard_core.file_info_builder import FileInfoBuilder

from sdp_hook.metrics.keywords import reserved_words
from sdp_hook.metrics.lizard_corrections import corrected
from sdp_hook.metrics.lizard_names import name_functions
from sdp_hook.metrics.owners import owner_by_line
from sdp_hook.metrics.reading import ANONYMOUS, Outline, ParsedFile
from sdp_hook.metrics.stream import Definition, Stream

# lizard chooses by extension and reads any that it does not know as C, so we name the extension ourselves.
LIZARD_EXTENSIONS = {"python": "py", "kotlin": "kt", "objectivec": "m", "solidity": "sol"}


def _record(tokens: Iterable[str], line: int, reader: Any, parsed: ParsedFile) -> list[str]:
    """Note each token and comment. lizard gets no comment back, so none can forgive or stop anything."""
    code: list[str] = []
    for token in tokens:
        first = token[:1]
        if first == "\n":
            line += token.count("\n")
        elif first in "/#-" and reader.get_comment_from_token(token) is not None:
            parsed.add_comment(line, token)
            breaks = token.count("\n")
            code += "\n" * breaks or " "
            line += breaks
            continue
        elif first == "#" and len(token) > 1 and token[1] not in '"#':
            # A directive or attribute comes as one token, comments and all.
            parsed.add_token(line, "#")
            _record(reader.generate_tokens(token.replace("#", " ")), line, reader, parsed)
            line += token.count("\n")
        elif token.isspace() or token == "\\\n":
            line += token.count("\n")
        else:
            parsed.add_token(line, token)
            line += token.count("\n")
        code.append(token)
    return code


def _outline(found: Any, language: str) -> Outline:
    name, parameters = re.split(r"\.|::", found.name)[-1] or found.name or ANONYMOUS, found.parameter_count
    if language == "objectivec" and ":" in name:  # a selector has a colon for each parameter
        name, parameters = name.replace(" ", ""), name.count(":")
    lines = found.start_line, found.end_line
    return Outline(name, *lines, found.cyclomatic_complexity, parameters, name, name == ANONYMOUS)


def _local_definitions(stream: Stream) -> Iterator[Definition]:
    """In Dart, whatever has a name, parameters and a block."""
    tokens, reserved = stream.tokens, reserved_words("dart")
    for opener in stream.find(("(",)):
        name, body = tokens[opener - 1], stream.end_of(opener) + 1
        while tokens[body] in ("async", "sync", "*"):
            body += 1
        if tokens[body] == "{" and name.isidentifier() and name not in reserved:
            yield Definition(
                name, name, opener - 1, body, stream.end_of(body), stream.parameter_count(opener)
            )


def _add_local_functions(parsed: ParsedFile, conditions: set[str]) -> None:
    """lizard counts a Dart function that is declared inside another as a part of it."""
    stream, found = Stream(parsed.tokens), ParsedFile()
    stream.report(_local_definitions(stream), stream.find(conditions), found)
    outlines = parsed.outlines
    owners = owner_by_line(outlines)
    for local in found.outlines:
        index = owners.get(local.start)
        if index is not None and outlines[index].start < local.start and local.end < outlines[index].end:
            cyclomatic = max(outlines[index].cyclomatic - local.cyclomatic + 1, 1)
            outlines[index] = outlines[index]._replace(cyclomatic=cyclomatic)
            outlines.append(local)


def reader_for(language: str) -> Any:
    context = FileInfoBuilder(f"source.{LIZARD_EXTENSIONS.get(language, language)}")
    reader = lizard_languages.get_reader_for(context.fileinfo.filename)(context)
    if language == "python":
        reader.conditions = reader.conditions - {"finally"} | {"assert"}  # as radon counts
    return reader


def find_functions(code: Sequence[str], reader: Any, language: str, parsed: ParsedFile) -> None:
    """`code` is what lizard gets to see: tokens and line breaks, without comments."""
    context, tokens = reader.context, corrected(code, language)
    for step in (preprocessing, line_counter, condition_counter):
        tokens = step(tokens, reader)
    for _ in reader(tokens, reader):
        pass

    parsed.outlines = [_outline(found, language) for found in context.fileinfo.function_list]
    if language == "dart":
        _add_local_functions(parsed, reader.conditions)
    name_functions(parsed, language)
    parsed.outside_decisions = context.global_pseudo_function.cyclomatic_complexity - 1


def read(text: str, language: str) -> ParsedFile:
    reader, parsed = reader_for(language), ParsedFile()
    # Without an end for it to find, lizard searches the whole file again for each comment left open.
    closed = text if language in ("python", "lua") else f"{text}\n/**/"
    find_functions(_record(reader.generate_tokens(closed), 1, reader, parsed), reader, language, parsed)
    return parsed
