"""Finds a repository, and starts git in it."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sdp_hook.errors import SdpError

# A hook inherits these for the repository being committed to. They are wrong for any other.
LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# No transport is allowed, so a partial clone cannot fetch what it lacks behind our back.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
GIT = (
    "git",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.quotePath=false",
    "-c",
    "i18n.logOutputEncoding=utf-8",
)


class GitError(SdpError):
    pass


class Repository(NamedTuple):
    root: Path
    git_dir: Path
    common_dir: Path
    environment: Mapping[str, str]

    def run(self, *arguments: str, stdin: str = "") -> str:
        return _run(arguments, self.root, self.environment, stdin)

    def fields(self, *arguments: str, stdin: str = "") -> list[str]:
        """The output of a command that was given `-z`."""
        return self.run(*arguments, stdin=stdin).split("\0")[:-1]

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [*GIT, *arguments],
            cwd=self.root,
            env=self.environment,
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
        )


def _run(arguments: Sequence[str], folder: Path, environment: Mapping[str, str], stdin: str = "") -> str:
    result = subprocess.run(
        [*GIT, *arguments],
        cwd=folder,
        env=environment,
        input=stdin.encode(errors="surrogateescape"),
        capture_output=True,
    )
    output = result.stdout.decode(errors="surrogateescape")
    if result.returncode:
        lines = result.stderr.decode(errors="replace").splitlines() or [f"exit status {result.returncode}"]
        cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
        raise GitError(f"git {arguments[0]}: {cause.removeprefix('fatal: ')}")
    return output


def find_repository(folder: Path) -> Repository | None:
    """The repository that holds a folder. Raises FileNotFoundError if git is not installed."""
    environment = {name: value for name, value in os.environ.items() if name not in LOCATORS} | OFFLINE
    work_tree = os.environ.get("GIT_WORK_TREE")
    if work_tree and "GIT_DIR" in os.environ and folder.resolve().is_relative_to(Path(work_tree).resolve()):
        environment |= {name: str(Path(os.environ[name]).resolve()) for name in ("GIT_DIR", "GIT_WORK_TREE")}
    asked = ("rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-cdup")
    try:
        git_dir, common_dir, *way_up = _run(asked, folder, environment).split("\n")
    except GitError as error:
        if "not a git repository" in str(error):
            return None
        raise
    root = (folder / way_up[0]).resolve()
    if "GIT_INDEX_FILE" in os.environ and Path.cwd().resolve().is_relative_to(root):
        environment["GIT_INDEX_FILE"] = os.environ["GIT_INDEX_FILE"]
    return Repository(root, Path(git_dir), (folder / common_dir).resolve(), environment)
