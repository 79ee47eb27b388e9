"""The list of fixes, as text, JSON or CSV."""

from collections.abc import Iterator, Sequence
from typing import Any

from sdp_hook.fixes_report import FixesReport, ListedFix
from sdp_hook.formats import csv, json
from sdp_hook.formats.columns import point, wrapped
from sdp_hook.support.wording import counted

FILES_NAMED = 3
COLUMNS = ("commit", "date", "subject", "why", "files", "tests")


def counts(report: FixesReport) -> Iterator[str]:
    """Of all the fixes, however few are shown."""
    among = f"among {counted(report.commits, 'commit')} to source files in {report.years} years"
    if report.total:
        by_rule = ", ".join(f"{count:,} by {rule}" for rule, count in report.rules.items())
        yield f"{report.total:,} {'fix' if report.total == 1 else 'fixes'} {among}: {by_rule}."
    else:
        yield f"No fix {among}."
    for name, tickets, commits in report.exports:
        yield f"{name} lists {counted(tickets, 'ticket')}, and matched {counted(commits, 'commit')}."


def _some(paths: Sequence[str]) -> str:
    rest = f" and {len(paths) - FILES_NAMED:,} more" if len(paths) > FILES_NAMED else ""
    return ", ".join(paths[:FILES_NAMED]) + rest


def _text(report: FixesReport) -> Iterator[str]:
    if report.fixes:
        yield from ("Fixes, newest first:", "")
    for fix in report.fixes:
        yield from wrapped(fix.subject or "no subject", f"{fix.commit[:7]}  {json.date_of(fix.time)}  ")
        yield from point(f"Why: {fix.why}")
        yield from point(f"Files: {_some(fix.files)}")
        yield from point(f"Tests: {_some(fix.tests) or 'none'}")
        yield ""
    if hidden := report.total - len(report.fixes):
        yield f"And {hidden:,} more (--top N)."
    for said in counts(report):
        yield from wrapped(said, "", "  ")


def _fix(fix: ListedFix) -> dict[str, Any]:
    return {
        "commit": fix.commit,
        "date": json.date_of(fix.time),
        "subject": fix.subject,
        "why": fix.why,
        "files": list(fix.files),
        "tests": list(fix.tests),
    }


def _document(report: FixesReport) -> dict[str, Any]:
    return {
        "schema_version": json.SCHEMA_VERSION,
        "mode": "fixes",
        "commit": report.commit,
        "history": report.history,
        "fixes": list(map(_fix, report.fixes)),
        "commits": report.commits,
        "rules": dict(report.rules),
        "exports": [{"name": e.name, "tickets": e.tickets, "commits": e.commits} for e in report.exports],
        "notes": list(report.notes),
    }


def render(name: str, report: FixesReport) -> str:
    if name == "json":
        return json.one_line(_document(report))
    if name == "csv":
        rows = [_fix(f) | {"files": "; ".join(f.files), "tests": "; ".join(f.tests)} for f in report.fixes]
        return csv.written((COLUMNS, rows))
    return "\n".join([*_text(report), ""])
