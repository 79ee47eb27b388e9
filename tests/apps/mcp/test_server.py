import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from repos import Repo, a_test, report, run_main, simple, tangled
from sdp_hook import git
from sdp_hook.apps.mcp import cli
from sdp_hook.apps.mcp.answers import MAX_SKIPPED
from sdp_hook.apps.mcp.server import Server

COMMAND = [sys.executable, "-P", "-c", "from sdp_hook.apps.mcp.cli import main; raise SystemExit(main())"]
BASKET = """class Basket:
    def total(self, items):
        if {}:
            return 0
        return sum(items)

    def size(self, items):
        return len(items) + {}
"""
PATH = "shop/basket.py"


@pytest.fixture
def fix(repo):
    repo.grow_history()
    repo.commit("Add a basket", {PATH: BASKET.format("False", 0), "tests/test_cart.py": a_test(1)})
    fix = repo.commit("Fix a crash", {PATH: BASKET.format("not items", 0), "tests/test_cart.py": a_test(2)})
    repo.commit("Count the bag", {PATH: BASKET.format("not items", 1), "tests/test_cart.py": a_test(3)})
    return fix


@pytest.fixture
def call(repo, monkeypatch):
    """Through the SDK's client, to a server in this process. An error comes as its text."""
    monkeypatch.chdir(repo.path)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(Server(git.find_repository(repo.path)))) as client,
    ):

        def call(tool, **arguments):
            result = portal.call(client.call_tool, tool, arguments)
            (content,) = result.content
            assert result.is_error or json.loads(content.text) == result.structured_content
            return content.text if result.is_error else result.structured_content

        yield call


def paths(items):
    return sorted(item["path"] for item in items)


def test_over_stdio_from_a_sub_folder_it_lives_through_errors_and_changes_nothing(repo, fix):
    repo.write({"lib/part1.py": tangled(), "new.py": simple(), "shop/json.py": "raise SystemExit(1)\n"})
    before = repo.git("status", "--porcelain", "--ignored"), (repo.path / ".git/index").read_bytes()
    server = StdioServerParameters(
        command=COMMAND[0], args=COMMAND[1:], cwd=repo.path / "shop", env=dict(os.environ)
    )

    async def session():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["judge_change", "rank", "explain", "suspects"]
            assert all(tool.annotations.read_only_hint for tool in tools)
            assert (await client.call_tool("explain", {"path": 3})).is_error
            assert not (await client.call_tool("explain", {"path": PATH})).is_error
            return (await client.call_tool("judge_change")).structured_content

    assert paths(asyncio.run(session())["files"]) == ["lib/part1.py", "new.py", "shop/json.py"]
    assert (repo.git("status", "--porcelain", "--ignored"), (repo.path / ".git/index").read_bytes()) == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_standard_output_is_all_protocol_though_requests_queue_and_a_name_is_not_utf8(repo, fix):
    repo.write({"caf\udce9.py": simple()})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 0, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        *({"id": n, "method": "tools/call", "params": {"name": "judge_change"}} for n in range(1, 5)),
    ]
    pipe = subprocess.PIPE
    with subprocess.Popen([*COMMAND, repo.path], stdin=pipe, stdout=pipe) as server:
        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0"} | m) + "\n" for m in messages).encode())
        server.stdin.flush()
        replies = [json.loads(server.stdout.readline()) for _ in range(5)]
        assert (server.communicate(timeout=60)[0], server.returncode) == (b"", 0)
    assert sorted(reply["id"] for reply in replies) == [0, 1, 2, 3, 4]
    assert paths(replies[-1]["result"]["structuredContent"]["files"]) == ["caf\\udce9.py"]


def test_a_change_has_the_facts_and_figures_of_the_json_report(repo, fix, call):
    repo.write({PATH: BASKET.format("items is None", 1)})
    answer, whole = call("judge_change"), report(repo.path, "--base", "HEAD")
    (file,), (same,) = answer["files"], whole["files"]
    assert answer["verdict"] == whole["verdict"] | {"risk": round(whole["verdict"]["risk"], 4)}
    assert all(file[name] == same[name] for name in ("level", "places", "past_fixes", "tests"))
    assert (file["past_fixes"][0]["commit"], file["past_fixes"][0]["overlap"]) == (fix, "lines")
    assert len(json.dumps(answer)) < 1_500


def test_each_call_sees_the_edits_commits_and_settings_since_the_last(repo, fix, call):
    assert call("judge_change")["files"] == []
    repo.write({PATH: BASKET.format("not items", 2)})
    assert call("judge_change")["files"][0]["places"][0]["function"] == "Basket.size"
    assert call("judge_change", staged=True)["files"] == []
    second = repo.commit("Fix the size")
    assert call("judge_change")["files"] == []
    assert paths(call("judge_change", base=fix, head=second)["files"]) == [PATH]
    repo.write({PATH: BASKET.format("not items", 3)})
    assert call("judge_change")["files"][0]["past_fixes"][0]["commit"] == second
    repo.write({".sdp.toml": "fix-pattern = 'bag'"})
    assert [f["subject"] for f in call("judge_change")["files"][0]["past_fixes"]] == ["Count the bag"]


def test_explain_gives_a_functions_own_fixes_and_the_usual_test(repo, fix, call):
    for name, commits in (("total", [fix]), ("Basket.total", [fix]), ("Basket::size()", [])):
        answer = call("explain", path=PATH, function=name)
        assert [[f["commit"] for f in function["past_fixes"]] for function in answer["functions"]] == [
            commits
        ]
        assert answer["files"][0]["tests"] == {"usual": ["tests/test_cart.py"]}
    assert "the nearest are Basket.total" in call("explain", path=PATH, function="totl")
    repo.git("mv", PATH, "shop/bag.py")
    (file,) = call("explain", path=str(repo.path / "shop/bag.py"))["files"]
    assert (file["past_fixes"][0]["commit"], file["tests"]["usual"]) == (fix, ["tests/test_cart.py"])
    (repo.path / "tests/test_cart.py").unlink()
    assert call("explain", path="shop/bag.py")["files"][0]["tests"]["usual"] == []


def test_before_the_first_commit_tests_are_found_by_name_or_inside(repo, call):
    rust = "fn one() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() { one(); }\n}\n"
    repo.write({"tax.py": simple(), "tests/test_tax.py": a_test(), "fee.rs": rust})
    usual = {file["path"]: file["tests"]["usual"] for file in call("rank")["files"]}
    assert usual == {"tax.py": ["tests/test_tax.py"], "fee.rs": ["fee.rs"]}
    assert paths(call("judge_change")["files"]) == ["fee.rs", "tax.py"]


@pytest.mark.parametrize("by", ["file", "function", "folder"])
def test_rank_is_in_the_order_of_a_scan(repo, fix, call, by):
    repo.write({"deep/ledger.py": tangled()})
    answer, whole = call("rank", by=by, top=2), report(repo.path, "--by", by)[f"{by}s"]
    assert [item["path"] for item in answer[f"{by}s"]] == [item["path"] for item in whole[:2]]
    assert answer["total"] == len(whole)
    assert {item["path"] for item in call("rank", by=by, path="shop")[f"{by}s"]} <= {PATH, "shop"}


def test_skipped_files_are_named_or_counted(repo, fix, call):
    repo.write({f"tests/test_{n}.py": "a = 1\n" for n in range(MAX_SKIPPED)} | {"z.jl": "x = 1\n"})
    repo.write({PATH: "# sdp-scan: ignore\n" + tangled()})
    answer = call("judge_change")
    assert (paths(answer["skipped"]), answer["more_skipped"]) == ([PATH, "z.jl"], {"test": MAX_SKIPPED})
    assert answer["summary"].endswith("was scored. Skipped 2 files that may be of any risk.")
    assert answer["verdict"]["review"] == "normal"
    assert "was not judged: not a language" in call("explain", path="z.jl")


def test_a_coverage_report_counts_only_if_it_is_newer_than_the_edit(repo, fix, call):
    repo.write({".sdp.toml": "coverage = 'lcov.info'", PATH: BASKET.format("items is None", 1)})
    assert "Left out lcov.info" in call("judge_change")["notes"][0]
    repo.write({"lcov.info": f"SF:{PATH}\nDA:3,0\nend_of_record\n"})
    assert call("judge_change")["files"][0]["coverage"]["untested_lines"] == [3]
    os.utime(repo.path / "lcov.info", (0, 0))
    assert "coverage" not in call("judge_change")["files"][0]


def test_it_stays_in_its_repository(repo, fix, call, tmp_path):
    outside = Repo.create(tmp_path / "outside")
    outside.commit("Start", {"secret.py": simple("hidden_name")})
    Repo.create(repo.path / "nested").commit("Start", {"secret.py": simple("hidden_name")})
    (repo.path / "door").symlink_to(outside.path)
    (repo.path / "link.py").symlink_to(outside.path / "secret.py")
    (repo.path / "loop").symlink_to("loop")
    refusals = {
        "is outside": [
            "..",
            "../outside/secret.py",
            "../absent.py",
            str(outside.path),
            "door",
            "door/secret.py",
        ],
        "another repository": ["nested", "nested/secret.py", "shop/../nested/secret.py"],
        "git's own folder": [".git", ".git/config"],
        "no such file": ["absent.py", ":(top)shop", "--help", "loop/a.py"],
    }
    for words, given in refusals.items():
        for tool in ("judge_change", "rank", "explain"):
            assert all(words in call(tool, path=path) for path in given), (tool, words)
    assert "symbolic link" in call("explain", path="link.py")
    assert "hidden_name" not in json.dumps([call("judge_change"), call("rank"), call("rank", by="function")])
    assert {"link.py", "nested"} <= {*paths(call("rank")["skipped"])}


def test_a_bad_argument_is_a_tool_error_that_names_its_cause(repo, fix, call, tmp_path):
    option = f"--output={tmp_path / 'written'}"
    for tool, arguments, words in [
        ("judge_change", {"base": option}, "no commit named"),
        ("judge_change", {"base": "HEAD", "head": option}, "no commit named"),
        ("judge_change", {"base": "a\0b"}, "base"),
        ("judge_change", {"head": "HEAD"}, "head needs base"),
        ("judge_change", {"base": "HEAD", "staged": True}, "neither base nor head"),
        ("judge_change", {"stage": True}, "no argument stage"),
        ("rank", {"top": 0}, "top"),
        ("rank", {"by": "author"}, "'function'"),
        ("explain", {}, "path"),
        ("explain", {"path": "shop"}, "is a folder"),
        ("delete", {"path": "shop"}, "Unknown tool"),
    ]:
        error = call(tool, **arguments)
        assert isinstance(error, str) and words in error, (tool, arguments)
    assert not list(tmp_path.glob("written*"))
    assert call("rank")["files"]


def test_a_subject_hides_nothing_and_is_short(repo, fix, call):
    repo.commit("Fix \x1b[2J\U000e0041 size" + " very" * 500, {PATH: BASKET.format("not items", 2)})
    subject = call("explain", path=PATH, function="size")["functions"][0]["past_fixes"][0]["subject"]
    assert subject.startswith("Fix \\x1b[2J\\U000e0041 size") and len(subject) < 250


def test_calls_at_once_agree(repo, fix, call):
    repo.write({f"m{n}.ts": f"function f(a) {{ return a ? {n} : 0 }}\n" * 50 for n in range(8)})
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: call("judge_change"), range(4))
    assert (first["total"], others) == (8, [first] * 3)


def test_it_says_why_it_cannot_start(repo, tmp_path, monkeypatch):
    status, out, err = run_main(cli.main, tmp_path)
    assert (status, out, "not a git repository" in err) == (2, "", True)
    monkeypatch.setattr(cli.metadata, "distributions", lambda name: [])
    status, out, err = run_main(cli.main, repo.path)
    assert (status, out, '".[mcp]"' in err) == (2, "", True)


@pytest.mark.parametrize("place", ["../linked", "worktrees/linked"])
def test_work_in_a_linked_worktree_is_never_answered_for_by_the_main_one(repo, fix, call, place):
    repo.git("worktree", "add", "-q", "--detach", place)
    linked = (repo.path / place).resolve()
    Repo(linked).write({"new.py": tangled()})
    answer = call("judge_change")
    assert (answer["folder"], answer["other_folders"]) == (str(repo.path.resolve()), [str(linked)])
    assert answer["verdict"] is None
    for arguments in ({"folder": str(linked)}, {"path": str(linked / "new.py")}, {"path": place}):
        answer = call("judge_change", **arguments)
        assert (answer["folder"], paths(answer["files"])) == (str(linked), ["new.py"])
    assert paths(call("explain", path="new.py", folder=place)["files"]) == ["new.py"]
    assert "outside" in call("rank", folder=str(Repo.create(repo.path.with_name("other")).path))


def test_an_empty_base_is_an_error(repo, fix, call):
    assert "base is empty" in call("judge_change", base="")


def test_it_serves_the_project_that_claude_code_names(repo, tmp_path, monkeypatch):
    served = []
    monkeypatch.setattr(Server, "__init__", lambda _, repository: served.append(repository.root))
    monkeypatch.setattr(Server, "run", lambda *_: None)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.path))
    assert (run_main(cli.main, tmp_path).status, served) == (0, [repo.path.resolve()])


def test_a_fixs_test_is_named_to_run_and_when_it_is_lost(repo, fix, call):
    case = "def test_none():\n    assert Basket().total(None) == 0\n"
    guard = repo.commit(
        "Fix a crash on None", {PATH: BASKET.format("items is None", 1), "tests/test_none.py": case}
    )
    repo.write({PATH: BASKET.format("items is None or self.closed", 1)})
    answer = call("judge_change")
    assert answer["tests_to_run"][0]["cases"] == ["test_none"]
    assert answer["files"][0]["past_fixes"][0]["tests"][0]["state"] == "kept"
    repo.git("checkout", PATH)
    (repo.path / "tests/test_none.py").unlink()
    answer = call("judge_change")
    assert (answer["lost_tests"][0]["commit"], "careful" in answer["summary"]) == (guard, True)
