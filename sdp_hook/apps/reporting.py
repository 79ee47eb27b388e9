"""`sdp-scan` when it is no hook: one report, or one for each commit, in any format."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from sdp_hook import api, formats
from sdp_hook.apps.arguments import is_change, options_of, parse
from sdp_hook.apps.overwriting import check_output
from sdp_hook.errors import SdpError
from sdp_hook.formats.context import Context
from sdp_hook.formats.sentences import gate_lines
from sdp_hook.report import Report, View
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.exits import GATE_TRIPPED
from sdp_hook.support.terminal import note, open_output, wants_colour


def _view(arguments: Namespace, gate: str) -> View:
    view = View() if arguments.explain else formats.VIEWS[arguments.format]
    if arguments.commits is not None and arguments.format == "text":
        view = view._replace(lowest="elevated" if gate == "elevated" else "high")
    if arguments.format == "markdown" and (arguments.by != "file" or arguments.compare is not None):
        view = view._replace(top=formats.DEFAULT_MARKDOWN_TOP)
    return view._replace(sort=arguments.sort, top=arguments.top or view.top, by=arguments.by)


def _reports(workspace: Workspace, paths: Sequence[Path], arguments: Namespace) -> Iterable[Report]:
    view = _view(arguments, workspace.settings.fail_on)
    if view.sort == "untested" and not workspace.settings.coverage:
        raise SdpError("--sort untested needs --coverage")
    if arguments.compare is not None:
        scopes = api.scopes_of(workspace, paths or [Path()], [arguments.compare])
        return [api.compare(workspace, scopes, view, arguments.compare)]
    if not is_change(arguments):
        return [api.rank_files(workspace, api.scopes_of(workspace, paths or [Path()]), view)]
    revisions = ("HEAD", arguments.base, arguments.head, *(arguments.commits or "").split(".."))
    scopes = api.scopes_of(workspace, paths, list(filter(None, revisions)))
    if arguments.commits is not None:
        return api.judge_commits(workspace, arguments.commits, scopes, view)
    proposal = api.proposal_of(workspace, arguments.base, arguments.head, arguments.staged)
    return [api.judge_change(workspace, proposal, scopes, view)]


def _notes(report: Report, arguments: Namespace, gate: str) -> list[str]:
    lists_skipped = arguments.format in ("text", "json")
    skipped = report.skipped if arguments.verbose else () if lists_skipped else report.unread
    return [*report.notes, *(item.message for item in skipped), *gate_lines(report, gate)]


def _rendered(workspace: Workspace, reports: Iterable[Report], arguments: Namespace) -> Iterable[str]:
    colour, gate = arguments.output is None and wants_colour(), workspace.settings.fail_on
    context = Context(colour=colour, gate=gate, from_here=lambda path: api.from_here(workspace, path))
    if arguments.commits is not None:
        return formats.render_series(arguments.format, reports, context)
    (report,) = reports
    if arguments.explain and not report.files:
        cause = report.skipped[0].reason if report.skipped else "not part of this change"
        raise SdpError(f"{arguments.explain} was not judged: {cause}")
    name = "explanation" if arguments.explain and arguments.format == "text" else arguments.format
    return [formats.render(name, report, context)]


def run(argv: Sequence[str]) -> int:
    arguments = parse(argv)
    paths = [arguments.explain] if arguments.explain else arguments.paths
    workspace = api.open_workspace(paths, options_of(arguments))
    if arguments.output:
        check_output(workspace, arguments.output, arguments.format, paths)
    gate, tripped = workspace.settings.fail_on, False
    incomplete: list[Report] = []
    noted: set[str] = set()

    def watched(report: Report) -> Report:
        nonlocal tripped
        tripped |= report.reaches(gate)
        if not incomplete and any(item.machine_failed for item in report.skipped):
            incomplete.append(report)
        for message in _notes(report, arguments, gate):
            if message not in noted:
                noted.add(message)
                note(message)
        return report

    with open_output(arguments.output, for_people=arguments.format == "text") as write:
        for text in _rendered(workspace, map(watched, _reports(workspace, paths, arguments)), arguments):
            write(text)
    for report in incomplete:
        api.require_judged(report, gate)
    return GATE_TRIPPED if tripped else 0
