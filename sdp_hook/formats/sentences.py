"""What is said of a file, in the same words in every format. A `Style` sets its names and links."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sdp_hook.report import Explanation, Finding, Mode, PastFix, Place, Reason, Report, Tests, Verdict
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import ago, counted, line_ranges, listed, percent

EVENTS: dict[Mode, str] = {
    "change": "a bug fix rewrites the change within a year",
    "scan": "a bug fix touches the file within a year",
}
TYPICAL = "Typical is the median in the projects that the model learnt from."
# Minified or generated code can give a function a name of any length.
MAX_NAME = 200
MAX_SUBJECT = 72
MAX_RANGES = 8
MAX_TESTS = 2


def clipped(text: str, limit: int = MAX_NAME) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2 - 1]}…{text[-(limit // 2) :]}"


def short(fix: PastFix) -> str:
    return fix.commit[:7]


class Style(NamedTuple):
    name: Callable[[str], str] = clipped  # a function or a path
    quote: Callable[[str], str] = '"{}"'.format  # a commit's subject
    words: Callable[[str], str] = str  # our own words, which may hold names
    commit: Callable[[PastFix], str] = short
    link: Callable[[str, str, int, int], str] = lambda text, path, line, end_line: text
    strong: Callable[[str], str] = str


PLAIN = Style()


def where(path: str, place: Place, style: Style = PLAIN) -> str:
    text = f"{style.name(place.function)}, line {place.line}" if place.function else f"line {place.line}"
    return f"{style.link(text, path, place.line, place.end_line)} {style.words(f'({place.summary})')}"


def file_noun(report: Report) -> str:
    return "changed file" if report.mode == "change" else "file"


def lead_in(finding: Finding) -> str:
    return "Read first: " if finding.change else "Look at "


def reading_order(finding: Finding, explanation: Explanation, style: Style = PLAIN) -> str:
    return lead_in(finding) + ", then ".join(
        where(finding.path, place, style) for place in explanation.places
    )


def no_code(finding: Finding) -> str:
    if finding.language in ("vue", "svelte"):
        return "Changes no code in its scripts. Its markup and styles are not read."
    return "Changes no code, apart from comments, layout and moved blocks."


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


def _how_related(finding: Finding, fix: PastFix, style: Style) -> str:
    inside = f" in {style.name(fix.function)}" if fix.function else ""
    if finding.undone and finding.undone.commit == fix.commit:
        return f"Deletes {counted(fix.lines, 'line')} that a fix added{inside}"
    if fix.overlap == "lines" and fix.lines:
        return f"Rewrites {counted(fix.lines, 'line')} of a fix{inside}"
    if fix.overlap == "lines":
        return f"Rewrites code that a fix once changed{inside}"
    return f"Earlier fix{inside}" if fix.function else "Last fix to this file"


def telling_fixes(finding: Finding, explanation: Explanation) -> list[PastFix]:
    """Those to these lines or functions, the closest first. Failing those, the file's latest."""
    undone = [finding.undone] if finding.undone else []
    fixes = [fix for fix in explanation.past_fixes if not undone or fix.commit != undone[0].commit]
    named = [place.function for place in explanation.places]
    close = [fix for fix in fixes if fix.overlap != "file"]
    close.sort(key=lambda fix: (not fix.lines, fix.function not in named, fix.overlap != "lines"))
    return undone + close or fixes[:1]


def fix_lines(finding: Finding, explanation: Explanation, most: int, style: Style = PLAIN) -> Iterator[str]:
    for fix in telling_fixes(finding, explanation)[:most]:
        yield f"{_how_related(finding, fix, style)}: {fix_named(fix, style)}"


def _some(paths: Sequence[str], style: Style) -> str:
    more = [f"{len(paths) - MAX_TESTS:,} more"] * (len(paths) > MAX_TESTS)
    return listed([*map(style.name, paths[:MAX_TESTS]), *more])


def tests_line(path: str, tests: Tests, style: Style = PLAIN) -> str:
    if tests.changed:
        others = [test for test in tests.changed if test != path]
        return f"Tests changed: {_some(others, style)}" if others else "The tests inside it changed"
    if tests.deleted:
        return (
            "Deletes the tests inside it"
            if path in tests.deleted
            else f"Deletes {_some(tests.deleted, style)}"
        )
    start = "Tests changed, but none that we can tie to it" if tests.others else "No test changed"
    if not tests.usual:
        return start
    usual = style.name(tests.usual[0])
    if tests.came_with:
        return f"{start}. {usual} came with {tests.came_with} of its last {tests.out_of} changes"
    return f"{start}. " + (
        "It has tests inside it" if tests.usual[0] == path else f"{usual} is named after it"
    )


def _linked_lines(path: str, numbers: Sequence[int], style: Style) -> str:
    text = f"line{'s' * (len(numbers) > 1)} {line_ranges(numbers, MAX_RANGES)}"
    return style.link(text, path, numbers[0], numbers[0])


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
        return f"No test ran {len(unrun):,} of {added}: {_linked_lines(finding.path, unrun, style)}"
    return f"Tests ran {coverage.total:,} of {added}"


def facts(
    report: Report, finding: Finding, explanation: Explanation, most_fixes: int, style: Style = PLAIN
) -> Iterator[str]:
    """From git or a coverage report, and so open to checking. The model's reasons are kept apart."""
    yield from fix_lines(finding, explanation, most_fixes, style)
    if recent := explanation.recent:
        about = (
            f"Last change to {style.name(recent.function)}"
            if recent.function
            else f"Rewrites {counted(recent.lines, 'recent line')}"
        )
        if all(fix.commit != recent.commit for fix in explanation.past_fixes):
            yield f"{about}: {fix_named(recent, style)}"
    if explanation.tests:
        yield tests_line(finding.path, explanation.tests, style)
    if report.has_coverage:
        yield coverage_line(finding, style)


def why(reasons: Sequence[Reason], *, typical: bool, style: Style = PLAIN) -> str:
    said = (reason.text if typical else reason.brief for reason in reasons)
    return "Why: " + "; ".join(style.words(text[:1].lower() + text[1:]) for text in said) if reasons else ""


def _step_in_file(finding: Finding, place: Place, fixes: Sequence[PastFix], style: Style) -> str:
    untested = finding.coverage.untested_lines if finding.coverage else ()
    if place.function and (unrun := [n for n in untested if place.line <= n <= place.end_line]):
        return f"test {_linked_lines(finding.path, unrun, style)} of {style.name(place.function)}."
    own = [style.commit(fix) for fix in fixes if fix.function == place.function]
    return f"see whether {own[0]} and {own[1]} share a cause." if len(own) > 1 else ""


def _step_in_change(
    finding: Finding, explanation: Explanation, fixes: Sequence[PastFix], style: Style
) -> str:
    function, tests = explanation.place.function, explanation.tests or Tests()
    homes = [f" to {style.name(test)}" for test in (*tests.changed, *tests.usual)]
    if finding.coverage and (unrun := finding.coverage.untested_lines):
        return f"add a test{''.join(homes[:1])} that runs {_linked_lines(finding.path, unrun, style)}."
    # A namesake is a weak guess against the tests that the author chose to change.
    is_wanted = tests.usual and not tests.changed and (tests.came_with or not tests.others)
    if is_wanted and not (fixes and fixes[0].lines):
        return f"add a case{f' for {style.name(function)}' if function else ''}{homes[0]}."
    return f"check that the case of {style.commit(fixes[0])} still passes." if fixes else ""


def next_step(finding: Finding, explanation: Explanation, style: Style = PLAIN) -> str:
    """The most pressing thing that names a commit, a line or a test file. If there is none, nothing."""
    if finding.undone:
        return f"check that the fault fixed by {style.commit(finding.undone)} cannot come back."
    if finding.level == "low":
        return ""
    named = {place.function for place in explanation.places if place.function}
    fixes = [f for f in telling_fixes(finding, explanation) if f.overlap == "lines" or f.function in named]
    if finding.change:
        return _step_in_change(finding, explanation, fixes, style)
    return _step_in_file(finding, explanation.place, fixes, style)


def points(
    report: Report,
    finding: Finding,
    explanation: Explanation,
    *,
    most_fixes: int = 2,
    typical: bool = False,
    style: Style = PLAIN,
) -> list[str]:
    """All that follows the reading order: the facts, the reasons and the next step."""
    step = next_step(finding, explanation, style)
    said = (
        *facts(report, finding, explanation, most_fixes, style),
        why(explanation.shap.reasons, typical=typical, style=style),
        step and f"{style.strong('Next:')} {step}",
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
            yield f"{start}, and no test ran {_linked_lines(finding.path, unrun, PLAIN)}"
        elif finding.coverage is None and not finding.has_stale_coverage:
            yield f"{start}, but was not measured"
