"""Which file, folder or function of an earlier scan is which of the work tree's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from posixpath import dirname
from typing import TypeVar

from sdp_hook import git
from sdp_hook.diff.pairing import pair_functions
from sdp_hook.errors import SdpError
from sdp_hook.history.past import Past
from sdp_hook.metrics.measuring import Source, blob_source, file_source, measure_all
from sdp_hook.metrics.values import Function, Measurement
from sdp_hook.report import Finding, Folder, Report, ScoredFunction
from sdp_hook.sources.selection import rulings
from sdp_hook.sources.workspace import Workspace

Item = TypeVar("Item", Finding, Folder, ScoredFunction)
# As it was and as it is. One side is None for what appeared or went.
Pair = tuple[Item | None, Item | None]
Key = Callable[[Item], Hashable]


def renames_since(workspace: Workspace, commit: str) -> dict[str, str]:
    """Old paths to new. Commit by commit: from end to end, a file renamed and rewritten looks like two."""
    repository = workspace.require_repository()
    head = git.require_commit(repository, "HEAD")
    past = Past(workspace._replace(use_history=True), head, git.commit_time(repository, commit))

    def up_to_index(base: str) -> dict[str, str]:
        changed = git.differences(repository, base, None)
        return {old.path: new.path for old, new in changed if old.path != new.path}

    committed, staged = past.renames_since(commit), up_to_index(head)
    earlier = {new: old for old, new in committed.items()}
    # A staged file's path at HEAD may have been another file's at the commit.
    moved = committed | {
        earlier.get(old, old): new for old, new in staged.items() if old in earlier or old not in committed
    }
    taken = set(moved.values())
    return {old: new for old, new in up_to_index(commit).items() if new not in taken} | moved


def _paired(
    before: Iterable[Item], after: Iterable[Item], old_key: Key[Item], new_key: Key[Item]
) -> list[Pair[Item]]:
    """Those whose keys are equal, in order. An empty key matches nothing."""
    waiting = defaultdict(list)
    for old in reversed(list(before)):
        waiting[old_key(old)].append(old)
    pairs: list[Pair[Item]] = []
    for new in after:
        alike = waiting.get(key) if (key := new_key(new)) else None
        pairs.append((alike.pop() if alike else None, new))
    return pairs + [(old, None) for left in waiting.values() for old in left]


def _with_moves(pairs: Sequence[Pair[Item]], key: Key[Item]) -> list[Pair[Item]]:
    """What went from one place and appeared in another, with the same counts, has moved."""
    went = (old for old, new in pairs if old and not new)
    appeared = (new for old, new in pairs if new and not old)
    return [(old, new) for old, new in pairs if old and new] + _paired(went, appeared, key, key)


def file_pairs(then: Report, now: Report, renamed: Mapping[str, str]) -> list[Pair[Finding]]:
    """git does not know of a move that is not staged, so that is known by its counts."""
    later = dict.fromkeys(renamed.values(), "") | dict(renamed)
    pairs = _paired(then.files, now.files, lambda old: later.get(old.path, old.path), lambda new: new.path)
    # A file that we could not read on one side has neither come nor gone.
    unread = {renamed.get(item.path, item.path) for item in then.unread} | {item.path for item in now.unread}

    def is_read(pair: Pair[Finding]) -> bool:
        old, new = pair
        return (new.path if new else old and renamed.get(old.path, old.path)) not in unread

    pairs.sort(key=is_read)  # one that only the work tree lacks is the likeliest to have moved
    return list(filter(is_read, _with_moves(pairs, lambda file: file.metrics.operands and file.metrics)))


def folder_pairs(then: Report, now: Report, files: Sequence[Pair[Finding]]) -> list[Pair[Folder]]:
    """A folder was renamed if it is gone, and most of its files are in one that is new."""
    sizes, present = {f.path: f.files for f in then.folders}, {f.path for f in now.folders}
    moves = Counter((dirname(old.path) or ".", dirname(new.path) or ".") for old, new in files if old and new)
    later = {
        old: new
        for (old, new), count in moves.items()
        if old not in present and new not in sizes and 2 * count > sizes[old]
    }
    return _paired(then.folders, now.folders, lambda old: later.get(old.path, old.path), lambda new: new.path)


def _identity(function: Function | ScoredFunction) -> Hashable:
    return function.qualified_name, function.start, function.end, function.metrics


def _by_path(report: Report) -> defaultdict[str, list[ScoredFunction]]:
    found = defaultdict(list)
    for function in sorted(report.functions, key=lambda function: (function.start, -function.end)):
        found[function.path].append(function)
    return found


def _names_suffice(before: Sequence[ScoredFunction], after: Sequence[ScoredFunction]) -> bool:
    old, new = ([(f.qualified_name, f.metrics) for f in side] for side in (before, after))
    names = dict(old).keys()
    return old == new or (names == dict(new).keys() and len(names) == len(old) == len(new))


def _versions(
    workspace: Workspace, commit: str, paths: Sequence[tuple[str, str]]
) -> list[tuple[Measurement, Measurement]]:
    """The code of each file at the commit and in the work tree. An empty path stands for no file."""
    repository = workspace.require_repository()
    entries = {entry.path: entry for entry in git.tree_entries(repository, commit)}
    named = [path for pair in paths for path in pair if path]
    ruling = rulings(workspace.selection, repository, named)
    with git.open_blobs(repository) as blobs:

        def sources() -> Iterator[Source | str]:
            for old, new in paths:
                if old:
                    yield blob_source(blobs, entries[old], ruling[old].vouched_for)
                if new:
                    yield file_source(repository.root, new, ruling[new].vouched_for)

        outcomes = measure_all(sources(), workspace.cache, workspace.jobs, with_code=True)

        def measured(path: str) -> Measurement:
            outcome = next(outcomes) if path else Measurement()
            if isinstance(outcome, str):
                raise SdpError(f"cannot compare {path}: {outcome}")
            return outcome

        return [(measured(old), measured(new)) for old, new in paths]


def function_pairs(
    workspace: Workspace, commit: str, then: Report, now: Report, files: Sequence[Pair[Finding]]
) -> list[Pair[ScoredFunction]]:
    """Callbacks, overloads, and renamed or moved functions are paired by their code, as in a change."""
    before, after = _by_path(then), _by_path(now)
    pairs: list[Pair[ScoredFunction]] = []
    unsure = []
    for old, new in ((old.path if old else "", new.path if new else "") for old, new in files):
        if _names_suffice(before[old], after[new]):
            pairs += _paired(before[old], after[new], lambda f: f.qualified_name, lambda f: f.qualified_name)
        else:
            unsure.append((old, new))

    versions = _versions(workspace, commit, unsure)

    def identity(side: int, file: int, index: int) -> Hashable:
        return unsure[file][side], _identity(versions[file][side].functions[index])

    earlier = {identity(1, *new): identity(0, *old) for new, old in pair_functions(versions).items()}
    return pairs + _paired(
        (function for old, _ in unsure for function in before[old]),
        (function for _, new in unsure for function in after[new]),
        lambda old: (old.path, _identity(old)),
        lambda new: earlier.get((new.path, _identity(new))),
    )
