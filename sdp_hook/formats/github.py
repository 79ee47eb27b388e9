"""Workflow commands, which GitHub Actions turns into annotations."""

from collections import Counter

from sdp_hook.formats.alerts import alerts_of
from sdp_hook.formats.context import Context
from sdp_hook.formats.sentences import verdict_line
from sdp_hook.formats.style import clipped
from sdp_hook.report import Level, Report
from sdp_hook.support.terminal import printable

KINDS: dict[Level, str] = {"high": "warning", "elevated": "notice"}
# GitHub drops a step's further annotations of a kind, and cuts a longer message short.
MAX_PER_KIND = 10
MAX_MESSAGE = 4_000


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    # The runner restores line breaks, so such a file still gets its annotation.
    return printable(_data(text).replace(":", "%3A").replace(",", "%2C"))


def command(kind: str, *lines: str, **properties: object) -> str:
    message = clipped("\n".join(map(printable, lines)), MAX_MESSAGE)
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{kind}{listed and ' '}{listed}::{_data(message)}\n"


def render(report: Report, context: Context) -> str:
    counts: Counter[Level] = Counter()
    commands = []
    for alert in sorted(alerts_of(report), key=lambda alert: -alert.finding.risk if alert.finding else -1):
        counts[alert.severity] += 1
        if counts[alert.severity] <= MAX_PER_KIND:
            where = {"file": alert.path, "line": alert.line, "endLine": alert.end_line}
            commands.append(command(KINDS[alert.severity], *alert.message, **where, title=alert.title))
    if left_out := counts.total() - len(commands):
        commands.append(f"GitHub shows {MAX_PER_KIND} annotations of a kind: {left_out:,} more left out.\n")
    if commands and report.verdict and len(report.files) > 1:
        commands.append(f"{verdict_line(report.verdict)}\n")
    return "".join(commands)
