"""Reads whatever was pasted: its frames in order, and the rest of what it says about the failure."""

import html
import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from sdp_hook.analysis.suspects.frames import REACH, Frame, Sighting, frames_in, is_prose, without_arguments
from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.sources.languages import language_of
from sdp_hook.support.text import decode

MAX_TRACE_BYTES = 10_000_000
# In a long log, only the lines this near to a frame or a failure are about the failure.
NEARBY_LINES = 5
SHORT_TEXT_LINES = 60

# The direction of a trace is all that needs knowledge of a runtime.
_OUTERMOST_FIRST = re.compile(r"most recent call last|\b1\. \{main\}")
_INNERMOST_FIRST = re.compile(r"most recent call first")
_NEW_STACK = re.compile(r"most recent call|\b1\. \{main\}|___ \S+ ___|During handling of|direct cause of")
# What follows one of these led to the stack above it. The last two open an exception group's first member.
_CAUSE = re.compile(r"Caused by:|\[(?:cause|errors)\]:|\+-\+-+ 1 -|Sub-exception #1\b")
_RUBY_CAUSE = re.compile(r":in [`'][^']*': \S")

_FAILURE = re.compile(r"(?i)error|exception|fail|panic|assert|fatal|crash|expected")
_WARNING = re.compile(r"(?i)warning|note:|-->")
_UNSEEN = re.compile(r"(?:\x1b|\^\[|␛|\\u001b)\[[\d;?]*[A-Za-z]|[\u200b\ufeff]")
_ESCAPES = {
    r"\n": "\n",
    r"\r": "",
    r"\t": "\t",
    r"\"": '"',
    r"\/": "/",
    r"\\": "\\",
    "#012": "\n",
    "#011": "\t",
}
_BARE_NAME = re.compile(r"(?:[\w:*&, ]+ (?=\w+::))?([A-Za-z_~][\w$.#~:]*(?<![:.]))(?:[<(].*)?")
_NUMBERED_CODE = re.compile(r"\W+\d+(?:\s|$)|\d+\t")


class Trace(NamedTuple):
    frames: Sequence[Frame]  # the root cause first, and its innermost frame first
    message: str  # the rest of what is said about the failure


def trace_text(content: bytes | str) -> str:
    """Refuses what cannot be a trace."""
    content = content.encode(errors="replace") if isinstance(content, str) else content
    if len(content) > MAX_TRACE_BYTES:
        limit = MAX_TRACE_BYTES // 1_000_000
        raise SdpError(f"the trace is larger than the limit of {limit} MB: keep the part around the failure")
    try:
        text = decode(content)
    except Unreadable as error:
        raise SdpError(f"the trace is not text: it is {error}") from error
    if not text.strip():
        raise SdpError("the trace is empty: give a stack trace, a failing test's output or a bug report")
    return text


def _unescaped(line: str) -> str:
    """JSON and syslog hold a whole trace on one line. The `\\n` of `C:\\new` is no break."""
    if not re.search(r'\\n(?:\\t|[ #])|\d\)?\\n|\\"|#012[\s#]|\A\W*{"', line):
        return line
    escapes = r'\\[nrt"/\\]|#01[12]|\\u([0-9a-c][0-9a-f]{3})'
    return re.sub(escapes, lambda match: chr(int(match[1], 16)) if match[1] else _ESCAPES[match[0]], line)


def _as_printed(text: str) -> list[str]:
    """Its lines, without what a terminal, a log or a web page did to them."""
    text = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
    text = unicodedata.normalize("NFKC", _UNSEEN.sub("", "\n".join(map(_unescaped, text.split("\n")))))
    text = re.sub(r"(?<=\S)(?<! in) │\n│ (?=\S)", "", text)  # a box wraps a long path
    return [line.rstrip() for line in text.split("\n")]


def _name_above(seen: Sighting, above: Sequence[str]) -> str:
    """A file may stand under its function's name or, in pytest, under its whole source."""
    match = None
    if language_of(seen.frame.path) == "python":
        if not seen.is_listed:
            match = re.search(r"\bdef (\w+)\(", "\n".join([*above, seen.before]))
    elif above and re.search(r"(?:\t|\s\s|\s\sat |@ .*)$", seen.before):
        # Above `at FILE` may stand a message, so only a numbered line counts there.
        pattern = r"(?:\d+[:\]]|0x\w+ -) +(\S+)$" if seen.is_listed else r"(?<!\S)(\S+[.(]\S+)$"
        match = re.search(pattern, without_arguments(above[-1][-REACH:]))
    return match[1].removesuffix("()") if match else ""


def _sightings(lines: Sequence[str], file_names: Container[str]) -> dict[int, list[Sighting]]:
    """By the index of their line. A line that only names the frame below it has none."""
    found: dict[int, list[Sighting]] = {}
    # A runaway recursion prints the same few lines many thousands of times.
    in_line, since = {line: list(frames_in(line, file_names)) for line in set(lines)}, 0
    for index, line in enumerate(lines):
        for seen in in_line[line]:
            frame = seen.frame
            if name := "" if frame.name else _name_above(seen, lines[since:index]):
                frame = frame._replace(name=name)
                if language_of(frame.path) != "python":
                    found[index - 1] = []
            found.setdefault(index, []).append(
                seen._replace(frame=frame, is_listed=seen.is_listed or bool(name))
            )
            since = index + 1 if frame.path else since
    return found


def _is_outermost_first(seen: Sighting, above: str) -> bool:
    if _OUTERMOST_FIRST.search(above):
        return True
    is_python = language_of(seen.frame.path) == "python" or seen.before.endswith('File "')
    return is_python and not seen.is_named_first and not _INNERMOST_FIRST.search(above)


def _in_order(lines: Sequence[str], sightings: Mapping[int, Sequence[Sighting]]) -> list[Frame]:
    """The entries of every stack. A cause goes before the whole chain that it led to."""
    chains: list[list[list[Frame]]] = []
    reversed_stacks, is_reversed, since = [], False, 0
    for index, seen in ((index, seen) for index, own in sightings.items() for seen in own if seen.is_listed):
        above = "\n".join([*lines[since:index], seen.before])
        is_cause = _CAUSE.search(above) or _RUBY_CAUSE.match(seen.after)
        # Only a stack that ends with its innermost frame quotes much code between its frames.
        is_apart = index - since > 2 and not (is_reversed and language_of(seen.frame.path) == "python")
        if not chains or is_cause or is_apart or _NEW_STACK.search(above):
            if not (chains and is_cause):
                chains.append([])
            chains[-1].append([])
            if is_reversed := _is_outermost_first(seen, above):
                reversed_stacks.append(chains[-1][-1])
        chains[-1][-1].append(seen.frame)
        since = index + 1
    for stack in reversed_stacks:
        stack.reverse()
    return [frame for chain in chains for stack in reversed(chain) for frame in stack]


def _bare_names(lines: Sequence[str]) -> list[Frame]:
    """A list of function names: alone, or under OSS-Fuzz's heading."""
    start = next((n + 1 for n, line in enumerate(lines) if line.strip().lower() == "crash state:"), 0)
    filled = [line.strip()[:REACH] for line in lines[start:] if line.strip()]
    names = [match[1] for line in filled if (match := _BARE_NAME.fullmatch(without_arguments(line)))]
    return list(map(Frame, names)) if start or 2 * len(names) > len(filled) else []


def _about_failure(lines: Sequence[str], listed: Container[int]) -> list[int]:
    indexes = range(len(lines))
    anchors = [n for n in indexes if n in listed] or [n for n in indexes if _FAILURE.search(lines[n])]
    if not anchors or sum(n not in listed for n in indexes) <= SHORT_TEXT_LINES:
        return list(indexes)
    near = {index + step for index in anchors for step in range(-NEARBY_LINES, NEARBY_LINES + 1)}
    return [index for index in indexes if index in near]


def _is_under(line: str, above: str) -> bool:
    """Whether a line is indented further than the one above, after whatever a log put before both."""
    pairs = enumerate(zip(line, above, strict=False))
    fork = next((at for at, (own, other) in pairs if own != other and not (own + other).isdigit()), 0)
    return line.startswith("  ", fork)


def _said(lines: Sequence[str], index: int, sightings: Mapping[int, Sequence[Sighting]]) -> str:
    """What one line says of the failure. A frame's names and quoted code may be a library's."""
    line, own = lines[index], sightings.get(index)
    if own is not None:
        beside = [text.replace(seen.frame.name, "", 1) for seen in own for text in (seen.before, seen.after)]
        return " ".join(text for text in dict.fromkeys(beside) if is_prose(text) or not own[0].is_listed)
    is_under_frame = any(seen.is_listed for seen in sightings.get(index - 1, ()))
    if (is_under_frame and _is_under(line, lines[index - 1])) or (sightings and _NUMBERED_CODE.match(line)):
        return ""
    return line[: 10 * REACH]


def read_trace(text: str, file_names: Container[str] = ()) -> Trace:
    """`file_names` are the repository's, in lower case."""
    lines = _as_printed(text)
    sightings = _sightings(lines, file_names)
    listed = {index for index, own in sightings.items() if any(seen.is_listed for seen in own)}
    relevant = _about_failure(lines, listed)
    # A place that a test runner, a log or a person mentions comes last. A compiler's warning is no failure.
    mentioned = [
        seen.frame
        for index in relevant
        for seen in sightings.get(index, ())
        if not seen.is_listed and not _WARNING.search(seen.before + seen.after)
    ]
    frames = [*(_in_order(lines, sightings) or _bare_names(lines)), *mentioned]
    return Trace(
        list(dict.fromkeys(frames)), "\n".join(_said(lines, n, sightings) for n in relevant if lines[n])
    )
