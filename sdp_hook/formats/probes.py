"""All that is said of a probe. It says what a run showed, and never that code is well tested."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from textwrap import shorten
from typing import Any

from sdp_hook.formats.columns import point, wrapped
from sdp_hook.formats.markup import code, folded, prose
from sdp_hook.formats.style import PLAIN, Style, clipped
from sdp_hook.probe_report import Gap, Probe
from sdp_hook.report import PastFix
from sdp_hook.support.wording import counted, listed

RULE = "test-gap"
TITLE = "No test notices"
SARIF_RULE = {
    "id": RULE,
    "shortDescription": {"text": "No test notices when this code is taken out"},
    "fullDescription": {"text": "The test command still passed with this piece of the code taken out."},
    "help": {"text": "Add a test that fails without the piece, or delete the piece if nothing needs it."},
    "properties": {"tags": ["maintainability"]},
}
NO_RESULT = {
    "clean run": "the budget ran out before the tests had passed once",
    "unsteady": "the tests passed once, and then failed even with nothing taken out",
}
MAX_CODE = 80
MAX_SUBJECT = 72
FILES_NAMED = 3


def _in_backticks(text: str) -> str:
    return f"`{text}`"


def _fix_named(gap: Gap, style: Style) -> str:
    commit = style.commit(PastFix(gap.fix or "", 0, 0, gap.fix_subject, "lines"))
    return f"{commit} {style.quote(shorten(gap.fix_subject, MAX_SUBJECT, placeholder='…') or 'no subject')}"


def _on_whole_change(gap: Gap, style: Style) -> str:
    names = listed([style.name(test) for test in gap.tests])
    if len(gap.tests) == 1:
        return f"The test that this change adds, {names}, passes without the change"
    if gap.tests:
        return f"The tests that this change adds, {names}, pass without the change"
    return f"No test notices if this whole fix is taken out{f': {_fix_named(gap, style)}' if gap.fix else ''}"


def sentence(gap: Gap, style: Style = PLAIN, as_code: Callable[[str], str] = _in_backticks) -> str:
    """With no full stop. It names the line, and leaves the file to its caller."""
    if gap.is_whole_change:
        return _on_whole_change(gap, style)
    piece = as_code(clipped(gap.code, MAX_CODE))
    line = style.link(f"line {gap.line}", gap.path, gap.line, gap.line)
    if gap.kind == "condition":
        fact = f"{piece} on {line} is {'always' if gap.keyword == 'unless' else 'never'} true"
    elif gap.kind == "operand":
        fact = f"{piece} on {line} is left out of its {as_code(gap.keyword)}"
    else:
        fact = f"the call {piece} on {line} is left out"
    if gap.fix:
        fact += f". The fix {_fix_named(gap, style)} {'added it' if gap.is_from_fix else 'wrote that line'}"
    return f"No test notices if {fact}"


def summary(probe: Probe) -> str:
    """How much was tried, and why no more."""
    if not (probe.tried or probe.untried):
        return "Probe: found no piece to take out, so no test was run."
    if probe.stopped in NO_RESULT:
        return f"Probe: {NO_RESULT[probe.stopped]}. {counted(probe.untried, 'piece')} not tried."
    found = counted(len(probe.gaps), "gap") if probe.gaps else "no gap"
    said = f"Probe: tried {counted(probe.tried, 'piece')}, and found {found}."
    if not probe.untried:
        return said
    why = {"budget": ": the budget ran out", "gaps": f": it stops at {len(probe.gaps)} gaps"}
    return f"{said} {probe.untried:,} more not tried{why.get(probe.stopped or '', '')}."


def not_probed(probe: Probe) -> list[str]:
    """A sentence for each reason."""
    by_reason = defaultdict(list)
    for path, reason in probe.not_probed:
        by_reason[reason].append(path)
    said = []
    for reason, paths in by_reason.items():
        more = [f"{len(paths) - FILES_NAMED:,} more"] if len(paths) > FILES_NAMED else []
        said.append(f"Not probed: {listed([*paths[:FILES_NAMED], *more])} ({reason}).")
    return said


def notes(probe: Probe) -> list[str]:
    """What must be said beside a format that holds only the gaps."""
    return [summary(probe), *not_probed(probe)]


def by_file(probe: Probe) -> dict[str, list[Gap]]:
    """The gaps in single pieces, by path and in the order of their lines."""
    found: dict[str, list[Gap]] = {gap.path: [] for gap in probe.gaps if not gap.is_whole_change}
    for gap in sorted(probe.gaps, key=lambda gap: gap.line):
        if not gap.is_whole_change:
            found[gap.path].append(gap)
    return found


def identity(gap: Gap) -> str:
    """Of no line number, so that an alert stays the same alert as its file changes."""
    return "\0".join((gap.path, gap.function or "", gap.kind, gap.code))


def text_points(probe: Probe) -> dict[str, list[str]]:
    """By path, the lines that end a file's entry in a terminal."""
    return {
        path: [line for gap in gaps for line in point(sentence(gap))] for path, gaps in by_file(probe).items()
    }


def text_blocks(probe: Probe, told: Sequence[str]) -> Iterator[list[str]]:
    """The gaps that stand in no file's entry. `told` are the paths that have one."""
    for path, lines in text_points(probe).items():
        if path not in told:
            yield [*wrapped(path, f"{'test gap':<15}"), *lines]
    yield from (wrapped(sentence(gap), "", "  ") for gap in probe.gaps if gap.is_whole_change)


def markdown_blocks(probe: Probe, style: Style, rows: int) -> Iterator[str]:
    ordered = [gap for gap in probe.gaps if gap.is_whole_change]
    ordered += [gap for gaps in by_file(probe).values() for gap in gaps]
    if ordered:
        yield f"**{counted(len(ordered), 'gap')} in the tests**"
    yield "\n".join(
        f"- {'' if gap.is_whole_change else f'{code(gap.path)}: '}{sentence(gap, style, code)}"
        for gap in ordered[:rows]
    )
    if len(ordered) > rows:
        yield f"And {len(ordered) - rows:,} more: the JSON report lists them all."
    yield summary(probe)
    if probe.not_probed:
        lines = "\n".join(f"- {code(path)}: {prose(reason)}" for path, reason in probe.not_probed[:rows])
        yield folded(f"{counted(len(probe.not_probed), 'file')} not probed", lines)


def document(probe: Probe) -> dict[str, Any]:
    """The `probe` of the public JSON."""
    return {
        "command": probe.command,
        "tried": probe.tried,
        "untried": probe.untried,
        "gaps": [
            {
                "path": gap.path,
                "line": gap.line,
                "function": gap.function,
                "kind": gap.kind,
                "fix": gap.fix,
                "patch": gap.patch,
                "text": sentence(gap),
            }
            for gap in probe.gaps
        ],
        "not_probed": [{"path": path, "reason": reason} for path, reason in probe.not_probed],
        "stopped": probe.stopped,
    }
