"""Java, Go and Swift: lizard's tokens and function finder, with its known misreadings set right."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import lizard_languages
from lizard_core.file_analyzer import condition_counter, line_counter, preprocessing
from lizard_core.file_info_builder import FileInfoBuilder

from sdp_hook.metrics.owners import qualify
from sdp_hook.metrics.reading import ANONYMOUS, Reading, Span

# lizard chooses by extension and reads any that it does not know as C, so we name the extension ourselves.
LIZARD_EXTENSIONS = {"python": "py", "java": "java", "go": "go", "swift": "swift"}


def _java_records(tokens: Sequence[str]) -> Iterator[str]:
    """Present `record Name(...)` as a class, and give its compact constructor an empty parameter list."""
    if "record" not in tokens:
        yield from tokens
        return
    places = [index for index, token in enumerate(tokens) if not token.isspace()]
    rewritten = [[token] for token in tokens]
    records = set()
    for first, second, third in zip(places, places[1:], places[2:], strict=False):
        before, name, after = tokens[first], tokens[second], tokens[third]
        if before == "record" and name.isidentifier() and after[0] in "(<":
            records.add(name)
            rewritten[first] = ["class"]
        elif (
            name in records and after == "{" and before not in ("extends", "implements", "permits", ",", ".")
        ):
            rewritten[second] += "()"
    yield from chain.from_iterable(rewritten)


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


CORRECTIONS: dict[str, Callable[[Sequence[str]], Iterator[str]]] = {
    "java": _java_records,
    "swift": _swift_misreadings,
}


def _record(tokens: Iterable[str], line: int, reader: Any, reading: Reading) -> list[str]:
    """Note each token and comment. lizard gets no comment back, so none can forgive or stop anything."""
    code: list[str] = []
    for token in tokens:
        first = token[:1]
        if first == "\n":
            line += token.count("\n")
        elif first in "/#" and reader.get_comment_from_token(token) is not None:
            reading.add_comment(line, token)
            breaks = token.count("\n")
            code += "\n" * breaks or " "
            line += breaks
            continue
        elif first == "#" and len(token) > 1 and token[1] not in '"#':
            # A directive or attribute comes as one token, comments and all.
            reading.add_token(line, "#")
            _record(reader.generate_tokens(token.replace("#", " ")), line, reader, reading)
            line += token.count("\n")
        elif token.isspace() or token == "\\\n":
            line += token.count("\n")
        else:
            reading.add_token(line, token)
            line += token.count("\n")
        code.append(token)
    return code


def _short_name(name: str) -> str:
    if not name or name.startswith("anonymous__"):
        return ANONYMOUS
    return name.rpartition("::")[2].rpartition(".")[2] or name


def read(text: str, language: str) -> Reading:
    context = FileInfoBuilder(f"source.{LIZARD_EXTENSIONS[language]}")
    reader = lizard_languages.get_reader_for(context.fileinfo.filename)(context)
    if language == "python":
        reader.conditions = reader.conditions - {"finally"} | {"assert"}  # as radon counts

    reading = Reading()
    # Without an end for it to find, lizard searches the whole file again for each comment left open.
    closed = text if language == "python" else f"{text}\n/**/"
    code = _record(reader.generate_tokens(closed), 1, reader, reading)
    tokens = CORRECTIONS[language](code) if language in CORRECTIONS else iter(code)
    for step in (preprocessing, line_counter, condition_counter):
        tokens = step(tokens, reader)
    for _ in reader(tokens, reader):
        pass

    found = context.fileinfo.function_list
    reading.spans = [
        Span(_short_name(f.name), f.start_line, f.end_line, f.cyclomatic_complexity, f.parameter_count, "")
        for f in found
    ]
    if language != "python":
        qualify(reading, language)
    reading.outside_decisions = context.global_pseudo_function.cyclomatic_complexity - 1
    return reading
