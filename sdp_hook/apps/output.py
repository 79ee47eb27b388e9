"""Writes a report to a file, and never over the user's own: `sdp-scan --output a.py b.py` is an easy slip."""

import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from sdp_hook.errors import SdpError
from sdp_hook.sources.languages import any_language_of
from sdp_hook.support.storage import replacing
from sdp_hook.support.terminal import writer

OPENING_BYTES = 16_384
MICROSECONDS = 1_000_000  # in a second
# How a report begins, in each format and release. Only the beginning counts, because a README may quote one.
OPENINGS = {
    "json": r'\{\s*"schema_version": ?\d+,\s*"mode": ?"(?:scan|change|suspects|fixes)"',
    "sarif": r'\{\s*"\$schema":[^[]*\[\s*\{\s*"tool": ?\{\s*"driver": ?\{\s*"name": ?"sdp-hook"',
    "gitlab": r"""(?x: \[\s*(?:\]\s*\Z | \{\s*"description":.*\s*"check_name":\ ?
        "(?:risky-(?:change|file)|lost-test|weakened-fix|test-gap)))""",
    "csv": r"path,(?:language,risk,level|qualified_name,start,end,risk|expected_fixes),|movement,path,",
    "fixes": r"commit,date,subject,why\b|Fixes, newest first|No fix among",
    "html": r"<!doctype html>\s*(?:<(?:html|head|meta)\b.*\s*)*<title>sdp-scan",
    "markdown": r"\*\*Defect risk(?::|\.| \(`)",
    "suspects": r"""(?x:
        Frames\ in\ this\ repository, | \|\ Frame\ \|\ In\ this\ repository\ \|
        | Most\ likely\ causes\ among\ the
        | Nothing\ in\ this\ text\ matches\ the | There\ is\ no\ commit\ (?:since\ \w+|of\ the\ last\ year)\.
    )""",
    "github": r"::(?:warning|notice) file=.*,title=(?:\w+ defect risk|[\w ]+ a fix.*|No test notices)::",
    "line": r".+:\d+:1: (?:high|elevated|low): ",
    "text": r"""(?x:
        (?:high|elevated|low)\ +<?\d+%\ \  | (?:lost\ test|altered\ test|(?:weakened|reverted)\ fix)\ {2}
        | commit\ [0-9a-f]{12}\ \  | Whole\ change:\ <?\d+%\ risk
        | No\ (?:changed\ )?(?:source\ )?files?\ (?:was\ judged|to\ judge)\.
        | [\d,]+\ (?:changed\ )?(?:source\ )?files?(?:\ not\ read,|\ in\ 0\ folders|:\ [\d,]+\ high,)
        | [\d,]+\ commits?,\ [\d,]+\ with\ a\ warning | 0\ (?:changed\ )?functions\ in\ [\d,]+\ files?:
        | Expected\ fixes\ +Files | (?:Rose|Fell|Appeared|Went)\s+Before\ +Now
        | Rose\ (?:only\ for\ being\ just\ fixed|with\ no\ change\ of\ their\ own): | Fell,\ though
        | It\ spans\ [\d,]+\ (?:pull\ request|commit)
        | (?:File|Function|Folder)s\ against\ \S+\s+as\s+it\s+was:
    )""",
}
# These name a stream that our caller opened, and may lead to a log that it keeps.
DESCRIPTOR = r"/dev/(?:stdout|stderr|fd/\d+)|/proc/(?:self|\d+)/fd/\d+"


def _is_stream(path: Path) -> bool:
    return bool(re.fullmatch(DESCRIPTOR, str(path))) or (path.exists() and not path.is_file())


def _opening(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(OPENING_BYTES)


def _opens_as_report(file: Path) -> bool:
    opening = _opening(file).decode(errors="replace")
    return any(re.match(pattern, opening) for pattern in OPENINGS.values())


def _mark_for(file: Path) -> int:
    """The microseconds that we put in the date of a report whose text cannot show that it is ours.

    A list of tests looks just like one that a user keeps by hand. Saving the file again wipes the mark.
    """
    return 1 + zlib.crc32(_opening(file)) % (MICROSECONDS - 1)


def _mark(file: Path) -> None:
    status = file.stat()
    saved = status.st_mtime_ns // 1000
    marked = saved - (saved - _mark_for(file)) % MICROSECONDS  # less than a second back, and never ahead
    with suppress(OSError):  # some file systems let nobody set a date
        os.utime(file, ns=(status.st_atime_ns, marked * 1000))


def _may_be_users(file: Path) -> bool:
    if not (file.exists() and file.stat().st_size) or _opens_as_report(file):
        return False
    return file.stat().st_mtime_ns // 1000 % MICROSECONDS != _mark_for(file)


def _lists_files(file: Path) -> bool:
    first = _opening(file).decode(errors="replace").partition("\n")[0]
    return bool(any_language_of(first)) and os.path.isfile(first)  # noqa: PTH113 (pathlib raises on a long line)


def _not_ours(path: Path, option: str = "--output") -> SdpError:
    return SdpError(
        f"{option} would replace {path}, which is not a report of ours: delete it or choose another name"
    )


def check_output(path: Path, format_name: str, option: str = "--output") -> None:
    """Raises unless the path is new, a device or a pipe, an empty file, or an earlier report of ours."""
    if path.is_dir():
        raise SdpError(f"{option} takes a file, and {path} is a folder")
    if _is_stream(path) or not path.exists():
        return
    if any_language_of(path.resolve().name):
        raise SdpError(f"{option} would replace {path}, a source file: give the report another name")
    # A list may prove to be the very one that we are about to write, which only `write_report` can tell.
    if _may_be_users(path) and not (format_name == "tests" and _lists_files(path)):
        raise _not_ours(path, option)
    if not os.access(path, os.W_OK):
        raise SdpError(f"{option} cannot replace {path}, which is read-only")


def _write_parts(stream: BinaryIO, parts: Iterable[str]) -> None:
    write = writer(stream)
    for part in parts:
        write(part)


def write_report(path: Path, parts: Iterable[str]) -> None:
    """A run that fails leaves an earlier report whole. Given a link, we replace the file that it leads to."""
    parts = iter(parts)
    first = next(parts, "")  # judged before our draft exists, or the draft would be part of the change
    if _is_stream(path):
        with path.open("ab") as stream:
            _write_parts(stream, chain([first], parts))
        return
    file = Path(os.path.realpath(path))
    if _may_be_users(file):
        if file.read_bytes() != first.encode(errors="backslashreplace"):
            raise _not_ours(path)
        return  # it already holds our list, and stays unmarked in case it is the user's
    with replacing(file) as stream:
        _write_parts(stream, chain([first], parts))
    if _may_be_users(file):
        _mark(file)
