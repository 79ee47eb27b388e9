"""The one thing to do about a warning: a test to run, to restore or to write."""

from collections.abc import Sequence

from sdp_hook.formats.style import PLAIN, Style, clipped, linked_lines, short
from sdp_hook.report import Explanation, Finding, FixTest, PastFix, Tests

RUN, WAS, NOW = "Run: ", "Was: ", "Now: "
# What follows one of these is code, which is never wrapped and takes no full stop.
QUOTING = (RUN, WAS, NOW)


def case_alone(test: FixTest, style: Style = PLAIN) -> str:
    if test.case is None:
        return style.name(test.path)
    return style.quote(clipped(test.case)) if " " in test.case else style.name(test.case)


def case_named(test: FixTest, style: Style = PLAIN) -> str:
    return case_alone(test, style) + (f" in {style.name(test.path)}" if test.case else "")


def _run(command: str, style: Style) -> str:
    return RUN + style.command(command)


def _in_home(tests: Tests, style: Style) -> str:
    if not tests.home:
        return ""
    place = "under" if tests.home.endswith("/") else "in a new" if tests.is_home_new else "to"
    return f" {place} {style.name(tests.home)}"


def _first(fix: PastFix, *states: str) -> FixTest | None:
    return next((test for test in fix.tests or () if test.is_guard and test.state in states), None)


def dropping(test: FixTest) -> str:
    return "skips" if test.is_skipped else "removes checks from" if test.is_partly else "deletes"


def touched_test_line(fix: PastFix, style: Style = PLAIN) -> str:
    """A change that alters a fix together with its test has nothing left to check it."""
    if (edited := _first(fix, "edited")) and not _first(fix, "removed"):
        return f"Edits its test too, so read that first: {case_named(edited, style)}"
    return ""


def _for_a_fix(fix: PastFix, is_rewritten: bool, tests: Tests, style: Style) -> str:
    present = _first(fix, "kept") or _first(fix, "edited")
    if is_rewritten and (removed := _first(fix, "removed")):
        return f"Also {dropping(removed)} its test. Restore and run {case_named(removed, style)}"
    if present and not _first(fix, "kept"):
        return ""  # the change edits them all, so its author knows of them
    if present and present.is_fixture and (tests.changed or tests.others):
        return ""  # we cannot name the test that reads it, and the author is at work on the tests
    if present and fix.command:
        return _run(fix.command, style)
    if present:
        which = "the tests that read its fixture" if present.is_fixture else "its test"
        return f"Run {which}: {case_named(present, style)}"
    # A test that went with the code that it calls is not to be restored, and there was one.
    if not is_rewritten or fix.tests is None or any(test.state != "gone" for test in fix.tests):
        return ""
    if (gone := _first(fix, "gone")) and gone.is_skipped:
        return f"That fix's test is skipped. Switch on and run {case_named(gone, style)}"
    if tests.changed:
        return ""  # the change brings tests of its own
    if gone:
        lack = f"That fix's test, {style.name(gone.case or gone.path)}, is gone"
    else:
        lack = "That fix came with no test"
        lack += "" if tests.others else ", and this change brings none"
    if tests.home is None:
        return f"{lack}. Check by hand that its bug stays fixed ({style.command(f'git show {short(fix)}')})"
    return f"{lack}. Add one{_in_home(tests, style)}"


def _for_the_file(finding: Finding, function: str | None, tests: Tests, style: Style) -> str:
    is_untested, about = not (tests.changed or tests.others), style.name(function) if function else ""
    adds_paths = finding.change and finding.metrics.cyclomatic > finding.change.before.cyclomatic
    if tests.deleted and not tests.changed:
        deleted = "the tests inside it" if finding.path in tests.deleted else style.name(tests.deleted[0])
        return f"Deletes {deleted}. Add a test{_in_home(tests, style)}"
    if tests.changed:
        return ""  # the author has just written them, and CI will run them
    if tests.home is None:
        return "" if tests.others else f"We found no tests for it. Try {about or 'it'} by hand"
    if is_untested and (adds_paths or (function and not tests.usual)):
        return f"No test changed. Add one{about and ' for '}{about}{_in_home(tests, style)}"
    if tests.command:
        return _run(tests.command, style)
    return f"Run the tests in {style.name(tests.usual[0])}" if tests.usual else ""


def _for_untested(finding: Finding, lines: Sequence[int], tests: Tests, style: Style) -> str:
    return f"Add a test{_in_home(tests, style)} that runs {linked_lines(finding.path, lines, style)}"


def next_step(finding: Finding, explanation: Explanation, style: Style = PLAIN) -> str:
    """The most pressing step that we can name. If there is none, nothing."""
    fix, place, tests = explanation.telling, explanation.place, explanation.tests or Tests()
    untested = finding.coverage.untested_lines if finding.coverage and finding.level != "low" else ()
    if not finding.change:
        untested = [line for line in untested if place.function and place.line <= line <= place.end_line]
        return _for_untested(finding, untested, tests, style) if untested else ""
    is_rewritten = bool(finding.undone or (fix and fix.lines))
    step = _for_a_fix(fix, is_rewritten, tests, style) if fix else ""
    if untested and not (step and is_rewritten):
        return _for_untested(finding, untested, tests, style)
    return step or (_for_the_file(finding, place.function, tests, style) if finding.level != "low" else "")
