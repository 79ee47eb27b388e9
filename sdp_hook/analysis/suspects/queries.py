"""What a search asks of the commits' records: their words, and whether they changed more than layout."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sdp_hook import git
from sdp_hook.analysis.suspects.words import names_in_code, words_in, words_of_names
from sdp_hook.git.patches import FilePatch
from sdp_hook.history.log import SWEEPING, Unit
from sdp_hook.history.records import Portion, Question, Records
from sdp_hook.history.steps import steps_from
from sdp_hook.sources.languages import any_language_of, language_of
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.cache import pack, unpack

# A wider commit shares words with every text, and is slow to read. Its lines are still followed.
MAX_FILES_READ = 100


class Words(NamedTuple):
    """Those of one commit. It has none if it only indented, moved or renamed."""

    message: Sequence[str] = ()
    paths: Sequence[str] = ()
    code: Sequence[str] = ()


class Change(NamedTuple):
    """What one commit touched."""

    code: tuple[Portion, ...]  # one in the languages whose lines are followed, and one in all others
    other_paths: Sequence[str]  # the files whose lines are not followed, code or not


def _changed_words(patches: Sequence[Sequence[FilePatch]]) -> dict[str, list[str]]:
    """Of the lines that went or came. A line on both sides was only moved or indented."""
    hunks = [(patch.new or patch.old, hunk) for own in patches for patch in own for hunk in patch.hunks]
    removed = {line.strip(): path for path, hunk in hunks for line in hunk.removed}
    added = {line.strip(): path for path, hunk in hunks for line in hunk.added}
    changed = removed.keys() ^ added.keys()
    paths = {side[line] for side in (removed, added) for line in changed & side.keys()}
    return {"paths": sorted(paths), "code": sorted(words_of_names(names_in_code(b" ".join(changed))))}


def _edits_code(patches: Sequence[Sequence[FilePatch]]) -> bool:
    steps = (step for own in patches for step in steps_from(own, "itself", across_files=True))
    return any(rewrite.by for step in steps for rewrite in step.rewrites)


def _other_paths(workspace: Workspace, parents: Mapping[str, str | None]) -> dict[str, list[str]]:
    """The timeline knows only of the languages that we read."""
    keys = {commit: f"other paths/{commit}" for commit in parents}
    stored = workspace.cache.get(keys.values())
    missing = {commit: parent for commit, parent in parents.items() if keys[commit] not in stored}
    changed = git.commit_differences(
        workspace.require_repository(), missing, lambda path, _: not language_of(path)
    )
    fresh = {
        keys[commit]: pack([new.path or old.path for old, new in own if old.blob != new.blob])
        for commit, own in changed.items()
    }
    workspace.cache.put(fresh)
    stored |= fresh
    return {commit: unpack(stored[key]) for commit, key in keys.items()}


def changes_of(
    workspace: Workspace, parents: Mapping[str, str | None], units: Sequence[Unit]
) -> dict[str, Change]:
    """For each commit, against the given parent. The portions are those that lines are followed in."""
    files, found = {unit.commit: unit.files for unit in units}, {}
    for commit, others in _other_paths(workspace, parents).items():
        followed = {path for old, new, _ in files.get(commit, ()) for path in (old, new) if path}
        portions = (
            Portion(commit, parents[commit], tuple(sorted(paths)), len(paths) > SWEEPING)
            for paths in (followed, set(filter(any_language_of, others)))
            if paths
        )
        is_narrow = len(files.get(commit, ())) + len(others) <= MAX_FILES_READ
        found[commit] = Change(tuple(portions), others) if is_narrow else Change((), ())
    return found


class SearchRecords(Records):
    """Finds a commit's words whenever its patch is read to follow lines, so that it is parsed once."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.changes: Mapping[str, Change] = {}

    def answers(self, questions: Sequence[Question]) -> list[Any]:
        portions = (portion for question in questions for portion in question.portions)
        alongside = [
            Question(_changed_words, change.code)
            for portion in portions
            if (change := self.changes.get(portion.commit)) and portion in change.code
        ]
        return super().answers([*questions, *alongside])[: len(questions)]

    def words(self, messages: Mapping[str, str]) -> dict[str, Words]:
        """By commit, without those whose content this clone lacks."""
        with_code = {commit: code for commit in messages if (code := self.changes[commit].code)}
        questions = [Question(_changed_words, code) for code in with_code.values()]
        answers = dict(zip(with_code, super().answers(questions), strict=True))
        found = {}
        for commit, message in messages.items():
            if (answer := answers.get(commit, {"paths": [], "code": []})) is None:
                continue
            paths = [*answer["paths"], *self._no_code(commit)]
            unsigned = re.sub(r"(?im)^[\w-]+-by:.*", "", message)
            own = Words(sorted(words_in(unsigned)), sorted(words_in(" ".join(paths))), answer["code"])
            found[commit] = own if paths else Words()
        return found

    def _no_code(self, commit: str) -> list[str]:
        return [path for path in self.changes[commit].other_paths if not any_language_of(path)]

    def is_only_layout(self, commit: str) -> bool:
        """Whether it only formatted, commented or moved code. This is slow, so ask it of few commits."""
        code = self.changes[commit].code if commit in self.changes else ()
        if not code or self._no_code(commit):
            return False
        return super().answers([Question(_edits_code, code)]) == [False]
