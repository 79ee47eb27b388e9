"""`sdp-scan --fixes`: the commits that we take for fixes, and why."""

from argparse import Namespace

from sdp_hook import api
from sdp_hook.formats import VIEWS
from sdp_hook.formats.fixes import counts, render
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.terminal import note


def rendered(workspace: Workspace, arguments: Namespace) -> str:
    workspace.require_repository()
    scopes = api.scopes_of(workspace, arguments.paths, ["HEAD"])
    report = api.list_fixes(workspace, scopes, arguments.top or VIEWS[arguments.format].top)
    # A spreadsheet would take the counts for rows.
    for message in (*report.notes, *(counts(report) if arguments.format == "csv" else ())):
        note(message)
    return render(arguments.format, report)
