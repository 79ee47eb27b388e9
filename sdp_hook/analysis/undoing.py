"""Finds a change that deletes what a fix added, with nothing in its place and the function still there.

The models score such a change low, since it adds nothing. It is the one case in which a hook that may yet
stay silent reads patches, so each check here is cheaper than the next.
"""

from collections import Counter
from collections.abc import Sequence

from sdp_hook.analysis.past_fixes import Citation, cited
from sdp_hook.analysis.run import Scene
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.shortening import says_something, shortened_in, words_in
from sdp_hook.git.patches import commit_patches
from sdp_hook.history.lines import FilePast
from sdp_hook.report import PastFix


def _a_fix_added_such_lines(scene: Scene, file: FileEdit) -> bool:
    history, path = scene.lookup.history, file.old_path or ""
    if history and not history.of(path, path)["fixes"]:
        return False
    units = scene.past.work_on(path, scene.moment)
    fixes = {unit.commits[0]: name for unit, name in units if unit.is_fix}
    parents = {c: scene.past.parent_of(c) for c in fixes}
    patches = commit_patches(scene.run.workspace.require_repository(), parents, {*fixes.values()})
    hunks = (hunk for found in patches.values() for patch in found for hunk in patch.hunks)
    # Without its zero bytes, UTF-16 has the same words.
    added = [words_in(line.replace(b"\0", b"").decode("latin-1") for line in hunk.added) for hunk in hunks]
    lost = [words_in([line.text]) for each in shortened_in(file) for line in each.removed]
    return any(words <= written for words in lost for written in added)


def _undone(file: FileEdit, past: FilePast) -> list[Citation]:
    """The fix must lose most of what it has in the function, and be most of what the function loses."""
    found = []
    for each in shortened_in(file):
        lost = Counter(past.line(line.number).writer for line in each.removed)
        index = each.removed[0].function
        had = Counter(
            past.line(line.number).writer
            for line in file.edit.before.code
            if line.function == index and says_something(line)
        )
        for work in past.recent(lost):
            if work.is_fix and 2 * lost[work.commit] >= max(had[work.commit], lost.total()):
                found.append(Citation(work, "lines", each.after.qualified_name, lost[work.commit]))
    return sorted(found, key=lambda citation: -citation.lines)[:1]


def undone_fixes(scene: Scene, files: Sequence[FileEdit]) -> dict[str, PastFix]:
    suspects = [file for file in files if shortened_in(file) and _a_fix_added_such_lines(scene, file)]
    pasts = scene.pasts(suspects)
    found = {file.path: _undone(file, pasts[file.path]) for file in suspects if file.path in pasts}
    fixes = cited(scene, list(found.values()))
    return {path: own[0] for path, own in zip(found, fixes, strict=True) if own}
