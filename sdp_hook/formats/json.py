"""The public JSON report. Its fields are spelt out here, so that no internal renaming can change them."""

import json
from collections.abc import Iterable, Iterator
from time import gmtime, strftime
from typing import Any

from sdp_hook.formats import probes, series, views
from sdp_hook.formats.context import Context
from sdp_hook.formats.steps import next_step
from sdp_hook.report import (
    Coverage,
    Explanation,
    Finding,
    Folder,
    Landed,
    Movement,
    PastFix,
    Place,
    Release,
    Report,
    ScoredFunction,
    Setback,
    Shap,
    Weakening,
    Writer,
)

SCHEMA_VERSION = 2


def date_of(time: int) -> str:
    return strftime("%Y-%m-%d", gmtime(max(time, 0)))


def _place(place: Place) -> dict[str, Any]:
    return {
        "function": place.function,
        "line": place.line,
        "end_line": place.end_line,
        "summary": place.summary,
    }


def _fix(fix: PastFix) -> dict[str, Any]:
    return {
        "commit": fix.commit,
        "date": date_of(fix.time),
        "subject": fix.subject,
        "function": fix.function,
        "overlap": fix.overlap,
        "lines": fix.lines,
        "tests": None
        if fix.tests is None
        else [{"path": t.path, "case": t.case, "state": t.state} for t in fix.tests],
        "command": fix.command,
    }


def _weakening(weakening: Weakening) -> dict[str, Any]:
    return {
        "commit": weakening.fix.commit,
        "subject": weakening.fix.subject,
        "kind": weakening.kind,
        "path": weakening.path,
        "line": weakening.line,
        "old": weakening.old,
        "new": weakening.new,
    }


def _landed(landed: Landed) -> dict[str, Any]:
    return {
        "commit": landed.commit,
        "date": date_of(landed.time),
        "subject": landed.subject,
        "request": landed.request,
    }


def _writers(writers: Iterable[Writer]) -> list[dict[str, Any]]:
    return [_landed(writer.by) | {"lines": writer.lines} for writer in writers]


def _setback(setback: Setback) -> dict[str, Any]:
    weakening = setback.weakening
    return _landed(setback.by) | {
        "kind": setback.kind,
        "fix": {
            "commit": setback.fix.commit,
            "subject": setback.fix.subject,
            "in_range": setback.is_fix_in_range,
        },
        "path": setback.path,
        "line": setback.line,
        "old": weakening and weakening.old,
        "new": weakening and weakening.new,
        "tests": [{"path": lost.test.path, "case": lost.test.case} for lost in setback.lost_tests],
    }


def _release(release: Release) -> dict[str, Any]:
    return {
        "commits": release.commits,
        "requests": release.requests,
        "undone_fixes": list(map(_setback, release.setbacks)),
    }


def _coverage(coverage: Coverage | None) -> dict[str, Any] | None:
    if coverage is None:
        return None
    return {
        "covered": coverage.covered,
        "total": coverage.total,
        "untested_lines": list(coverage.untested_lines),
    }


def _shap(shap: Shap, line: int) -> dict[str, Any]:
    return {
        "base_value": shap.base_value,
        "contributions": shap.contributions,
        "features": shap.values,
        "reasons": [
            {
                "feature": reason.feature,
                "value": reason.value,
                "contribution": reason.contribution,
                "text": reason.text,
                "line": line,
            }
            for reason in shap.reasons
        ],
    }


def _function(function: ScoredFunction) -> dict[str, Any]:
    return {
        "name": function.name,
        "qualified_name": function.qualified_name,
        "start": function.start,
        "end": function.end,
        "risk": function.risk,
        "level": function.level,
        **function.metrics.with_derived(),
    }


def _file(report: Report, finding: Finding, explanation: Explanation) -> dict[str, Any]:
    change, tests, step = finding.change, explanation.tests, next_step(finding, explanation)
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
            "moved": change.moved,
            "metrics_before": change.before.with_derived(),
            "undoes_fix": change.revert and change.revert.fix.commit,
            "simplified": change.simplified and _place(change.simplified),
        },
        "places": list(map(_place, explanation.places)),
        **({"written_by": _writers(explanation.writers)} if report.release else {}),
        "past_fixes": list(map(_fix, explanation.past_fixes)),
        "recent_change": explanation.recent and _fix(explanation.recent),
        "tests": tests and {"changed": list(tests.changed), "usual": list(tests.usual)},
        "coverage": _coverage(finding.coverage),
        "next_step": step or None,
        **_shap(explanation.shap, explanation.place.line),
        "functions": [
            _function(f) | {"changed": f.changed}
            for f in sorted(explanation.functions, key=lambda f: (f.start, -f.end))
        ],
    }


def _ranked_functions(report: Report) -> dict[str, Any]:
    functions = [
        {
            "path": f.path,
            **_function(f),
            "coverage": _coverage(f.coverage),
            "past_fixes": list(map(_fix, f.past_fixes)),
            **({"written_by": _writers(f.writers)} if report.release else {}),
        }
        | _shap(f.shap, f.start)
        for f in report.functions
        if f.shap
    ]
    reading = [
        {
            "functions": r.functions,
            "lines": r.lines,
            "share_of_lines": r.share_of_lines,
            "share_of_fixes": r.share_of_fixes,
        }
        for r in views.readings(report)
    ]
    return {"functions": functions, "reading": reading}


def _folder(folder: Folder) -> dict[str, Any]:
    return {
        "path": folder.path,
        "files": folder.files,
        "high": folder.high,
        "nloc": folder.nloc,
        "expected_fixes": folder.expected_fixes,
        "riskiest": folder.riskiest,
        "coverage": folder.coverage and {"covered": folder.coverage.covered, "total": folder.coverage.total},
    }


def _movement(movement: Movement) -> dict[str, Any]:
    return {
        "path": movement.path,
        "old_path": movement.old_path,
        "function": movement.function,
        "line": movement.line,
        "before": movement.before,
        "after": movement.after,
        "nloc_before": movement.nloc_before,
        "nloc_after": movement.nloc_after,
        "causes": [
            {"feature": c.feature, "label": c.label, "before": c.before, "after": c.after, "shift": c.shift}
            | {"text": c.text or None}
            for c in movement.causes
        ],
        "just_fixed": movement.just_fixed,
        "driver": movement.driver,
        "files": list(map(_movement, movement.files)),
    }


def document(report: Report) -> dict[str, Any]:
    verdict, top = report.verdict, report.view.top
    found: dict[str, Any] = {
        "schema_version": SCHEMA_VERSION,
        "mode": report.mode,
        "commit": report.commit,
        "history": report.history,
        "verdict": verdict and {"risk": verdict.risk, "review": verdict.review, "why": list(verdict.why)},
        "files": [_file(report, finding, explanation) for finding, explanation in report.shown],
        "lost_tests": [
            {"commit": fix.commit, "subject": fix.subject, "path": test.path, "case": test.case}
            for fix, test, *_ in report.lost_tests
        ],
        "weakened_fixes": list(map(_weakening, report.weakenings)),
        "tests_to_run": [{"path": t.path, "cases": list(t.cases), "why": t.why} for t in report.tests_to_run],
        "skipped": [{"path": item.path, "reason": item.reason} for item in report.skipped],
        "notes": list(report.notes),
    }
    if report.release:
        found["release"] = _release(report.release)
    if report.probe:
        found["probe"] = probes.document(report.probe)
    if report.view.by == "function":
        found |= _ranked_functions(report)
    if report.view.by == "folder":
        found["folders"] = list(map(_folder, report.folders[:top]))
    if comparison := report.comparison:
        lists = {
            name: list(map(_movement, own[:top])) for name, own in views.all_movements(comparison).items()
        }
        found["comparison"] = {"ref": comparison.ref, "commit": comparison.commit, **lists}
    return found


def one_line(found: dict[str, Any]) -> str:
    """So that reports can follow one another."""
    # The same JSON, but no longer a command to GitHub's runner if it lands in a log.
    return json.dumps(found).replace("##[", "##\\u005b") + "\n"


def render(report: Report, context: Context) -> str:
    return one_line(document(report))


def render_series(reports: Iterable[Report], context: Context) -> Iterator[str]:
    for report in series.chosen(reports, context.top):
        yield one_line(document(report) | {"subject": report.subject})
