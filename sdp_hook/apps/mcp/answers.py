"""The JSON report, cut down to what an agent can act on. A field has the same name here as there."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from sdp_hook.formats import json, sentences
from sdp_hook.formats.style import clipped
from sdp_hook.report import Report, Tests
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import counted

Answer = dict[str, Any]

FILE = ("path", "level", "risk", "places", "past_fixes", "tests", "coverage", "next_step")
CHANGE = ("added", "removed", "moved", "undoes_fix")
FUNCTION = ("path", "qualified_name", "start", "end", "nloc", "cyclomatic", "level", "risk", "past_fixes")
MAX_SKIPPED = 30
MAX_TESTS = 30
MAX_FIXES_IN_RANKING = 2
MAX_UNTESTED_LINES = 50
# A name or a subject may be of any length. A path must stay whole, to be asked about.
CLIPPED = ("function", "qualified_name", "subject")


def as_text(value: Any, name: str = "") -> Any:
    """Users' text with nothing hidden in it, and figures no longer than they are exact."""
    if isinstance(value, dict):
        return {printable(key): as_text(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(as_text, value[:MAX_UNTESTED_LINES] if name == "untested_lines" else value))
    if isinstance(value, str):
        return printable(clipped(value) if name in CLIPPED else value)
    return round(value, 4) if isinstance(value, float) else value


def _only(whole: Answer, *names: str) -> Answer:
    return {name: whole[name] for name in names if whole[name] is not None}


def _reasons(whole: Answer) -> Answer:
    return {"reasons": [reason["text"] for reason in whole["reasons"]]}


def _file(whole: Answer) -> Answer:
    change = {"change": _only(whole["change"], *CHANGE)} if whole["change"] else {}
    return _only(whole, *FILE) | change | _reasons(whole)


def _skipped(report: Report) -> Answer:
    """Each is named or counted. Those that no rule leaves out come first, and the rest only if all fit."""
    unexpected = report.unexpected
    expected = [item for item in report.skipped if item.is_expected]
    named = (unexpected + expected if len(report.skipped) <= MAX_SKIPPED else unexpected)[:MAX_SKIPPED]
    more = Counter(item.reason for item in (unexpected + expected)[len(named) :])
    listed = [{"path": item.path, "reason": item.reason} for item in named]
    return {"skipped": listed} | ({"more_skipped": dict(more)} if more else {})


def _ending(report: Report) -> Answer:
    return {"history": report.history, **_skipped(report), "notes": list(report.notes)}


def on_change(report: Report) -> Answer:
    whole = json.document(report)
    said = [sentences.verdict_line(report.verdict) if report.verdict else ""]
    if not report.files:
        said.append("No source file was scored.")
    if unseen := len(report.unexpected):
        said.append(f"Skipped {counted(unseen, 'file')} that may be of any risk.")
    return {
        "summary": " ".join(filter(None, (*said, sentences.credit(report)))),
        "verdict": whole["verdict"],
        "files": list(map(_file, whole["files"])),
        "total": len(report.files),
        "lost_tests": whole["lost_tests"][:MAX_TESTS],
        "weakened_fixes": whole["weakened_fixes"][:MAX_TESTS],
        "tests_to_run": whole["tests_to_run"][:MAX_TESTS],
        **_ending(report),
    }


def on_scan(report: Report, tests: Mapping[str, Tests]) -> Answer:
    whole, by = json.document(report), report.view.by
    if not report.view.detailed:
        for item in (*whole["files"], *whole.get("functions", ())):
            del item["past_fixes"][MAX_FIXES_IN_RANKING:]
    files = [
        # Beside a function's, the file's places and fixes would be about other code.
        (_only(file, "path", "level", "risk") if by == "function" else _file(file))
        | {"tests": {"usual": list(tests.get(file["path"], Tests()).usual)}}
        for file in whole["files"]
    ]
    answer: Answer = {"files": files} if files or by == "file" else {}
    if by == "function":
        answer["functions"] = [_only(f, *FUNCTION, "coverage") | _reasons(f) for f in whole["functions"]]
    if by == "folder":
        answer["folders"] = whole["folders"]
    total = len(report.functions if by == "function" else report.folders if by == "folder" else report.files)
    return answer | {"total": total, **_ending(report)}
