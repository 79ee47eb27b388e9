import json

import pytest

from repos import by_path, report, scan, simple, skipped, tangled


@pytest.fixture
def grown(repo):
    repo.grow_history()
    repo.commit("Start", {"a.py": simple()})
    return repo


def test_staged_branch_and_commit_agree(grown):
    grown.write({"a.py": simple() + tangled(), "new.py": simple("new")})
    work_tree = report(grown.path, "--base", "HEAD")
    grown.stage({})
    staged = report(grown.path, "--staged")
    commit = grown.commit("Add", days=0)
    branch, single = (
        report(grown.path, "--base", "HEAD~", "--head", "HEAD"),
        report(grown.path, "--commits", "HEAD~.."),
    )
    assert work_tree["files"] == staged["files"] == branch["files"] == single["files"]
    assert [file["path"] for file in staged["files"]] == ["a.py", "new.py"]
    assert (staged["mode"], staged["commit"], staged["history"], single["commit"]) == (
        "change",
        None,
        "full",
        commit,
    )


def test_staged_reads_the_index_and_not_the_work_tree(grown):
    grown.stage({"a.py": simple(value=2)})
    grown.write({"a.py": tangled()})
    assert by_path(report(grown.path, "--staged"))["a.py"]["metrics"]["nloc"] == 2


def test_base_starts_at_the_merge_base(grown):
    grown.git("branch", "topic")
    grown.commit("Move on", {"main_only.py": simple()})
    grown.git("switch", "-q", "topic")
    grown.commit("Work", {"mine.py": simple()})
    assert set(by_path(report(grown.path, "--base", "main"))) == {"mine.py"}


def test_commits_gives_a_report_a_line_that_later_commits_do_not_change(grown):
    first = grown.commit("Add", {"a.py": tangled()})
    alone = report(grown.path, "--commits", "HEAD~..HEAD")
    ignored = grown.git("rev-parse", "HEAD~")
    second = grown.commit("Fix a crash", {"a.py": simple(), ".git-blame-ignore-revs": ignored})
    lines = scan(grown.path, "--commits", "HEAD~2..HEAD", "--format", "json").out.splitlines()
    assert [json.loads(line)["commit"] for line in lines] == [first, second]
    assert json.loads(lines[0]) == alone


def test_no_score_depends_on_the_paths_named_or_on_test_files(grown):
    grown.stage({"a.py": tangled(), "b.py": tangled("other")})
    together = by_path(report(grown.path, "--staged"))["a.py"]
    grown.stage({"tests/test_a.py": tangled("test")})
    tests = {"changed": ["tests/test_a.py"], "usual": ["tests/test_a.py"]}
    (alone,) = report(grown.path, "--staged", "a.py")["files"]
    assert alone == together | {"tests": tests, "next_step": alone["next_step"]}


def test_utf16_is_judged_though_git_calls_it_binary(grown):
    grown.stage({"a.py": tangled()})
    plain = report(grown.path, "--staged")["files"]
    grown.stage({"a.py": tangled().replace("\n", "\r\n").encode("utf-16")})
    assert report(grown.path, "--staged")["files"] == plain


def test_line_ends_in_the_work_tree_are_no_change(grown):
    grown.write({"a.py": simple().replace("\n", "\r\n")})
    assert report(grown.path, "--base", "HEAD")["files"] == []


def test_a_newly_silenced_file_says_so(grown):
    grown.stage({"a.py": "# sdp-scan: ignore\n" + tangled()})
    assert skipped(report(grown.path, "--staged")) == {"a.py": "newly silenced by a comment"}


@pytest.mark.parametrize(
    "setting",
    [
        "diff.noprefix=true", "diff.external=false", "diff.renames=false", "diff.relative=true",
        "color.ui=always", "core.autocrlf=true", "core.quotePath=true", "log.showSignature=true",
        "format.pretty=oneline", "i18n.logOutputEncoding=utf-16",
    ],
)  # fmt: skip
def test_git_settings_change_no_result(grown, setting, monkeypatch):
    grown.commit("Fix a crash", {"é.py": tangled()})
    grown.git("mv", "é.py", "ü.py")
    grown.stage({"ü.py": tangled() + simple()})
    expected = report(grown.path / "lib", "--staged", "--no-cache")
    grown.git("config", *setting.split("="))
    monkeypatch.setenv("LANGUAGE", "de")
    assert report(grown.path / "lib", "--staged", "--no-cache") == expected


def test_nothing_from_the_repository_is_run(grown):
    alarm = f"echo ran >> {(grown.path / 'alarm').as_posix()}; cat"
    grown.stage({"a.py": tangled(), ".gitattributes": "*.py diff=evil filter=evil\n"})
    grown.write({"lib/part1.py": simple(value=99)})
    for name in (
        "core.fsmonitor",
        "diff.evil.textconv",
        "diff.evil.command",
        "filter.evil.clean",
        "core.pager",
    ):
        grown.git("config", name, alarm)
    for arguments in ("", "--staged", "--base HEAD~2", "--commits HEAD~2..HEAD"):
        assert scan(grown.path, *arguments.split()).status == 0
    assert not (grown.path / "alarm").exists()


@pytest.mark.parametrize("mode", ["--staged", "--base HEAD", "--commits HEAD~..HEAD"])
@pytest.mark.parametrize(
    ("marking", "reason"),
    [
        ({"src/b.py": "# @generated\n" + tangled()}, "marked as generated"),
        ({"src/.gitattributes": "b.py linguist-generated\n"}, "marked as generated"),
        ({".gitattributes": "src/** linguist-vendored\n"}, "marked as vendored"),
        ({".sdp.toml": 'exclude = ["src/"]'}, "excluded by settings"),
        ({"pyproject.toml": '[tool.sdp]\nexclude = ["b.py"]'}, "excluded by settings"),
    ],
)
def test_a_change_that_takes_a_file_out_of_sight_says_so_once(repo, mode, marking, reason):
    def reasons_after(files):
        repo.stage(files)
        if "--commits" in mode:
            repo.commit("Work")
        found = skipped(report(repo.path, *mode.split()))
        repo.commit("Work")
        return found

    repo.commit("Start", {"src/b.py": simple(), "tests/c.py": simple(), ".gitattributes": "* text\n"})
    files = {"src/b.py": tangled(), "tests/c.py": simple(value=2)} | marking
    assert reasons_after(files) == {"src/b.py": f"newly {reason}", "tests/c.py": "test"}
    again = {path: f"{text}\n" for path, text in files.items()}
    assert reasons_after(again) == {"src/b.py": reason.removeprefix("marked as "), "tests/c.py": "test"}


def test_a_move_into_a_skipped_folder_says_so_and_new_output_does_not(repo):
    repo.commit("Start", {"a.py": tangled()})
    (repo.path / "a.py").unlink()
    repo.stage({"vendor/a.py": tangled() + simple(), "made.py": "# @generated\n"})
    assert skipped(report(repo.path, "--staged")) == {
        "vendor/a.py": "newly marked as vendored",
        "made.py": "generated",
    }


def test_a_sparse_checkout_changes_no_report(grown):
    grown.commit("Add", {"outside/old.py": tangled("old"), "inside/b.py": simple()})
    grown.git("switch", "-qc", "topic")
    grown.commit("Work", {"outside/new.py": tangled("new"), "inside/b.py": tangled("old")})
    expected = report(grown.path, "--base", "main")
    assert set(by_path(expected)) == {"outside/new.py", "inside/b.py"}
    for index in ("--no-sparse-index", "--sparse-index"):
        grown.git("sparse-checkout", "set", index, "inside")
        assert report(grown.path, "--base", "main") == expected


def test_an_unresolved_conflict_cannot_be_judged(grown):
    grown.git("switch", "-qc", "topic")
    grown.commit("Theirs", {"a.py": tangled()})
    grown.git("switch", "-q", "main")
    grown.commit("Ours", {"a.py": simple(value=2)})
    for command in ("merge", "cherry-pick"):
        assert grown.run("git", command, "topic").status == 1
        status, _, err = scan(grown.path, "--staged")
        assert (status, "a.py has an unresolved conflict" in err) == (2, True)
        grown.git(command, "--abort")
