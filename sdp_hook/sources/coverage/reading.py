"""Opens a report, and tells its format by its content."""

import re
import stat
from contextlib import suppress
from pathlib import Path

from sdp_hook.errors import Unreadable
from sdp_hook.sources.coverage.json_reports import parse_json
from sdp_hook.sources.coverage.text_reports import parse_go, parse_lcov
from sdp_hook.sources.coverage.values import AGAIN, BadReport, Parsed, foreign
from sdp_hook.sources.coverage.xml_reports import ROOT_ELEMENTS, parse_xml
from sdp_hook.support.text import decode

MAX_REPORT_BYTES = 250_000_000
OPENING_SIZE = 10_000

_GO_OPENING = r"mode:\s*(?:set|count|atomic)\b"
_LCOV_OPENING = r"TN:|SF:"
_XML_OPENING = rf"(?:<[?!][^>]*>\s*)*<(?:{'|'.join(ROOT_ELEMENTS)})[\s>]"
_SIMPLECOV_OPENING = r'(?s)\{.*"coverage"\s*:\s*\{'
_LLVM_OPENING = r'(?s)\{.*"(?:llvm\.coverage\.json\.export|expansions|segments)"'
_OPENINGS = (_GO_OPENING, _LCOV_OPENING, _XML_OPENING, _SIMPLECOV_OPENING, _LLVM_OPENING)

_BINARY_FORMATS = {
    b"SQLite format 3": "a .coverage database, which `coverage xml` converts",
    b"\x01\xc0\xc0": "JaCoCo's binary .exec data, which its report task converts",
    b"\x00cvm": "Go's binary data, which `go tool covdata textfmt` converts",
    b"\x00cwm": "Go's binary data, which `go tool covdata textfmt` converts",
    b"\x81rforpl": "LLVM's raw profile, which `llvm-cov export` converts",
    b"\xfflprofi": "LLVM's profile data, which `llvm-cov export` converts",
    b"adcg": "gcc's .gcda data, which gcovr converts",
    b"\x1f\x8b": "compressed with gzip",
    b"PK\x03\x04": "a zip archive",
}


def _content(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise BadReport("is not a regular file: name the report itself")
        if status.st_size > MAX_REPORT_BYTES:
            raise BadReport(f"is larger than the limit of {MAX_REPORT_BYTES // 1_000_000} MB: split it")
        return path.read_bytes()
    except FileNotFoundError:
        raise BadReport("does not exist: run the tests with coverage first") from None
    except OSError as error:
        raise BadReport(f"could not be read ({error.strerror})") from error


def _text(path: Path) -> str:
    content = _content(path)
    for signature, kind in _BINARY_FORMATS.items():
        if content.startswith(signature):
            raise foreign(kind)
    try:
        return decode(content)
    except Unreadable as error:
        raise foreign(str(error)) from error


def _opening(text: str) -> str:
    """Without blank lines and comments at the front."""
    return re.sub(r"\A(?:\s|#.*)*", "", text[:OPENING_SIZE])


def _parse(text: str) -> Parsed:
    start = _opening(text)
    if start.lower().startswith(("<!doctype html", "<html")):
        raise foreign("an HTML page")
    if start.startswith("<"):
        return parse_xml(text)
    if start.startswith(("{", "[")):
        return parse_json(text)
    if re.match(_GO_OPENING, start):
        return parse_go(text)
    if re.match(_LCOV_OPENING, start):
        return parse_lcov(text)
    if not text.strip():
        raise BadReport(f"is empty: {AGAIN}")
    raise foreign("in no format that we know")


def is_report(path: Path) -> bool:
    """Whether a file opens as a report does, even if it is damaged further on."""
    with suppress(OSError, Unreadable):
        if path.is_file():
            with path.open("rb") as file:
                start = _opening(decode(file.read(OPENING_SIZE)))
            return any(re.match(opening, start) for opening in _OPENINGS)
    return False


def read_report(path: Path) -> Parsed:
    parsed = _parse(_text(path))
    if not any(entry.lines for entry in parsed.entries):
        raise BadReport("measures no lines: check that the tests ran, on code built with line numbers")
    return parsed
