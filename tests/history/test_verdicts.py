"""Which rule makes a commit a fix, and from when."""

import pytest

from repos import Repo, scan, simple
from sdp_hook.diff.proposals import Moment
from sdp_hook.history.fix_rules import why
from sdp_hook.history.past import Past
from sdp_hook.history.ticket_note import export_uses, ticket_notes
from sdp_hook.sources.settings_files import load_settings
from sdp_hook.sources.workspace import find_workspace

EMPTY = "# Changelog\n\n## Unreleased\n\n### Added\n\n### Fixed\n"


@pytest.fixture
def shop(repo):
    repo.commit("Start", {"a.py": simple(), "about.py": 'VERSION = "1.0"\n', "CHANGELOG.md": EMPTY})
    return repo


def edit(repo, message, files=None):
    return repo.commit(message, {"a.py": simple(value=repo.time)} | (files or {}))


def changelog(repo, fixed=(), added=(), release=None):
    text = (repo.path / "CHANGELOG.md").read_text()
    for heading, entries in (("### Fixed\n", fixed), ("### Added\n", added)):
        text = text.replace(heading, heading + "".join(f"- {entry}\n" for entry in entries), 1)
    return {"CHANGELOG.md": text.replace("Unreleased", release or "Unreleased")}


def past(repo):
    workspace = find_workspace([repo.path])._replace(settings=load_settings(repo.path))
    return Past(workspace, repo.git("rev-parse", "HEAD"), repo.time)


def units(repo):
    return [unit for landing in past(repo).landings for unit in landing.units]


def fixes(repo):
    return {unit.commit: why(unit.verdict) for unit in units(repo) if unit.is_fix}


def merged(repo, message, *commits):
    repo.git("switch", "-q", "-C", "topic")
    inside = [edit(repo, each) for each in commits]
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "topic", "-m", message)
    return repo.git("rev-parse", "HEAD"), *inside


def test_each_verdict_names_its_rule(shop):
    expected = {
        edit(shop, "Fix a crash"): "message",
        edit(shop, "Halves", changelog(shop, ["Halves round down"])): "changelog entry",
        edit(shop, "Totals\n\nChangelog: fixed"): "changelog trailer",
        merged(shop, "Merge pull request #3 from a/b\n\nTax", "Tax\n\nChangelog: fixed")[
            0
        ]: "changelog trailer",
        edit(
            shop, "Rates", {"releasenotes/notes/a-1f.yaml": "---\nfixes:\n  - Rates\n"}
        ): "changelog fragment",
        edit(shop, "SHOP-12 baskets"): "tracker",
        edit(shop, "Oops"): "pattern",
        (listed := edit(shop, "Tidy")): "fixes setting",
        (request := merged(shop, "Merge pull request #4 from a/b\n\nWork", "Step"))[0]: "fixes setting",
    }
    edit(shop, "Fix #2\n\nChangelog: added")
    edit(shop, "Fix #3", {"releasenotes/notes/b-2e.yaml": "features:\n  - |\n    fixes: none\n"})
    settings = (
        f'issues = ["bugs.txt"]\nextra-fix-pattern = "^oops"\nfixes = ["{listed[:7]}", "{request[1]}"]\n'
    )
    shop.write({".sdp.toml": settings, "bugs.txt": "SHOP-12\n"})
    assert fixes(shop) == expected


def test_a_commit_cannot_be_both_listed_and_struck_out(shop):
    shop.write({".sdp.toml": 'fixes = ["9f3c2ab1"]\nnot-fixes = ["9f3c2ab"]\n'})
    result = scan(shop.path)
    assert result.status == 2 and "both fixes and not-fixes" in result.err


def test_a_later_entry_names_a_request_a_ticket_or_a_commit(shop):
    named = [
        edit(shop, "Halves (#12)"),
        merged(shop, "Merge pull request #13 from a/b\n\nTotals", "Step")[0],
        edit(shop, "Rates\n\nCloses #14"),
        edit(shop, "Tax"),
    ]
    edit(shop, "Export (#7)")
    edit(shop, "Build on #12 (#15)")
    edit(shop, "docs: explain halves (#16)")
    entries = ["Halves (#12, #16)", "Totals, wrong since #7 (#13)", "Rates (#14)", f"Tax ({named[3][:9]})"]
    shop.commit("Notes", changelog(shop, entries))
    assert fixes(shop) == dict.fromkeys(named, "later changelog entry")


def test_the_number_of_an_untitled_request_names_its_commits_unless_it_is_a_release(shop):
    _, inside = merged(shop, "Merge pull request #12 in SHOP/app from halves to main", "Halves")
    merged(shop, "Merge pull request #13 in SHOP/app from develop to main", "Export")
    shop.commit("Notes", changelog(shop, ["Halves (#12, #13)"]))
    assert list(fixes(shop)) == [inside]


def test_work_that_was_listed_as_a_feature_or_struck_out_is_not_made_a_fix(shop):
    edit(shop, "Export (#7)", changelog(shop, added=["Export (#7)"]))
    struck_out = edit(shop, "Halves (#12)")
    shop.commit("Notes", changelog(shop, ["A crash in the export (#7)", "Halves (#12)"]))
    shop.write({".sdp.toml": f'not-fixes = ["{struck_out}"]\n'})
    assert fixes(shop) == {}


def test_an_entry_counts_from_its_own_landing_and_goes_with_it(shop):
    shop.grow_history()
    fix = edit(shop, "Halves (#12)")
    notes = shop.commit("Notes", changelog(shop, ["Halves (#12)"]))
    whole = past(shop)
    counts = [
        whole.activity(Moment(base, base, shop.time)).history.of("a.py", "a.py") for base in (fix, notes)
    ]
    assert [features["fixes"] for features in counts] == [0, 1]
    shop.git("reset", "-q", "--hard", fix)
    edit(shop, "Other work")
    assert fixes(shop) == {}
    shop.commit("Notes again", changelog(shop, ["Halves (#12)"]))
    assert list(fixes(shop)) == [fix]


def test_a_feature_that_shares_a_commit_with_an_entry_is_no_fix(shop):
    fix = edit(shop, "Halves (#12)")
    edit(shop, "Coupons (#13)", changelog(shop, ["Halves (#12)"]))
    edit(shop, "Add an export", changelog(shop, ["Its dates"], added=["An export"]))
    edit(shop, "feat: gift cards", changelog(shop, ["Their totals"]))
    shop.commit("Stock", {"stock.py": simple()} | changelog(shop, ["Something long ago"]))
    assert list(fixes(shop)) == [fix]


@pytest.mark.parametrize(
    ("title", "count"), [("Release 1.1", 1), ("v1.1", 2), ("Ship it", 1), ("Ship the bug fixes", 6)]
)
def test_a_release_is_not_itself_a_fix(shop, title, count):
    fix = edit(shop, "Halves (#10)")
    entries = [f"{'abcdef'[n]} is right (#1{n})" for n in range(count)]
    shop.commit(title, {"about.py": 'VERSION = "1.1"\n'} | changelog(shop, entries, release="1.1"))
    whole = past(shop)
    assert [unit.commit for unit in units(shop) if whole.is_real_fix(unit)] == [fix]


def test_a_change_to_build_scripts_alone_is_no_fix(shop):
    shop.commit("Fix a crash", {"setup.py": simple(), "app/build.gradle.kts": "val a = 1\n"})
    with_source = edit(shop, "Fix a crash", {"setup.py": simple(value=2)})
    alike = shop.commit("Fix a crash", {"shop/setup.py": simple()})
    assert set(fixes(shop)) == {with_source, alike}


def test_a_partial_clone_goes_by_messages_and_says_so(shop, tmp_path):
    fix = edit(shop, "Fix a crash", changelog(shop, ["A crash"]))
    for number in range(15):
        edit(shop, "Work", changelog(shop, added=[f"Part {number}"]))
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", "--filter=blob:none", shop.path.as_uri(), str(tmp_path / "partial"))
    clone = Repo(tmp_path / "partial", shop.time)
    assert fixes(clone) == {fix: "message"}
    assert past(clone).is_partial


def test_each_export_says_what_it_matched(shop):
    edit(shop, "SHOP-12 baskets")
    merged(shop, "Merge pull request #4 from a/b\n\nWork", "Step")
    files = {"Jira.csv": "Key,Type\nSHOP-12,Bug\nSHOP-13,\n", "requests.txt": "4\n", "other.txt": "PAY-1\n"}
    shop.write(files | {".sdp.toml": f"issues = {list(files)}\n"})
    whole = past(shop)
    uses = [(use.path.name, use.tickets, use.commits) for use in export_uses(whole.workspace, units(shop))]
    assert uses == [("Jira.csv", 2, 1), ("requests.txt", 1, 1), ("other.txt", 1, 0)]
    [note] = ticket_notes(whole.workspace, whole.landings)
    assert note.startswith("other.txt lists 1 ticket, but no commit")
