"""Lists the commits that warnings and labels take for fixes. No file is parsed, so thousands cost little."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from sdp_hook import git
from sdp_hook.analysis.testing.names import is_fixture, is_named_as_test, is_test, may_hold_tests
from sdp_hook.diff.proposals import Moment
from sdp_hook.fixes_report import Export, FixesReport, ListedFix
from sdp_hook.git.commits import head_and_time
from sdp_hook.history.fix_rules import why
from sdp_hook.history.log import WINDOW, YEAR, Unit
from sdp_hook.history.past import PARTIAL, Past
from sdp_hook.history.ticket_note import LATEST_LANDINGS, export_uses, ticket_notes
from sdp_hook.history.titles import title_of
from sdp_hook.report import is_within
from sdp_hook.sources.workspace import Workspace

SHALLOW = "This clone is shallow, so older fixes are missing (git fetch --unshallow)."
# How a test opens in a Rust file, which is source too.
_OPENS_A_TEST = r"#\W*\[.*test\b"


def _source_of(workspace: Workspace, unit: Unit) -> list[str]:
    edited = (new or old for old, new, is_edited in unit.files if is_edited)
    return list(filter(workspace.selection.admits, edited))


def _work_within(past: Past, moment: Moment, scopes: frozenset[str]) -> list[Unit]:
    """Newest first. A file is within the scopes by its name then, or by its name now."""
    ignored = past.ignored(None)

    def is_wanted(unit: Unit) -> bool:
        paths = _source_of(past.workspace, unit)
        later = filter(None, (past.path_now(path, unit.commit, moment) for path in paths))
        return any(is_within(path, scopes) for path in chain(paths, later))

    recent = (unit for unit in past.units_since(None, moment) if unit.time >= moment.now - WINDOW)
    found = (unit for unit in recent if unit.width and ignored.isdisjoint(unit.commits) and is_wanted(unit))
    return sorted(found, key=lambda unit: -unit.time)


def _tests_of(past: Past, fixes: Sequence[Unit]) -> dict[str, list[str]]:
    """The files in which each fix wrote tests or their data. A fixture may be in any language, or in none."""
    changed = git.commit_differences(
        past.workspace.require_repository(),
        {fix.commit: fix.parent for fix in fixes},
        lambda path, mode: is_test(path),
    )
    found = {
        commit: [new.path for old, new in own if new.is_file and new.blob != old.blob and is_test(new.path)]
        for commit, own in changed.items()
    }
    work = (each for fix in fixes for each in past.files_of(fix.commit))
    mixed = [each for each in work if may_hold_tests(each.path) and not is_test(each.path)]
    for each, hunks in zip(mixed, past.hunks(mixed), strict=True):
        if any(re.match(_OPENS_A_TEST, line.text) for hunk in hunks for line in hunk.now):
            found[each.unit.commit].append(each.path)
    return {
        commit: sorted(paths, key=lambda path: (is_fixture(path), not is_named_as_test(path)))
        for commit, paths in found.items()
    }


def _listed(past: Past, fixes: Sequence[Unit]) -> list[ListedFix]:
    workspace, tests = past.workspace, _tests_of(past, fixes)
    messages = git.commit_messages(workspace.require_repository(), [fix.commit for fix in fixes])
    return [
        ListedFix(
            fix.commit,
            fix.time,
            title_of(messages[fix.commit]),
            why(fix.verdict),
            _source_of(workspace, fix),
            tests[fix.commit],
        )
        for fix in fixes
    ]


def listed_fixes(workspace: Workspace, scopes: frozenset[str], top: int | None) -> FixesReport:
    head, now = head_and_time(workspace.require_repository())
    past, moment = Past(workspace, head, now), Moment(head, None, now)
    # A damaged history must not pass for one without fixes, and only this asks for it outright.
    landings = past.landings
    units = _work_within(past, moment, scopes)
    real = past.real_fixes(units)
    fixes = [unit for unit in units if unit.commit in real]
    listed = _listed(past, fixes[:top])
    rules = dict(Counter(why(fix.verdict) for fix in fixes).most_common())
    exports = [Export(use.path.name, use.tickets, use.commits) for use in export_uses(workspace, units)]
    # The counts already say what each export matched.
    notes = [] if exports else ticket_notes(workspace, landings[-LATEST_LANDINGS:])
    history = "full" if head else "none"
    if past.is_partial:
        history, notes = "partial", [PARTIAL, *notes]
    if past.is_shallow:
        history, notes = "shallow", [SHALLOW, *notes]
    return FixesReport(head, history, WINDOW // YEAR, len(units), listed, rules, exports, notes)
