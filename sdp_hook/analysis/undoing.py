"""Finds a change that deletes what a fix added, with nothing in its place and the function still there.

The models score such a change low, since it adds nothing. It is the one case in which a hook that may yet
stay silent reads patches, so each check here is cheaper than the next.
"""

from collections import Counter
from collections.abc import Sequence

from sdp_hook.analysis.past_fixes import Citation, cited
from sdp_hook.analysis.run import Scene
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.shortening import only_shortened, says_something
from sdp_hook.diff.touched import Touched
from sdp_hook.git.patches import commit_patches
from sdp_hook.history.lines import FilePast
from sdp_hook.metrics.values import TOKEN_SEPARATOR
from sdp_hook.report import PastFix


def _a_fix_added_such_lines(scene: Scene, path: str, shortened: Sequence[Touched]) -> bool:
    history = scene.lookup.history
    if history and not history.of(path, path)["fixes"]:
        return False
    units = scene.tracer.units(path, scene.moment.base, scene.moment.now)
    fixes = {unit.commits[0]: name for unit, name in units if unit.is_fix}
    branch = scene.tracer.landings
    parents = {c: branch[landed - 1].parent if (landed := branch.landed(c)) else None for c in fixes}
    patches = commit_patches(scene.run.workspace.require_repository(), parents, {*fixes.values()})
    added = b"".join(
        line for found in patches.values() for p in found for hunk in p.hunks for line in hunk.added
    )
    text = "".join(added.decode(errors="replace").split())
    lines = (line for each in shortened for line in each.removed if says_something(line))
    return any("".join(line.text.replace(TOKEN_SEPARATOR, "").split()) in text for line in lines)


def _undone(file: FileEdit, shortened: Sequence[Touched], past: FilePast) -> list[Citation]:
    """The fix must lose most of what it has in the function, and be most of what the function loses."""
    found = []
    for each in shortened:
        lost = Counter(past.line(line.number).writer for line in each.removed if says_something(line))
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
    suspects = [
        (file, file.old_path, shortened)
        for file in files
        if (shortened := only_shortened(file))
        and file.old_path
        and _a_fix_added_such_lines(scene, file.old_path, shortened)
    ]
    pasts = scene.lines([path for _, path, _ in suspects])
    found = {
        file.path: _undone(file, shortened, pasts[path])
        for file, path, shortened in suspects
        if path in pasts
    }
    return {
        path: fixes[0] for path, fixes in zip(found, cited(scene, list(found.values())), strict=True) if fixes
    }
