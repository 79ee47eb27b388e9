"""GitLab's Code Quality report."""

from sdp_hook.formats.alerts import RULES, as_json, fingerprint, message_lines, risky
from sdp_hook.formats.context import Context
from sdp_hook.report import Level, Report

SEVERITIES: dict[Level, str] = {"high": "major", "elevated": "minor"}


def render(report: Report, context: Context) -> str:
    return as_json(
        [
            {
                "description": " ".join(message_lines(report.mode, finding, explanation)),
                "check_name": RULES[report.mode],
                "fingerprint": fingerprint(report.mode, finding.path),
                "severity": SEVERITIES[finding.level],
                "location": {"path": finding.path, "lines": {"begin": explanation.place.line}},
            }
            for finding, explanation in risky(report)
        ]
    )
