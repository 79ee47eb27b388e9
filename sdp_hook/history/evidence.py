"""What a commit's files say of its kind: the notes that it adds, its changelog entries, and what it edits."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.git.blobs import open_blobs
from sdp_hook.history.build_scripts import is_build_script
from sdp_hook.history.fragments import is_reno_note, kind_of, kinds_in_reno_note
from sdp_hook.skipped import KILLED, NOT_IN_CLONE, OUT_OF_MEMORY
from sdp_hook.sources.conventions import kind_by_path
from sdp_hook.sources.languages import language_of
from sdp_hook.support.text import decode

if TYPE_CHECKING:
    from sdp_hook.history.changelogs import Edit

# Each blob that a partial clone lacks costs a git process, and it lacks all but the newest few.
MAX_MISSING_BLOBS = 10

_PROSE = ("md", "markdown", "mdx", "rst", "txt")
_CHANGELOG_WORDS = ("change", "history", "news", "release", "whats")
_CHANGELOG = (
    r"(?:^|[/._-])(?:change[-_]?logs?|changes|history|news|release[-_ ]?notes|releases|whats[-_]?new)"
    r"(?:[._-][^/]*)?(?:/[^/]+){0,2}$|(?:^|/)release/[^/]*\d[^/]*$"
)


class Evidence(NamedTuple):
    kinds: Sequence[str] = ()  # of the fragments and notes that it adds
    changelog: "Edit | None" = None
    only_builds: bool = False  # tests aside, it edits build scripts alone
    only_adds: bool = False  # it edits no source that was there before, so it has nothing to repair
    is_whole: bool = True  # false if a partial clone lacks a file that had to be read


NO_EVIDENCE = Evidence()


@lru_cache(maxsize=1 << 14)
def is_changelog(path: str) -> bool:
    """A file such as `CHANGES.rst` or `NEWS`, or a page in such a folder, that is the project's own."""
    lower = path.lower()
    name = lower.rpartition("/")[2]
    is_prose = name.rpartition(".")[2] in _PROSE if "." in name else name.startswith(_CHANGELOG_WORDS)
    if not (is_prose and any(word in lower for word in _CHANGELOG_WORDS)):
        return False
    return re.search(_CHANGELOG, lower) is not None and not kind_of(path) and not kind_by_path(path)


@lru_cache(maxsize=1 << 14)
def is_evidence(path: str) -> bool:
    return is_changelog(path) or is_reno_note(path) or kind_of(path) is not None


def _only_builds(differences: Sequence[git.Difference]) -> bool:
    paths = (new.path for _, new in differences if language_of(new.path))
    found = False
    for path in paths:
        if is_build_script(path):
            found = True
        elif not kind_by_path(path):
            return False
    return found


def _changelogs(differences: Sequence[git.Difference]) -> list[git.Difference]:
    edited = [each for each in differences if is_changelog(each.new.path) and each.old.blob != each.new.blob]
    # Entries can have moved only to a file that is still there.
    return edited if any(new.is_file for _, new in edited) else []


def _added(differences: Sequence[git.Difference]) -> list[git.Entry]:
    return [new for old, new in differences if old.mode == git.ABSENT]


def blobs_to_read(differences: Sequence[git.Difference]) -> list[git.Entry]:
    """What a partial clone must hold for a commit's evidence to be whole."""
    versions = [entry for pair in _changelogs(differences) for entry in pair if entry.is_file]
    return [*versions, *(entry for entry in _added(differences) if is_reno_note(entry.path))]


def _with_contents(
    evidence: Evidence, differences: Sequence[git.Difference], read: Callable[[git.Entry], bytes]
) -> Evidence:
    notes = (read(entry) for entry in _added(differences) if is_reno_note(entry.path))
    kinds = [kind for note in notes for kind in kinds_in_reno_note(decode(note))]
    evidence = evidence._replace(kinds=[*evidence.kinds, *kinds])
    if versions := [(read(old), read(new)) for old, new in _changelogs(differences)]:
        from sdp_hook.history.changelogs import read_edit  # imported late: most commits edit no changelog

        evidence = evidence._replace(changelog=read_edit(versions))
    return evidence


def evidence_in(
    repository: git.Repository, changed: Mapping[str, Sequence[git.Difference]]
) -> Iterator[tuple[str, Evidence]]:
    """For each commit. They should come newest first."""
    missing = 0
    with open_blobs(repository) as blobs:
        # One commit's old version is the next one's new version.
        content = lru_cache(maxsize=8)(blobs.read)
        for commit, differences in changed.items():
            kinds = [kind for entry in _added(differences) if (kind := kind_of(entry.path))]
            only_adds = not any(old.is_file and not is_evidence(old.path) for old, _ in differences)
            evidence = Evidence(kinds, only_builds=_only_builds(differences), only_adds=only_adds)
            if not blobs_to_read(differences):
                yield commit, evidence
                continue
            try:
                if missing >= MAX_MISSING_BLOBS:
                    raise Unreadable(NOT_IN_CLONE)
                evidence = _with_contents(
                    evidence, differences, lambda entry: content(entry.blob) if entry.is_file else b""
                )
            except Unreadable as error:
                # A changelog that is too large to read will never say more. One that is missing may yet.
                if str(error) in (NOT_IN_CLONE, KILLED, OUT_OF_MEMORY):
                    missing, evidence = missing + 1, evidence._replace(is_whole=False)
            yield commit, evidence
