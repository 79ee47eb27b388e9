"""Zig, which lizard reads once the `test` blocks are set apart."""

import re
from zlib import crc32

from sdp_hook.metrics import lizard_reader
from sdp_hook.metrics.reading import ParsedFile

# A block ends at the first brace that is indented as its heading is, as `zig fmt` leaves it.
_TEST = r"(?m)^([ \t]*+)test\b[^\n]*(?:\}$|\{\n(?:(?:\1[ \t][^\n]*|[ \t]*)\n)*+\1\})"


def read(text: str, with_tests: bool) -> ParsedFile:
    tests = [] if with_tests else list(re.finditer(_TEST, text))
    if not tests:
        return lizard_reader.read(text, "zig")
    code = re.sub(_TEST, lambda test: "\n" * test[0].count("\n"), text)
    parsed = lizard_reader.read(code, "zig")
    lines = enumerate(zip(text.split("\n"), code.split("\n"), strict=True), 1)
    parsed.uncounted_lines = {number for number, (before, after) in lines if before != after}
    written = (line.lstrip() for test in tests for line in test[0].split("\n"))
    parsed.own_tests = crc32("\n".join(filter(None, written)).encode()) or 1
    return parsed
