import random
import re
import subprocess

import pytest

from baskets import BASKET, FIXED, PATH, with_a_fix
from repos import Repo, by_path, report, scan, simple
from sdp_hook import git
from sdp_hook.diff.proposals import Moment
from sdp_hook.history.log import DAY
from sdp_hook.history.past import PARTIAL, Past
from sdp_hook.history.queries import Queries
from sdp_hook.sources.workspace import find_workspace


@pytest.fixture
def grown(repo):
    repo.grow_history()
    repo.commit("Start", {"a.py": simple("a") * 5})
    return repo


def features(repo, path="a.py"):
    workspace = find_workspace([repo.path])
    head = git.require_commit(workspace.repository, "HEAD")
    return Past(workspace, head, repo.time).activity(Moment(head, None, repo.time)).history.of(path, path)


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


def test_a_sweeping_fix_is_no_fix(grown):
    seen = []
    grown.commit("Sweep", {f"many/{n}.py": simple() for n in range(30)} | {"a.py": simple("a", 2) * 5})
    for message in ("Tidy", "Fix a crash"):
        grown.git("commit", "-q", "--amend", "-m", message)
        whole, moment = past(grown), moment_of(grown)
        cited = [work for work in whole.lines(["a.py"], moment)["a.py"].work if work.is_fix]
        seen.append((features(grown), list(whole.fixes_to("a.py", moment)), cited))
    assert whole.units_since(None, moment)[0].is_fix
    assert seen[0] == seen[1]


def test_ignored_revisions_do_not_count(grown):
    commit = edit(grown, "Fix a crash")
    grown.commit("Ignore it", {".git-blame-ignore-revs": f"# why\r\n{commit}\r\n"})
    assert (features(grown)["fixes"], list(past(grown).fixes_to("a.py", moment_of(grown)))) == (0, [])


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


def past(repo, use_cache=True):
    workspace = find_workspace([repo.path])._replace(use_cache=use_cache)
    head = git.require_commit(workspace.repository, "HEAD")
    return Past(workspace, head, git.commit_time(workspace.repository, head))


def moment_of(repo):
    return Moment(repo.git("rev-parse", "HEAD"), None, repo.time)


def at_head(repo, use_cache=True):
    whole = past(repo, use_cache)
    return whole.activity(Moment(whole.tip, None, whole.earliest))


def traced(repo, paths, use_cache):
    whole = past(repo, use_cache)
    moment = Moment(whole.tip, None, whole.earliest)
    files = whole.lines(paths, moment)
    lines = [(f.lines, f.work, f.through(range(len(f.lines) + 1), 0)) for f in files.values()]
    return whole.landings, lines, [list(whole.work_on(path, moment)) for path in paths]


def misdated(repo, date, count=1):
    for n in range(count):
        repo.write({"a.py": f"wrong_clock = {n}\n"})
        done = repo.run("git", "commit", "-qam", "Fix a crash", env={"GIT_COMMITTER_DATE": f"@{date} +0000"})
        assert done.status == 0


YEAR_1970, YEAR_2001, YEAR_2099 = 0, 1_000_000_000, 4_090_000_000


@pytest.mark.parametrize(
    ("date", "count"), [(YEAR_1970, 1), (YEAR_1970, 22), (YEAR_2001, 3), (YEAR_2099, 1), (YEAR_2099, 22)]
)
@pytest.mark.parametrize("is_head", [True, False])
def test_a_wrong_date_counts_as_its_parents(grown, tmp_path, date, count, is_head):
    grown.git("clone", "-q", ".", tmp_path / "right")
    right = Repo(tmp_path / "right", grown.time)
    for repo, given in ((grown, date), (right, right.time)):
        at_head(repo)
        misdated(repo, given, count)
        if not is_head:
            edit(repo, "Later", days=40)
    assert past(grown).earliest == grown.time
    expected = at_head(right).history.of("a.py", "a.py")
    assert expected["fixes"] == count
    assert all(at_head(grown, cached).history.of("a.py", "a.py") == expected for cached in (True, False))
    spans = (git.first_parent_commits(past(r).workspace.repository, "HEAD~2", "HEAD") for r in (grown, right))
    assert len({tuple(commit.time for commit in span.values()) for span in spans}) == 1


@pytest.mark.parametrize("date", [YEAR_1970, YEAR_2001, YEAR_2099])
def test_a_wrong_date_on_head_does_not_date_what_is_staged(grown, date):
    misdated(grown, date)
    grown.stage({"a.py": simple("other")})
    staged, unstaged = report(grown.path, "--staged"), report(grown.path, "--base", "HEAD")
    assert staged["history"] == "full" and staged["files"] == unstaged["files"]


@pytest.mark.parametrize("date", [YEAR_1970, YEAR_2099])
def test_a_wrong_date_on_a_side_branch_counts_as_the_merges(grown, date):
    grown.git("switch", "-qc", "topic")
    misdated(grown, date)
    grown.git("switch", "-q", "main")
    grown.git("merge", "--no-ff", "--no-edit", "topic")
    edit(grown, "Later", days=40)
    assert (features(grown)["fixes"], features(grown)["days_since_fix"]) == (1, 40)


@pytest.mark.parametrize("depth", [1, 2])
def test_a_wrong_date_does_not_hide_that_a_clone_is_shallow(grown, tmp_path, depth):
    misdated(grown, YEAR_1970)
    grown.grow_history(25)
    grown.git("clone", "-q", f"--depth={25 + depth}", grown.path.as_uri(), tmp_path / "shallow")
    assert at_head(Repo(tmp_path / "shallow")).state == "shallow"


def test_a_fix_on_a_side_branch_follows_renames_on_main(grown):
    grown.git("switch", "-qc", "topic")
    edit(grown, "Fix a crash")
    grown.git("switch", "-q", "main")
    for old, new in (("a.py", "b.py"), ("b.py", "c.py")):
        grown.git("mv", old, new)
        grown.commit("Rename")
        at_head(grown)
    grown.git("merge", "--no-edit", "topic")
    assert [at_head(grown, cached).history.of("c.py", "c.py")["fixes"] for cached in (True, False)] == [1, 1]
    whole = past(grown)
    moment = Moment(whole.tip, None, whole.earliest)
    [(fix, name, _)] = whole.fixes_to("c.py", moment)
    assert (name, whole.path_now(name, fix.commit, moment)) == ("a.py", "c.py")
    assert [work.commit for work in whole.lines(["c.py"], moment)["c.py"].work if work.is_fix] == [fix.commit]


@pytest.mark.parametrize(("path", "mode"), [("bin/deploy", "+x"), ("bin/deploy", "-x"), ("site.wsgi", "-x")])
def test_a_script_has_a_history(grown, path, mode):
    grown.git("config", "core.fileMode", "false")
    grown.stage({path: "#!/usr/bin/env python3\n" + simple()})
    grown.git("update-index", f"--chmod={mode}", path)
    grown.commit("Start")
    fix = grown.commit("Fix a crash", {path: "#!/usr/bin/env python3\n" + simple(value=2)})
    file = by_path(report(grown.path, path))[path]
    assert (features(grown, path)["fixes"], features(grown, path)["age"]) == (1, 1)
    assert [(each["commit"], each["function"]) for each in file["past_fixes"]] == [(fix, "total")]


def test_files_that_may_be_no_source_feed_no_average(grown):
    before = features(grown)
    grown.commit("Fix a crash", {f"data/case{n}": "words" for n in range(5)}, days=0)
    assert features(grown) == before


def test_an_extra_fix_pattern_is_not_answered_from_the_cache(grown):
    edit(grown, "Defect 12")
    before = report(grown.path)
    grown.write({".sdp.toml": 'extra-fix-pattern = "^defect"'})
    assert before != report(grown.path) == report(grown.path, "--no-cache")


@pytest.mark.parametrize("seed", range(3))
def test_the_cache_changes_no_value_whatever_is_done_to_the_branch(grown, seed):
    chance, paths = random.Random(seed), ["a.py", "b.py", "x/c.py", "x/d.py", "y/e.py"]

    def work():
        path, other = chance.sample(paths, 2)
        if not (grown.path / path).exists() or chance.random() < 0.4:
            grown.write({name: simple(name[-4]) * 9 + f"n = {chance.random()}\n" for name in (path, other)})
        elif (grown.path / other).exists():
            (grown.path / path).unlink()
        else:
            grown.write({other: (grown.path / path).read_text()})
            (grown.path / path).unlink()
        grown.commit(chance.choice(["Fix a crash", "Tidy"]), days=chance.choice([0, 9, 120]))

    for _ in range(20):
        step = chance.choice(["commit", "commit", "rewrite", "merge"])
        if step != "commit":
            tip = grown.git("rev-parse", "HEAD")
            grown.git("reset", "-q", "--hard", f"HEAD~{chance.randint(1, 2)}")
        work()
        if step == "merge":
            grown.git("merge", "-q", "-s", "ours", "--no-edit", tip)
        cached, fresh = (at_head(grown, use_cache).history for use_cache in (True, False))
        assert [cached and cached.of(p, p) for p in paths] == [fresh and fresh.of(p, p) for p in paths]
        assert traced(grown, paths, True) == traced(grown, paths, True) == traced(grown, paths, False)


def test_stored_line_histories_follow_the_fix_pattern_and_ignored_revisions(grown):
    fix = edit(grown, "Fix a crash")

    def cited():
        return [each["commit"] for each in by_path(report(grown.path))["a.py"]["past_fixes"]]

    assert cited() == cited() == [fix]
    grown.write({".git-blame-ignore-revs": fix})
    assert cited() == []
    grown.write({".git-blame-ignore-revs": "", ".sdp.toml": 'fix-pattern = "^BUG"'})
    assert cited() == []


def test_git_is_asked_only_about_what_is_new(grown, monkeypatch):
    first = edit(grown, "Fix a crash")
    grown.commit("Ignore it", {".git-blame-ignore-revs": first})
    at_head(grown)
    last = edit(grown, "Fix another")
    whole, started, start = past(grown), [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or start(*a, **k))
    assert whole.activity(Moment(last, None, grown.time)).history.of("a.py", "a.py")["fixes"] == 1
    assert len(started) == 2

    whole = Past(whole.workspace, last, grown.time - 3 * DAY)
    whole.activity(Moment(last, last, grown.time))
    started.clear()
    fixes = [
        whole.activity(Moment(first, c, grown.time)).history.of("a.py", "a.py")["fixes"]
        for c in (first, last)
    ]
    assert (fixes, started) == ([1, 0], [])


@pytest.mark.parametrize("options", [[], ["-x"]])
def test_a_cherry_picked_fix_counts_once(grown, options):
    grown.git("switch", "-qc", "release")
    edit(grown, "Fix a crash")
    grown.git("switch", "-q", "main")
    grown.commit("Meanwhile", {"b.py": simple()})
    grown.git("cherry-pick", *options, "release")
    picked, before = grown.git("rev-parse", "HEAD"), features(grown)
    grown.git("merge", "--no-edit", "release")
    assert features(grown) == before and before["fixes"] == 1
    assert [unit.commit for unit, *_ in past(grown).fixes_to("a.py", moment_of(grown))] == [picked]


def test_a_patch_disproves_a_fix_for_citations_and_labels_alike(grown):
    real = edit(grown, "Fix a crash")
    text = (grown.path / "a.py").read_text()
    feature = grown.commit("Fix a crash", {"a.py": text.replace("(items):", "(items: list) -> int:")})
    whole, moment = past(grown), moment_of(grown)
    assert {unit.commit: whole.is_real_fix(unit) for unit, *_ in whole.fixes_to("a.py", moment)} == {
        real: True,
        feature: False,
    }
    assert [work.commit for work in past(grown).lines(["a.py"], moment)["a.py"].work if work.is_fix] == [real]
    whole = past(grown)
    list(whole.replay(whole.landings))
    assert whole.real_fixes(unit for landing in whole.landings for unit in landing.units) == {real}


def test_a_test_file_is_followed_to_where_it_is_now(grown):
    tests = {f"tests/test_{name}.py": simple(name) * 5 for name in ("moved", "gone", "kept")}
    start = grown.commit("Start", tests)
    other = edit(grown, "Tidy")
    grown.git("mv", "tests/test_moved.py", "tests/test_new.py")
    grown.git("rm", "-q", "tests/test_gone.py")
    grown.commit("Rename")
    grown.commit("Reuse the names", dict.fromkeys(list(tests)[:2], "other = 1\n"))
    whole, moment = past(grown), moment_of(grown)
    for commit in (start, other):
        found = [whole.path_now(path, commit, moment) for path in tests]
        assert found == ["tests/test_new.py", None, "tests/test_kept.py"]
    [(unit, name, _)] = whole.work_on("tests/test_new.py", moment)
    assert (unit.commit, name, whole.parent_of(other)) == (start, "tests/test_moved.py", start)


def test_every_commit_of_a_pull_request_can_be_asked_for(grown):
    base, earliest = grown.git("rev-parse", "HEAD"), grown.time
    grown.git("switch", "-qc", "topic")
    inside = [edit(grown, "Try"), grown.commit("Again", {"tests/test_a.py": simple()})]
    grown.git("switch", "-q", "main")
    grown.git("merge", "--no-ff", "topic", "-m", "Merge pull request #1 from team/topic", "-m", "Fix a crash")
    moment = moment_of(grown)
    recent = Past(find_workspace([grown.path]), moment.base, earliest, every_commit=True)
    assert [unit.commit for unit in recent.units_since(base, moment)] == inside[::-1]
    assert recent.lines(["tests/test_a.py"], moment)["tests/test_a.py"].line(1).writer == inside[1]
    assert [unit.commit for unit in past(grown).units_since(base, moment)] == [moment.base]


def test_a_line_history_is_carried_forward(grown, monkeypatch):
    first = edit(grown, "Fix a crash")
    past(grown).lines(["a.py"], moment_of(grown))
    grown.commit("Elsewhere", {"b.py": simple()})
    last = edit(grown, "Fix another")
    replayed, steps = [], Queries.steps
    monkeypatch.setattr(Queries, "steps", lambda self, wanted: replayed.extend(wanted) or steps(self, wanted))
    file = past(grown).lines(["a.py"], moment_of(grown))["a.py"]
    assert (file.line(11).commits, len(replayed)) == ({first, last}, 1)


def blobless(repo, folder):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", repo.path.as_uri(), folder)
    return Repo(folder, repo.time)


def test_a_partial_clone_does_not_skim_the_deletion_of_a_fix(repo, tmp_path):
    fix = with_a_fix(repo)
    repo.commit("Add a limit", {PATH: FIXED + "LIMIT = 3\n"})
    clone = blobless(repo, tmp_path / "clone")
    clone.stage({PATH: BASKET + "LIMIT = 3\n"})
    for _ in range(2):
        found = report(clone.path, "--staged")
        assert (found["history"], found["verdict"]["review"]) == ("partial", "normal")
    # What the note advises is enough, and nothing from before is left in the cache.
    clone.git(*re.search(r"\(git (.*)\)", PARTIAL)[1].split())
    assert PARTIAL in found["notes"]
    found = report(clone.path, "--staged")
    assert (found["history"], found["files"][0]["change"]["undoes_fix"]) == ("full", fix)


def test_a_rename_that_a_partial_clone_cannot_see_is_found_once_it_can(grown, tmp_path):
    edit(grown, "Fix a crash")
    grown.git("mv", "a.py", "b.py")
    grown.commit("Rename", {"b.py": simple("a") * 5})
    clone = blobless(grown, tmp_path / "clone")
    assert [past(clone).is_partial, past(clone).is_partial, features(clone, "b.py")["fixes"]] == [1, 1, 0]
    clone.git("show", "HEAD~:a.py")
    assert not past(clone).is_partial and features(clone, "b.py") == features(grown, "b.py")


def test_lines_that_were_traced_without_their_patches_are_traced_again_after_a_fetch(repo, tmp_path):
    fix = with_a_fix(repo)
    clone = blobless(repo, tmp_path / "clone")
    assert past(clone).lines([PATH], moment_of(clone))[PATH].line(3).writer == ""
    clone.git("fetch", "-q", "--refetch", "--no-filter")
    assert past(clone).lines([PATH], moment_of(clone))[PATH].line(3).writer == fix


def test_a_fix_that_a_changelog_names_later_is_known_only_from_then_on(grown):
    quiet = edit(grown, "Guard the total (#12)")
    before = moment_of(grown)
    grown.commit(
        "Note it", {"CHANGELOG.md": "# Changes\n\n## Fixed\n\n- The total no longer crashes (#12)\n"}
    )
    whole = Past(find_workspace([grown.path]), moment_of(grown).base, before.now)
    for moment, fixes in ((before, []), (moment_of(grown), [quiet]), (before, [])):
        assert [work.unit.commit for work in whole.fixes_to("a.py", moment)] == fixes
        assert [work.commit for work in whole.lines(["a.py"], moment)["a.py"].work if work.is_fix] == fixes
