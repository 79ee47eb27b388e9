"""Features of one file's part in a change."""

from sdp_hook.changes import Change


def change_features(change: Change) -> list[dict[str, float]]:
    return [
        {"added": len(f.edit.added), "removed": len(f.edit.removed), "hunks": len(f.edit.hunks)}
        | f.edit.after.metrics.with_derived()
        for f in change.files
    ]
