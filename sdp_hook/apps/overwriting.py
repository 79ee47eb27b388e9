"""Keeps `--output` off the user's own files: `sdp-scan --output a.py b.py` is an easy slip."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.sources.scripts import file_language
from sdp_hook.sources.settings_files import SETTINGS_FILES
from sdp_hook.sources.workspace import Workspace

# A team may commit its report, under a name that fits the format.
REPORT_SUFFIXES = {
    "json": ".json .jsonl .ndjson",
    "gitlab": ".json",
    "sarif": ".sarif .json",
    "csv": ".csv",
    "html": ".html .htm",
    "markdown": ".md .markdown",
}
TEXT_SUFFIXES = ".txt .log .out"
MODEL_FILES = ("card.json", "forest-*.bin", "*/card.json", "*/forest-*.bin")


def _is_among(file: Path, paths: Iterable[Path]) -> bool:
    """Not by name, since a file system may ignore letter case."""
    return any(path.is_file() and file.samefile(path) for path in paths)


def _objection(workspace: Workspace, file: Path, format_name: str, scanned: Sequence[Path]) -> str | None:
    repository = workspace.repository
    if file_language(file.parent, file.name):
        return "a source file"
    settings = workspace.settings
    inputs = [*scanned, *settings.coverage, *(workspace.root / name for name in SETTINGS_FILES)]
    if settings.model:
        inputs += (path for pattern in MODEL_FILES for path in settings.model.glob(pattern))
    if _is_among(file, inputs):
        return "a file that this run reads"
    if file.suffix.lower() in REPORT_SUFFIXES.get(format_name, TEXT_SUFFIXES).split() or not repository:
        return None
    if file.is_relative_to(repository.common_dir) or file == repository.root / ".git":
        return "one of git's own files"
    if _is_among(file, (repository.root / entry.path for entry in git.index_entries(repository))):
        return f"a tracked file that is not named like a {format_name} report"
    return None


def check_output(workspace: Workspace, output: Path, format_name: str, scanned: Sequence[Path]) -> None:
    if output.is_file() and (objection := _objection(workspace, output.resolve(), format_name, scanned)):
        raise SdpError(f"--output would replace {output}, {objection}: give the report another name")
