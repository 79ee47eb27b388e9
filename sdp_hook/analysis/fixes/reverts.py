"""Finds a change that reverts a fix: it puts back what the fix replaced, or deletes what the fix added.

The models score such a change low, since it adds little. Every commit is checked, so this module only picks
suspects by checksums. `undoing` is imported to settle the few that there are.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from sdp_hook.analysis.contents import Contents
from sdp_hook.analysis.fixes.hunk_digests import Digest, FileWork, checksums, digests_of
from sdp_hook.analysis.run import Scene
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.edits import Edit
from sdp_hook.diff.proposals import Moment
from sdp_hook.git.versions import Versions
from sdp_hook.history.past import Past
from sdp_hook.report import Revert


def digested_fixes(
    past: Past, moment: Moment, paths: Collection[str]
) -> list[tuple[str, FileWork, list[Digest]]]:
    """Each fix to these files, newest first, with its hunks."""
    work = [(path, each) for path in paths for each in past.fixes_to(path, moment)]
    digests = digests_of(past, [each for _, each in work])
    return [(path, each, hunks) for (path, each), hunks in zip(work, digests, strict=True) if hunks]


def _digest(edit: Edit) -> Digest:
    """All the lines that the edit takes away and puts in, whether or not only their layout differs."""
    old, new = (Counter(line.text for line in version.code) for version in (edit.before, edit.after))
    went = [*(old - new), *(line.text for line in (*edit.removed, *edit.moved))]
    came = [*(new - old), *(line.text for line in (*edit.added, *edit.moved))]
    return Digest(*(checksums("\n".join(texts).split("\n")) for texts in (went, came)))


def _may_undo(change: Digest, fix: Sequence[Digest]) -> bool:
    """Half of a hunk is enough, as git and we may cut one edit into different hunks."""
    removed, added = (frozenset().union(*side) for side in zip(*fix, strict=True))
    if removed == added:  # the fix only moved lines, or changed their signs or indentation
        return not change.removed.isdisjoint(change.added)
    # Lines that a fix only indented stand on both sides of its hunk.
    net = ((hunk.removed - hunk.added, hunk.added - hunk.removed) for hunk in fix)
    return any(
        2 * len(came & change.removed) >= len(came) and 2 * len(went & change.added) >= len(went)
        for went, came in net
        if went or came
    )


def reverts_in(
    scene: Scene, contents: Contents, files: Sequence[FileEdit], versions: Sequence[Versions]
) -> dict[str, Revert]:
    """The newest fix that the change reverts in each file."""
    edited = {file.old_path: file for file in files if file.old_path and file.edit.changes_code}
    fixes = digested_fixes(scene.past, scene.moment, edited)
    changes = {path: _digest(edited[path].edit) for path in {path for path, *_ in fixes}}
    suspects = [(edited[path].path, work) for path, work, hunks in fixes if _may_undo(changes[path], hunks)]
    if not suspects:
        return {}
    from sdp_hook.analysis.fixes.undoing import confirmed

    return confirmed(scene, contents, files, versions, suspects)
