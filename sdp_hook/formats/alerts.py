"""What the formats for CI systems and editors share: which alerts they raise, and in what words."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.formats import probes, sentences
from sdp_hook.formats.notices import Notice, notices_of
from sdp_hook.formats.steps import QUOTING
from sdp_hook.probe_report import Gap
from sdp_hook.report import Explanation, Finding, Level, Mode, Report
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import percent

RULES: dict[Mode, str] = {"change": "risky-change", "scan": "risky-file"}


class Alert(NamedTuple):
    rule: str
    title: str
    path: str
    line: int
    end_line: int
    message: Sequence[str]
    # Of neither the score nor the line, so that an alert stays the same alert as its file changes.
    identity: str
    finding: Finding | None = None

    @property
    def severity(self) -> Level:
        """A revert, a lost test or a gap is worth a notice at any level."""
        return "high" if self.finding and self.finding.level == "high" else "elevated"

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"{self.rule}\0{self.identity}".encode(errors="surrogateescape")).hexdigest()


def risky(report: Report) -> list[tuple[Finding, Explanation]]:
    return [pair for pair in report.shown if pair[0].is_worth_showing("elevated")]


def _as_sentences(lines: Sequence[str]) -> list[str]:
    """A full stop after a command would be pasted with it."""
    return [printable(line if line.startswith(QUOTING) else line.removesuffix(".") + ".") for line in lines]


def _on_file(report: Report, finding: Finding, explanation: Explanation) -> Alert:
    level, place = finding.level.capitalize(), explanation.place
    message = [
        f"{level} risk: {percent(finding.risk)} chance that {sentences.EVENTS[report.mode]}",
        sentences.reading_order(finding, explanation),
        *sentences.points(report, finding, explanation),
    ]
    title = "Reverts a fix" if finding.undone else f"{level} defect risk"
    where = finding.path, place.line, place.end_line
    return Alert(RULES[report.mode], title, *where, _as_sentences(message), finding.path, finding)


def _on_notice(notice: Notice) -> Alert:
    where = notice.path, notice.line, notice.line
    return Alert(notice.rule, notice.title, *where, _as_sentences(notice.lines), notice.identity)


def _on_gaps(gaps: Sequence[Gap]) -> Iterator[Alert]:
    seen: Counter[str] = Counter()  # a function may hold the same piece twice
    for gap in sorted(gaps, key=lambda gap: (gap.path, gap.line)):
        seen[identity := probes.identity(gap)] += 1
        message, where = _as_sentences([probes.sentence(gap)]), (gap.path, gap.line, gap.line)
        yield Alert(probes.RULE, probes.TITLE, *where, message, f"{identity}\0{seen[identity]}")


def alerts_of(report: Report) -> list[Alert]:
    on_files = (_on_file(report, *pair) for pair in risky(report))
    on_gaps = _on_gaps(report.probe.gaps if report.probe else ())
    return [*map(_on_notice, notices_of(report)), *on_files, *on_gaps]


def as_json(document: object) -> str:
    # The same JSON, but GitHub's runner finds no command in it if it reaches a log.
    return json.dumps(document, indent=2).replace("##[", "##\\u005b") + "\n"
