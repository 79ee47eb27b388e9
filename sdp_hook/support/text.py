"""Bytes to source text, within the limits of what we measure."""

import re
import stat
from itertools import accumulate
from pathlib import Path

from sdp_hook.errors import Unreadable

MAX_BYTES = 4_000_000
MAX_LINE_LENGTH = 250_000
MAX_BRACKET_DEPTH = 1_000
# Other single-byte encodings read as Latin-1, which changes the look of a string but not its extent.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Unreadable(f"larger than the limit of {MAX_BYTES // 1_000_000} MB")


def read_file(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("not a regular file")
        check_size(status.st_size)
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"could not be read ({error.strerror})") from error


def decode(content: bytes) -> str:
    from charset_normalizer import from_bytes  # imported late: a fully cached scan decodes nothing

    # Code looks like noise to the library's test for prose, so that test gets a single byte to look at.
    text = str(from_bytes(content, steps=1, chunk_size=1, threshold=99, cp_isolation=ENCODINGS).best())
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\0") > len(text) / 1000:
        raise Unreadable("binary, or UTF-16 without a byte-order mark")
    return text


def source_text(content: bytes) -> str:
    check_size(len(content))
    return decode(content)


def check_shape(text: str) -> None:
    if max(map(len, text.split("\n"))) > MAX_LINE_LENGTH:
        raise Unreadable(f"a line is longer than the limit of {MAX_LINE_LENGTH:,} characters")
    if sum(map(text.count, "([{")) <= MAX_BRACKET_DEPTH:
        return
    steps = (1 if bracket in "([{" else -1 for bracket in re.findall(r"[][(){}]", text))
    if max(accumulate(steps), default=0) > MAX_BRACKET_DEPTH:
        raise Unreadable(f"brackets nest deeper than the limit of {MAX_BRACKET_DEPTH:,}")
