"""GitLab's Code Quality report."""

from sdp_hook.formats.alerts import alerts_of, as_json
from sdp_hook.formats.context import Context
from sdp_hook.report import Level, Report

SEVERITIES: dict[Level, str] = {"high": "major", "elevated": "minor"}


def render(report: Report, context: Context) -> str:
    return as_json(
        [
            {
                "description": " ".join(alert.message),
                "check_name": alert.rule,
                "fingerprint": alert.fingerprint,
                "severity": SEVERITIES[alert.severity],
                "location": {"path": alert.path, "lines": {"begin": alert.line}},
            }
            for alert in alerts_of(report)
        ]
    )
