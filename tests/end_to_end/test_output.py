"""`--output` replaces only an empty file or an earlier report of ours, and never leaves half of one."""

import os
import stat
import subprocess
import sys

import pytest

from repos import Repo, scan, simple, tangled
from sdp_hook.apps.output import check_output, write_report
from sdp_hook.errors import SdpError
from sdp_hook.formats import VIEWS

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="links, modes and devices")
USERS_FILES = {
    ".env": "TOKEN=1\n",
    "README.md": "# Shop\n\n**Defect risk:** 27%, as a comment reads.\n",
    "package.json": '{"name": "shop", "schema_version": 1}',
    "list.json": '[{"description": "ours"}]',
    "requirements.txt": "flask\n",
    "data.csv": "path,size\n",
    "index.html": "<!doctype html>\n<html>\n<head>\n<title>Shop</title>",
    "other.sarif": '{"$schema": "", "version": "2.1.0", "runs": [{"tool": {"driver": {"name": "other"}}}]}',
    "logo.png": b"\x89PNG\0\xff",
    "tool": "#!/bin/sh\n",
    "__init__.py": "",
    ".gitignore": "local.py\n",
    "TODO": "ask Ann about shop.py\nrewrite the parser in cli.py\n",
    "MANIFEST.in": "include setup.py\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("output") / "repo")
    repo.commit("Start", {"a.py": simple(), "docs/a.md": "Words", "empty/b.py": "x = 1\n"})
    repo.commit("Grow", {"a.py": tangled(functions=20)})
    repo.stage({"b.py": tangled("other"), "c.hs": "x = 1\n", "tests/test_b.py": simple("test_b")})
    return repo


@pytest.mark.parametrize("name", USERS_FILES)
@pytest.mark.parametrize("format_name", ["json", "tests"])
def test_a_users_file_is_refused(tmp_path, name, format_name):
    Repo(tmp_path).write({name: USERS_FILES[name]})
    with pytest.raises(SdpError, match="would replace"):
        check_output(tmp_path / name, format_name)


@pytest.mark.parametrize("name", ["docs/a.md", "a.py", ".git/index"])
def test_the_command_leaves_it_whole(project, name):
    before = (project.path / name).read_bytes()
    status, _, err = scan(project.path, "--output", name)
    assert (status, "would replace" in err, (project.path / name).read_bytes()) == (2, True, before)


@pytest.mark.parametrize(
    "arguments",
    [
        *(f"--staged {path} --format {name}" for name in VIEWS for path in (".", "docs")),
        *(
            f"{view} --format {name}"
            for view in ("--by function", "--by folder", "--compare HEAD~")
            for name in ("text", "csv", "markdown")
        ),
        *(
            ".",
            "docs",
            "c.hs",
            "--staged c.hs",
            "empty --by function",
            "empty --compare HEAD",
            "--explain a.py",
        ),
        *("--commits HEAD~..HEAD", "--commits HEAD..HEAD", "--commits HEAD~..HEAD --format json"),
    ],
)
def test_every_kind_of_report_is_known_again(project, tmp_path, arguments):
    output = tmp_path / "report"
    output.touch()
    assert scan(project.path, *arguments.split(), "--output", output).status == 0
    os.utime(output)  # as when it is copied
    assert scan(project.path, *arguments.split(), "--output", output).status == 0


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "schema_version": 2,\n  "mode": "fixes",',
        "commit,date,subject,why,files\n",
        "Fixes, newest first:\n",
        "No fix among 3 commits.\n",
    ],
)
def test_so_is_a_list_of_fixes(tmp_path, text):
    (output := tmp_path / "report").write_text(text)
    check_output(output, "json")
    write_report(output, ["new"])
    assert output.read_text() == "new"


def test_a_list_of_tests_is_replaced_only_if_it_is_as_we_wrote_it(repo, tmp_path):
    def listed():
        status = scan(repo.path, "--staged", "--format", "tests", "--output", output).status
        return status, output.read_text().split()

    output = tmp_path / "tests.txt"
    repo.commit("Start", {"a.py": simple(), "test_mine.py": simple("test_mine")})
    repo.stage({"test_b.py": simple("test_b")})
    assert listed() == listed() == (0, ["test_b.py"])
    repo.stage({"test_c.py": simple("test_c")})
    assert listed() == (0, ["test_b.py", "test_c.py"])
    for mine in (["test_mine.py"], ["test_b.py", "test_c.py", "test_mine.py"]):
        output.write_text("".join(f"{name}\n" for name in mine))
        assert listed() == (2, mine)


@pytest.mark.parametrize("format_name", ["text", "json", "markdown"])
@pytest.mark.parametrize("trace", ['File "a.py", line 3, in settle_0', "the ledger is wrong", "zebra"])
def test_so_is_a_list_of_suspects(project, tmp_path, format_name, trace):
    (tmp_path / "trace").write_text(trace)
    arguments = ("--suspects", tmp_path / "trace", "--format", format_name, "--output")
    assert [scan(project.path, *arguments, tmp_path / name)[0] for name in ("out", "out", "trace")] == [
        0,
        0,
        2,
    ]


def test_a_run_that_fails_halfway_leaves_the_earlier_report(tmp_path):
    def parts():
        yield "half"
        raise SdpError("the rest failed")

    (tmp_path / "report").write_text("No fix among 3")
    with pytest.raises(SdpError, match="the rest failed"):
        write_report(tmp_path / "report", parts())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["No fix among 3"]


@posix_only
def test_a_link_and_a_mode_are_kept(project, tmp_path):
    link, report = tmp_path / "link", tmp_path / "report"
    report.touch(0o600)
    link.symlink_to("report")
    assert scan(project.path, "--output", link).status == 0
    assert (link.is_symlink(), stat.S_IMODE(report.stat().st_mode)) == (True, 0o600)
    assert "a.py" in report.read_text()
    report.write_text("mine")
    assert (scan(project.path, "--output", link).status, report.read_text()) == (2, "mine")


@posix_only
def test_devices_pipes_and_a_log_that_the_shell_opened(project, tmp_path):
    assert scan(project.path, "--output", os.devnull).status == 0
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    assert scan(project.path, "--output", pipe).status == 0
    assert b"a.py" in os.read(reader, 10_000)
    os.close(reader)
    (log := tmp_path / "log").write_text("before\n")
    with log.open("a") as stream:
        command = [sys.executable, "-m", "sdp_hook", "--staged", "docs", "--output", "/dev/stdout"]
        subprocess.run(command, cwd=project.path, stdout=stream, check=True)
    assert log.read_text().startswith("before\n") and "No changed" in log.read_text()
