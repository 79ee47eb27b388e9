"""Whose settings apply. A pull request must not be able to lower its own gate or exclude its own files."""

from contextlib import suppress

from sdp_hook import git
from sdp_hook.apps.github.bounds import Bounds
from sdp_hook.errors import SdpError
from sdp_hook.settings import Settings
from sdp_hook.sources.settings_files import SETTINGS_FILES, SettingsTable, find_table, settings_from

NOT_YET = "This change edits the settings of sdp-hook. It was judged by those of its base."


def _table_at(repository: git.Repository, commit: str) -> SettingsTable:
    entries = git.tree_entries(repository, commit, SETTINGS_FILES)
    names = {repository.root / entry.path: entry.blob for entry in entries if entry.is_file}
    with git.open_blobs(repository) as blobs:
        return find_table(repository.root, lambda path: blobs.read(names[path]) if path in names else None)


def _edits_settings(repository: git.Repository, start: str, end: str) -> bool:
    after = _table_at(repository, end).values
    with suppress(SdpError):
        return _table_at(repository, start).values != after
    return True


def choose_settings(
    repository: git.Repository, bounds: Bounds, is_proposal: bool
) -> tuple[Settings, list[str]]:
    """The settings, and what the reader should be told about them."""
    if not (is_proposal and bounds.base and bounds.start):
        return settings_from(_table_at(repository, bounds.end)), []
    if not _edits_settings(repository, bounds.start, bounds.end):
        return settings_from(_table_at(repository, bounds.base)), []
    proposed = settings_from(_table_at(repository, bounds.end))  # a mistake is better found before the merge
    try:
        return settings_from(_table_at(repository, bounds.base)), [NOT_YET]
    except SdpError as error:
        # Or the change that mends them could never pass.
        return proposed, [f"Used this change's own settings, as those of its base are invalid ({error})."]
