import pytest

from sdp_hook.history.fixes import is_fix, merge_is_fix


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
        ("Merge branch 'main' into fix-login", None),
        ("Merge pull request #1 from team/develop\n\nRelease 2", None),
    ],
)
def test_merges(message, verdict):
    assert merge_is_fix(message) is verdict


def test_a_teams_pattern_replaces_our_rules():
    assert is_fix("Tidy\n\nDefect: 12", r"^defect: \d")
    assert not is_fix("Fix a crash", r"^defect: \d")
