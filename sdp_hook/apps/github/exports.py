"""Whose tickets apply. A pull request must not be able to edit away the fixes that speak against it."""

import os
import shutil
from pathlib import Path

from sdp_hook import git
from sdp_hook.api.checkouts import is_export
from sdp_hook.apps.github.bounds import Bounds
from sdp_hook.errors import SdpError
from sdp_hook.git.fetching import Remote, is_partial
from sdp_hook.settings import Settings


def _tracked(repository: git.Repository, commit: str | None, name: str) -> git.Entry | None:
    entries = git.tree_entries(repository, commit, [name]) if commit else []
    return next((entry for entry in entries if entry.path == name), None)


def _copy(remote: Remote, entry: git.Entry, copy: Path) -> Path:
    """Not through `Blobs`, whose limit is for source files."""
    repository = remote.repository
    if is_partial(repository):
        remote.fetch_blobs([entry])
    copy.parent.mkdir()
    with repository.start("cat-file", "blob", entry.blob) as process, copy.open("wb") as file:
        assert process.stdout
        shutil.copyfileobj(process.stdout, file)
    if process.returncode:
        raise SdpError(
            f"issues: this clone lacks {entry.path}: give actions/checkout no filter or sparse-checkout"
        )
    return copy


def choose_exports(
    remote: Remote, bounds: Bounds, is_proposal: bool, settings: Settings, scratch: Path
) -> tuple[Settings, list[str]]:
    """Settings whose exports are those of the base, copied into `scratch`, and what to tell the reader.

    One that git does not track was put there by a step of the workflow, and is read where it lies.
    """
    repository, exports, notes = remote.repository, [], []
    reviewed = bounds.base if is_proposal and bounds.base else bounds.end
    for number, path in enumerate(settings.issues):
        # Links are not followed, as the change could have made them.
        inside = Path(os.path.normpath(path))
        if not inside.is_relative_to(repository.root):
            exports.append(path)
            continue
        name = inside.relative_to(repository.root).as_posix()
        trusted, before, after = (_tracked(repository, c, name) for c in (reviewed, bounds.start, bounds.end))
        is_edited = reviewed != bounds.end and before != after
        if is_edited:
            notes.append(f"This change edits {name}. It was judged by the tickets of its base.")
        if trusted and trusted.is_file:
            copy = _copy(remote, trusted, scratch / str(number) / inside.name)
            # Or the change that mends a broken export could never pass.
            if not is_edited or is_export(copy):
                exports.append(copy)
        elif is_edited:
            continue
        elif is_proposal and inside.resolve() != inside:
            raise SdpError(f"issues: {name} is behind a link, which a pull request could point anywhere")
        else:
            exports.append(path)
    return settings._replace(issues=tuple(exports)), notes
