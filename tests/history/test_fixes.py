import csv
import random
from pathlib import Path

import pytest

from sdp_hook.history.fixes import is_fix, merge_is_fix, named_causes

with (Path(__file__).parents[1] / "cases/messages.csv").open(encoding="utf-8", newline="") as file:
    CASES = list(csv.DictReader(file))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_cases(case):
    assert is_fix(case["message"]) is (case["is_fix"] == "true"), case["message"]


@pytest.mark.parametrize(
    "message",
    [
        "Fix crash on empty input",
        "fix(parser): handle a missing brace",
        "BUG: wrong sign in the rate",
        "[Fix #12] Ignore blank lines",
        "ftp: plug a memory leak",
        "Fix rounding and add tests",
        "Fix formatting of negative dates",
        "BUG/MINOR: cache: add a bound to the key's length",
        "Fix a typo that caused a crash",
        "Fix the docs viewer losing its place",
        "Fix rounding, with a test",
        "Add a null check to the importer",
        "Bug 4711 - Fix the lost selection",
        "PAY-7 Totals are not rounded",
        "Avoid IndexError on an empty sheet",
        "fix: 🐛 keep the last row",
        "解决导出时内存泄漏的问题",
        "保存時に落ちる問題を修正",
        "Починил сортировку заказов",
        "Corretto il calcolo dello sconto",
        "Take the lock first\n\nTwo writers could deadlock here.",
        'Revert "Cache totals"\n\nThis reverts commit 0a1b2c3d.\n\nIt broke refunds.',
        "Fix #12",
        "Only log a change of status (fixes #12)",
        "Fix rounding in the deprecated exporter",
        "Fix a crash in the deprecation notice",
        "Fix missing warnings",
        "Fix a false positive for `Lint/Void`",
        "Fix styling of the basket's total",
        "Fix the lag while typing",
        "Replace the lock, which could deadlock",
    ],
)
def test_fixes(message):
    assert is_fix(message)


@pytest.mark.parametrize(
    "message",
    [
        "Fix typo",
        "docs: fix the install command",
        "fix(docs): a dead link",
        "Fix lint errors",
        "Fix flaky test",
        "Fix formatting",
        "Add a prefix option",
        "Use a fixed-size buffer",
        "Add export\n\n* fix review comments",
        "",
        "MINOR: cache: report the correct size",
        "CLEANUP: map: fix some help messages",
        "Fix up regression tests",
        "Fix a wrong link in the README",
        "Fix outdated comments",
        "tls: fix -Wshadow",
        "Warn if the file cannot be read",
        "Switch to a fixed timestep",
        "Show the bug tracker in the menu",
        "squash! Fix a crash",
        "♻️ Fix up the layout of modules",
        "ボタンの文言を修正",
        "修复单元测试",
        "添加修复工具页面",
        "Corrige les tests",
        "Speed up the import\n\nFixes #12",
        "Split the parser\n\n* fix a crash in the new module\n* tidy",
        'Revert "Fix a crash"\n\nThis reverts commit 0a1b2c3d.',
        'Revert "Cache totals"\n\nIt broke the build.',
        "Add CSV export (fixes #12)",
        "Fix #12: support coupons",
        "Improve the help page. Fixes team/shop#12",
        "Export to CSV\n\nFixes https://example.invalid/team/shop/issues/12",
        "Export to CSV\n\n<!-- Does it fix a crash? -->\n## Related issue\nFixes #12\n- [ ] This fixes a bug",
        "Cache the parsed header\n\nParsing was a problem in profiles. Fixes #12",
        "fix: deprecate --legacy",
        "Fix deprecated calls to getargspec",
        "Fix the type annotation of total",
        "Fix styling",
        "Apply fixes from StyleCI (#12)",
        "Apply php-cs-fixer changes",
        "[autofix.ci] apply automated fixes",
        "Fix code style issues with Prettier",
        "CS fixes",
        "Update the dependencies, fixes #12",
        "Remove an unused helper (fixes #12)",
        "unix: fix pedantic warnings (#12)",
        "[pre-commit.ci] auto fixes from pre-commit.com hooks",
    ],
)
def test_not_fixes(message):
    assert not is_fix(message)


@pytest.mark.parametrize(
    ("message", "verdict"),
    [
        ("Merge pull request #1 from team/topic\n\nFix a crash", True),
        ("Merge pull request #1 from team/topic\n\nAdd export", False),
        ("Merge pull request #1 from team/fix-typo\n\nFix a typo", False),
        ("Merge branch 'topic' into 'main'\n\nFix a crash\n\nSee merge request team/app!3", True),
        ("Merge branch 'bugfix/login'", True),
        ("Fix a crash (#4)", True),
        ("Merge pull request #1 from team/fix-12\n\nSkip empty baskets", True),
        ("Merge pull request #1 from team/fix-12\n\nAdd CSV export", False),
        ("Merged PR 7: Fix a crash\n\nRelated work items: #12", True),
        ("Merged in bugfix/login (pull request #5)", True),
        ("Merge branch 'main' into fix-login", None),
        ("Merge pull request #1 from team/develop\n\nRelease 2", None),
    ],
)
def test_merges(message, verdict):
    assert merge_is_fix(message) is verdict


def test_a_teams_pattern_replaces_our_rules():
    assert is_fix("Tidy\n\nDefect: 12", r"^defect: \d")
    assert not is_fix("Fix a crash", r"^defect: \d")


def test_an_extra_pattern_adds_to_our_rules_or_the_teams():
    assert is_fix("Tidy\n\nDefect: 12", None, r"^defect: \d")
    assert is_fix("Fix a crash", None, r"^defect: \d")
    assert is_fix("Defect: 12", "^oops", r"^defect: \d")
    assert merge_is_fix("Merge branch 'defect-12'", None, r"defect-\d")
    assert merge_is_fix("Merge branch 'main'", None, r"defect-\d") is None


@pytest.mark.parametrize(
    ("message", "causes"),
    [
        ('Lock\n\nFixes: 0A1B2C3D4E5F ("Add a queue")\nFixes: 9f8e7d6', ["0a1b2c3d4e5f", "9f8e7d6"]),
        ("Lock\n\nFixes: https://example.invalid/a/b/commit/0a1b2c3d", ["0a1b2c3d"]),
        ("Lock\n\nThe bug was introduced by\ncommit 0a1b2c3d.", ["0a1b2c3d"]),
        ("Lock first\n\nRegression from 0a1b2c3d", ["0a1b2c3d"]),
        ('Revert "Cache"\n\nThis reverts commit 0a1b2c3d.\nIt crashes on start.', ["0a1b2c3d"]),
        ('Revert "Fix a crash"\n\nThis reverts commit 0a1b2c3d.', []),
        ("Use the helper introduced in 0a1b2c3d", []),
        ("Fix a crash\n\nFixes: 1234567\nFixes: #12\nCaused by defaced input", []),
    ],
)
def test_named_causes(message, causes):
    assert named_causes(message) == causes


def test_any_text_gets_a_verdict_that_case_and_line_ends_do_not_change():
    chance = random.Random(0)
    pieces = [word for case in CASES for word in case["message"].split(" ")] + [*"\n\n\t.:'([\udcff"]
    for _ in range(500):
        message = " ".join(chance.choices(pieces, k=chance.randint(0, 12)))
        assert is_fix(message) is is_fix(message.replace("\n", "\r\n")) is is_fix(message.lower()), message


@pytest.mark.parametrize(
    "subject",
    [
        "Fix many PHPStan errors in the solver",
        "Activate ruff checks and fix existing issues",
        "Bump ruff, fix some rules",
    ],
)
def test_what_a_linter_asked_for_is_no_fix(subject):
    assert not is_fix(subject)
