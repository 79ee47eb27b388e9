"""`sdp-scan --suspects`: from a trace to the commits most likely to have caused it."""

import sys
from argparse import Namespace
from pathlib import Path

from sdp_hook import api
from sdp_hook.errors import SdpError
from sdp_hook.formats.suspects import render
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.terminal import note
from sdp_hook.suspects_report import DEFAULT_SUSPECTS


def _read_trace(name: str) -> bytes:
    """The file may be a pipe, as `<(make test)` gives."""
    if name == "-":
        return api.read_trace(sys.stdin.buffer)
    try:
        with Path(name).open("rb") as stream:
            return api.read_trace(stream)
    except OSError as error:
        raise SdpError(f"--suspects cannot read {name}: {error.strerror}") from error


def rendered(workspace: Workspace, arguments: Namespace) -> str:
    trace, top = _read_trace(arguments.suspects), arguments.top or DEFAULT_SUSPECTS
    report = api.find_suspects(workspace, trace, arguments.base, arguments.head, top)
    for message in report.notes:
        note(message)
    return render(arguments.format, report)
