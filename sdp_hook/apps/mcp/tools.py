"""What an agent may ask of one repository. The docstrings and descriptions are what it reads."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated, Literal

from pydantic import Field

from sdp_hook import api, git
from sdp_hook.apps.mcp import answers
from sdp_hook.apps.mcp.answers import Answer
from sdp_hook.apps.mcp.folders import Folder, open_folder
from sdp_hook.errors import SdpError
from sdp_hook.formats import DEFAULT_TOP
from sdp_hook.formats.style import clipped
from sdp_hook.formats.suspects import document
from sdp_hook.report import Report, ScoredFunction, View
from sdp_hook.suspects_report import DEFAULT_SUSPECTS

MAX_TOP = 100
MAX_FOLDERS = 20
ELSEWHERE = "Nothing has changed in this folder. If you work in one of other_folders, pass it as folder."
Text = Annotated[str, Field(max_length=4_096, pattern=r"^[^\x00]*$")]
Top = Annotated[int, Field(ge=1, le=MAX_TOP, description="How many to describe")]
Scope = Annotated[Text, Field(description="A file or folder, from the repository's root")]
Worktree = Annotated[Text, Field(description="The linked git worktree that you work in, if any")]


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


def _located(opened: Folder, answer: Answer) -> Answer:
    others = {"other_folders": list(map(str, opened.others[:MAX_FOLDERS]))} if opened.others else {}
    return {"folder": str(opened.workspace.root), **answer, **others}


class Tools:
    """Each call reads the settings, the index and the work tree afresh."""

    def __init__(self, repository: git.Repository) -> None:
        self._repository, self._memory = repository, api.Memory()

    def _with_tests(self, opened: Folder, report: Report) -> Answer:
        paths = [finding.path for finding, _ in report.shown]
        tests = api.usual_tests(opened.workspace, paths, self._memory) if paths else {}
        return _located(opened, answers.on_scan(report, tests))

    def judge_change(
        self,
        base: Annotated[
            Text | None, Field(description="Judge all since the merge base with this ref")
        ] = None,
        head: Annotated[Text | None, Field(description="With base: end here, not at the work tree")] = None,
        staged: Annotated[bool, Field(description="Judge only what is staged")] = False,
        path: Scope = ".",
        top: Top = DEFAULT_TOP,
        folder: Worktree = ".",
    ) -> Answer:
        """Check edits: by default all uncommitted work, new files included.

        Gives a verdict, the tests to run first, and any test of a past fix that the change deletes or skips.
        For each changed file: its risk, the places to read again, and the past fixes that the edit rewrites
        or reverts, with their own tests.
        """
        opened = open_folder(self._repository, folder, path)
        workspace = opened.workspace
        proposal = api.proposal_of(workspace, base, head, staged)
        scopes = api.scopes_of(workspace, [opened.path], [base or "HEAD", head or "HEAD"])
        view = View(top=top, detailed=False)
        answer = answers.on_change(api.judge_change(workspace, proposal, scopes, view, self._memory))
        changed = {workspace.root / versions.new.path for versions in proposal.versions}
        if opened.others and changed.issubset(opened.others):  # git lists a worktree inside this one as new
            answer |= {"summary": ELSEWHERE, "verdict": None}
        return _located(opened, answer)

    def rank(
        self,
        path: Scope = ".",
        by: Literal["file", "function", "folder"] = "file",
        sort: Annotated[Literal["risk", "effort"], Field(description="effort is risk per line")] = "risk",
        top: Top = DEFAULT_TOP,
        folder: Worktree = ".",
    ) -> Answer:
        """Find the files, functions or folders most likely to need a bug fix, as they stand now."""
        opened = open_folder(self._repository, folder, path)
        workspace = opened.workspace
        view = View(sort, top, by=by, detailed=False)
        return self._with_tests(
            opened, api.rank_files(workspace, api.scopes_of(workspace, [opened.path]), view)
        )

    def explain(
        self,
        path: Annotated[Text, Field(description="A file, from the repository's root")],
        function: Annotated[Text | None, Field(description="Such as total, or Basket.total")] = None,
        folder: Worktree = ".",
    ) -> Answer:
        """Ask before you edit a file or one of its functions.

        Gives its risk and the reasons, the past bug fixes that an edit must not undo, and the tests to run
        and extend.
        """
        opened = open_folder(self._repository, folder, path)
        workspace = opened.workspace
        scopes = api.scopes_of(workspace, [opened.path])
        if opened.path.is_dir():
            raise SdpError(f"explain takes a file, and {path} is a folder: use rank")
        report = api.rank_files(workspace, scopes, View(by="function" if function else "file"))
        if not report.files:
            cause = report.skipped[0].reason if report.skipped else "git does not list it"
            raise SdpError(f"{path} was not judged: {cause}")
        if function:
            report = report._replace(functions=_named(report.functions, function, path))
        return self._with_tests(opened, report)

    def suspects(
        self,
        trace: Annotated[str, Field(description="A stack trace, a failing test's output or a bug report")],
        base: Annotated[Text | None, Field(description="The last good version (default: a year ago)")] = None,
        head: Annotated[Text | None, Field(description="The version that failed (default: HEAD)")] = None,
        top: Top = DEFAULT_SUSPECTS,
        folder: Worktree = ".",
    ) -> Answer:
        """Find the commits most likely to have caused a failure, each with evidence that can be checked."""
        opened = open_folder(self._repository, folder, ".")
        return _located(opened, document(api.find_suspects(opened.workspace, trace, base, head, top)))
