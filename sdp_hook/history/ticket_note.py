"""Tells a team why we find so few fixes: its messages are mostly tickets, or an export matches nothing."""

from collections.abc import Sequence

from sdp_hook import git
from sdp_hook.history.activity import MIN_COMMITS
from sdp_hook.history.fix_rules import ExportUse, FixRules
from sdp_hook.history.log import Landing, Unit
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.wording import counted

LATEST_LANDINGS = 200
FEW_FIXES = 0.1


def export_uses(workspace: Workspace, units: Sequence[Unit]) -> list[ExportUse]:
    """For each export, how many tickets it lists and how many of the units name one."""
    if not workspace.settings.issues:
        return []
    commits = [commit for unit in units for commit in unit.commits]
    messages = git.commit_messages(workspace.require_repository(), commits)
    return FixRules(workspace).export_uses([messages[commit] for commit in unit.commits] for unit in units)


def _idle_exports(workspace: Workspace, units: Sequence[Unit]) -> list[str]:
    return [
        f"{use.path.name} lists {counted(use.tickets, 'ticket')}, but no commit among the last {len(units)} "
        "names one. Check that the export in `issues` covers this project."
        for use in export_uses(workspace, units)
        if units and not use.commits
    ]


def _missing_export(workspace: Workspace, units: Sequence[Unit]) -> list[str]:
    """Only few fixes make it read any message."""
    fixes = sum(unit.is_fix for unit in units)
    if len(units) < MIN_COMMITS or fixes >= FEW_FIXES * len(units) or workspace.settings.fix_pattern:
        return []
    from sdp_hook.history.tickets import names_a_ticket  # imported late: most projects never get this far

    messages = git.commit_messages(workspace.require_repository(), [unit.commits[0] for unit in units])
    named = sum(names_a_ticket(messages[unit.commits[0]], is_merge=len(unit.commits) > 1) for unit in units)
    if 2 * named <= len(units):
        return []
    return [
        f"{named} of the last {len(units)} commits name a ticket, "
        f"but {f'only {fixes}' if fixes else 'none'} read as a fix. "
        'Set issues = ["Jira.csv"] to your tracker\'s export, so that its bugs count.'
    ]


def ticket_notes(workspace: Workspace, landings: Sequence[Landing]) -> list[str]:
    """From a branch's landings, oldest first."""
    units = [unit for landing in landings[-LATEST_LANDINGS:] for unit in landing.units if unit.files]
    return _idle_exports(workspace, units) if workspace.settings.issues else _missing_export(workspace, units)
