"""A report as the page's scripts read it: what holds for the whole of it, and its lists."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from sdp_hook.formats import releases, sentences, views
from sdp_hook.formats.context import Context
from sdp_hook.formats.html import evidence
from sdp_hook.formats.html.details import MARKED, name_of
from sdp_hook.formats.html.figures import threshold
from sdp_hook.formats.html.lists import lists_of
from sdp_hook.report import LEVELS, Report, TestsToRun
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import counted, percent

HASH_LENGTH = 7


def _title(report: Report) -> str:
    if report.comparison:
        return f"Defect risk since {report.comparison.ref}"
    if report.mode == "scan":
        return f"Defect risk by {report.view.by}"
    return "Defect risk of this change" + ("" if report.view.by == "file" else f", by {report.view.by}")


def _facts(report: Report) -> Iterator[str]:
    base = report.comparison.commit if report.comparison else report.base
    if report.commit:
        against = f" against {base[:HASH_LENGTH]}" if base else ""
        yield f"commit {report.commit[:HASH_LENGTH]}{against}"
    elif base:  # the change ends in the index or the work tree, and may hold any number of commits
        yield f"changes since {base[:HASH_LENGTH]}"
    unread = f", {len(report.unread):,} not read" if report.unread else ""
    yield counted(len(report.files), sentences.file_noun(report)) + unread
    if report.files:  # history is not read when there is nothing to judge
        yield f"{'no' if report.history == 'none' else report.history} git history"


def _headline(report: Report) -> list[str]:
    verdict = sentences.verdict_line(report.verdict) if report.verdict else ""
    spanned = releases.summary(report)
    if not report.files and not report.comparison:
        nothing = "None judged." if report.unread else f"No {sentences.file_noun(report)}s to judge."
        # A change to tests alone can still harm a fix.
        said = [verdict if report.undoes_a_fix else "", spanned, nothing]
    elif report.comparison or report.view.by != "file":
        # The lines between these tell what reading costs, which the table works out for whatever it lists.
        counts, *_, meaning = views.summary(report)
        said = [verdict, spanned, printable(counts), meaning]
    else:
        said = [verdict, spanned, f"A percentage is the chance that {sentences.EVENTS[report.mode]}."]
    return list(filter(None, said))


def _remarks(report: Report, context: Context) -> Iterator[str]:
    if silenced := sum(item.newly_marked for item in report.skipped):
        yield f"{counted(silenced, 'file')} newly marked or silenced, and so not judged: see Skipped files."
    yield sentences.credit(report, MARKED)
    yield from map(printable, sentences.gate_lines(report, context.gate))
    yield from (f"Note: {printable(note)}" for note in report.notes)


def _levels(report: Report) -> list[dict[str, Any]]:
    counts = Counter(
        each.level for each in (report.functions if report.view.by == "function" else report.files)
    )
    starts = {level: threshold(risk) for level, risk in report.thresholds.items()}
    ranges = {level: f"from {start}" for level, start in starts.items()}
    if "elevated" in starts:
        ranges["low"] = f"under {starts['elevated']}"
    return [
        {
            "level": level,
            "count": counts[level],
            "range": ranges.get(level),
            "fixRate": percent(report.fix_rates[level]) if level in report.fix_rates else None,
        }
        for level in reversed(LEVELS)
        if counts
    ]


def _skipped(report: Report) -> list[dict[str, Any]]:
    """By reason, starting with the files that the reader would expect to see judged."""
    groups: dict[tuple[bool, str], list[str]] = defaultdict(list)
    for item in report.skipped:
        groups[item.by_rule and not item.newly_marked, item.reason].append(printable(item.path))
    return [
        {"reason": printable(reason), "expected": expected, "paths": paths}
        for (expected, reason), paths in sorted(groups.items())
    ]


def _to_run(tests: TestsToRun) -> dict[str, Any]:
    cases = [name_of(case) for case in tests.cases]
    return {"path": printable(tests.path), "why": printable(tests.why), "cases": cases}


def page_data(report: Report, context: Context) -> dict[str, Any]:
    return {
        "repository": printable(report.repository),
        "title": printable(_title(report)),
        "facts": list(_facts(report)),
        "headline": _headline(report),
        "levels": _levels(report),
        "notices": evidence.notices(report),
        "probe": evidence.probed(report.probe) if report.probe else None,
        "remarks": list(filter(None, _remarks(report, context))),
        "testsToRun": list(map(_to_run, report.tests_to_run)),
        "lists": lists_of(report),
        "otherMoves": list(views.folded(report, MARKED)),
        "skipped": _skipped(report),
    }
