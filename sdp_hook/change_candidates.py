"""Readies each file of a change for scoring."""

from sdp_hook.changes import Change, FileEdit
from sdp_hook.features.change import change_features
from sdp_hook.features.history import History
from sdp_hook.places import place_in_change
from sdp_hook.report import ChangeFacts
from sdp_hook.scoring import Candidate


def _candidate(file: FileEdit, features: dict[str, float], history: History | None) -> Candidate:
    edit = file.edit
    features |= history.of(file.path, file.old_path) if history else {}
    return Candidate(
        file.path,
        edit.after,
        # A change to no code lands on nothing: neither the file's size nor its past may count against it.
        features if edit.hunks else dict.fromkeys(features, 0.0),
        lambda _: place_in_change(edit, is_new=file.old_path is None),
        ChangeFacts(file.old_path, edit.before.metrics, len(edit.added), len(edit.removed)),
    )


def change_candidates(change: Change, history: History | None) -> list[Candidate]:
    rows = change_features(change)
    return [_candidate(file, features, history) for file, features in zip(change.files, rows, strict=True)]
