"""The one way in. It settles options over settings, chooses the models, and starts the analysis.

Importing this loads no reader and no model. Those come in `_run`, once there is something to judge.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from sdp_hook import git
from sdp_hook.api.gates import reaching_gate, require_coverage, require_judged
from sdp_hook.diff import proposals
from sdp_hook.diff.proposals import Proposal as Proposal
from sdp_hook.errors import SdpError
from sdp_hook.git.commits import head_and_time
from sdp_hook.report import EVERYTHING, Report, Tests, View, is_within
from sdp_hook.settings import Settings
from sdp_hook.sources.scopes import scopes_of as scopes_of
from sdp_hook.sources.settings_files import find_table, gate_of, load_settings, passed_over
from sdp_hook.sources.workspace import Workspace, default_jobs, find_workspace
from sdp_hook.support.terminal import with_progress

if TYPE_CHECKING:
    from sdp_hook.analysis.run import Run
    from sdp_hook.fixes_report import FixesReport
    from sdp_hook.history.past import Past
    from sdp_hook.model.choice import Models
    from sdp_hook.sources.coverage.values import ByFile
    from sdp_hook.suspects_report import SuspectsReport

PathLike = str | os.PathLike[str]


class Options(NamedTuple):
    """What a caller asks for. None leaves the choice to the settings."""

    fail_on: str | None = None
    untested_from: str | None = None
    model: Path | None = None
    use_history: bool = True
    use_cache: bool = True
    jobs: int = default_jobs()
    coverage: tuple[Path, ...] | None = None
    measured_at: str | None = None  # the commit that the reports measured, if not the work tree


class Memory:
    """The branch's past, kept between one process's runs until anything that it rests on differs."""

    def __init__(self) -> None:
        self._kept: tuple[object, Past] | None = None

    def past(self, workspace: Workspace, moment: proposals.Moment) -> "Past":
        from sdp_hook.history.past import Past

        exports = [path.stat().st_mtime_ns for path in workspace.settings.issues if path.exists()]
        rests_on = (workspace, moment, exports, git.shallow_commits(workspace.require_repository()))
        # A partial clone may since have fetched what it lacked.
        if self._kept is None or self._kept[0] != rests_on or self._kept[1].is_partial:
            self._kept = rests_on, Past(workspace, moment.base, moment.now)
        return self._kept[1]


def configured(workspace: Workspace, settings: Settings, options: Options) -> Workspace:
    """Options win over settings."""
    settings = settings._replace(
        fail_on=options.fail_on or settings.fail_on,
        untested_from=options.untested_from or settings.untested_from,
        model=options.model or settings.model,
        coverage=settings.coverage if options.coverage is None else options.coverage,
    )
    if options.fail_on:  # a gate in the settings is checked only for a change, and not in a hook
        require_coverage(settings)
    return workspace._replace(
        settings=settings,
        use_cache=options.use_cache,
        jobs=options.jobs,
        use_history=options.use_history,
        measured_at=options.measured_at,
    )


def open_workspace(paths: Sequence[Path], options: Options) -> Workspace:
    workspace = find_workspace(paths)
    workspace = workspace._replace(notes=tuple(passed_over(workspace.root, [Path(), *paths])))
    return configured(workspace, load_settings(workspace.root), options)


def gate_in_settings(folder: Path) -> str:
    """Read on its own, so that a mistake in another setting does not open the gate."""
    return gate_of(find_table(find_workspace([folder]).root))


def from_here(workspace: Workspace, path: str) -> str:
    """A report's path as seen from the current folder, which is how it already is outside git."""
    return workspace._replace(repository=None).shown(path) if workspace.repository else path


def _coverage(workspace: Workspace) -> "ByFile":
    if not workspace.settings.coverage:
        return {}
    from sdp_hook.sources.coverage import read_coverage
    from sdp_hook.sources.listing import list_sources

    paths, absent = list_sources(workspace, EVERYTHING)
    return read_coverage(
        workspace.settings.coverage, workspace.root, [*paths, *(item.path for item in absent)]
    )


def without_missing_reports(workspace: Workspace) -> Workspace:
    """For a hook or an agent, which may well run before the tests have. A note names each that is missing."""
    if all(report.exists() for report in workspace.settings.coverage):
        return workspace
    from sdp_hook.sources.coverage import find_reports

    found, missing = find_reports(workspace.settings.coverage)
    notes = (f"Left out {report.name}: there is no such coverage report." for report in missing)
    return workspace.with_coverage(tuple(found))._replace(notes=(*workspace.notes, *notes))


def models_of(workspace: Workspace) -> "Models":
    from sdp_hook.model.choice import models_in

    return models_in(workspace.settings.model)._replace(thresholds=workspace.settings.thresholds)


def _run(workspace: Workspace, scopes: frozenset[str], view: View) -> "Run":
    from sdp_hook.analysis.run import Run

    models = models_of(workspace)
    coverage = cache(partial(_coverage, workspace))
    if not view.is_hook:  # a hook reads them only if it has something to say
        coverage()
    return Run(workspace, models, scopes, reaching_gate(view, workspace.settings), coverage)


def _noted(workspace: Workspace, report: Report) -> Report:
    return report._replace(notes=[*workspace.notes, *report.notes])


def rank_files(workspace: Workspace, scopes: frozenset[str], view: View, commit: str | None = None) -> Report:
    """Files as they stand in the work tree, or in a commit."""
    from sdp_hook.analysis.scanning.scan import scan_commit, scan_work_tree

    run = _run(workspace, scopes, view)
    found = scan_commit(run, commit) if commit else scan_work_tree(run)
    return _noted(workspace, found.report)


def compare(workspace: Workspace, scopes: frozenset[str], view: View, ref: str) -> Report:
    """The work tree as it stands, with what rose and fell since a commit."""
    from sdp_hook.analysis.comparing import movements

    return _noted(workspace, movements.compare(_run(workspace, scopes, view), ref))


def usual_tests(workspace: Workspace, paths: Sequence[str], memory: Memory) -> Mapping[str, Tests]:
    """For files as they stand in the work tree."""
    from sdp_hook.analysis.testing import pairing

    head, now = head_and_time(workspace.require_repository())
    moment = proposals.Moment(head, None, now)
    return pairing.usual_tests(workspace, memory.past(workspace, moment), moment, paths)


def proposal_of(
    workspace: Workspace, base: str | None = None, head: str | None = None, staged: bool = False
) -> Proposal:
    """What is staged, all since `base`, or else all uncommitted work."""
    for name, revision in {"base": base, "head": head}.items():
        if revision == "":  # as a variable that was never set gives
            raise SdpError(f"{name} is empty: name a commit, or leave it out")
    if staged and (base or head):
        raise SdpError("staged takes neither base nor head")
    if head and not base:
        raise SdpError("head needs base")
    repository = workspace.require_repository()
    if staged:
        return proposals.staged(repository)
    return proposals.branch(repository, base, head) if base else proposals.uncommitted(repository)


def proposal_between(workspace: Workspace, start: str | None, end: str) -> Proposal:
    """From one commit to another, with no search for a merge base. With no start, `end` is a first commit."""
    return proposals.between(workspace.require_repository(), start, end)


def proposal_pushed(workspace: Workspace, tip: str, remote_tip: str | None) -> Proposal:
    """The commits of a pushed ref that no remote has yet."""
    return proposals.pushed(workspace.require_repository(), tip, remote_tip)


def _without_source(workspace: Workspace, proposal: Proposal, scopes: frozenset[str], view: View) -> Report:
    report = Report("change", proposal.moment.commit, "none", [], [], view=view)
    if view.is_hook:  # which has nothing to say, and needs no verdict
        return report
    from sdp_hook.analysis.judging.verdict import without_source

    _coverage(workspace)  # a broken report is a fault whatever the change
    versions = [each for each in proposal.versions if is_within(each.new.path, scopes)]
    return report._replace(verdict=without_source(workspace, versions, report))


def judge_change(
    workspace: Workspace,
    proposal: Proposal,
    scopes: frozenset[str],
    view: View,
    memory: Memory | None = None,
) -> Report:
    if not view.is_hook:
        require_coverage(workspace.settings)
    # A merge's resolution can drop a fix without writing anything of its own.
    if not (proposal.touches_source or git.commits_being_merged(workspace.require_repository())):
        return _noted(workspace, _without_source(workspace, proposal, scopes, view))
    from sdp_hook.analysis.judging.ahead import measuring_ahead

    with measuring_ahead(workspace, proposal.versions) as wait:
        from sdp_hook.analysis.judging.changes import judge_proposal

        past = memory.past(workspace, proposal.moment) if memory else None
        return _noted(workspace, judge_proposal(_run(workspace, scopes, view), proposal, past, wait))


def with_commits(
    workspace: Workspace,
    proposal: Proposal,
    scopes: frozenset[str],
    report: Report,
    head: str = "HEAD",
    *,
    is_under_review: bool = False,
) -> Report:
    """A change's report, with what its commits up to `head` say, and its functions if the view ranks those.

    This is a step of its own, so that hooks, agents and probes do not pay for it. In a pull request that
    `is_under_review`, the author may reword the tests of its own fixes.
    """
    from sdp_hook.analysis.releases.whole import completed

    tip = git.find_commit(workspace.require_repository(), head)
    return completed(
        _run(workspace, scopes, report.view), proposal, report, tip, is_under_review=is_under_review
    )


def judge_commits(
    workspace: Workspace, span: str, scopes: frozenset[str], view: View, *, shows_progress: bool = False
) -> Iterator[Report]:
    """Each first-parent commit of `A..B`, oldest first."""
    from sdp_hook.analysis.judging.changes import judge_each

    require_coverage(workspace.settings)
    commits = proposals.commits_in(workspace.require_repository(), span)
    reports = (_noted(workspace, report) for report in judge_each(_run(workspace, scopes, view), commits))
    return with_progress(reports, len(commits), "Judging commit") if shows_progress else reports


def list_fixes(workspace: Workspace, scopes: frozenset[str], top: int | None) -> "FixesReport":
    """Those up to HEAD that edited a file within the scopes, newest first."""
    from sdp_hook.analysis.listed_fixes import listed_fixes

    report = listed_fixes(workspace, scopes, top)
    return report._replace(notes=[*workspace.notes, *report.notes])


def read_trace(stream: BinaryIO) -> bytes:
    """No more than it takes to see that a trace is past the limit."""
    from sdp_hook.analysis.suspects.traces import MAX_TRACE_BYTES

    return stream.read(MAX_TRACE_BYTES + 1)


def find_suspects(
    workspace: Workspace, trace: bytes | str, base: str | None, head: str | None, top: int
) -> "SuspectsReport":
    """Among the commits since `base`, or else those of the last year."""
    from sdp_hook.analysis.suspects import ranking

    report = ranking.find_suspects(workspace, trace, base, head, top)
    return report._replace(notes=[*workspace.notes, *report.notes])


def _opened(path: PathLike, model: PathLike | None) -> Workspace:
    # Starting processes is for a program to decide: on Windows and macOS they would import it again.
    return open_workspace([Path(path)], Options(model=Path(model) if model else None, jobs=1))


def scan(
    path: PathLike = ".",
    *,
    model: PathLike | None = None,
    probe: str | None = None,
    budget: float | None = None,
    in_place: bool = False,
) -> Report:
    """Rank the files at or below a path, as they stand. `probe` is a shell command that runs the tests."""
    from sdp_hook.api import probes

    request = probes.request_of(probe, budget, in_place=in_place)
    workspace = _opened(path, model)
    scopes = scopes_of(workspace, [Path(path)])
    report = rank_files(workspace, scopes, View())
    require_judged(report, workspace.settings.fail_on)
    return probes.with_probe(report, workspace, scopes, None, request)


def judge(
    path: PathLike = ".",
    *,
    base: str | None = None,
    head: str | None = None,
    staged: bool = False,
    model: PathLike | None = None,
    probe: str | None = None,
    budget: float | None = None,
    in_place: bool = False,
) -> Report:
    """Judge a change at or below a path: what is staged, all since `base`, or else all uncommitted work."""
    from sdp_hook.api import probes

    request = probes.request_of(probe, budget, in_place=in_place)
    workspace = _opened(path, model)
    proposal = proposal_of(workspace, base, head, staged)
    scopes = scopes_of(workspace, [Path(path)], [base or "HEAD", head or "HEAD"])
    report = judge_change(workspace, proposal, scopes, View())
    require_judged(report, workspace.settings.fail_on)
    if base:
        report = with_commits(workspace, proposal, scopes, report, head or "HEAD")
    return probes.with_probe(report, workspace, scopes, proposal, request)


def suspects(
    trace: str | bytes,
    path: PathLike = ".",
    *,
    base: str | None = None,
    head: str | None = None,
    top: int | None = None,
) -> "SuspectsReport":
    """Rank the commits most likely to have caused a failure, given the text of its trace, log or report."""
    from sdp_hook.suspects_report import DEFAULT_SUSPECTS

    if top is not None and top < 1:
        raise SdpError(f"top must be a whole number from 1 up, not {top!r}")
    return find_suspects(_opened(path, None), trace, base, head, top or DEFAULT_SUSPECTS)
