"""What an agent may ask of one repository. The docstrings and descriptions are what it reads."""

import os
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from sdp_hook import api
from sdp_hook.apps.mcp import answers
from sdp_hook.apps.mcp.answers import Answer
from sdp_hook.errors import SdpError
from sdp_hook.formats import DEFAULT_TOP
from sdp_hook.formats.sentences import clipped
from sdp_hook.report import Report, ScoredFunction, View
from sdp_hook.sources.workspace import Workspace

MAX_TOP = 100
Text = Annotated[str, Field(max_length=4_096, pattern=r"^[^\x00]*$")]
Top = Annotated[int, Field(ge=1, le=MAX_TOP, description="How many to describe")]
Scope = Annotated[Text, Field(description="A file or folder, from the repository's root")]


def _scopes(workspace: Workspace, path: str, revisions: Sequence[str] = ()) -> frozenset[str]:
    # First, so that no answer tells what exists outside.
    inside = Path(workspace.relative(Path(path)))
    if ".git" in inside.as_posix().lower().split("/"):
        raise SdpError(f"{path} is in git's own folder")
    for folder in (inside, *inside.parents)[:-1]:
        if os.path.lexists(folder / ".git") and not folder.is_symlink():
            raise SdpError(f"{folder.as_posix()} is another repository: start a server there")
    return api.scopes_of(workspace, [Path(path)], revisions)


def _for_edited(workspace: Workspace, paths: Iterable[str]) -> Workspace:
    fresh = api.with_fresh_coverage(workspace, paths)
    stale = (report for report in workspace.settings.coverage if report not in fresh.settings.coverage)
    notes = (f"Left out {report.name}, which is missing or older than the code." for report in stale)
    return fresh._replace(notes=(*fresh.notes, *notes))


def _named(functions: Sequence[ScoredFunction], name: str, path: str) -> list[ScoredFunction]:
    wanted = name.strip().removesuffix("()").replace("::", ".").replace("#", ".")
    spelled = [(f, f.qualified_name.replace("::", ".").replace("#", ".")) for f in functions]
    found = [f for f, own in spelled if own == wanted] or [
        f for f, own in spelled if own.endswith(f".{wanted}")
    ]
    if not found:
        nearest = get_close_matches(name, {clipped(f.qualified_name) for f in functions}, cutoff=0)
        hint = f"; the nearest are {', '.join(nearest)}" if nearest else ""
        raise SdpError(f"{path} has no function named {name!r}{hint}")
    return found[:DEFAULT_TOP]


class Tools:
    """The current folder must be `root`. Each call reads the settings, the index and the work tree afresh."""

    def __init__(self, root: Path) -> None:
        self._root, self._memory = root, api.Memory()

    def _workspace(self) -> Workspace:
        # A process with threads must not fork workers.
        workspace = api.open_workspace([self._root], api.Options(jobs=1))
        if workspace.repository is None or workspace.root != self._root:
            raise SdpError(f"{self._root} is no longer a repository")
        return workspace

    def _with_tests(self, workspace: Workspace, report: Report) -> Answer:
        paths = [finding.path for finding, _ in report.shown]
        return answers.on_scan(report, api.usual_tests(workspace, paths, self._memory) if paths else {})

    def judge_change(
        self,
        base: Annotated[
            Text | None, Field(description="Judge all since the merge base with this ref")
        ] = None,
        head: Annotated[Text | None, Field(description="With base: end here, not at the work tree")] = None,
        staged: Annotated[bool, Field(description="Judge only what is staged")] = False,
        path: Scope = ".",
        top: Top = DEFAULT_TOP,
    ) -> Answer:
        """Check edits: by default all uncommitted work, new files included.

        Gives a verdict and, for each changed file, its risk, the places to read again, the past fixes that
        the edit touches, and the tests that usually come with it.
        """
        workspace = self._workspace()
        proposal = api.proposal_of(workspace, base, head, staged)
        scopes = _scopes(workspace, path, [base or "HEAD", head or "HEAD"])
        workspace = _for_edited(workspace, (versions.new.path for versions in proposal.versions))
        view = View(top=top, detailed=False)
        return answers.on_change(api.judge_change(workspace, proposal, scopes, view, self._memory))

    def rank(
        self,
        path: Scope = ".",
        by: Literal["file", "function", "folder"] = "file",
        sort: Annotated[Literal["risk", "effort"], Field(description="effort is risk per line")] = "risk",
        top: Top = DEFAULT_TOP,
    ) -> Answer:
        """Find the files, functions or folders most likely to need a bug fix, as they stand now."""
        workspace = _for_edited(self._workspace(), ())
        view = View(sort, top, by=by, detailed=False)
        return self._with_tests(workspace, api.rank_files(workspace, _scopes(workspace, path), view))

    def explain(
        self,
        path: Annotated[Text, Field(description="A file, from the repository's root")],
        function: Annotated[Text | None, Field(description="Such as total, or Basket.total")] = None,
    ) -> Answer:
        """Ask before you edit a file or one of its functions.

        Gives its risk and the reasons, the past bug fixes that an edit must not undo, and the tests to run
        and extend.
        """
        workspace = self._workspace()
        scopes = _scopes(workspace, path)
        if Path(path).is_dir():
            raise SdpError(f"explain takes a file, and {path} is a folder: use rank")
        workspace = _for_edited(workspace, scopes)
        report = api.rank_files(workspace, scopes, View(by="function" if function else "file"))
        if not report.files:
            cause = report.skipped[0].reason if report.skipped else "git does not list it"
            raise SdpError(f"{path} was not judged: {cause}")
        if function:
            report = report._replace(functions=_named(report.functions, function, path))
        return self._with_tests(workspace, report)
