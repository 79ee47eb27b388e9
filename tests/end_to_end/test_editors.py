"""The recipes in docs/editors.md, on real output."""

import io
import json
import os
import re
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from baskets import BASKET, FIXED, PATH, with_a_fix
from repos import Repo, report, scan, simple, tangled

ROOT = Path(__file__).parents[2]
in_each_folder = pytest.mark.parametrize("folder", [".", "shop"])


def recipe(word):
    blocks = re.findall(r"(?ms)^```\w+\n(.*?)^```", (ROOT / "docs/editors.md").read_text(encoding="utf-8"))
    return next(block for block in blocks if word in block)


@pytest.fixture
def places(repo):
    """Two risky files, one under a fix whose subject looks like a place, and one that cannot be read."""
    repo.commit("Start", {"shop/basket.py": simple()})
    repo.commit("Fix crash at other.py:12:3: high: boom", {"shop/basket.py": simple(value=2)})
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    edits = {"shop/basket.py": simple(value=3) + tangled(), "my lib/café.py": "\n\n" + tangled("tax")}
    repo.write(edits | {"shop/run.hs": "x = 1\n"})
    found = {file["path"]: file["places"][0]["line"] for file in report(repo.path, "--base", "HEAD")["files"]}
    assert found.keys() == edits.keys()
    return {(repo.path / path).resolve(): line for path, line in found.items()}


def quickfix(folder, script, tmp_path):
    """The file and line of each entry, and all the text."""
    listing = "map(getqflist(), {_, e -> [e.valid, fnamemodify(bufname(e.bufnr), ':p'), e.lnum, e.text]})"
    output, source = tmp_path / "quickfix.json", tmp_path / "recipe.vim"
    source.write_text(
        f"set encoding=utf-8\n{script}\ncall writefile([json_encode({listing})], '{output}')\nqa!\n"
    )
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = Repo(folder).run(
        "vim", "-Nes", "-u", "NONE", "-i", "NONE", "-S", source, env={"PATH": path}, stdin=""
    )
    assert done.status == 0, done
    entries = json.loads(output.read_text(encoding="utf-8"))
    return {Path(file).resolve(): line for valid, file, line, _ in entries if valid}, str(entries)


@pytest.mark.skipif(not shutil.which("vim"), reason="needs Vim")
@in_each_folder
def test_vim_opens_each_place_and_shows_what_was_skipped(repo, places, folder, tmp_path):
    found, text = quickfix(repo.path / folder, recipe("makeprg") + "silent make", tmp_path)
    assert found == places
    assert "other.py:12:3" in text and "Skipped shop/run.hs" in text


@in_each_folder
def test_reviewdogs_pattern_finds_each_place_whose_path_has_no_space(repo, places, folder):
    ours, theirs = map(shlex.split, recipe("reviewdog").split("|"))
    (pattern,) = (word.removeprefix("-efm=") for word in theirs if word.startswith("-efm="))
    meanings = {"%f": r"(?P<file>[^ ]+?)", "%l": r"(?P<line>\d+)", "%c": r"\d+", "%m": ".+"}
    expression, here = re.sub("%.", lambda code: meanings[code[0]], pattern), repo.path / folder
    matches = filter(
        None, (re.fullmatch(expression, line) for line in scan(here, *ours[1:]).out.splitlines())
    )
    found = {(here / match["file"]).resolve(): int(match["line"]) for match in matches}
    assert found == {path: line for path, line in places.items() if path.name == "basket.py"}


@in_each_folder
def test_the_problem_matcher_finds_each_place(repo, places, folder):
    (task,) = json.loads(recipe("problemMatcher"))["tasks"]
    pattern, here = task["problemMatcher"]["pattern"], repo.path / folder
    out = scan(here, *task["command"].split()[1:]).out
    matches = [re.match(pattern["regexp"], line) for line in out.splitlines()]
    assert {(here / m[pattern["file"]]).resolve(): int(m[pattern["line"]]) for m in matches} == places
    assert all(re.match(r"(high|elevated): \d+% chance", m[pattern["message"]]) for m in matches)


@pytest.mark.parametrize("view", ["file", "function"])
@pytest.mark.parametrize("in_git", [True, False])
def test_a_scan_names_its_files_from_the_current_folder(repo, tmp_path, view, in_git):
    repo.write({"shop/ledger.py": tangled(functions=30, branches=15)})
    if not in_git:
        shutil.rmtree(repo.path / ".git")
    for here, given, path in [
        (repo.path / "shop", ".", "ledger.py"),
        (tmp_path, "repo", "repo/shop/ledger.py"),
    ]:
        assert scan(here, given, "--format", "line", "--by", view).out.startswith(f"{path}:")


@pytest.mark.parametrize("word", ['{"command": "sdp-mcp"}', '"sdp-mcp", "args"', '{"servers"'])
def test_the_agents_settings_name_a_program_that_we_install(word):
    ((server,),) = (servers.values() for servers in json.loads(recipe(word)).values())
    assert server["command"] in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["scripts"]


def answer_to(folder, event, command="sdp-scan --agent-hook"):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(event)))
        status, out, err = scan(folder, *command.split()[1:])
    assert (status, err) == (0, "")
    return json.loads(out or "{}")


def after_tool(folder, tool, session="one", name="PostToolUse", **tool_input):
    """What the recipe answers to the event that Claude Code sends once a tool has run."""
    (rule,) = json.loads(recipe("PostToolUse"))["hooks"][name]
    assert re.fullmatch(rule["matcher"], tool)
    event = {"session_id": session, "cwd": str(folder), "hook_event_name": name, "tool_name": tool}
    event |= {"tool_input": tool_input}
    return answer_to(folder, json.dumps(event).encode(), rule["hooks"][0]["command"])


def test_an_agent_hears_once_that_its_edit_reverts_a_fix(repo):
    fix, file = with_a_fix(repo), str(repo.path / PATH)
    repo.write({PATH: FIXED + simple(), "other.py": tangled(), ".sdp.toml": 'fail-on = "untested"'})
    assert after_tool(repo.path, "Edit", file_path=file) == {}
    repo.write({PATH: BASKET})
    told = after_tool(repo.path.parent, "Edit", file_path=file)["hookSpecificOutput"]
    assert told["hookEventName"] == "PostToolUse"
    assert fix[:7] in told["additionalContext"] and "other.py" not in told["additionalContext"]
    assert after_tool(repo.path, "Write", file_path=file) == {}
    assert after_tool(repo.path, "Write", session="two", file_path=file)
    assert "other.py" in str(after_tool(repo.path / "shop", "Bash", command="make"))


@pytest.mark.parametrize("name", ["PostToolUse", "PostToolUseFailure"])
def test_an_agent_hears_that_its_command_deleted_a_fixs_test(repo, name):
    repo.commit("Add a basket", {PATH: BASKET})
    case = "def test_an_empty_basket():\n    assert Basket([]).total(None) == 0\n"
    repo.commit("Fix crash on an empty basket", {PATH: FIXED, "tests/test_basket.py": case})
    (repo.path / "tests/test_basket.py").unlink()
    told = after_tool(repo.path, "Bash", name=name, command="rm tests/* && make")["hookSpecificOutput"]
    assert (told["hookEventName"], "test_an_empty_basket" in told["additionalContext"]) == (name, True)


def test_an_agent_is_never_interrupted(repo, tmp_path):
    assert after_tool(tmp_path, "Write", file_path=str(tmp_path / "outside.py")) == {}
    repo.write({".sdp.toml": "exclud = []"})
    assert list(after_tool(repo.path, "Bash", command="make")) == ["systemMessage"]


@pytest.mark.parametrize(
    "value", ["a\0b.py", "\ud800.py", "x" * 5000, 7, [], None], ids=lambda v: ascii(v)[:9]
)
def test_nor_by_any_field_of_an_event(repo, value):
    repo.write({"a.py": tangled()})
    event = {"cwd": str(repo.path), "hook_event_name": "PostToolUse", "session_id": "one", "tool_input": {}}
    for odd in (*({key: value} for key in event), {"tool_input": {"file_path": value}}):
        answer = answer_to(repo.path, json.dumps(event | odd).encode())
        assert answer.keys() <= {"systemMessage", "hookSpecificOutput"}


@pytest.mark.parametrize(
    "event", [b"", b"null", b"\xff{", b"[" * 100_000], ids=lambda event: ascii(event)[:9]
)
def test_nor_by_what_is_no_event(repo, event):
    assert "could not judge" in answer_to(repo.path, event)["systemMessage"]
