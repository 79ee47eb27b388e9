"""Swift, and what a better reader gives up on: lizard's finder, with its misreadings set right."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import lizard_languages
from lizard_core.file_analyzer import condition_counter, line_counter, preprocessing
from lizard_core.file_info_builder import FileInfoBuilder

from sdp_hook.metrics.reading import ANONYMOUS, Outline, ParsedFile
from sdp_hook.metrics.swift_names import qualify

# lizard chooses by extension and reads any that it does not know as C, so we name the extension ourselves.
LIZARD_EXTENSIONS = {"python": "py", "swift": "swift", "kotlin": "kt"}
# One more kind of token. A slash opens it where no value comes before, so that it cannot divide.
_SWIFT_REGEX = r"|(?:(?<=[(\[])|(?<=[=,:] )|(?<=case )|(?<=try ))/(?![/*\s),])(?:\\.|[^/\\\n])+/"


def _swift_misreadings(tokens: Sequence[str]) -> Iterator[str]:
    """A keyword that labels an argument declares nothing, `if case` is one branch, and so is `??`."""
    places = [index for index, token in enumerate(tokens) if not token.isspace()]
    words, rewritten = ["", *(tokens[index] for index in places), ""], [[token] for token in tokens]
    for index, before, word, after in zip(places, words, words[1:], words[2:], strict=False):
        is_label = word in ("protocol", "enum") and (
            before in (".", "import") or not after.strip("`").isidentifier()
        )
        if (
            is_label
            or (word == "func" and (after == ":" or before == "import"))
            or (word == "case" and before in ("if", "guard", "while", "for", ","))
        ):
            rewritten[index] = ["_"]
        elif word == "??" and tokens[index - 1].isspace():
            rewritten[index] = ["||"]
        elif word == "," and after == "{":  # lizard passes over the token after a comma
            rewritten[index] = [",", "_"]
    return chain.from_iterable(rewritten)


def _record(tokens: Iterable[str], line: int, reader: Any, parsed: ParsedFile) -> list[str]:
    """Note each token and comment. lizard gets no comment back, so none can forgive or stop anything."""
    code: list[str] = []
    for token in tokens:
        first = token[:1]
        if first == "\n":
            line += token.count("\n")
        elif first in "/#" and reader.get_comment_from_token(token) is not None:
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


def read(text: str, language: str) -> ParsedFile:
    context = FileInfoBuilder(f"source.{LIZARD_EXTENSIONS[language]}")
    reader = lizard_languages.get_reader_for(context.fileinfo.filename)(context)
    if language == "python":
        reader.conditions = reader.conditions - {"finally"} | {"assert"}  # as radon counts

    parsed = ParsedFile()
    # Without an end for it to find, lizard searches the whole file again for each comment left open.
    closed = text if language == "python" else f"{text}\n/**/"
    code = _record(
        reader.generate_tokens(closed, _SWIFT_REGEX if language == "swift" else ""), 1, reader, parsed
    )
    tokens = _swift_misreadings(code) if language == "swift" else iter(code)
    for step in (preprocessing, line_counter, condition_counter):
        tokens = step(tokens, reader)
    for _ in reader(tokens, reader):
        pass

    for found in context.fileinfo.function_list:
        name = found.name.rpartition(".")[2] or found.name or ANONYMOUS
        counts = found.cyclomatic_complexity, found.parameter_count
        parsed.outlines.append(
            Outline(name, found.start_line, found.end_line, *counts, name, name == ANONYMOUS)
        )
    if language == "swift":
        qualify(parsed)
    parsed.outside_decisions = context.global_pseudo_function.cyclomatic_complexity - 1
    return parsed
