"""Reads the frames out of whatever was pasted. A log may put anything at the start of each line."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.support.text import decode

MAX_TRACE_BYTES = 10_000_000
MAX_LINE_LENGTH = 1_000  # what is read of each line
# In a long log, only the lines this near to a frame or a failure are about the failure.
NEARBY_LINES = 5
SHORT_TEXT_LINES = 60

_PATH = r"(?<![^\s(\[\"'`])(?P<path>(?:[A-Za-z]:|[\w-]+://)?[^\s:()\"'`]+\.\w+)"
_SPACED_PATH = r"(?P<path>(?:[A-Za-z]:)?[^:]+)"
_LINE = r":(?P<line>\d{1,9})\b"
# Each format's frame. The first that fits a line wins.
_FORMATS = {
    "faulthandler": r'File "(?P<path>[^"]+)", line (?P<line>\d{1,9}) in (?P<name>\S+)',
    "python": r'File "(?P<path>[^"]+)", line (?P<line>\d{1,9})(?:, in (?P<name>\S+))?',
    "pytest": rf"{_PATH}(?<=\.py){_LINE}:(?: in (?P<name>\S+)| [A-Z]\w*|)$",
    "jvm": r"\bat (?:\S*/)?(?P<name>[\w$<>-]+(?:\.[\w$<>-]+)+)"
           r"\((?P<path>[\w$-]+\.\w+)(?::(?P<line>\d{1,9}))?\)",
    "dotnet": rf"\bat (?P<name>[^\s(]+)\([^()]*\)(?: in {_SPACED_PATH}:line (?P<line>\d{{1,9}})|$)",
    "node": rf"\bat (?:async )?(?P<name>[^()]+) \((?P<path>[^()]+?){_LINE}:\d+\)",
    "ruby": rf"{_PATH}{_LINE}:in [`'](?P<name>[^']+)'",
    "php": rf"#\d+ {_SPACED_PATH}\((?P<line>\d{{1,9}})\): (?P<callee>[^(]+)",
    "php start": rf" in {_PATH}(?<=\.php)(?::| on line )(?P<line>\d{{1,9}})$",
    "native": rf"#\d+ +(?:0x\w+ in )?(?P<name>\S.*?) (?:at )?{_PATH}{_LINE}",
    "library": r"#\d+ +0x\w+ in (?P<name>\S.*?) (?:\(|from )(?P<library>/[^\s+]+)",
    "native name": r"#\d+ +0x\w+ in (?P<name>\S.*)",
    # Go and Rust give the function on the line above.
    "go": rf"\s{_PATH}(?<=\.go){_LINE}(?: \+0x.*)?$",
    "unnamed": rf"(?:\bat|\u276f) (?:async |(?P<name>[\w.]+) )?{_PATH}{_LINE}",
    "sanitizer": rf"{_PATH}{_LINE}:\d+: runtime error",
}  # fmt: skip
_NAME_ABOVE = {"go": r"(\S+)\([^()]*\)$", "unnamed": r"\s\d+: +(?:0x\w+ - )?(\S.*)"}
_OUTERMOST_FIRST = ("python", "pytest")
_NEW_STACK = re.compile(r"Traceback \(most|___ \S+ ___|During handling of|direct cause of")
_CAUSE = re.compile(r"Caused by:|\[cause\]:|:in [`'].*': .* \([\w:]+\)$")
_FAILURE = re.compile(r"(?i)error|exception|fail|panic|assert|fatal|crash|expected")
_COLOUR = re.compile(r"(?:\x1b|\^\[|␛|\\u001b)\[[\d;?]*[A-Za-z]")
_BARE_NAME = re.compile(r"(?:[\w:*&<>, ]+ (?=\w+::))?[A-Za-z_~][\w$.#~:]*(?<![:.])(?:[<(].*)?")


class Frame(NamedTuple):
    name: str  # as it was printed
    path: str = ""
    line: int | None = None
    is_package: bool = False  # the path was made from a JVM package, so all of it must be in the repository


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


def _frame_in(line: str) -> tuple[str, dict[str, str]]:
    # Most lines of a log hold no frame, and this is much quicker than trying every format.
    if re.search(r"\.\w+[:(]\d|, line \d|#\d|\bat |on line ", line):
        for kind, pattern in _FORMATS.items():
            if match := re.search(pattern, line):
                return kind, {key: text for key, text in match.groupdict().items() if text}
    return "", {}


def _frame(kind: str, fields: dict[str, str], above: Sequence[str]) -> Frame:
    """`above` holds the lines since the frame before."""
    name, path = fields.get("name", ""), fields.get("path", "")
    if not name and kind in _NAME_ABOVE and above and (match := re.search(_NAME_ABOVE[kind], above[-1])):
        name = match[1]
    if not name and kind == "pytest" and (match := re.search(r"\bdef (\w+)\(", "\n".join(above))):
        name = match[1]
    if kind == "jvm":
        path = "/".join([*name.split(".")[:-2], path])
    if re.match(r"(/usr)?/lib", fields.get("library", "")):
        path = fields["library"]
    return Frame(name, path, int(fields["line"]) if "line" in fields else None, kind == "jvm")


def _stack_frames(lines: Sequence[str]) -> tuple[list[Frame], set[int]]:
    """The frames in order, and the indexes of the lines that print them."""
    frames: list[Frame] = []
    used: set[int] = set()
    # The next frame goes in at `position`. A cause goes before the whole chain that it led to.
    position = chain_start = after_frame = 0
    for index, line in enumerate(lines):
        kind, fields = _frame_in(line)
        if not kind:
            continue
        above, is_reversed = lines[after_frame:index], kind in _OUTERMOST_FIRST
        if any(map(_CAUSE.search, [*above, line])):
            position = chain_start
        elif any(map(_NEW_STACK.search, above)) or (len(above) > 2 and not is_reversed):
            position = chain_start = len(frames)
        if "callee" in fields and position:  # PHP names the function of the frame before
            frames[position - 1] = frames[position - 1]._replace(name=fields["callee"])
        frames.insert(position, _frame(kind, fields, above))
        position += not is_reversed
        after_frame = index + 1
        used.add(index)
        # The function's name above a frame, or its code below, may be a library's just as the frame may.
        if kind in _NAME_ABOVE and "name" not in fields and frames[position - 1].name:
            used.add(index - 1)
        if kind == "python" and "".join(lines[index + 1 : index + 2]).startswith(" ", line.index('File "')):
            used.add(index + 1)
    return frames, used


def _bare_names(lines: Sequence[str]) -> list[Frame]:
    """A list of function names: alone, or under OSS-Fuzz's heading."""
    start = next((n + 1 for n, line in enumerate(lines) if line.strip().lower() == "crash state:"), 0)
    filled = [line.strip() for line in lines[start:] if line.strip()]
    names = [line for line in filled if _BARE_NAME.fullmatch(line)]
    return list(map(Frame, names)) if start or 2 * len(names) > len(filled) else []


def _loose_places(lines: Sequence[str]) -> Iterator[Frame]:
    """Any `path:line`, as test runners and people write it. A compiler's warnings are not the failure."""
    for line in lines:
        if not re.search(r"(?i)warning|note:|-->", line):
            for match in re.finditer(_PATH + _LINE, line):
                yield Frame("", match["path"], int(match["line"]))


def _about_failure(lines: Sequence[str], used: set[int]) -> list[str]:
    anchors = used or {index for index, line in enumerate(lines) if _FAILURE.search(line)}
    near = {index + step for index in anchors for step in range(-NEARBY_LINES, NEARBY_LINES + 1)}
    keeps_all = not anchors or len(lines) - len(used) <= SHORT_TEXT_LINES
    return [line for index, line in enumerate(lines) if index not in used and (keeps_all or index in near)]


def read_trace(text: str) -> Trace:
    # A JSON log holds a whole trace on one line, with its breaks and quotes escaped.
    text = re.sub(r"\\n(?:\\t|(?= ))", "\n\t", _COLOUR.sub("", text)).replace('\\"', '"')
    lines = [line[:MAX_LINE_LENGTH].rstrip() for line in text.split("\n")]
    frames, used = _stack_frames(lines)
    message = _about_failure(lines, used)
    frames = frames or _bare_names(lines) or list(_loose_places(message))
    return Trace(list(dict.fromkeys(frames)), "\n".join(message))
