"""SARIF 2.1.0, with what GitHub's code scanning needs beyond the schema."""

import re
from typing import Any
from urllib.parse import quote

from sdp_hook import __version__
from sdp_hook.formats import probes
from sdp_hook.formats.alerts import RULES, Alert, alerts_of, as_json
from sdp_hook.formats.context import Context
from sdp_hook.formats.notices import LOST_TEST, WEAKENED_FIX
from sdp_hook.formats.sentences import EVENTS
from sdp_hook.report import Level, Mode, Report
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


LOST_TEST_RULE = {
    "id": LOST_TEST,
    "shortDescription": {"text": "This change deletes or skips the test of a bug fix"},
    "fullDescription": {
        "text": "The fixed code remains, and the test that came with its fix no longer runs."
    },
    "help": {"text": "Restore the test, or the bug can come back unnoticed."},
    "properties": {"tags": ["maintainability"]},
}
WEAKENED_FIX_RULE = {
    "id": WEAKENED_FIX,
    "shortDescription": {"text": "This change weakens a bug fix"},
    "fullDescription": {
        "text": "It deletes a guard or a statement that a fix added, or alters what the fix's test expects."
    },
    "help": {"text": "Read the fix, and check that its bug stays fixed."},
    "properties": {"tags": ["maintainability"]},
}


def _result(alert: Alert, rule_index: int) -> dict[str, Any]:
    location = {
        "artifactLocation": {"uri": quote(alert.path, errors="surrogateescape")},
        # GitHub wants columns. We know only lines, and that the last one is not empty.
        "region": {"startLine": alert.line, "startColumn": 1, "endLine": alert.end_line, "endColumn": 2},
    }
    return {
        "ruleId": alert.rule,
        "ruleIndex": rule_index,
        "level": SEVERITIES[alert.severity],
        "message": _message(" ".join(alert.message)),
        "locations": [{"physicalLocation": location}],
        # The only name that GitHub reads. Left out, it would be a hash of whichever line we chose this time.
        "partialFingerprints": {"primaryLocationLineHash": alert.fingerprint},
        "properties": {"risk": alert.finding.risk, "level": alert.finding.level} if alert.finding else {},
    }


def render(report: Report, context: Context) -> str:
    said = [*report.notes, *(item.message for item in report.unread)]
    rules = [_rule(report.mode)]
    if report.lost_tests:
        rules.append(LOST_TEST_RULE)
    if report.weakenings:
        rules.append(WEAKENED_FIX_RULE)
    if report.probe:
        rules.append(probes.SARIF_RULE)
        said += probes.notes(report.probe)
    notes = [{"level": "note", "message": _message(printable(text))} for text in said]
    indexes = {rule["id"]: index for index, rule in enumerate(rules)}
    run = {
        "tool": {"driver": {"name": "sdp-hook", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_result(alert, indexes[alert.rule]) for alert in alerts_of(report)[:MAX_RESULTS]],
        "properties": {"verdict": report.verdict._asdict()} if report.verdict else {},
    }
    return as_json({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
