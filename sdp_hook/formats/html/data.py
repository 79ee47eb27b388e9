"""A report as the page's scripts read it. Percentages and values are worded here, as in the other formats."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sdp_hook.formats.sentences import lead_in, where
from sdp_hook.report import LEVELS, Explanation, Finding, Report
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import counted, percent

DIGITS = 4
HISTORY = {"full": "full git history", "shallow": "shallow git history", "none": "no git history"}


def _file(finding: Finding, explanation: Explanation, features: Sequence[str]) -> dict[str, Any]:
    change = finding.change
    renamed_from = change.old_path if change and change.old_path != finding.path else None
    return {
        "path": printable(finding.path),
        "language": finding.language,
        "risk": finding.risk,
        "percent": percent(finding.risk),
        "level": finding.level,
        "lines": finding.metrics.nloc,
        "complexity": finding.metrics.cyclomatic,
        "area": finding.lines_to_review,
        "change": change
        and {
            "added": change.added,
            "removed": change.removed,
            "isNew": change.old_path is None,
            "renamedFrom": renamed_from and printable(renamed_from),
        },
        "place": printable(lead_in(finding) + where(finding.path, explanation.place)),
        "reasons": [{"text": reason.text, "advice": ""} for reason in explanation.shap.reasons],
        "base": round(explanation.shap.base_value, DIGITS),
        # Lists rather than objects from here on: their keys would be most of a large page.
        "contributions": [round(explanation.shap.contributions[name], DIGITS) for name in features],
        "values": [explanation.shap.shown[name] for name in features],
        # In order and without their scores, which a reader would take for probabilities.
        "functions": [
            (printable(f.qualified_name), f.start, f.metrics.nloc, f.metrics.cyclomatic, f.metrics.nesting)
            for f in explanation.functions
        ],
    }


def _levels(report: Report) -> list[dict[str, Any]]:
    counts = Counter(finding.level for finding in report.files)
    return [
        {
            "level": level,
            "count": counts[level],
            "fixRate": percent(report.fix_rates[level]) if level in report.fix_rates else None,
        }
        for level in reversed(LEVELS)
    ]


def _skipped(report: Report) -> list[dict[str, Any]]:
    """By reason, starting with the files that the reader would expect to see judged."""
    groups: dict[tuple[bool, str], list[str]] = defaultdict(list)
    for item in report.skipped:
        groups[item.by_rule, item.reason].append(printable(item.path))
    return [
        {"reason": printable(reason), "byRule": by_rule, "paths": paths}
        for (by_rule, reason), paths in sorted(groups.items())
    ]


def _facts(report: Report) -> list[str]:
    facts = [counted(len(report.files), "changed file" if report.mode == "change" else "file")]
    if report.commit:
        facts.append(f"commit {report.commit[:12]}")
    if report.files:  # history is not read when there is nothing to judge
        facts.append(HISTORY[report.history])
    return facts


def page_data(report: Report) -> dict[str, Any]:
    shown = report.shown
    features = list(shown[0][1].shap.contributions) if shown else []  # one model scores a whole report
    notes = [printable(note) for note in report.notes]
    if hidden := len(report.files) - len(shown):
        notes.append(f"The map and the table leave out {counted(hidden, 'file')} (--top N).")
    return {
        "isChange": report.mode == "change",
        "facts": _facts(report),
        "levels": _levels(report),
        "notes": notes,
        "labels": [shown[0][1].shap.labels[name] for name in features],
        "files": [_file(finding, explanation, features) for finding, explanation in shown],
        "skipped": _skipped(report),
    }
