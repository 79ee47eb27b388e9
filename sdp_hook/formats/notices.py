"""What is said of a fix that a change weakens, or whose test it drops, whatever the risk of any file."""

from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook.formats.sentences import fix_named, some_of
from sdp_hook.formats.steps import NOW, WAS, case_alone, case_named, dropping
from sdp_hook.formats.style import PLAIN, Style, short
from sdp_hook.report import FixTest, LostTest, Report, Weakening
from sdp_hook.support.wording import counted

LOST_TEST = "lost-test"
WEAKENED_FIX = "weakened-fix"
# Deleting one old file of tests can touch hundreds of fixes.
NOTICES_SHOWN = 5


class Notice(NamedTuple):
    rule: str
    label: str  # two words, in place of a level
    title: str
    about: str  # the path in its heading
    # Where an alert stands.
    path: str
    line: int
    lines: Sequence[str]
    identity: str


def _on_lost(lost: Sequence[LostTest], style: Style) -> Notice:
    """For the lost tests of one fix: the fact, and the step."""
    fix, test, path, line = lost[0]
    tests = "the test" if len(fix.tests or ()) == 1 else "a test" if len(lost) == 1 else "tests"
    named = some_of([case_named(each.test, style) for each in lost])
    if all(each.test.case and each.test.path == test.path for each in lost):
        named = f"{some_of([case_alone(each.test, style) for each in lost])} in {style.name(test.path)}"
    lines = [
        f"{dropping(test).capitalize()} {tests} of the fix {fix_named(fix, style)}",
        f"The fixed code remains. Restore {named}",
    ]
    return Notice(LOST_TEST, "lost test", "Drops a fix's test", test.path, path, line, lines, fix.commit)


def _on_weakening(weakening: Weakening, style: Style) -> Notice:
    fix, kind, path, line, old, new, case = weakening
    place = style.link(f"line {line}", path, line, line)
    quoted = [WAS + style.name(old), *([NOW + style.name(new)] if new else [])]
    if kind == "guard":
        label, title = "weakened fix", "Deletes part of a fix"
        inside = f"{style.name(fix.function)}, " if fix.function else ""
        lines = [
            f"Deletes code of the fix {fix_named(fix, style)}, with nothing in its place: {inside}{place}",
            *quoted,
            f"Check that its bug stays fixed ({style.command(f'git show {short(fix)}')})",
        ]
    else:
        label, title = "altered test", "Alters what a fix's test expects"
        inside = f"{case_alone(FixTest(path, case, 'edited'), style)}, " if case else ""
        lines = [f"Alters what a test of the fix {fix_named(fix, style)}, expects: {inside}{place}", *quoted]
    return Notice(WEAKENED_FIX, label, title, path, path, line, lines, f"{fix.commit} {path} {old}")


def notices_of(report: Report, style: Style = PLAIN) -> list[Notice]:
    """One for each weakening, and one for each fix that loses any tests."""
    by_fix: dict[str, list[LostTest]] = {}
    for lost in report.lost_tests:
        by_fix.setdefault(lost.fix.commit, []).append(lost)
    weakenings = [_on_weakening(each, style) for each in report.weakenings]
    return [*weakenings, *(_on_lost(lost, style) for lost in by_fix.values())]


def left_out(notices: Sequence[Notice], shown: int) -> str:
    rest = len(notices) - shown
    return f"And {counted(rest, 'more warning')} on past fixes: the JSON lists all." if rest > 0 else ""
