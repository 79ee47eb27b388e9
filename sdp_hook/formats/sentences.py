"""What is said of a file, in the same words in every format. A `Style` sets its names and links."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sdp_hook.formats.steps import next_step, touched_test_line
from sdp_hook.formats.style import PLAIN, Style, linked_lines
from sdp_hook.report import (
    Explanation,
    Finding,
    Mode,
    PastFix,
    Place,
    Reason,
    Report,
    Tests,
    Verdict,
)
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import ago, counted, listed, percent

EVENTS: dict[Mode, str] = {
    "change": "a bug fix rewrites the change within a year",
    "scan": "a bug fix touches the file within a year",
}
MAX_SUBJECT = 72
MAX_TESTS = 2


def where(path: str, place: Place, style: Style = PLAIN) -> str:
    text = f"{style.name(place.function)}, line {place.line}" if place.function else f"line {place.line}"
    return f"{style.link(text, path, place.line, place.end_line)} {style.words(f'({place.summary})')}"


def file_noun(report: Report) -> str:
    return "changed file" if report.mode == "change" else "file"


def lead_in(finding: Finding) -> str:
    return "Read first: " if finding.change else "Look at "


def places_to_read(finding: Finding, explanation: Explanation) -> list[Place]:
    """The first, and a second only if it has evidence of its own: the fix that we cite, or untested lines."""
    fix, untested = explanation.telling, finding.coverage.untested_lines if finding.coverage else ()

    def has_evidence(place: Place) -> bool:
        is_untested = bool(finding.change) and any(place.line <= line <= place.end_line for line in untested)
        return is_untested or bool(fix and place.function and fix.function == place.function)

    return [explanation.place, *[place for place in explanation.places[1:] if has_evidence(place)][:1]]


def reading_order(finding: Finding, explanation: Explanation, style: Style = PLAIN) -> str:
    places = places_to_read(finding, explanation)
    return lead_in(finding) + ", then ".join(where(finding.path, place, style) for place in places)


def no_code(finding: Finding) -> str:
    moved = finding.change.moved if finding.change else 0
    return f"Only moves {counted(moved, 'line')}." if moved else "Changes only comments or layout."


def _shortened(subject: str) -> str:
    """Between words if it has any, since half of a request's number would name another."""
    if len(subject) <= MAX_SUBJECT:
        return subject
    space = subject.rfind(" ", MAX_SUBJECT // 2, MAX_SUBJECT)
    return f"{subject[: space if space > 0 else MAX_SUBJECT - 1]}…"


def fix_named(fix: PastFix, style: Style = PLAIN) -> str:
    return f"{style.commit(fix)} {style.quote(_shortened(fix.subject) or 'no subject')}, {ago(fix.days_ago)}"


def earlier_fix(fix: PastFix, style: Style = PLAIN) -> str:
    return f"Earlier fix: {fix_named(fix, style)}"


def fix_line(finding: Finding, explanation: Explanation, style: Style = PLAIN) -> str:
    """The closest fact: the one fix that bears on the change, or on the place to look at."""
    if (fix := explanation.telling) is None:
        return ""
    if finding.undone:
        how = "Reverts the fix" if fix.is_whole else "Reverts part of the fix"
    elif fix.lines:
        how = "Rewrites the fix" if fix.is_whole else f"Rewrites {counted(fix.lines, 'line')} of the fix"
    else:
        how = "Edits near the fix" if finding.change else "Last fixed by"
    is_elsewhere = fix.function and fix.function != explanation.place.function
    return f"{how} {fix_named(fix, style)}" + (
        f", in {style.name(fix.function or '')}" if is_elsewhere else ""
    )


def other_fixes(explanation: Explanation, style: Style = PLAIN) -> list[str]:
    """For details that are folded away."""
    told = explanation.telling and explanation.telling.commit
    return [earlier_fix(fix, style) for fix in explanation.past_fixes if fix.commit != told]


def some_of(names: Sequence[str]) -> str:
    return listed([*names[:MAX_TESTS], *[f"{len(names) - MAX_TESTS:,} more"] * (len(names) > MAX_TESTS)])


def tests_line(path: str, tests: Tests, style: Style = PLAIN) -> str:
    """For details that are folded away."""
    if tests.changed:
        others = [style.name(test) for test in tests.changed if test != path]
        return f"Tests changed: {some_of(others)}" if others else "The tests inside it changed"
    start = "Tests changed, but none that we can tie to it" if tests.others else "No test changed"
    if not tests.usual:
        return start
    usual = style.name(tests.usual[0])
    if tests.came_with:
        return f"{start}. {usual} came with {tests.came_with} of its last {tests.out_of} changes"
    return f"{start}. " + (
        "It has tests inside it" if tests.usual[0] == path else f"{usual} is named after it"
    )


def is_new_file(finding: Finding) -> bool:
    return bool(finding.change and finding.change.old_path is None and finding.lines_to_review)


def new_file_lines(
    report: Report, new: Sequence[tuple[Finding, Explanation]], style: Style = PLAIN
) -> list[str]:
    """New files have no past to tell of, so they share one entry: what to read, and their tests."""
    lines, untested = [], []
    for finding, explanation in new:
        inside = f"{style.name(finding.path)}: " if len(new) > 1 else ""
        place = explanation.place._replace(summary=explanation.place.summary.removeprefix("new, "))
        lines.append(f"Read first: {inside}{where(finding.path, place, style)}")
        lines += [coverage_line(finding, style)] if report.has_coverage else []
        tests = explanation.tests or Tests()
        untested += [] if tests.changed or tests.others else [(finding, explanation)]
    changed = dict.fromkeys(test for _, each in new for test in (each.tests or Tests()).changed)
    if changed:
        lines.append(f"Tests came: {some_of([style.name(test) for test in changed])}")
    return [*lines, *filter(None, [next_step(*(untested or new)[0], style)])]


def coverage_line(finding: Finding, style: Style = PLAIN) -> str:
    coverage = finding.coverage
    if coverage is None:
        return f"Coverage: {'the report is stale' if finding.has_stale_coverage else 'not measured'}"
    if not coverage.total:
        return f"Coverage: the report counts none of {'the added' if finding.change else 'its'} lines"
    if not finding.change:
        return f"Tests run {coverage.covered:,} of its {counted(coverage.total, 'line')}"
    added = counted(coverage.total, "added line")
    if unrun := coverage.untested_lines:
        return f"No test ran {len(unrun):,} of {added}: {linked_lines(finding.path, unrun, style)}"
    return f"Tests ran {coverage.total:,} of {added}"


def why(reasons: Sequence[Reason], style: Style = PLAIN) -> str:
    said = (reason.text[:1].lower() + reason.text[1:] for reason in reasons)
    return "Why: " + "; ".join(map(style.words, said)) if reasons else ""


def points(report: Report, finding: Finding, explanation: Explanation, style: Style = PLAIN) -> list[str]:
    """All that follows the place to read: the closest fact, the model's reasons and one step."""
    fix, is_only_a_revert = explanation.telling, finding.undone and finding.level == "low"
    said = (
        fix_line(finding, explanation, style),
        touched_test_line(fix, style) if fix and (finding.undone or fix.is_whole) else "",
        coverage_line(finding, style) if report.has_coverage else "",
        "" if is_only_a_revert else why(explanation.shap.reasons, style),
        next_step(finding, explanation, style),
    )
    return list(filter(None, said))


def verdict_words(verdict: Verdict) -> str:
    return {"skim": "a skim", "normal": "a normal review", "careful": "a careful review"}[verdict.review]


def verdict_line(verdict: Verdict) -> str:
    why = printable("; ".join(verdict.why))
    return f"Whole change: {percent(verdict.risk)} risk, worth {verdict_words(verdict)}{why and ': '}{why}."


def credit(report: Report, style: Style = PLAIN) -> str:
    simpler = ((f.path, f.change.simplified) for f in report.files if f.change and f.change.simplified)
    return next(
        (f"Simpler now: {style.name(path)}, {where(path, place, style)}." for path, place in simpler), ""
    )


def other_languages(report: Report) -> str:
    counts = Counter(item.other_language for item in report.skipped if item.other_language)
    return ", ".join(f"{count:,} {language}" for language, count in counts.most_common())


def gate_lines(report: Report, gate: str) -> Iterator[str]:
    """Only `untested` needs words of its own: for the other gates, the levels say it all."""
    for finding in report.gated(gate) if gate == "untested" else ():
        start = f"fail-on untested: {finding.path} is {finding.level}"
        if finding.coverage and (unrun := finding.coverage.untested_lines):
            yield f"{start}, and no test ran {linked_lines(finding.path, unrun, PLAIN)}"
        elif finding.coverage is None and not finding.has_stale_coverage:
            yield f"{start}, but was not measured"
