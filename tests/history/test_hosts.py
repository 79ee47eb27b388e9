import pytest

from sdp_hook.history.fixes import commit_is_fix, merge_is_fix
from sdp_hook.history.titles import request_of, title_of

FORMS = [
    ("Merge pull request #8 from team/BRANCH\n\nTITLE", "#8"),
    ("Auto merge of #8 - someone:BRANCH, r=other\n\nTITLE", "#8"),
    ("Merge branch 'BRANCH' into 'main'\n\nTITLE\n\nSee merge request team/shop!8", "!8"),
    ("Merge pull request 'TITLE' (#8) from BRANCH into main\n\nReviewed-on: https://example.invalid/8", "#8"),
    ("Merged in BRANCH (pull request #8)\n\nTITLE\n\n* fix a crash\n\nApproved-by: Someone", "#8"),
    ("Pull request #8: TITLE\n\nMerge in SHOP/app from BRANCH to main\n\n* commit 'a':\n  Fixes a bug", "#8"),
    ("Merge pull request #8 in SHOP/app from BRANCH to main\n\nTITLE\n\n* commit 'a':\n  Fixes a bug", "#8"),
    ("Merged PR 8: TITLE\n\nRelated work items: #12", "!8"),
]


def filled(form, title, branch="topic"):
    return form.replace("TITLE", title).replace("BRANCH", branch)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("form", "number"), FORMS)
def test_a_request_is_judged_and_cited_by_its_title(form, number, line_end):
    fix, feature = (filled(form, t).replace("\n", line_end) for t in ("Fix a cart's total", "Coupons"))
    assert merge_is_fix(fix) is commit_is_fix(fix) is True
    assert merge_is_fix(feature) is commit_is_fix(feature) is False
    assert title_of(fix) in ("Fix a cart's total", f"Fix a cart's total ({number})")
    assert request_of(fix) == number


@pytest.mark.parametrize(("form", "number"), FORMS)
def test_a_release_stands_for_its_commits(form, number):
    assert merge_is_fix(filled(form, "Release 2.2", "release/2.2")) is None


@pytest.mark.parametrize(
    ("message", "number"),
    [
        ("Fix #3 (#12)\n\nSee #4", "#12"),
        ("Fix a crash\n\nSee merge request team/shop!12", "!12"),
        ("Fix a crash\n\nReviewed-on: https://example.invalid/team/shop/pulls/12", "#12"),
        ("Fix #3", None),
        ("Merge branch 'main'", None),
    ],
)
def test_a_squash_names_its_request(message, number):
    assert request_of(message) == number
