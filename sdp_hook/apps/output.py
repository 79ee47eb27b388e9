"""Writes a report to a file, and never over the user's own: `sdp-scan --output a.py b.py` is an easy slip."""

import os
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from sdp_hook.errors import SdpError
from sdp_hook.sources.languages import any_language_of
from sdp_hook.support.storage import replacing
from sdp_hook.support.terminal import writer

OPENING_BYTES = 16_384
# How a report begins, in each format and release. Only the beginning counts, because a README may quote one.
OPENINGS = {
    "json": r'\{\s*"schema_version": ?\d+,\s*"mode": ?"(?:scan|change|suspects)"',
    "sarif": r'\{\s*"\$schema":[^[]*\[\s*\{\s*"tool": ?\{\s*"driver": ?\{\s*"name": ?"sdp-hook"',
    "gitlab": r'\[\s*(?:\]\s*\Z|\{\s*"description":.*\s*"check_name": ?"(?:risky-(?:change|file)|lost-test))',
    "csv": r"path,(?:language,risk,level|qualified_name,start,end,risk|expected_fixes),|movement,path,",
    "html": r"<!doctype html>\s*(?:<(?:html|head|meta)\b.*\s*)*<title>sdp-scan",
    "markdown": r"\*\*Defect risk(?::|\.| \(`)",
    "suspects": r"""(?x:
        Frames\ in\ this\ repository, | \|\ Frame\ \|\ In\ this\ repository\ \|
        | Most\ likely\ causes\ among\ the
        | Nothing\ in\ this\ text\ matches\ the | There\ is\ no\ commit\ (?:since\ \w+|of\ the\ last\ year)\.
    )""",
    "github": r"::(?:warning|notice) file=.*,title=(?:\w+ defect risk|(?:Undoes|Reverts|Drops) a fix.*)::",
    "line": r".+:\d+:1: (?:high|elevated|low): ",
    "text": r"""(?x:
        (?:high|elevated|low)\ +<?\d+%\ \  | lost\ test\ {2}
        | commit\ [0-9a-f]{12}\ \  | Whole\ change:\ <?\d+%\ risk
        | No\ (?:changed\ )?(?:source\ )?files?\ (?:was\ judged|to\ judge)\.
        | [\d,]+\ (?:changed\ )?(?:source\ )?files?(?:\ not\ read,|\ in\ 0\ folders|:\ [\d,]+\ high,)
        | [\d,]+\ commits?,\ [\d,]+\ with\ a\ warning | 0\ functions\ in\ [\d,]+\ files?:
        | Expected\ fixes\ +Files | (?:Rose|Fell|Appeared|Went)\s+Before\ +Now
        | (?:File|Function|Folder)s\ against\ \S+\s+as\s+it\s+was:
    )""",
}
# These name a stream that our caller opened, and may lead to a log that it keeps.
DESCRIPTOR = r"/dev/(?:stdout|stderr|fd/\d+)|/proc/(?:self|\d+)/fd/\d+"


def _is_stream(path: Path) -> bool:
    return bool(re.fullmatch(DESCRIPTOR, str(path))) or (path.exists() and not path.is_file())


def _is_report(file: Path, format_name: str) -> bool:
    with file.open("rb") as stream:
        opening = stream.read(OPENING_BYTES).decode(errors="replace")
    if any(re.match(pattern, opening) for pattern in OPENINGS.values()):
        return True
    # A list of tests can carry no mark of ours, so only another such list may replace it.
    lines = opening.splitlines()[: -1 if file.stat().st_size > OPENING_BYTES else None]
    return format_name == "tests" and file.name[0] != "." and all(map(any_language_of, lines))


def check_output(path: Path, format_name: str, option: str = "--output") -> None:
    """Raises unless the path is new, a device or a pipe, an empty file, or an earlier report of ours."""
    if path.is_dir():
        raise SdpError(f"{option} takes a file, and {path} is a folder")
    if _is_stream(path) or not path.exists():
        return
    if any_language_of(path.resolve().name):
        raise SdpError(f"{option} would replace {path}, a source file: give the report another name")
    if path.stat().st_size and not _is_report(path, format_name):
        raise SdpError(
            f"{option} would replace {path}, which is not a report of ours: delete it or choose another name"
        )
    if not os.access(path, os.W_OK):
        raise SdpError(f"{option} cannot replace {path}, which is read-only")


def write_report(path: Path, parts: Iterable[str]) -> None:
    """A run that fails leaves an earlier report whole. Given a link, we replace the file that it leads to."""
    parts = iter(parts)
    first = next(parts, "")  # judged before our draft exists, or the draft would be part of the change
    with path.open("ab") if _is_stream(path) else replacing(Path(os.path.realpath(path))) as stream:
        write = writer(stream)
        for part in chain([first], parts):
            write(part)
