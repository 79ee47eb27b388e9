"""The public JSON report. Its fields are spelt out here, so that no internal renaming can change them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from sdp_hook.formats.context import Context
from sdp_hook.report import Explanation, Finding, Report

SCHEMA_VERSION = 1


def _file(finding: Finding, explanation: Explanation) -> dict[str, Any]:
    place, change = explanation.place, finding.change
    return {
        "path": finding.path,
        "language": finding.language,
        "risk": finding.risk,
        "level": finding.level,
        "metrics": finding.metrics.with_derived(),
        "change": change
        and {
            "old_path": change.old_path,
            "added": change.added,
            "removed": change.removed,
            "metrics_before": change.before.with_derived(),
        },
        "place": {
            "function": place.function,
            "line": place.line,
            "end_line": place.end_line,
            "summary": place.summary,
        },
        "base_value": explanation.base_value,
        "contributions": explanation.contributions,
        "features": explanation.values,
        "reasons": [
            {
                "feature": reason.feature,
                "value": reason.value,
                "contribution": reason.contribution,
                "text": reason.text,
                "advice": reason.advice,
                "line": reason.line,
            }
            for reason in explanation.reasons
        ],
        "functions": [
            {"name": f.name, "start": f.start, "end": f.end, "score": f.score, **f.metrics.with_derived()}
            for f in sorted(explanation.functions, key=lambda f: (f.start, -f.end))
        ],
    }


def render(report: Report, context: Context) -> str:
    """On one line, so that reports can follow one another."""
    document = {
        "schema_version": SCHEMA_VERSION,
        "mode": report.mode,
        "commit": report.commit,
        "history": report.history,
        "files": [_file(finding, explanation) for finding, explanation in report.shown],
        "skipped": [{"path": item.path, "reason": item.reason} for item in report.skipped],
        "notes": list(report.notes),
    }
    # The same JSON, but no longer a command to GitHub's runner if it lands in a log.
    return json.dumps(document).replace("##[", "##\\u005b") + "\n"


def render_series(reports: Iterable[Report], context: Context) -> Iterator[str]:
    return (render(report, context) for report in reports)
