"""The `sdp-mcp` command. It imports the SDK only once it knows that it can serve."""

import argparse
import gc
import os
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from sdp_hook import __version__
from sdp_hook.errors import SdpError
from sdp_hook.sources.workspace import find_workspace
from sdp_hook.support.exits import exit_status


def _has_sdk() -> bool:
    """Version 1 has the same name and another interface."""
    return any(sdk.version.startswith("2.") for sdk in metadata.distributions(name="mcp"))


def run(argv: Sequence[str] | None) -> int:
    description = "Answer a coding agent by the Model Context Protocol, over standard input and output."
    parser = argparse.ArgumentParser(prog="sdp-mcp", description=description)
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(os.environ.get("CLAUDE_PROJECT_DIR", "")),
        help="in the repository (default: CLAUDE_PROJECT_DIR, else the current folder)",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    folder = parser.parse_args(argv).folder
    if not _has_sdk():
        raise SdpError('this needs the mcp extra: run pip install ".[mcp]" in a clone of sdp-hook')
    if not folder.is_dir():
        raise SdpError(f"no such folder: {folder}")
    workspace = find_workspace([folder])
    if workspace.repository is None:
        raise SdpError(f"cannot serve {folder.resolve()}: {workspace.why_no_repository}. Name a repository")

    from sdp_hook.apps.mcp.server import Server

    server = Server(workspace.repository)
    gc.freeze()  # or every collection would walk the whole SDK
    server.run("stdio")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    return exit_status("sdp-mcp", lambda: run(argv))
