"""What the page says of a file or a function once it is chosen, in the words of the other formats."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sdp_hook.formats import releases, sentences, steps, views
from sdp_hook.formats.style import Style, clipped, short
from sdp_hook.report import Explanation, Finding, PastFix, Report, ScoredFunction, Shap
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import counted, listed, percent

DIGITS = 3
CASES_NAMED = 3
HOW_LINES_COUNT = (
    "Lines of code leave out comments and blank lines. Added and removed lines also count "
    "a string of several lines as one. The reasons count only what is new: not a line of punctuation, "
    "nor what an edited line held before."
)
TEST_STATES = {
    "kept": "Its test",
    "edited": "This change edits its test",
    "removed": "This change {} its test",
    "gone": "An earlier change dropped its test",
}


def name_of(function: str) -> str:
    return printable(clipped(function))


def _code(text: str) -> str:
    return f"\t{name_of(text)}\t"


# The page sets what lies between two tabs as code. No tab in users' text survives `printable`.
MARKED = Style(
    name=_code,
    quote=lambda subject: f'"{printable(subject)}"',
    words=printable,
    commit=lambda fix: _code(short(fix)),
    command=lambda command: f"\t{printable(command)}\t",
)


def _explained(shap: Shap) -> dict[str, Any]:
    """One model scores a whole list, so the list holds the features' labels, in this order."""
    return {
        "reasons": [printable(reason.text) for reason in shap.reasons],
        "base": round(shap.base_value, DIGITS),
        "contributions": [round(shap.contributions[name], DIGITS) for name in shap.labels],
        "values": [shap.shown[name] for name in shap.labels],
    }


def _with_tests(line: str, fix: PastFix) -> list[str]:
    """What is said of a fix, and then of the tests that came with it, by their file and their fate."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for test in fix.tests or ():
        state = TEST_STATES[test.state].format(steps.dropping(test))
        groups[state, test.path] += [MARKED.name(test.case)] if test.case else []
    lines = [line]
    for (state, path), cases in groups.items():
        more = [f"{len(cases) - CASES_NAMED:,} more"] if len(cases) > CASES_NAMED else []
        named = f"{listed([*cases[:CASES_NAMED], *more])} in " if cases else ""
        lines.append(f"{state}{'s' * (len(cases) > 1)}: {named}{MARKED.name(path)}")
    return lines


def _earlier(fixes: Iterable[PastFix]) -> list[list[str]]:
    return [_with_tests(sentences.earlier_fix(fix, MARKED), fix) for fix in fixes]


def _history(finding: Finding, explanation: Explanation) -> list[list[str]]:
    telling, recent = explanation.telling, explanation.recent
    return [
        *([_with_tests(sentences.fix_line(finding, explanation, MARKED), telling)] if telling else []),
        *_earlier(fix for fix in explanation.past_fixes if not telling or fix.commit != telling.commit),
        *([[f"Last change to this code: {sentences.fix_named(recent, MARKED)}"]] if recent else []),
    ]


def _about(finding: Finding) -> Iterator[str]:
    metrics, change = finding.metrics, finding.change
    yield finding.language
    yield from (f"{counted(metrics.nloc, 'line')} of code", f"complexity {metrics.cyclomatic:,}")
    if change:
        yield f"{change.added:,} added, {change.removed:,} removed" + f", {change.moved:,} moved" * (
            change.moved > 0
        )
        if change.old_path != finding.path:
            yield f"renamed from {printable(change.old_path)}" if change.old_path else "new file"


def _reading_order(explanation: Explanation) -> list[tuple[ScoredFunction, int]]:
    """Each place's function with the place's number, then the other changed ones, then the rest."""
    first, rest = [], sorted(explanation.functions, key=lambda f: not f.changed)
    for number, place in enumerate(explanation.places, 1):
        if namesakes := [f for f in rest if f.qualified_name == place.function]:
            function = min(namesakes, key=lambda f: (not f.start <= place.line <= f.end, f.end - f.start))
            rest.remove(function)
            first.append((function, number))
    return first + [(function, 0) for function in rest]


def _functions(finding: Finding, explanation: Explanation) -> list[Sequence[Any]]:
    """Lists rather than objects, whose keys would be most of a large page."""
    return [
        (
            number,
            name_of(f.qualified_name),
            f.start,
            int(f.changed),
            f.level,
            percent(f.risk),
            f.metrics.nloc,
            f.metrics.cyclomatic,
            *([views.covered(f.coverage)] if finding.coverage else []),
        )
        for f, number in _reading_order(explanation)
    ]


def _authorship(report: Report, finding: Finding, explanation: Explanation) -> dict[str, str]:
    """It is true of the first place to read, and not of the whole file, so a row names that place."""
    written, place = releases.authorship(report, finding, explanation, MARKED), explanation.place
    named = MARKED.name(place.function) if place.function else f"Line {place.line}"
    return {"written": written, "writtenPlace": named} if written else {}


def file_detail(report: Report, finding: Finding, explanation: Explanation) -> dict[str, Any]:
    detail = {
        "about": " · ".join(_about(finding)),
        **_explained(explanation.shap),
        "functions": _functions(finding, explanation),
    }
    if finding.change and not finding.lines_to_review:
        return detail | {"reasons": [], "aside": sentences.no_code(finding)}
    tests = [sentences.tests_line(finding.path, explanation.tests, MARKED)] if explanation.tests else []
    return detail | {
        "leadIn": sentences.lead_in(finding).rstrip(": "),
        "places": [sentences.where(finding.path, place, MARKED) for place in explanation.places],
        **_authorship(report, finding, explanation),
        "next": steps.next_step(finding, explanation, MARKED),
        "fixes": _history(finding, explanation),
        "tests": tests + [sentences.coverage_line(finding, MARKED)] * report.has_coverage,
    }


def function_detail(function: ScoredFunction) -> dict[str, Any]:
    about = {"about": views.function_size(function)}
    if function.writers:
        about["written"] = releases.written_by(function.writers, MARKED)
    if function.shap is None:
        return about
    return {**about, "fixes": _earlier(function.past_fixes), **_explained(function.shap)}
