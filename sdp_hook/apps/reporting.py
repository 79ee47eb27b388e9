"""`sdp-scan` when it is no hook: one report, or one for each commit, in any format."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from sdp_hook import api, formats
from sdp_hook.api import probes
from sdp_hook.api.gates import doubt_about
from sdp_hook.apps.arguments import is_change, options_of, parse
from sdp_hook.apps.output import check_output, write_report
from sdp_hook.errors import SdpError
from sdp_hook.formats.context import Context
from sdp_hook.formats.probes import notes as probe_notes
from sdp_hook.formats.sentences import gate_lines
from sdp_hook.report import Report, View
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.exits import GATE_TRIPPED
from sdp_hook.support.terminal import note, standard_output, wants_colour

# The other formats have no place for who wrote what.
TELLING_OF_COMMITS = ("text", "markdown", "json", "html")


def _view(arguments: Namespace) -> View:
    view = View() if arguments.explain else formats.VIEWS[arguments.format]
    if arguments.commits is not None and arguments.format == "text":
        view = view._replace(lowest="high")
    if arguments.format == "markdown" and (arguments.by != "file" or arguments.compare is not None):
        view = view._replace(top=formats.DEFAULT_MARKDOWN_TOP)
    return view._replace(sort=arguments.sort, top=arguments.top or view.top, by=arguments.by)


def _scanned(workspace: Workspace, paths: Sequence[Path], arguments: Namespace, view: View) -> Report:
    ref = arguments.compare
    # A page shows the files behind each of its top folders or movements, so it needs all of them explained.
    needs_all = arguments.format == "html" and (view.by == "folder" or ref is not None)
    asked = view._replace(top=None) if needs_all else view
    if ref is None:
        report = api.rank_files(workspace, api.scopes_of(workspace, paths), asked)
    else:
        report = api.compare(workspace, api.scopes_of(workspace, paths, [ref]), asked, ref)
    return report._replace(view=view)


def _without_reports(workspace: Workspace, proposal: api.Proposal, arguments: Namespace) -> api.Proposal:
    """A report that this run reads or writes may be new in the work tree, but is no change to review."""
    reports = [*workspace.settings.coverage, arguments.output or Path("/dev/stdout")]
    ours = set(map(os.path.realpath, reports))
    kept = [v for v in proposal.versions if v.old.has_blob or str(workspace.root / v.new.path) not in ours]
    return proposal._replace(versions=kept)


def _reports(workspace: Workspace, paths: Sequence[Path], arguments: Namespace) -> Iterable[Report]:
    view = _view(arguments)
    if view.sort == "untested" and not workspace.settings.coverage:
        raise SdpError("--sort untested needs --coverage")
    request = probes.request_of(arguments.probe, arguments.budget, in_place=arguments.in_place, say=note)
    if not is_change(arguments):
        report = _scanned(workspace, paths or [Path()], arguments, view)
        if request:
            scopes = api.scopes_of(workspace, paths or [Path()])
            report = probes.with_probe(report, workspace, scopes, None, request)
        return [report]
    revisions = ("HEAD", arguments.base, arguments.head, *(arguments.commits or "").split(".."))
    scopes = api.scopes_of(workspace, paths, list(filter(None, revisions)))
    if arguments.commits is not None:
        # Reports that appear on the terminal one by one are progress enough.
        is_quiet = bool(arguments.output or arguments.top) or not sys.stdout.isatty()
        return api.judge_commits(workspace, arguments.commits, scopes, view, shows_progress=is_quiet)
    proposal = api.proposal_of(workspace, arguments.base, arguments.head, arguments.staged)
    proposal = _without_reports(workspace, proposal, arguments)
    report = api.judge_change(workspace, proposal, scopes, view)
    tells_of_commits = arguments.format in TELLING_OF_COMMITS and not arguments.explain
    if view.by == "function" or (arguments.base and tells_of_commits):
        report = api.with_commits(workspace, proposal, scopes, report, arguments.head or "HEAD")
    return [probes.with_probe(report, workspace, scopes, proposal, request)]


def _notes(report: Report, arguments: Namespace, gate: str) -> list[str]:
    lists_skipped = arguments.format in ("text", "json")
    skipped = report.skipped if arguments.verbose else () if lists_skipped else report.unread
    on_probe = probe_notes(report.probe) if report.probe and arguments.format != "text" else ()
    return [*report.notes, *(item.message for item in skipped), *on_probe, *gate_lines(report, gate)]


def _rendered(workspace: Workspace, reports: Iterable[Report], arguments: Namespace) -> Iterable[str]:
    colour, gate = arguments.output is None and wants_colour(), workspace.settings.fail_on
    context = Context(colour=colour, gate=gate, from_here=lambda path: api.from_here(workspace, path))
    if arguments.commits is not None:
        return formats.render_series(arguments.format, reports, context._replace(top=arguments.top))
    (report,) = reports
    if arguments.explain and not report.files:
        cause = report.skipped[0].reason if report.skipped else "not part of this change"
        raise SdpError(f"{arguments.explain} was not judged: {cause}")
    name = "explanation" if arguments.explain and arguments.format == "text" else arguments.format
    return [formats.render(name, report, context)]


def _write(parts: Iterable[str], arguments: Namespace) -> None:
    if arguments.output:
        write_report(arguments.output, parts)
        return
    write = standard_output(for_people=arguments.format == "text")
    for part in parts:
        write(part)


def run(argv: Sequence[str]) -> int:
    arguments = parse(argv)
    paths = [arguments.explain] if arguments.explain else arguments.paths
    workspace = api.open_workspace(paths, options_of(arguments))
    if arguments.output:
        check_output(arguments.output, arguments.format)
    if arguments.suspects is not None:
        from sdp_hook.apps import suspects

        _write([suspects.rendered(workspace, arguments)], arguments)
        return 0
    if arguments.fixes:
        from sdp_hook.apps import fixes

        _write([fixes.rendered(workspace, arguments)], arguments)
        return 0
    gate, tripped = workspace.settings.fail_on, False
    doubts: list[str | None] = []
    noted: set[str] = set()

    def watched(report: Report) -> Report:
        nonlocal tripped
        tripped |= report.reaches(gate)
        doubts.append(doubt_about(report, gate))
        for message in _notes(report, arguments, gate):
            if message not in noted:
                noted.add(message)
                note(message)
        return report

    parts = _rendered(workspace, map(watched, _reports(workspace, paths, arguments)), arguments)
    _write(parts, arguments)
    for doubt in filter(None, doubts):
        raise SdpError(doubt)
    return GATE_TRIPPED if tripped else 0
