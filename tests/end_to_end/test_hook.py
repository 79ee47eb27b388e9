"""Real `git commit` and `git push`, under real pre-commit, prek and a plain git hook."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from repos import Repo, scan, simple, tangled

PROJECT = Path(__file__).parents[2]
TOOLS = Path(sys.executable).parent
SPOKE = "sdp-scan: the chance"


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """The project as it stands, behind a git URL. Each runner installs it once."""
    folder = tmp_path_factory.mktemp("hook")
    repo = Repo.create(folder / "sdp-hook")
    for name in ("sdp_hook", "pretrained", "training/sdp_training"):
        shutil.copytree(PROJECT / name, repo.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(PROJECT / name, repo.path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRE_COMMIT_HOME", str(folder / "pre-commit"))
        patch.setenv("PREK_HOME", str(folder / "prek"))
        patch.setenv("PATH", f"{TOOLS}{os.pathsep}{os.environ['PATH']}")
        yield {"repo": repo.path.as_uri(), "rev": repo.commit("Release")}


def install(repo, source, runner="pre-commit", **options):
    config = {"repos": [source | {"hooks": [{"id": "sdp-scan", **options}]}]}
    repo.stage({".pre-commit-config.yaml": json.dumps(config)})
    result = repo.run(runner, "install", "-t", "pre-commit", "-t", "pre-push")
    assert result.status == 0, result.out + result.err
    return repo


@pytest.fixture
def hooked(repo, source):
    repo.grow_history()
    repo.stage({"a.py": simple(), "old_debt.py": tangled("debt", functions=20)})
    install(repo, source).git("commit", "-qm", "Start", "--no-verify")
    return repo


def said(repo, *command, status=0, **options):
    result = repo.run(*command, **options)
    assert result.status == status, result.out + result.err
    return result.out + result.err


def commit(repo, *arguments, **options):
    return said(repo, "git", "commit", "-q", "-m", "Work", *arguments, **options)


def flagged(output):
    assert "could not judge" not in output
    if re.search(r"high +\d+%  \d+ new files", output):  # they share one entry
        return re.findall(r"Read first: (.+?): ", output)
    return re.findall(r"(?m)^\s*(?:│ )?high +\d+%  (.*) \((?:new, )?\+", output)


def test_the_runner_hands_over_scripts_and_other_languages(hooked):
    hooked.stage({"bin/tool": f"#!/usr/bin/env python\n{tangled()}", "-notes.md": "words"})
    assert flagged(commit(hooked)) == ["bin/tool"]
    hooked.stage({"a.hs": "x = 1"})
    assert "haskell" in commit(hooked).lower()


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_the_first_commit_of_a_repository(repo, source, runner):
    install(repo, source, runner).stage({"a.py": tangled(), "b.py": simple()})
    output = commit(repo)
    assert flagged(output) == ["a.py"]
    assert re.search(r"Read first: .*settle_\d, line \d+ \(complexity 31", output)


def test_old_debt_and_a_reworded_amend_are_silent(hooked):
    hooked.stage({"old_debt.py": tangled("debt", functions=20).replace("= 0", "= 1", 1)})
    assert scan(hooked.path, "--hook") == (0, "", "")
    assert "Read first" not in commit(hooked) + commit(hooked, "--amend")


def test_it_says_what_the_change_did(hooked):
    hooked.commit("Begin", {"a.py": tangled(branches=2)})
    hooked.stage({"a.py": tangled(branches=12)})
    assert "complexity 7 -> 37" in commit(hooked)


def test_partial_staging_then_commit_all(hooked):
    hooked.stage({"a.py": simple(value=2)})
    hooked.write({"a.py": tangled()})
    assert flagged(commit(hooked)) == []
    assert flagged(commit(hooked, "-a")) == ["a.py"]


def test_commit_path_then_amend(hooked):
    hooked.stage({"b.py": tangled("other")})
    hooked.write({"a.py": tangled()})
    assert flagged(commit(hooked, "a.py")) == ["a.py"]
    assert flagged(commit(hooked, "--amend")) == ["b.py"]


@pytest.mark.parametrize(
    ("resolution", "expected"), [("", []), (tangled("resolved"), ["a.py"])], ids=["plain", "new"]
)
def test_a_merge_is_judged_on_what_its_author_wrote(hooked, resolution, expected):
    hooked.git("switch", "-qc", "topic")
    hooked.commit("Theirs", {"a.py": tangled(), "theirs.py": tangled("theirs")})
    hooked.git("switch", "-q", "main")
    hooked.commit("Ours", {"a.py": simple(value=2)})
    assert hooked.run("git", "merge", "topic").status == 1
    hooked.stage({"a.py": simple(value=2) + tangled() + resolution})
    assert flagged(commit(hooked)) == expected


@pytest.mark.skipif(sys.platform == "win32", reason="links and quotes in names")
def test_renames_deletions_submodules_links_and_odd_names(hooked):
    names = ["-dash.py", "with space.py", "café.py", 'it\'s "so".py']
    hooked.git("mv", "old_debt.py", "renamed.py")
    hooked.git("rm", "-q", "a.py")
    (hooked.path / "link.py").symlink_to("renamed.py")
    Repo.create(hooked.path / "module.js").commit("Inner", {"inner.py": tangled("inner")})
    hooked.stage({name: tangled(f"f{index}") for index, name in enumerate(names)})
    assert sorted(flagged(commit(hooked))) == sorted(names)


def test_from_a_subfolder_of_a_detached_linked_worktree(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    inside = Repo(tmp_path / "linked" / "lib", hooked.time)
    inside.write({"part1.py": tangled()})
    assert flagged(commit(inside, "-a")) == ["lib/part1.py"]


def test_a_prek_sub_project(repo, source):
    sub_project = {"repos": [source | {"hooks": [{"id": "sdp-scan"}]}]}
    repo.stage(
        {".pre-commit-config.yaml": '{"repos": []}', "app/.pre-commit-config.yaml": json.dumps(sub_project)}
    )
    repo.commit("Start", {"app/a.py": simple()})
    said(repo, "prek", "install")
    repo.write({"app/a.py": tangled()})
    assert flagged(commit(repo, "-a")) == ["app/a.py"]


def test_the_gate_blocks_and_says_how_to_proceed(hooked, source):
    install(hooked, source, args=["--fail-on", "high"]).stage({"a.py": tangled()})
    assert "SKIP=sdp-scan git commit" in commit(hooked, status=1)
    commit(hooked, env={"SKIP": "sdp-scan"})


@pytest.mark.parametrize(
    ("options", "expected"), [({"files": "^src/"}, []), ({"pass_filenames": False}, ["a.py"])]
)
def test_a_runner_that_names_no_file(repo, monkeypatch, options, expected):
    monkeypatch.setenv("PRE_COMMIT", "1")
    repo.stage({"a.py": tangled(), ".pre-commit-config.yaml": json.dumps(options)})
    assert flagged(scan(repo.path, "--hook").out) == expected


def test_a_comment_or_the_runners_own_exclude_silences_a_file(hooked, source):
    install(hooked, source, exclude="^b").stage(
        {"a.py": "# sdp-scan: ignore\n" + tangled(), "b.py": tangled("b")}
    )
    assert SPOKE not in commit(hooked)


@pytest.mark.parametrize(("gate", "status"), [("", 0), ('fail-on = "high"', 2)])
def test_our_own_failure_is_one_line_and_blocks_only_behind_a_gate(repo, gate, status):
    repo.stage({"a.py": tangled(), ".sdp.toml": f"exclud = []\n{gate}"})
    result = scan(repo.path, "--hook")
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)


def test_a_file_that_could_not_be_read_is_named_but_one_left_out_by_rule_is_not(repo):
    repo.stage({"deep.py": "(\n" * 2000, "tests/a.py": tangled()})
    assert scan(repo.path, "--hook")[:2] == (
        0,
        "Skipped deep.py: brackets nest deeper than the limit of 1,000\n",
    )


def test_even_a_bug_blocks_nothing(repo, monkeypatch):
    repo.stage({"a.py": tangled()})
    monkeypatch.setattr("sdp_hook.diff.changes.unlinked_edit", None)
    status, _, err = scan(repo.path, "--hook")
    assert (status, "internal error" in err, err.count("\n")) == (0, True, 1)


def test_3000_files_and_then_all_files(hooked, source):
    many = {f"{'package/' * 6}module_{n}.py": f"value = {n}\n" for n in range(3000)}
    hooked.stage(many | {"z.py": tangled()})
    assert flagged(commit(hooked)) == ["z.py"]
    install(hooked, source, args=["--fail-on", "elevated"]).git("commit", "-qm", "Gate", "--no-verify")
    output = said(hooked, "pre-commit", "run", "--all-files")
    assert sorted(re.findall(r"number\s+(\d)\s+as\s+it\s+stands", output)) == list("12345")
    assert "old_debt.py" in output


@pytest.mark.parametrize("plain", [False, True], ids=["pre-commit", "plain git"])
def test_pushes(hooked, tmp_path, plain):
    if plain:
        hooked.write({".git/hooks/pre-push": '#!/bin/sh\nexec sdp-scan --push-hook "$@"\n'})
    (hooked.path / ".git/hooks/pre-commit").unlink()
    hooked.git("init", "-q", "--bare", tmp_path / "remote")
    hooked.git("remote", "add", "origin", tmp_path / "remote")
    hooked.commit("Small", {"a.py": simple(value=2)})
    assert flagged(said(hooked, "git", "push", "origin", "main")) == []

    hooked.git("switch", "-qc", "topic")
    hooked.commit("Mine", {"a.py": tangled()})
    hooked.git("switch", "-q", "main")
    assert flagged(said(hooked, "git", "push", "origin", "topic")) == ["a.py"]

    hooked.commit("Theirs", {"theirs.py": tangled("theirs")})
    hooked.git("push", "-q", "--no-verify", "origin", "main")
    hooked.git("switch", "-q", "topic")
    hooked.git("merge", "-q", "--no-edit", "main")
    assert "theirs.py" not in flagged(said(hooked, "git", "push", "origin", "topic"))
    assert flagged(said(hooked, "git", "push", "origin", ":topic")) == []


def test_as_a_plain_git_hook(repo, source):
    repo.write({".git/hooks/pre-commit": "#!/bin/sh\nexec sdp-scan --hook --fail-on high\n"})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    repo.stage({"a.py": simple()})
    assert commit(repo) == ""
    repo.stage({"a.py": tangled()})
    assert "git commit --no-verify" in commit(repo, status=1)


@pytest.mark.parametrize("option", ["--format json", "--output out.txt", "--explain a.py"])
def test_an_option_that_a_hook_cannot_obey_is_refused(repo, option):
    status, _, err = scan(repo.path, "--hook", "--fail-on", "high", *option.split())
    assert (status, "a hook takes no" in err) == (2, True)


def test_a_commit_that_marks_a_file_as_generated_is_named(repo):
    repo.commit("Start", {"a.py": simple()})
    repo.stage({"a.py": f"# @generated\n{tangled()}"})
    assert "a.py" in scan(repo.path, "--hook").out


@pytest.fixture
def published(repo, source, tmp_path):
    """`main` is on the remote. Of two branches that are not, `risky` is high, and `calm` is checked out."""
    repo.commit("Start", {"a.py": simple(), ".sdp.toml": 'fail-on = "high"'})
    repo.git("init", "-q", "--bare", tmp_path / "remote")
    repo.git("remote", "add", "origin", tmp_path / "remote")
    repo.git("push", "-qu", "origin", "main")
    for branch, files in {"risky": {"new.py": tangled()}, "calm": {"notes.md": "words"}}.items():
        repo.git("switch", "-qc", branch, "main")
        repo.commit("Work", files)
    return repo


def push(repo, *arguments, status=0):
    return said(repo, "git", "push", "-q", "--dry-run", "origin", *arguments, status=status)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not show us git's command line")
@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_every_pushed_ref_is_judged_and_no_other(published, source, runner):
    install(published, source, runner)
    assert "sdp-scan was told" not in push(published, "calm")
    assert flagged(push(published, "calm", "risky:other", status=1)) == ["new.py"]
    assert flagged(push(published, "--all", status=1)) == ["new.py"]


def test_where_only_one_ref_is_known_the_hook_says_so(published, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_LOCAL_BRANCH", "refs/heads/calm")
    assert "others in this push were not judged" in scan(published.path, "--hook", "notes.md").err


def test_files_handed_over_with_no_word_of_the_push(published):
    published.git("switch", "-q", "risky")
    status, out, err = scan(published.path, "--hook", "new.py")
    assert (status, flagged(out), "judged the current branch" in err) == (1, ["new.py"], True)


def test_standard_input_that_never_ends(published):
    published.git("switch", "-q", "risky")
    command = [sys.executable, "-m", "sdp_hook", "--push-hook"]
    with subprocess.Popen(command, cwd=published.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        assert hook.wait(timeout=60) == 1


def recipe(name):
    """The block of docs/hook.md that opens with this comment."""
    return re.search(rf"```\w*\n(# {re.escape(name)}\n[^`]*)```", (PROJECT / "docs/hook.md").read_text())[1]


def check_recipe(repo):
    repo.stage({"a.py": tangled("staged")})
    assert flagged(commit(repo, status=1)) == ["a.py"]
    repo.git("restore", "--staged", "--worktree", "a.py")
    assert flagged(push(repo, "calm")) == []
    assert flagged(push(repo, "calm", "risky", status=1)) == ["new.py"]
    repo.git("switch", "-q", "main")
    assert flagged(push(repo, "risky", status=1)) == ["new.py"]


def test_the_lefthook_recipe(published):
    published.write({"lefthook.yml": recipe("lefthook.yml"), ".git/info/exclude": "*lefthook*"})
    published.write({".lefthook/pre-push/sdp-scan": recipe(".lefthook/pre-push/sdp-scan")})
    said(published, "lefthook", "install")
    check_recipe(published)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not show us git's command line")
@pytest.mark.parametrize("command", ["sdp-scan --push-hook", "sdp-scan --hook {push_files}"])
def test_lefthook_without_standard_input(published, command):
    published.git("switch", "-q", "risky")
    published.git("branch", "-qu", "origin/main")
    published.stage({"lefthook.yml": json.dumps({"pre-push": {"commands": {"sdp": {"run": command}}}})})
    said(published, "lefthook", "install")
    assert flagged(push(published, "risky", status=1)) == ["new.py"]


@pytest.mark.skipif(not shutil.which("npm"), reason="husky needs Node.js")
def test_the_husky_recipe(published):
    published.write({name: recipe(name) for name in (".husky/pre-commit", ".husky/pre-push")})
    published.write({".git/info/exclude": ".husky"})
    said(published, shutil.which("npm"), "exec", "--yes", "husky@9")
    check_recipe(published)


def test_a_branch_whose_files_are_not_checked_out_is_judged(published, source):
    install(published, source)
    assert flagged(push(published, "risky", status=1)) == ["new.py"]
