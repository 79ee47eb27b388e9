"""The record of each past commit: its patch, read from git once, and the facts that are worked out from it.

A record never changes. Its facts are worked out when they are first asked for, because a silent hook needs
only a fix's hunks, while following lines costs several times as much.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from sdp_hook import git
from sdp_hook.git.patches import PatchText, parse_patch, patch_texts, split_by_file
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.cache import Cache, pack, unpack
from sdp_hook.support.workers import in_batches

# A batch's patches are in memory at once.
COMMITS_PER_BATCH = 50
FILES_PER_BATCH = 150


class Portion(NamedTuple):
    """What is read of one commit: its source, or its tests. A sweeping commit is read a file at a time."""

    commit: str
    parent: str | None
    paths: tuple[str, ...]  # sorted
    is_sweeping: bool = False


class Question(NamedTuple):
    """A fact about some portions, the first of which is that of the commit in question."""

    # Takes the file patches of each portion and then the details, and gives what JSON can hold. It must be
    # a module's own function, so that a worker can be told of it.
    work_out: Callable[..., object]
    portions: tuple[Portion, ...]
    details: tuple[object, ...] = ()
    revive: Callable[[Any], Any] | None = None  # from the stored answer to the caller's values


# Hears which portions git is about to be asked for.
Prepare = Callable[[Sequence[Portion]], None]


def _key(kind: str, portion: Portion, *rest: object) -> str:
    return f"{kind}/{portion.commit}/{zlib.crc32(ascii((portion, rest)).encode()):x}"


def _key_of(question: Question) -> str:
    return _key(question.work_out.__name__, *question.portions, question.details)


def _batches(questions: Iterable[Question]) -> Iterator[list[Question]]:
    """Questions on one portion stay together, so that it is parsed once."""
    by_portion = defaultdict(list)
    for question in questions:
        by_portion[question.portions[0]].append(question)
    # git is asked for all of a batch's paths in each of its commits, and a sweeping commit would match many.
    for is_sweeping in (False, True):
        batch: list[Question] = []
        commits, files = set[str](), 0
        for portion in (portion for portion in by_portion if portion.is_sweeping == is_sweeping):
            if len(commits) >= COMMITS_PER_BATCH or files >= FILES_PER_BATCH:
                yield batch
                batch, commits, files = [], set(), 0
            batch += by_portion[portion]
            commits.add(portion.commit)
            files += len(portion.paths)
        if batch:
            yield batch


def _from_git(repository: git.Repository, portions: Sequence[Portion]) -> dict[Portion, list[PatchText]]:
    """Without those whose content this clone lacks."""
    parents = {portion.commit: portion.parent for portion in portions}
    texts = patch_texts(repository, parents, {path for portion in portions for path in portion.paths})
    return {
        portion: [text for text in texts[portion.commit] if not {*portion.paths}.isdisjoint(text[:2])]
        for portion in portions
        if portion.commit in texts
    }


def _work_out(repository: git.Repository, cache: Cache, batch: Sequence[Question]) -> dict[str, bytes]:
    """New entries for the cache: the patches that had to be read, and the answers."""
    keys = {portion: _key("patch", portion) for question in batch for portion in question.portions}
    stored = cache.get(keys.values())
    texts = {portion: split_by_file(zlib.decompress(stored[k])) for portion, k in keys.items() if k in stored}
    fresh = _from_git(repository, [portion for portion in keys if portion not in texts])
    entries = {keys[p]: zlib.compress(b"".join(each.text for each in own), 1) for p, own in fresh.items()}
    patches = {portion: list(map(parse_patch, own)) for portion, own in (texts | fresh).items()}
    for question in batch:
        if all(portion in patches for portion in question.portions):
            answer = question.work_out([patches[portion] for portion in question.portions], *question.details)
            entries[_key_of(question)] = pack(answer)
    return entries


class Records:
    def __init__(self, workspace: Workspace, prepare: Prepare | None = None) -> None:
        self._workspace, self._prepare = workspace, prepare
        self._answers: dict[Question, Any] = {}
        self.unanswerable: set[Question] = set()  # this clone could not show their patches

    def _fresh_entries(self, questions: Sequence[Question]) -> Iterator[dict[str, bytes]]:
        workspace, batches = self._workspace, list(_batches(questions))
        if self._prepare:
            self._prepare([portion for question in questions for portion in question.portions])
        work = partial(_work_out, workspace.require_repository(), workspace.cache)
        return in_batches(workspace.jobs, work, batches)

    def _learn(self, questions: dict[str, Question]) -> None:
        def keep(entries: dict[str, bytes]) -> None:
            for key in entries.keys() & questions.keys():
                question, answer = questions.pop(key), unpack(entries[key])
                self._answers[question] = question.revive(answer) if question.revive else answer

        keep(self._workspace.cache.get(questions))
        for entries in self._fresh_entries(list(questions.values())) if questions else ():
            self._workspace.cache.put(entries)
            keep(entries)
        self.unanswerable.update(questions.values())

    def answers(self, questions: Sequence[Question]) -> list[Any]:
        """In order, with None for each whose patches this clone cannot show."""
        new = [each for each in questions if each not in self._answers and each not in self.unanswerable]
        self._learn({_key_of(question): question for question in dict.fromkeys(new)})
        return list(map(self._answers.get, questions))
