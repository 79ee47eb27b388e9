"""Checks every change against the fixes to its files. The models score a revert low, since it adds little."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.analysis.contents import Contents
from sdp_hook.analysis.fixes.citations import cited_units
from sdp_hook.analysis.fixes.edited import EditedFile
from sdp_hook.analysis.fixes.excuses import Loss, is_excused
from sdp_hook.analysis.fixes.guards import deletions_in
from sdp_hook.analysis.fixes.listings import TextEdit
from sdp_hook.analysis.fixes.reverts import reverted_in
from sdp_hook.analysis.run import Scene
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.layout import line_key
from sdp_hook.diff.proposals import Moment
from sdp_hook.git.versions import Versions
from sdp_hook.history.hunks import PastHunk
from sdp_hook.history.log import Unit
from sdp_hook.history.past import Past
from sdp_hook.report import PastFix, Revert, Weakening


class FileFix(NamedTuple):
    """What one fix did to one file."""

    unit: Unit
    hunks: Sequence[PastHunk]


class Undoing(NamedTuple):
    reverts: dict[str, Revert]  # by path, the newest fix that the change reverts there
    weakenings: list[Weakening]


def fixes_by_file(past: Past, moment: Moment, paths: Sequence[str]) -> dict[str, list[FileFix]]:
    """Newest first. They are fixes by their messages, and their patches may yet say otherwise."""
    work = [(path, each) for path in paths for each in past.fixes_to(path, moment)]
    found: dict[str, list[FileFix]] = {path: [] for path in paths}
    for (path, each), hunks in zip(work, past.hunks([each for _, each in work]), strict=True):
        found[path].append(FileFix(each.unit, hunks))
    return found


def _originals(fixes: Sequence[FileFix]) -> list[FileFix]:
    """A merged backport makes the same edit again. The first to land stands for both."""
    by_edit = {tuple(line_key(line) for h in fix.hunks for line in (*h.was, *h.now)): fix for fix in fixes}
    return list(by_edit.values())


class _Check:
    """One file of a change against one fix."""

    def __init__(self, scene: Scene, change: Sequence[FileEdit], file: EditedFile, fix: FileFix) -> None:
        self._scene, self._change, self._file, self._unit = scene, change, file, fix.unit
        self._hunks = file.in_code(fix.hunks)
        admits = scene.run.workspace.selection.admits
        edited = (new for old, new, is_edited in fix.unit.files if is_edited and old and admits(new))
        self._paths = {scene.past.path_now(path, fix.unit.commit, scene.moment) for path in edited}

    def _stands(self, hunks: Sequence[PastHunk]) -> bool:
        others = [file for file in self._change if file.old_path not in self._paths]
        loss = Loss(hunks, self._file, self._change, others)
        return not is_excused(loss) and self._scene.past.is_real_fix(self._unit)

    def _cited(self, line: int, hunks: Sequence[PastHunk]) -> PastFix:
        function = self._file.after.function_at(line)
        name, lines = function and function.qualified_name, sum(len(hunk.now) for hunk in hunks)
        return cited_units(self._scene, [self._unit])[0]._replace(function=name, lines=lines)

    def revert(self) -> Revert | None:
        has_all_files = self._paths <= {file.old_path for file in self._change}
        found = reverted_in(self._file, self._hunks, has_all_files)
        if found is None or not self._stands(found.hunks):
            return None
        return Revert(self._cited(found.line, found.hunks)._replace(is_whole=found.is_whole), found.line)

    def weakenings(self, contents: Contents, versions: Versions) -> Iterator[Weakening]:
        file = self._file
        for hunk, span, at in deletions_in(file, self._hunks):
            if self._stands([hunk]):
                line = file.line_for(hunk, at)
                old = contents.line(versions.old, file.before.number(span.start))
                new = contents.line(versions.new, line) if hunk.was else None
                yield Weakening(self._cited(line, [hunk]), "guard", file.file.path, line, old, new)


def undoing_in(
    scene: Scene, contents: Contents, change: Sequence[FileEdit], versions: Sequence[Versions]
) -> Undoing:
    edited = {file.old_path: file for file in change if file.old_path and file.edit.changes_code}
    entries, found = {each.new.path: each for each in versions}, Undoing({}, [])
    for path, fixes in fixes_by_file(scene.past, scene.moment, list(edited)).items():
        if not fixes:
            continue
        file, (new, old, _) = edited[path], entries[edited[path].path]
        text = TextEdit(contents.raw(old) or b"", contents.raw(new) or b"", file.edit.language)
        if touched := [fix for fix in fixes if text.touches(fix.hunks)]:
            listed = EditedFile(file, text)
            checks = [_Check(scene, change, listed, fix) for fix in _originals(touched)]
            if revert := next(filter(None, (check.revert() for check in checks)), None):
                found.reverts[file.path] = revert
            elif not entries[file.path].others:  # in a merge, the other side may have done it
                found.weakenings.extend(
                    each for check in checks for each in check.weakenings(contents, entries[file.path])
                )
    reverted = {revert.fix.commit for revert in found.reverts.values()}
    return found._replace(weakenings=[each for each in found.weakenings if each.fix.commit not in reverted])
