"""What the formats for CI systems share: which files they raise, and in what words."""

import hashlib
import json

from sdp_hook.formats.text import where
from sdp_hook.report import Explanation, Finding, Mode, Report, at_least
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import percent

RULES: dict[Mode, str] = {"change": "risky-change", "scan": "risky-file"}
EVENTS: dict[Mode, str] = {
    "change": "a bug fix rewrites the change within a year",
    "scan": "a bug fix touches the file within a year",
}
# Minified or generated code can give a function a name of any length.
MAX_NAME = 200


def risky(report: Report) -> list[tuple[Finding, Explanation]]:
    return [pair for pair in report.shown if at_least(pair[0].level, "elevated")]


def clipped(text: str, limit: int = MAX_NAME) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2 - 1]}…{text[-(limit // 2) :]}"


def message_lines(mode: Mode, finding: Finding, explanation: Explanation) -> list[str]:
    place, reasons = explanation.place, explanation.reasons
    lines = [
        f"{finding.level.capitalize()} risk: {percent(finding.risk)} chance that {EVENTS[mode]}",
        where(place._replace(function=place.function and clipped(place.function))),
        *(reason.text[:1].upper() + reason.text[1:] for reason in reasons),
        *(reason.advice for reason in reasons[:1]),
    ]
    return [printable(line.removesuffix(".") + ".") for line in lines]


def fingerprint(mode: Mode, path: str) -> str:
    """Of neither the score nor the line, so that an alert stays the same alert as its file changes."""
    return hashlib.sha256(f"{RULES[mode]}\0{path}".encode(errors="surrogateescape")).hexdigest()


def as_json(document: object) -> str:
    # The same JSON, but GitHub's runner finds no command in it if it reaches a log.
    return json.dumps(document, indent=2).replace("##[", "##\\u005b") + "\n"
