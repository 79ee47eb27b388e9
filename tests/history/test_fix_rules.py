"""From a repository and its settings to the fixes that a scan cites."""

import pytest

from repos import by_path, report, scan, simple
from sdp_hook.history.fragments import kind_of, kinds_say_fix

JIRA = "Issue key,Issue Type\nSHOP-12,Bug\nSHOP-123,Story\n"
WITH_JIRA = {".sdp.toml": 'issues = ["Jira.csv"]\n', "Jira.csv": JIRA}


@pytest.fixture
def shop(repo):
    repo.grow_history()
    repo.commit("Start", {"a.py": simple()})
    return repo


def edit(repo, message, files=None):
    return repo.commit(message, {"a.py": simple(value=repo.time)} | (files or {}))


def pull_request(repo, branch, title, *messages):
    repo.git("switch", "-q", "-c", branch)
    commits = [edit(repo, message) for message in messages]
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", branch, "-m", f"Merge pull request #1 from team/{branch}\n\n{title}")
    return repo.git("rev-parse", "HEAD"), *commits


def cited(repo):
    return {fix["commit"] for fix in by_path(report(repo.path, "a.py"))["a.py"]["past_fixes"]}


def test_listed_tickets_decide_and_the_rest_fall_to_our_rules(shop):
    bug, story, unlisted = (
        edit(shop, message) for message in ("SHOP-12 baskets", "SHOP-123 fix a crash", "SHOP-7 fix a crash")
    )
    assert cited(shop) == {story, unlisted}
    shop.write(WITH_JIRA)
    assert cited(shop) == {bug, unlisted}
    shop.write({"Jira.csv": JIRA.replace("Bug", "Job").replace("Story", "Bug")})
    assert cited(shop) == {story, unlisted}


def test_a_pull_request_names_its_ticket_by_its_branch_or_its_commits(shop):
    by_branch, _ = pull_request(shop, "shop-12-basket", "Baskets", "Work")
    by_commit, _ = pull_request(shop, "topic", "Baskets", "SHOP-12 baskets")
    pull_request(shop, "other", "Fix a crash", "SHOP-123 coupons")
    shop.write(WITH_JIRA)
    assert cited(shop) == {by_branch, by_commit}


@pytest.mark.parametrize(
    ("files", "cause"), [({}, "no such file"), ({"Jira.csv": "Issue key,Summary\nSHOP-12,A\n"}, "Issue Type")]
)
def test_a_bad_export_stops_the_scan_even_when_the_cache_is_warm(shop, files, cause):
    cited(shop)
    shop.write({".sdp.toml": WITH_JIRA[".sdp.toml"]} | files)
    for _ in range(2):
        result = scan(shop.path)
        assert result.status == 2 and "Jira.csv" in result.err and cause in result.err


def test_the_patch_overrules_our_guess_but_not_the_team(shop):
    def annotate(message, kind, files=None):
        return shop.commit(
            message, {"a.py": simple().replace("items)", f"items: {kind})", 1)} | (files or {})
        )

    annotate("Fix total", "list")
    by_ticket = annotate("SHOP-12 totals", "set")
    by_fragment = annotate("Totals", "dict", {"changelog/1.bugfix.rst": "Totals.\n"})
    shop.write(WITH_JIRA)
    assert cited(shop) == {by_ticket, by_fragment}


def test_a_fragment_decides_only_for_the_commit_that_adds_it(shop):
    fix = edit(shop, "Skip empty baskets", {"changelog/1.bugfix.rst": "A\n"})
    edit(shop, "Fix #2", {"changelog/2.feature.rst": "B\n"})
    edit(shop, "Reword", {"changelog/1.bugfix.rst": "C\n"})
    assert cited(shop) == {fix}


@pytest.mark.parametrize(
    ("added", "verdict"),
    [
        (["CHANGES/12.bugfix"], True),
        (["docs/changelog/12.bugfix.1.rst", "docs/changelog/13.doc.rst"], True),
        (["pkg/newsfragments/+basket.fixed.md"], True),
        (["changelog/fix_rounding_2026.md"], True),
        (["unreleased_history/bug_fixes/rounding.md"], True),
        (["changelog/new_export.md"], False),
        (["changelog.d/SHOP-12.feature.md"], False),
        (["changelog/12.changed.md", "changelog/README.rst"], None),
        (["features/news/publish.feature", "exchange/12.bugfix.rst", "news/hot.fix.py"], None),
    ],
)
def test_fragments_are_known_by_name(added, verdict):
    assert kinds_say_fix(set(map(kind_of, added))) is verdict


def test_not_fixes_strikes_out_a_commit_or_the_pull_request_that_it_made_a_fix(shop):
    plain = edit(shop, "Fix a crash")
    _, inner, _ = pull_request(shop, "one", "Fix a leak", "Fix a leak", "Tidy")
    kept, other, _ = pull_request(shop, "two", "Fix two hangs", "Fix a hang", "Fix another hang")
    assert len(cited(shop)) == 3
    shop.write({".sdp.toml": f'not-fixes = ["{plain[:7]}", "{inner}", "{other}"]\n'})
    assert cited(shop) == {kept}


def test_one_note_says_what_to_set_where_messages_are_tickets(repo):
    def notes():
        return [note for note in report(repo.path)["notes"] if "issues" in note]

    repo.grow_history(25)
    assert notes() == []
    repo.import_commits((f"SHOP-{n} baskets", {"a.py": simple(value=n)}) for n in range(30))
    [note] = notes()
    assert "30 of the last 55 commits name a ticket" in note
    repo.write(WITH_JIRA)
    assert notes() == []
    repo.write({"Jira.csv": JIRA.replace("SHOP", "OTHER")})
    [note] = notes()
    assert "Check that the export" in note
