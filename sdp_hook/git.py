"""Everything that talks to git.

Only plumbing commands are used: they ignore a user's display settings, and run no diff driver or filter.
"""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.metrics.source import check_size

SYMLINK, SUBMODULE, ABSENT = "120000", "160000", "000000"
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
SIMILAR_RENAMES = ("-M", "-l1000")
EXACT_RENAMES = ("-M100%",)


class GitError(SdpError):
    pass


class Entry(NamedTuple):
    path: str
    mode: str
    blob: str


class Difference(NamedTuple):
    old: Entry
    new: Entry


@dataclass(frozen=True)
class Repository:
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


def find_commit(repository: Repository, revision: str) -> str | None:
    with suppress(GitError):
        return repository.run(
            "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}"
        ).strip()
    return None


def require_commit(repository: Repository, revision: str) -> str:
    commit = find_commit(repository, revision)
    if commit is None:
        raise SdpError(f"no commit named {revision!r} in this repository; does it need fetching?")
    return commit


def commit_time(repository: Repository, commit: str) -> int:
    return int(repository.run("rev-list", "--timestamp", "-1", commit, "--").split()[0])


def merge_base(repository: Repository, one: str, other: str) -> str | None:
    with suppress(GitError):
        return repository.run("merge-base", one, other).strip()
    return None


def _commits_listed_in(path: Path) -> list[str]:
    return path.read_text(errors="replace").split() if path.is_file() else []


def shallow_commits(repository: Repository) -> frozenset[str]:
    """Commits whose parents a shallow clone lacks."""
    return frozenset(_commits_listed_in(repository.common_dir / "shallow"))


def commits_being_merged(repository: Repository) -> list[str]:
    return _commits_listed_in(repository.git_dir / "MERGE_HEAD")


def empty_tree(repository: Repository) -> str:
    return repository.run("hash-object", "-t", "tree", "--stdin").strip()


def index_entries(repository: Repository) -> list[Entry]:
    rows = (row.split("\t", 1) for row in repository.fields("ls-files", "-z", "--stage"))
    return list({path: Entry(path, *head.split()[:2]) for head, path in rows}.values())


def tree_entries(repository: Repository, commit: str) -> list[Entry]:
    rows = (row.split("\t", 1) for row in repository.fields("ls-tree", "-r", "-z", commit))
    return [Entry(path, *head.split()[::2]) for head, path in rows]


def work_tree_paths(repository: Repository) -> list[str]:
    """Tracked files, and others that are not ignored. A nested repository is listed as its folder."""
    return sorted(set(repository.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")))


def attributes(
    repository: Repository, paths: Sequence[str], names: Sequence[str]
) -> dict[str, dict[str, bool]]:
    """For each path, those of the named attributes that are switched on or off."""
    found: dict[str, dict[str, bool]] = {}
    fields = repository.fields("check-attr", "-z", "--stdin", *names, stdin="".join(f"{p}\0" for p in paths))
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value != "unspecified":
            found.setdefault(path, {})[name] = value.lower() not in ("unset", "false")
    return found


def _difference(header: str, fields: Iterator[str]) -> Difference:
    old_mode, new_mode, old_blob, new_blob, status = header[1:].split()
    old_path = next(fields)
    new_path = next(fields) if status[0] == "R" else old_path
    return Difference(Entry(old_path, old_mode, old_blob), Entry(new_path, new_mode, new_blob))


def differences(repository: Repository, base: str, head: str | None) -> list[Difference]:
    """From `base` to the commit `head`, or to the index."""
    command = ("diff-tree", "-r") if head else ("diff-index", "--cached", "--ita-invisible-in-index")
    trees = (base, head, "--") if head else (base, "--")
    try:
        fields = iter(repository.fields(*command, "-z", *SIMILAR_RENAMES, *trees))
    except GitError:
        # Comparing contents needs blobs, which a partial clone may lack.
        fields = iter(repository.fields(*command, "-z", *EXACT_RENAMES, *trees))
    return [_difference(header, fields) for header in fields]


def _batch_differences(
    repository: Repository, parents: Mapping[str, str | None], renames: Sequence[str]
) -> dict[str, list[Difference]]:
    asked = "".join(f"{commit} {parent}\n" if parent else f"{commit}\n" for commit, parent in parents.items())
    fields = iter(repository.fields("diff-tree", "-z", *renames, "--stdin", "-r", "--root", stdin=asked))
    found: dict[str, list[Difference]] = {commit: [] for commit in parents}
    current: list[Difference] = []
    for field in fields:
        if field.startswith(":"):
            current.append(_difference(field, fields))
        else:
            current = found[field]
    return found


def commit_differences(
    repository: Repository, parents: Mapping[str, str | None]
) -> dict[str, list[Difference]]:
    """What each commit changed against the given parent, from one git process."""
    with suppress(GitError):
        return _batch_differences(repository, parents, SIMILAR_RENAMES)
    # A blob that one commit lacks must not cost the others their renames.
    found = _batch_differences(repository, parents, EXACT_RENAMES)
    for commit, changed in found.items():
        adds, deletes = (any(pair[side].mode == ABSENT for pair in changed) for side in (0, 1))
        if adds and deletes and (parent := parents[commit]):
            found[commit] = differences(repository, parent, commit)
    return found


class Blobs:
    """Reads any number of blobs through one git process."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._process: subprocess.Popen[bytes] | None = None

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        self._process = self._process or self._repository.start("cat-file", "--batch")
        assert self._process.stdin and self._process.stdout
        return self._process.stdin, self._process.stdout

    def read(self, name: str) -> bytes:
        requests, replies = self._pipes()
        requests.write(f"{name}\n".encode())
        requests.flush()
        header = replies.readline().split()
        try:
            if header[1:2] != [b"blob"]:
                raise Unreadable("its content is not in this clone")
            check_size(int(header[2]))
        except Unreadable:
            self.close()  # git has either died or is about to send more than we want
            raise
        return replies.read(int(header[2]) + 1)[:-1]

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
        self._process = None


@contextmanager
def open_blobs(repository: Repository) -> Iterator[Blobs]:
    blobs = Blobs(repository)
    try:
        yield blobs
    finally:
        blobs.close()
