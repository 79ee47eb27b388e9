"""The function and line to look at first."""

from collections.abc import Sequence

from sdp_hook.diff.edits import Edit
from sdp_hook.diff.touched import Touched, touched_functions
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine
from sdp_hook.report import Metrics, Place, ScoredFunction
from sdp_hook.support.wording import counted

# A branch takes about as much reading as this many tokens.
TOKENS_PER_BRANCH = 10


def _size(metrics: Metrics) -> str:
    return f"complexity {metrics.cyclomatic}, {counted(metrics.nloc, 'line')}"


def place_in_file(functions: Sequence[ScoredFunction], metrics: Metrics) -> Place:
    if not functions:
        return Place(None, 1, 1, _size(metrics))
    best = functions[0]
    return Place(best.name, best.start, best.end, _size(best.metrics))


def _movement(before: Metrics, after: Metrics) -> str:
    def moved(old: int, new: int) -> str:
        return f"{new}" if old == new else f"{old} -> {new}"

    lines = (
        counted(after.nloc, "line")
        if before.nloc == after.nloc
        else f"{moved(before.nloc, after.nloc)} lines"
    )
    return f"complexity {moved(before.cyclomatic, after.cyclomatic)}, {lines}"


def _tokens(lines: Sequence[CodeLine]) -> int:
    return sum(line.text.count(TOKEN_SEPARATOR) + 1 for line in lines)


def _new_logic(touched: Touched) -> int:
    branches = touched.after.metrics.cyclomatic - (touched.before.metrics.cyclomatic if touched.before else 1)
    return _tokens(touched.added) + TOKENS_PER_BRANCH * max(branches, 0) * bool(touched.added)


def _largest_run(lines: Sequence[CodeLine]) -> tuple[int, int]:
    """Every line of the run is an added one: GitHub shows an alert only if all its lines are in the diff."""
    runs: list[list[CodeLine]] = []
    for line in lines:
        if runs and runs[-1][-1].number + 1 == line.number:
            runs[-1].append(line)
        else:
            runs.append([line])
    run = max(runs, key=_tokens)
    # Which of two like braces is the new one is a matter of opinion, and git's may differ.
    run = [line for line in run if TOKEN_SEPARATOR in line.text] or run
    return run[0].number, run[-1].number


def place_in_change(edit: Edit, is_new: bool) -> Place:
    """The function that gained the most logic."""
    best = max(touched_functions(edit), key=_new_logic, default=None)
    if best and best.added:
        metrics = best.after.metrics
        if best.before:
            summary, (line, end) = _movement(best.before.metrics, metrics), _largest_run(best.added)
        else:
            summary, line = f"new, {_size(metrics)}", best.added[0].number
            end = line
        return Place(best.after.name, line, end, summary)

    after = edit.after.metrics
    summary = f"new, {_size(after)}" if is_new else _movement(edit.before.metrics, after)
    if edit.added:
        return Place(None, *_largest_run(edit.added), summary)
    anchors = [hunk.anchor for hunk in edit.hunks if hunk.anchor]
    if best and best.before:
        line = next(
            a.number for a in anchors if a.function >= 0 and edit.after.functions[a.function] == best.after
        )
        return Place(best.after.name, line, line, _movement(best.before.metrics, best.after.metrics))
    line = anchors[0].number if anchors else 1
    return Place(None, line, line, summary)
