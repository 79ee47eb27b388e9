"""GitLab's Code Quality report."""

from sdp_hook.formats.alerts import RULES, as_json, fingerprint, message_lines, risky, severity
from sdp_hook.formats.context import Context
from sdp_hook.report import Level, Report

SEVERITIES: dict[Level, str] = {"high": "major", "elevated": "minor"}


def render(report: Report, context: Context) -> str:
    return as_json(
        [
            {
                "description": " ".join(message_lines(report, finding, explanation)),
                "check_name": RULES[report.mode],
                "fingerprint": fingerprint(report.mode, finding.path),
                "severity": SEVERITIES[severity(finding)],
                "location": {"path": finding.path, "lines": {"begin": explanation.place.line}},
            }
            for finding, explanation in risky(report)
        ]
    )
