"""Which files differ between two commits, or a commit and the index."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from sdp_hook.git.repository import GitError, Repository
from sdp_hook.git.trees import ABSENT, Entry

SIMILAR_RENAMES = ("-M", "-l1000")
EXACT_RENAMES = ("-M100%",)

# Whether a path with a mode is of interest. Most of a long history's are not.
Wanted = Callable[[str, str], object]


class Difference(NamedTuple):
    old: Entry
    new: Entry


def _difference(header: str, old_path: str, fields: Iterator[str]) -> Difference:
    old_mode, new_mode, old_blob, new_blob, status = header[1:].split()
    new_path = next(fields) if status[0] == "R" else old_path
    return Difference(Entry(old_path, old_mode, old_blob), Entry(new_path, new_mode, new_blob))


def differences(repository: Repository, base: str, head: str | None) -> list[Difference]:
    """From `base` to the commit `head`, or to the index."""
    command = ("diff-tree", "-r") if head else ("diff-index", "--cached", "--ita-invisible-in-index")
    # A repository can tell git to ignore its submodules, but a new version of one is a change all the same.
    trees = ("--ignore-submodules=none", base, *([head] if head else []), "--")
    try:
        fields = iter(repository.fields(*command, "-z", *SIMILAR_RENAMES, *trees))
    except GitError:
        # Comparing contents needs blobs, which a partial clone may lack.
        fields = iter(repository.fields(*command, "-z", *EXACT_RENAMES, *trees))
    return [_difference(header, next(fields), fields) for header in fields]


def _batch_differences(
    repository: Repository, parents: Mapping[str, str | None], renames: Sequence[str], wanted: Wanted
) -> dict[str, list[Difference]]:
    if not parents:
        return {}
    asked = "".join(f"{commit} {parent}\n" if parent else f"{commit}\n" for commit, parent in parents.items())
    options = ("-z", "--stdin", "-r", "--root", "--ignore-submodules=none")
    fields = iter(repository.fields("diff-tree", *options, *renames, stdin=asked))
    found: dict[str, list[Difference]] = {commit: [] for commit in parents}
    current: list[Difference] = []
    for field in fields:
        if field[0] != ":":
            current = found[field]
        elif wanted(path := next(fields), field[8:14]) or wanted(path, field[1:7]) or "R" in field:
            current.append(_difference(field, path, fields))
    return found


def _may_rename(changed: Sequence[Difference]) -> bool:
    return any(old.mode == ABSENT for old, _ in changed) and any(new.mode == ABSENT for _, new in changed)


def differences_and_gaps(
    repository: Repository, parents: Mapping[str, str | None], wanted: Wanted
) -> tuple[dict[str, list[Difference]], set[str]]:
    """What each commit changed against the given parent, and the commits in which a rename may be missed.

    To see that a file was both renamed and edited takes its contents, which a partial clone may lack.
    """
    found = _batch_differences(repository, parents, ["--no-renames"], wanted)

    def unsure() -> dict[str, str | None]:
        return {commit: parent for commit, parent in parents.items() if parent and _may_rename(found[commit])}

    # Looking for renames is slow, and few commits can hold one.
    with suppress(GitError):
        return found | _batch_differences(repository, unsure(), SIMILAR_RENAMES, wanted), set()
    found |= _batch_differences(repository, unsure(), EXACT_RENAMES, wanted)
    gaps = set()
    # A blob that one commit lacks must not cost the others their renames.
    for commit, parent in unsure().items():
        try:
            found |= _batch_differences(repository, {commit: parent}, SIMILAR_RENAMES, wanted)
        except GitError:
            gaps.add(commit)
    return found, gaps


def commit_differences(
    repository: Repository, parents: Mapping[str, str | None], wanted: Wanted = lambda path, mode: True
) -> dict[str, list[Difference]]:
    """What each commit changed against the given parent."""
    return differences_and_gaps(repository, parents, wanted)[0]
