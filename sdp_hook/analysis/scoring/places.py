"""Where to read, and in what order."""

from collections.abc import Collection, Sequence

from sdp_hook.diff.edits import Edit
from sdp_hook.diff.imports import import_numbers
from sdp_hook.diff.layout import is_punctuation
from sdp_hook.diff.touched import Touched, touched_functions
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine
from sdp_hook.report import Metrics, Place, ScoredFunction
from sdp_hook.support.wording import counted

# A branch takes about as much reading as this many tokens.
TOKENS_PER_BRANCH = 10
# What else makes a place worth reading, in the same coin.
TOKENS_PER_UNTESTED_LINE = 8
TOKENS_PER_PAST_FIX = 20
TOKENS_FOR_REWRITING_A_FIX = 80
MAX_PLACES = 3
# A place worth less than this share of the first is not worth naming.
MIN_SHARE = 0.15
# From this complexity a function is tangled, and it is simpler once it loses a quarter.
TANGLED = 10


def _size(metrics: Metrics) -> str:
    return f"complexity {metrics.cyclomatic}, {counted(metrics.nloc, 'line')}"


def _movement(before: Metrics, after: Metrics) -> str:
    if before.cyclomatic != after.cyclomatic:
        return f"complexity {before.cyclomatic} -> {after.cyclomatic}"
    return f"complexity {after.cyclomatic}"


def _tokens(lines: Sequence[CodeLine]) -> int:
    return sum(line.text.count(TOKEN_SEPARATOR) + 1 for line in lines)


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


def places_in_file(functions: Sequence[ScoredFunction], metrics: Metrics) -> list[Place]:
    """The riskiest functions. One that no test runs counts double."""

    def worth(function: ScoredFunction) -> float:
        return function.risk * (2 - function.coverage.share if function.coverage else 1)

    best = sorted(functions, key=worth, reverse=True)[:MAX_PLACES]
    places = [
        Place(f.qualified_name, f.start, f.end, _size(f.metrics))
        for f in best
        if worth(f) >= worth(best[0]) / 3
    ]
    return places or [Place(None, 1, 1, _size(metrics))]


def _place_of(edit: Edit, touched: Touched) -> Place:
    function = touched.after
    if touched.before is None:
        line = touched.added[0].number if touched.added else function.start
        index = edit.after.functions.index(function)
        own = [each for each in edit.after.code if each.function == index and not is_punctuation(each)]
        how = "new" if 2 * len(touched.added) >= len(own) else "split off"
        return Place(function.qualified_name, line, line, f"{how}, {_size(function.metrics)}")
    summary = _movement(touched.before.metrics, function.metrics)
    summary += f", from {touched.came_from}" if touched.came_from else ""
    if touched.added or touched.moved:
        return Place(function.qualified_name, *_largest_run(touched.added or touched.moved), summary)
    removed = set(touched.removed)
    anchors = (
        hunk.anchor.number for hunk in edit.hunks if hunk.anchor and not removed.isdisjoint(hunk.removed)
    )
    line = min(max(next(anchors, function.start), function.start), function.end)
    how = f"loses {counted(len(removed), 'line')}" if removed else "code moves out"
    return Place(function.qualified_name, line, line, f"{how}, {summary}")


def places_in_change(
    edit: Edit,
    touched: Sequence[Touched],
    fixes: Sequence[Collection[str]],
    rewritten: Collection[str | None],
    untested: Collection[int],
) -> list[Place]:
    """By the logic that each function gained, its past `fixes`, and its added lines that no test ran.

    `rewritten` names the functions in which the change rewrites a fix.
    """

    def worth(added: Sequence[CodeLine], name: str | None) -> float:
        tokens = sum(edit.gained.get(line.number, 0) + 1 for line in added)
        unrun = sum(line.number in untested for line in added)
        for_a_fix = TOKENS_FOR_REWRITING_A_FIX if name in rewritten else 0
        return tokens + 1 + TOKENS_PER_UNTESTED_LINE * unrun + for_a_fix

    found = []
    for each, own in zip(touched, fixes, strict=True):
        branches = each.after.metrics.cyclomatic - (each.before.metrics.cyclomatic if each.before else 1)
        extra = TOKENS_PER_BRANCH * max(branches, 0) + TOKENS_PER_PAST_FIX * min(len(own), 3)
        # One with no branch, such as a declared overload or a getter, is soon read.
        share = 1 if each.after.metrics.cyclomatic > 1 else 0.5
        found.append((share * (worth(each.added, each.after.qualified_name) + extra), _place_of(edit, each)))
    outside = [line for line in edit.added if line.function < 0]
    imports = import_numbers(edit.after) if outside else set()
    if outside := [line for line in outside if line.number not in imports] or outside * (not found):
        # Mostly declarations and tables.
        place = Place(None, *_largest_run(outside), f"{counted(len(outside), 'line')} outside functions")
        found.append((worth(outside, None) / 4, place))
    found.sort(key=lambda pair: (-pair[0], pair[1].line))
    if found:
        return [place for value, place in found[:MAX_PLACES] if value >= MIN_SHARE * found[0][0]]
    if not edit.hunks:
        line = edit.moved[0].number if edit.moved else 1
        return [
            Place(
                None,
                line,
                line,
                f"moves {counted(edit.moved_count, 'line')}" if edit.moved_count else "no code changed",
            )
        ]
    line = next((hunk.anchor.number for hunk in edit.hunks if hunk.anchor), 1)
    return [Place(None, line, line, f"loses {counted(len(edit.removed), 'line')}")]


def with_revert_first(places: Sequence[Place], function: str | None, line: int) -> list[Place]:
    """Callbacks and overloads may share a name, so the place is always given the revert's own line."""
    own = [place for place in places if place.function == function]
    first = own[0] if own else Place(function, line, line, "the revert")
    if first.line != line:
        first = first._replace(line=line, end_line=line)
    return [first, *(place for place in places if place not in own[:1])][:MAX_PLACES]


def simplified_in(edit: Edit) -> Place | None:
    if edit.before.metrics.cyclomatic < TANGLED or not edit.hunks:
        return None
    pairs = [(each.before.metrics, each.after) for each in touched_functions(edit) if each.before]
    simpler = [(old, new) for old, new in pairs if TANGLED <= old.cyclomatic >= new.metrics.cyclomatic / 0.75]
    if not simpler:
        return None
    old, new = max(simpler, key=lambda pair: pair[0].cyclomatic - pair[1].metrics.cyclomatic)
    return Place(new.qualified_name, new.start, new.start, _movement(old, new.metrics))
