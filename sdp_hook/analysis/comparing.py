"""What rose, fell, appeared and went since an earlier commit."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.run import Run
from sdp_hook.analysis.scanning import scan_commit, scan_work_tree
from sdp_hook.history.past import Past
from sdp_hook.history.tracing import Tracer
from sdp_hook.report import Comparison, Metrics, Movement, Report

# Time alone moves every risk a little. Code that did not change must move this far to be listed.
NOTABLE = 0.02
VISIBLE = 0.005  # and code that did, this far

# A path and, by function, a qualified name and its number among namesakes.
Key = tuple[str, str | None, int]


class _Item(NamedTuple):
    path: str
    figure: float
    metrics: Metrics


def _items(report: Report, renamed: Mapping[str, str]) -> Iterator[tuple[Key, _Item]]:
    if report.view.by == "folder":
        for folder in report.folders:
            yield (folder.path, None, 0), _Item(folder.path, folder.expected_fixes, Metrics(folder.nloc))
    elif report.view.by == "function":
        seen: Counter[tuple[str, str]] = Counter()
        for f in sorted(report.functions, key=lambda f: (f.path, f.start)):
            seen[f.path, f.qualified_name] += 1
            key = renamed.get(f.path, f.path), f.qualified_name, seen[f.path, f.qualified_name]
            yield key, _Item(f.path, f.risk, f.metrics)
    else:
        for file in report.files:
            yield (renamed.get(file.path, file.path), None, 0), _Item(file.path, file.risk, file.metrics)


def _renames(run: Run, commit: str) -> dict[str, str]:
    """Commit by commit: from end to end, a file that was renamed and rewritten looks like two."""
    repository = run.workspace.require_repository()
    head = git.require_commit(repository, "HEAD")
    tracer = Tracer(Past(run.workspace._replace(use_history=True), head, git.commit_time(repository, commit)))
    earlier = tracer.earlier_names(commit)
    earlier |= {
        new.path: earlier.get(old.path, old.path) for old, new in git.differences(repository, head, None)
    }
    changed = git.differences(repository, commit, None)
    present = {entry.path for entry in git.index_entries(repository)}
    found = {old.path: new.path for old, new in changed if old.path != new.path}
    return found | {old: new for new, old in earlier.items() if new in present and old not in present}


def _with_unstaged_moves(before: dict[Key, _Item], after: Mapping[Key, _Item]) -> dict[Key, _Item]:
    """git does not know of a move that is not staged. The same counts under a new path give it away."""
    arrived = {(key[1:], item.metrics): key for key, item in after.items() if key not in before}
    return {
        key if key in after or not item.metrics.operands else arrived.pop((key[1:], item.metrics), key): item
        for key, item in before.items()
    }


def compare(run: Run, ref: str) -> Report:
    commit = git.require_commit(run.workspace.require_repository(), ref)
    renamed, now = _renames(run, commit), scan_work_tree(run)
    then = scan_commit(run._replace(view=run.view._replace(top=0)), commit, renamed)
    after = dict(_items(now, {}))
    before = _with_unstaged_moves(dict(_items(then, renamed)), after)
    # A file that we could not read on one side has neither come nor gone.
    unread = {renamed.get(item.path, item.path) for item in then.unread} | {item.path for item in now.unread}

    found: dict[str, list[Movement]] = {"rose": [], "fell": [], "appeared": [], "went": []}
    for key in before | after:
        old, new = before.get(key), after.get(key)
        if old and new:
            moved = new.figure - old.figure
            if abs(moved) >= NOTABLE or (abs(moved) >= VISIBLE and old.metrics.nloc != new.metrics.nloc):
                sizes = old.metrics.nloc, new.metrics.nloc
                movement = Movement(new.path, old.path, key[1], old.figure, new.figure, *sizes)
                found["rose" if moved > 0 else "fell"].append(movement)
        elif new and key[0] not in unread:
            found["appeared"].append(
                Movement(new.path, new.path, key[1], None, new.figure, 0, new.metrics.nloc)
            )
        elif old and key[0] not in unread:
            found["went"].append(Movement(old.path, old.path, key[1], old.figure, None, old.metrics.nloc, 0))
    for movements in found.values():
        movements.sort(key=lambda m: (-abs((m.after or 0) - (m.before or 0)), m.path, m.function or ""))

    notes = list(now.notes)
    if then.files and now.files and (then.history == "full") != (now.history == "full"):
        notes.append(
            f"Only one side has enough history, so {ref} and the work tree were scored by different models."
        )
    return now._replace(comparison=Comparison(ref, commit, **found), notes=notes)
