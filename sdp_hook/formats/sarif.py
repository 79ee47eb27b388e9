"""SARIF 2.1.0, with what GitHub's code scanning needs beyond the schema."""

import re
from typing import Any
from urllib.parse import quote

from sdp_hook import __version__
from sdp_hook.formats.alerts import RULES, as_json, fingerprint, message_lines, risky, severity
from sdp_hook.formats.context import Context
from sdp_hook.formats.sentences import EVENTS
from sdp_hook.report import Explanation, Finding, Level, Mode, Report
from sdp_hook.support.terminal import printable

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
SEVERITIES: dict[Level, str] = {"high": "warning", "elevated": "note"}
MAX_RESULTS = 25_000
HELP = (
    "This is a prediction, not a known bug. Review the place named first, and test what it does. "
    'To silence a file, give it the comment "sdp-scan: ignore".'
)


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, brackets make a link and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[][\\]", r"\\\g<0>", text))}


def _rule(mode: Mode) -> dict[str, Any]:
    subject = "change" if mode == "change" else "file"
    return {
        "id": RULES[mode],
        "shortDescription": {"text": f"This {subject} is more likely than most to need a bug fix"},
        "fullDescription": {"text": f"A model gives a raised chance that {EVENTS[mode]}."},
        "help": {"text": HELP},
        "properties": {"tags": ["maintainability"]},
    }


def _result(report: Report, finding: Finding, explanation: Explanation) -> dict[str, Any]:
    mode, place = report.mode, explanation.place
    location = {
        "artifactLocation": {"uri": quote(finding.path, errors="surrogateescape")},
        # GitHub wants columns. We know only lines, and that the last one is not empty.
        "region": {"startLine": place.line, "startColumn": 1, "endLine": place.end_line, "endColumn": 2},
    }
    return {
        "ruleId": RULES[mode],
        "ruleIndex": 0,
        "level": SEVERITIES[severity(finding)],
        "message": _message(" ".join(message_lines(report, finding, explanation))),
        "locations": [{"physicalLocation": location}],
        # The only name that GitHub reads. Left out, it would be a hash of whichever line we chose this time.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint(mode, finding.path)},
        "properties": {"risk": finding.risk, "level": finding.level},
    }


def render(report: Report, context: Context) -> str:
    unread = [item.message for item in report.unread]
    notes = [{"level": "note", "message": _message(printable(text))} for text in (*report.notes, *unread)]
    run = {
        "tool": {"driver": {"name": "sdp-hook", "version": __version__, "rules": [_rule(report.mode)]}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_result(report, *pair) for pair in risky(report)[:MAX_RESULTS]],
        "properties": {"verdict": report.verdict._asdict()} if report.verdict else {},
    }
    return as_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
