"""Which files differ between two commits, or a commit and the index."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from sdp_hook.git.repository import GitError, Repository
from sdp_hook.git.trees import ABSENT, Entry

SIMILAR_RENAMES = ("-M", "-l1000")
EXACT_RENAMES = ("-M100%",)


class Difference(NamedTuple):
    old: Entry
    new: Entry


def _difference(header: str, fields: Iterator[str]) -> Difference:
    old_mode, new_mode, old_blob, new_blob, status = header[1:].split()
    old_path = next(fields)
    new_path = next(fields) if status[0] == "R" else old_path
    return Difference(Entry(old_path, old_mode, old_blob), Entry(new_path, new_mode, new_blob))


def differences(repository: Repository, base: str, head: str | None) -> list[Difference]:
    """From `base` to the commit `head`, or to the index."""
    command = ("diff-tree", "-r") if head else ("diff-index", "--cached", "--ita-invisible-in-index")
    trees = (base, head, "--") if head else (base, "--")
    try:
        fields = iter(repository.fields(*command, "-z", *SIMILAR_RENAMES, *trees))
    except GitError:
        # Comparing contents needs blobs, which a partial clone may lack.
        fields = iter(repository.fields(*command, "-z", *EXACT_RENAMES, *trees))
    return [_difference(header, fields) for header in fields]


def _batch_differences(
    repository: Repository, parents: Mapping[str, str | None], renames: Sequence[str]
) -> dict[str, list[Difference]]:
    asked = "".join(f"{commit} {parent}\n" if parent else f"{commit}\n" for commit, parent in parents.items())
    # Or git would wake us after every commit.
    repository = repository._replace(environment={**repository.environment, "GIT_FLUSH": "0"})
    fields = iter(repository.fields("diff-tree", "-z", *renames, "--stdin", "-r", "--root", stdin=asked))
    found: dict[str, list[Difference]] = {commit: [] for commit in parents}
    current: list[Difference] = []
    for field in fields:
        if field.startswith(":"):
            current.append(_difference(field, fields))
        else:
            current = found[field]
    return found


def commit_differences(
    repository: Repository, parents: Mapping[str, str | None]
) -> dict[str, list[Difference]]:
    """What each commit changed against the given parent, from one git process."""
    with suppress(GitError):
        return _batch_differences(repository, parents, SIMILAR_RENAMES)
    # A blob that one commit lacks must not cost the others their renames.
    found = _batch_differences(repository, parents, EXACT_RENAMES)
    for commit, changed in found.items():
        adds, deletes = (any(pair[side].mode == ABSENT for pair in changed) for side in (0, 1))
        if adds and deletes and (parent := parents[commit]):
            found[commit] = differences(repository, parent, commit)
    return found
