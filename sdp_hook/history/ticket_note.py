"""Tells a team whose messages are mostly tickets why we find so few fixes."""

from collections.abc import Sequence

from sdp_hook import git
from sdp_hook.history.activity import MIN_COMMITS
from sdp_hook.history.log import Landing
from sdp_hook.sources.workspace import Workspace

LATEST_LANDINGS = 200
FEW_FIXES = 0.1


def ticket_notes(workspace: Workspace, landings: Sequence[Landing]) -> list[str]:
    """One note or none, from a branch's landings, oldest first. Only few fixes make it read any message."""
    units = [unit for landing in landings[-LATEST_LANDINGS:] for unit in landing.units if unit.files]
    fixes = sum(bool(unit.is_fix) for unit in units)
    settings = workspace.settings
    if len(units) < MIN_COMMITS or fixes >= FEW_FIXES * len(units) or settings.fix_pattern:
        return []
    if settings.issues and fixes:
        return []
    from sdp_hook.history.tickets import names_a_ticket  # imported late: most projects never get this far

    messages = git.commit_messages(workspace.require_repository(), [unit.commits[0] for unit in units])
    named = sum(names_a_ticket(messages[unit.commits[0]], is_merge=len(unit.commits) > 1) for unit in units)
    if 2 * named <= len(units):
        return []
    found = f"{named} of the last {len(units)} commits name a ticket"
    if settings.issues:
        return [
            f"{found}, but none names a bug that `issues` lists. Check that the export covers this project."
        ]
    return [
        f"{found}, but {f'only {fixes}' if fixes else 'none'} read as a fix. "
        'Set issues = ["Jira.csv"] to your tracker\'s export, so that its bugs count.'
    ]
