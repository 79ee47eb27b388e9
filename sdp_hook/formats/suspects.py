"""The commits most likely behind a trace, as text, JSON or Markdown."""

import json
from collections.abc import Iterator
from typing import Any

from sdp_hook.formats.json import SCHEMA_VERSION
from sdp_hook.formats.markup import code, prose, table
from sdp_hook.formats.style import clipped
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import counted
from sdp_hook.suspects_report import Location, Suspect, SuspectsReport

FORMATS = ("text", "json", "markdown")
MAX_SUBJECT = 100


def _heading(report: SuspectsReport) -> str:
    span = f"since {report.base[:7]}" if report.base else "of the last year"
    searched = f"the {counted(report.searched, 'commit')} {span}"
    if report.suspects:
        return f"Most likely causes among {searched}:"
    return f"Nothing in this text matches {searched}." if report.searched else f"There is no commit {span}."


def _command(report: SuspectsReport) -> str | None:
    return f"git show {report.suspects[0].commit[:12]}" if report.suspects else None


def _bisect(report: SuspectsReport) -> str | None:
    """Only a base says which version was good."""
    if not (report.base and report.searched):
        return None
    return f"git bisect start {report.commit[:12]} {report.base[:12]}"


def _title(suspect: Suspect) -> str:
    subject, request = clipped(suspect.subject, MAX_SUBJECT), suspect.pull_request
    return f"{subject} ({request})" if request and f"({request})" not in subject else subject


def _place(frame: Location) -> str:
    where = f"{frame.path}:{frame.line}" if frame.line else frame.path
    return f"{frame.function} ({where})" if frame.function else where


def _text(report: SuspectsReport) -> Iterator[str]:
    if report.frames:
        yield "Frames in this repository, innermost first:"
        yield from (f"{frame.number:3}  {_place(frame)}" for frame in report.frames)
        yield ""
    yield _heading(report)
    for suspect in report.suspects:
        yield from ("", f"{suspect.commit[:7]}  {suspect.date}  {_title(suspect)}")
        yield from (f"  {fact}" for fact in suspect.why)
    if command := _command(report):
        yield from ("", f"Run: {command}")
    if bisect := _bisect(report):
        yield f"To settle it: {bisect}"


def _markdown(report: SuspectsReport) -> Iterator[str]:
    if report.frames:
        frames = ((str(frame.number), code(_place(frame))) for frame in report.frames)
        yield table(("Frame", "In this repository"), frames)
    yield _heading(report)
    if command := _command(report):
        rows = (
            (s.commit[:12], s.date, code(_title(s)), "<br>".join(map(prose, s.why))) for s in report.suspects
        )
        yield table(("Commit", "Date", "Subject", "Why"), rows)
        yield f"Run {code(command)}"
    if bisect := _bisect(report):
        yield f"To settle it, run {code(bisect)}"


def document(report: SuspectsReport) -> dict[str, Any]:
    """The fields are spelt out, so that no internal renaming can change them."""
    return {
        "schema_version": SCHEMA_VERSION,
        "mode": "suspects",
        "commit": report.commit,
        "base": report.base,
        "searched": report.searched,
        "frames": [
            {"number": frame.number, "path": frame.path, "function": frame.function, "line": frame.line}
            for frame in report.frames
        ],
        "suspects": [
            {
                "commit": suspect.commit,
                "date": suspect.date,
                "subject": suspect.subject,
                "pull_request": suspect.pull_request,
                "why": list(suspect.why),
            }
            for suspect in report.suspects
        ],
        "run": _command(report),
        "bisect": _bisect(report),
        "notes": list(report.notes),
    }


def render(name: str, report: SuspectsReport) -> str:
    if name == "json":
        # The same JSON, but no longer a command to GitHub's runner if it lands in a log.
        return json.dumps(document(report)).replace("##[", "##\\u005b") + "\n"
    if name == "markdown":
        return "\n\n".join(_markdown(report)) + "\n"
    return "".join(f"{printable(line)}\n" for line in _text(report))
