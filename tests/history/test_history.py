import pytest

from repos import Repo, by_path, report, scan, simple
from sdp_hook import git
from sdp_hook.history.past import Past
from sdp_hook.sources.workspace import find_workspace


@pytest.fixture
def grown(repo):
    repo.grow_history()
    repo.commit("Start", {"a.py": simple("a") * 5})
    return repo


def features(repo, path="a.py"):
    workspace = find_workspace([repo.path])
    head = git.require_commit(workspace.repository, "HEAD")
    return Past(workspace, head, repo.time).after(head, repo.time, None).history.of(path, path)


def edit(repo, message, days=1):
    return repo.commit(message, {"a.py": simple("a") * 5 + f"version = {repo.time}\n"}, days)


def test_commits_and_fixes_are_counted(grown):
    edit(grown, "Fix a crash")
    edit(grown, "Fix a typo")
    assert (features(grown)["commits"], features(grown)["fixes"]) == (3, 1)


def test_history_follows_renames_committed_or_staged(grown):
    edit(grown, "Fix a crash")
    risk = by_path(report(grown.path))["a.py"]["risk"]
    grown.git("mv", "a.py", "b.py")
    assert by_path(report(grown.path))["b.py"]["risk"] == risk
    before = features(grown)
    grown.commit("Rename", days=0)
    assert features(grown, "b.py") == before
    grown.commit("Reuse the name", {"a.py": "other = 1\n"})
    assert features(grown)["fixes"] == 0


def test_a_sweeping_commit_is_discounted(grown):
    before = features(grown)
    grown.commit(
        "Fix every import", {f"many/{n}.py": simple() for n in range(50)} | {"a.py": "b = 1\n"}, days=0
    )
    assert (features(grown)["commits"], features(grown)["fixes"]) == (before["commits"], 0)
    assert features(grown, "many/0.py")["activity"] == pytest.approx(
        features(grown)["activity"] / 52, rel=0.03
    )


def test_ignored_revisions_do_not_count(grown):
    commit = edit(grown, "Fix a crash")
    grown.commit("Ignore it", {".git-blame-ignore-revs": f"# why\r\n{commit}\r\n"})
    assert features(grown)["fixes"] == 0


def test_test_files_feed_no_feature(grown):
    edit(grown, "Fix a crash")
    before = features(grown)
    grown.stage({f"tests/test_{n}.py": simple() for n in range(40)})
    grown.git("commit", "-q", "--amend", "--no-edit")
    assert features(grown) == before


@pytest.mark.parametrize(
    ("work", "landing"),
    [
        (["Fix a crash"], "merge --ff-only topic"),
        (["Fix a crash"], "merge --no-ff --no-edit topic"),
        (["Try", "Again"], "merge --no-ff topic -m Merge_pull_request_#1_from_team/topic -m Fix_a_crash"),
        (["Try", "Again"], "merge --squash topic"),
    ],
    ids=["rebase", "plain merge", "pull request", "squash"],
)
def test_every_workflow_gives_one_fix(grown, work, landing):
    grown.git("switch", "-qc", "topic")
    for message in work:
        edit(grown, message)
    grown.git("switch", "-q", "main")
    grown.git(*(word.replace("_", " ") for word in landing.split()))
    if "--squash" in landing:
        grown.commit("Fix a crash (#1)")
    assert (features(grown)["commits"], features(grown)["fixes"]) == (2, 1)


def test_the_cache_stays_right_when_history_is_rewritten(grown):
    edit(grown, "Fix a crash")
    seen = [report(grown.path)]
    for command in (
        "commit -q --amend -m Tidy",
        "switch -q --detach HEAD~3",
        "rebase -q --onto main~5 main~3 main",
    ):
        grown.git(*command.split(), *(["-X", "theirs"] if "rebase" in command else []))
        seen.append(report(grown.path))
        assert seen[-1] == report(grown.path, "--no-cache") != seen[-2]
    assert (grown.path / ".git/sdp-hook/cache.sqlite").exists()
    assert grown.git("status", "--porcelain") == ""


def test_a_new_fix_pattern_is_not_answered_from_the_cache(grown):
    edit(grown, "Defect 12")
    before = report(grown.path)
    grown.write({".sdp.toml": 'fix-pattern = "^defect"'})
    assert before != report(grown.path) == report(grown.path, "--no-cache")


def test_too_little_history_is_said_once(repo):
    repo.grow_history(5)
    assert scan(repo.path, "--commits", "HEAD~3..HEAD").err.count("without history") == 1
    assert report(repo.path)["files"] == report(repo.path, "--no-history")["files"]


def test_a_shallow_clone_is_not_read_as_quiet(grown, tmp_path):
    grown.git("clone", "-q", "--depth=25", grown.path.as_uri(), tmp_path / "shallow")
    found = report(tmp_path / "shallow")
    assert (found["history"], found["files"]) == ("shallow", report(grown.path, "--no-history")["files"])
    Repo(tmp_path / "shallow").git("fetch", "-q", "--unshallow")
    assert report(tmp_path / "shallow") == report(grown.path)


def test_a_shallow_clone_that_covers_the_window_scores_like_a_full_one(grown, tmp_path):
    edit(grown, "Old")
    edit(grown, "Much later", days=2000)
    grown.grow_history(25)
    grown.git("clone", "-q", "--depth=27", grown.path.as_uri(), tmp_path / "shallow")
    assert report(tmp_path / "shallow") == report(grown.path)
