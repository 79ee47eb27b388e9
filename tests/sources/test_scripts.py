"""Source is judged or named, whatever its language and its name."""

import hashlib
import sys

import pytest

from repos import by_path, report, scan, simple, skipped, tangled
from sdp_hook.skipped import Skipped
from sdp_hook.sources.scripts import script_language

PYTHON = "#!/usr/bin/env python3\n"


@pytest.mark.parametrize(
    ("line", "language"),
    [
        ("#!/usr/bin/python3.12 -u\r", "python"),
        ("\ufeff#! /usr/bin/env -S PYTHONUTF8=1 python3 -X dev", "python"),
        ("#!/usr/bin/env -S uv run --script", "python"),
        ("#!C:\\Python312\\python.exe", "python"),
        ("#!/usr/bin/env node", "javascript"),
        ("#!/usr/bin/env -S npx tsx", "typescript"),
        ("#!/usr/bin/env -S bundle exec ruby", "ruby"),
        ("#!/usr/bin/php8.2", "php"),
        ("#!/bin/bash -e", "Shell"),
        ("#!/usr/bin/env lua5.4", "lua"),
        ("#!/usr/bin/make -f", None),
        ("#![no_std]", None),
        ("python", None),
    ],
)
def test_the_first_line_names_the_language(line, language):
    assert script_language(f"{line}\nrest\n".encode()) == language
    assert script_language(f"{line}\nrest\n".encode("utf-16-le")) == language


@pytest.mark.parametrize("mode", ["", "--staged", "--base HEAD~", "--commits HEAD~..HEAD"])
def test_every_kind_of_run_reads_scripts_and_names_other_languages(repo, mode):
    repo.commit("Start", {"gone": PYTHON + simple("gone")})
    (repo.path / "gone").unlink()
    sources = {"bin/tool": PYTHON + tangled(), "cron.daily": PYTHON + simple(), "tests/run": PYTHON}
    others = {"a.jl": "x = 1", "b.ipynb": "{}", "deploy": "#!/bin/sh\n"}
    repo.stage(sources | others | {"tests/data": "", "HISTORY": "words", "big": b"\0" * 5_000_000})
    if mode != "--staged":
        repo.commit("Add")
    found = report(repo.path, *mode.split())
    assert {path: len(file["functions"]) for path, file in by_path(found).items()} == {
        "bin/tool": 8,
        "cron.daily": 1,
    }
    assert {path: Skipped(path, reason).other_language for path, reason in skipped(found).items()} == {
        "a.jl": "Julia",
        "b.ipynb": "notebook",
        "deploy": "Shell",
        "tests/run": None,
    }


def test_a_script_outside_git(tmp_path):
    (tmp_path / "tool").write_text(PYTHON + simple())
    assert by_path(report(tmp_path))["tool"]["language"] == "python"


def test_a_script_that_gains_an_extension_is_no_new_code(repo):
    repo.commit("Start", {"tool": PYTHON + tangled()})
    repo.git("mv", "tool", "tool.py")
    assert by_path(report(repo.path, "--staged"))["tool.py"]["change"]["added"] == 0


def test_the_summary_of_a_change_in_another_language_says_so(repo):
    repo.stage({"a.jl": "x = 1"})
    assert "julia" in scan(repo.path, "--staged").out.lower()


def test_an_lfs_pointer_is_not_code(repo):
    digest = hashlib.sha256(simple().encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 45\n"
    repo.stage({"a.c": pointer, ".sdp.toml": 'include = ["a.c"]'})
    for found in (report(repo.path), report(repo.path, "--staged")):
        assert (found["files"], "LFS pointer" in skipped(found)["a.c"]) == ([], True)
    repo.commit("Add")
    repo.write({"a.c": simple()})  # as LFS checks it out
    assert report(repo.path, "--base", "HEAD")["skipped"] == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs the executable bit")
def test_an_executable_script_has_the_history_of_any_other_file(repo):
    repo.grow_history()
    repo.write({"lib/tool": ""})
    (repo.path / "lib/tool").chmod(0o755)
    for n in range(3):
        repo.commit("Fix a crash", dict.fromkeys(["lib/tool", "lib/twin.py"], PYTHON + simple(value=n)))
    files = by_path(report(repo.path))
    assert files["lib/tool"]["features"] == files["lib/twin.py"]["features"]
