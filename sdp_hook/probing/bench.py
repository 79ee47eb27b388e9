"""Sets up the place where a probe runs its command, and clears it away."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.git.borrowing import borrow
from sdp_hook.git.repository import LOCATORS
from sdp_hook.probing import copying
from sdp_hook.probing.patches import Edits
from sdp_hook.probing.plans import Plan
from sdp_hook.probing.request import Request
from sdp_hook.probing.running import Outcome, Warden, unwinding_on_signals, with_tests
from sdp_hook.probing.tree import Spares, Tree, Writer, own_files, read
from sdp_hook.sources.work_tree import work_tree_versions
from sdp_hook.sources.workspace import Workspace


class OutOfTime(Exception):
    """The budget is spent."""


class Bench(NamedTuple):
    tree: Tree
    spares: Spares
    warden: Warden
    command: str
    environment: Mapping[str, str]

    def run(
        self, edits: Edits, tests: Sequence[str], limits: Mapping[str, float]
    ) -> tuple[Outcome, set[str]]:
        """How the run ended, and the files that it altered. No tests means the whole suite."""
        self.spares.restore()
        self.tree.edit(edits)
        outcome = self.warden.run(with_tests(self.command, tests), self.environment, limits)
        return outcome, self.tree.restore()


def require_clean(workspace: Workspace, version: str | None) -> None:
    """Whatever then befalls the checkout, git can bring it back."""
    repository = workspace.repository
    if repository is None or not (head := git.find_commit(repository, "HEAD")):
        raise SdpError("--in-place needs a clean checkout of a git commit")
    tracked = {entry.path for entry in git.index_entries(repository)}
    changed = [
        new.path for new, old, _ in work_tree_versions(repository, head) if old.has_blob or new.has_blob
    ]
    own = own_files(workspace.root, changed)
    staged = [new.path for _, new in git.differences(repository, head, None)]
    for path in (*staged, *(p for p in changed if p in tracked or (p in own and copying.is_code(p)))):
        raise SdpError(
            f"--in-place needs a clean tree, and {path} is not committed: commit it, or use a copy"
        )
    if version not in (None, copying.INDEX, head):
        raise SdpError("--in-place needs the head of the change to be checked out")


def _listing(repository: git.Repository | None, root: Path) -> list[str]:
    """The files that git does not ignore."""
    if repository:
        return git.work_tree_paths(repository.with_work_tree(root))
    return [
        Path(folder, name).relative_to(root).as_posix()
        for folder, _, names in os.walk(root)
        for name in names
    ]


def _tracked(repository: git.Repository) -> Iterator[str]:
    """With the files of its submodules."""
    for entry in git.index_entries(repository):
        folder = repository.root / entry.path
        if entry.has_blob:
            yield entry.path
        elif (folder / ".git").exists() and (nested := git.find_repository(folder)):
            yield from (f"{entry.path}/{path}" for path in _tracked(nested))


def _copy(
    plan: Plan, workspace: Workspace, copy: Path, scratch: Path, check: Callable[[], None]
) -> tuple[set[str], set[str]]:
    """Returns the files that git knows or would add, and the project's other files."""
    repository, version = workspace.repository, plan.version
    entries = copying.entries_of(repository, version) if repository else []
    tracked = {entry.path for entry in entries}
    copied = copying.copy_files(workspace.root, copy, scratch, tracked, check)
    if repository:
        borrow(repository, copy, None if version == copying.INDEX else version, entries)
        if version:
            copying.bring_to(version, repository, copy)
    # The pieces were found in these very bytes, and the user may have saved a file since.
    for path, file in plan.files.items():
        if read(copy / path) != file:
            Writer(copy).write(path, file)
    guarded = tracked | plan.files.keys() | own_files(copy, _listing(repository, copy))
    return guarded, {path for path in own_files(copy, copied) - guarded if (copy / path).is_file()}


@contextmanager
def open_bench(plan: Plan, workspace: Workspace, request: Request, deadline: float) -> Iterator[Bench]:
    def check_time() -> None:
        if time.monotonic() > deadline:
            raise OutOfTime

    with ExitStack() as stack:
        stack.enter_context(unwinding_on_signals())
        scratch = Path(tempfile.mkdtemp(prefix="sdp-")).resolve()
        # Some tools go by the name of the project's folder.
        root = workspace.root if request.in_place else scratch / "copy" / (workspace.root.name or "root")
        warden = Warden(scratch, root)
        stack.callback(warden.close)
        environment = {name: value for name, value in request.environment.items() if name not in LOCATORS}
        if request.in_place:
            if scratch.is_relative_to(root):
                raise SdpError("--in-place keeps its backups in TMPDIR, which must be outside the checkout")
            guarded, ignored = set(_tracked(workspace.require_repository())), set[str]()
        else:
            request.say("Probe: copying the checkout")
            root.mkdir(parents=True)
            guarded, ignored = _copy(plan, workspace, root, scratch, check_time)
            environment = copying.environment_in(root, workspace.root, scratch, environment)
        (scratch / "tmp").mkdir()  # for what a stopped run leaves behind
        environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch / "tmp"))
        tree = Tree(root, scratch, guarded, partial(_listing, workspace.repository, root))
        if request.in_place:
            stack.callback(tree.restore)
        stack.callback(warden.stop)
        yield Bench(tree, Spares(workspace.root, root, ignored), warden, request.command, environment)
