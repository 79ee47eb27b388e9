"""Finds a repository, and starts git in it."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sdp_hook.errors import SdpError

# A hook inherits these for the repository being committed to. They are wrong for any other.
LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# No transport is allowed, so a partial clone cannot fetch what it lacks behind our back.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# Or git would wake us after every commit that it lists.
BUFFERED = {"GIT_FLUSH": "0"}
# Windows would look for git's own helpers in the checkout first.
NOT_FROM_HERE = {"NoDefaultCurrentDirectoryInExePath": "1"}
# With these dropped, the refs and the graft file alone say what is replaced.
REPLACERS = ("GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE", "GIT_GRAFT_FILE")
# These change what a path means to git, or the form of its answers. Magit sets the first for every hook.
STYLES = (
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_DIFF_OPTS",
    "GIT_ATTR_SOURCE",
    "GIT_REDIRECT_STDIN",
    "GIT_REDIRECT_STDOUT",
    "GIT_REDIRECT_STDERR",
)
NOT_INHERITED = frozenset(LOCATORS + REPLACERS + STYLES)
EXHAUSTED = ("out of memory", "cannot allocate memory", "too many open files")
SETTINGS = (
    "core.fsmonitor=false",
    "core.quotePath=false",
    "i18n.logOutputEncoding=utf-8",
)


class GitError(SdpError):
    pass


class Repository(NamedTuple):
    root: Path
    git_dir: Path
    common_dir: Path
    environment: Mapping[str, str]
    # What `git replace` and grafts put in place of the stored history.
    replacements: tuple[str, ...] = ()

    def with_work_tree(self, folder: Path) -> "Repository":
        located = {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(folder)}
        if index := self.environment.get("GIT_INDEX_FILE"):
            located["GIT_INDEX_FILE"] = str(self.root / index)
        return self._replace(root=folder, environment={**self.environment, **located})

    def run(self, *arguments: str, stdin: str = "") -> str:
        return _run(arguments, self.root, self.environment, stdin)

    def fields(self, *arguments: str, stdin: str = "") -> list[str]:
        """The output of a command that was given `-z`."""
        return self.run(*arguments, stdin=stdin).split("\0")[:-1]

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        return subprocess.Popen(
            _command(arguments),
            cwd=self.root,
            env=self.environment,
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
        )


def git_program() -> str:
    """A full path. A bare name, or `shutil.which` on Windows, would find a program in the checkout."""
    return _git_among(tuple(os.get_exec_path()))


@cache
def _git_among(folders: Sequence[str]) -> str:
    for folder in map(Path, folders):
        program = folder / ("git.exe" if os.name == "nt" else "git")
        if folder.is_absolute() and os.access(program, os.X_OK) and program.is_file():
            return str(program)
    raise FileNotFoundError("git is not on the PATH")


def _command(arguments: Sequence[str]) -> list[str]:
    return [git_program(), *(word for setting in SETTINGS for word in ("-c", setting)), *arguments]


def _run(arguments: Sequence[str], folder: Path, environment: Mapping[str, str], stdin: str = "") -> str:
    result = subprocess.run(
        _command(arguments),
        cwd=folder,
        env=environment,
        input=stdin.encode(errors="surrogateescape"),
        capture_output=True,
    )
    output = result.stdout.decode(errors="surrogateescape")
    if result.returncode:
        lines = result.stderr.decode(errors="replace").splitlines() or [f"exit status {result.returncode}"]
        cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
        # Callers take a GitError for git's answer, and work around it. A failure of the machine is no answer.
        failed = result.returncode < 0 or any(sign in cause.lower() for sign in EXHAUSTED)
        raise (SdpError if failed else GitError)(f"git {arguments[0]}: {cause.removeprefix('fatal: ')}")
    return output


def find_repository(folder: Path) -> Repository | None:
    """The repository that holds a folder. Raises FileNotFoundError if git is not installed."""
    environment = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
    environment |= OFFLINE | BUFFERED | NOT_FROM_HERE
    work_tree = os.environ.get("GIT_WORK_TREE")
    if work_tree and "GIT_DIR" in os.environ and folder.resolve().is_relative_to(Path(work_tree).resolve()):
        environment |= {name: str(Path(os.environ[name]).resolve()) for name in ("GIT_DIR", "GIT_WORK_TREE")}
    replaced = ("--glob=refs/replace", "--symbolic-full-name", "--glob=refs/replace")  # targets, then names
    asked = ("rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-cdup", *replaced)
    try:
        git_dir, common_dir, *rest = _run(asked, folder, environment).split("\n")
    except GitError as error:
        if "not a git repository" in str(error):
            return None
        raise
    way_up = rest.pop(0) if rest[0].startswith("../") or Path(rest[0]).is_absolute() else ""
    root, common = (folder / way_up).resolve(), (folder / common_dir).resolve()
    if (grafts := common / "info" / "grafts").is_file():
        rest.append(grafts.read_text(errors="replace"))
    if "GIT_INDEX_FILE" in os.environ and Path.cwd().resolve().is_relative_to(root):
        environment["GIT_INDEX_FILE"] = os.environ["GIT_INDEX_FILE"]
    return Repository(root, Path(git_dir), common, environment, tuple(filter(None, rest)))
