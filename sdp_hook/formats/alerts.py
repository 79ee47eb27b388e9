"""What the formats for CI systems share: which files they raise, and in what words."""

import hashlib
import json

from sdp_hook.formats import sentences
from sdp_hook.report import Explanation, Finding, Level, Mode, Report
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import percent

RULES: dict[Mode, str] = {"change": "risky-change", "scan": "risky-file"}


def risky(report: Report) -> list[tuple[Finding, Explanation]]:
    return [pair for pair in report.shown if pair[0].is_worth_showing("elevated")]


def severity(finding: Finding) -> Level:
    """A low change is raised only for undoing a fix, which is worth a notice."""
    return "high" if finding.level == "high" else "elevated"


def message_lines(report: Report, finding: Finding, explanation: Explanation) -> list[str]:
    event = sentences.EVENTS[report.mode]
    lines = [
        f"{finding.level.capitalize()} risk: {percent(finding.risk)} chance that {event}",
        sentences.reading_order(finding, explanation),
        *sentences.points(report, finding, explanation),
    ]
    return [printable(line.removesuffix(".") + ".") for line in lines]


def fingerprint(mode: Mode, path: str) -> str:
    """Of neither the score nor the line, so that an alert stays the same alert as its file changes."""
    return hashlib.sha256(f"{RULES[mode]}\0{path}".encode(errors="surrogateescape")).hexdigest()


def as_json(document: object) -> str:
    # The same JSON, but GitHub's runner finds no command in it if it reaches a log.
    return json.dumps(document, indent=2).replace("##[", "##\\u005b") + "\n"
