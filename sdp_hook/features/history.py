"""Features of a file's past. `history.activity` counts them for all files at once."""

from sdp_hook.features.extractor import Values, extractor
from sdp_hook.features.subjects import ChangeSubject, FileSubject

# Of files and functions. For these, the window's length means only that nothing happened in it.
AGES = frozenset({"age", "file_age"})
DAYS_SINCE = frozenset(
    "days_since_change days_since_fix file_days_since_fix own_days_since_change own_days_since_fix".split()
)


@extractor(
    """activity recent_activity activity_rank commits days_since_change fixes days_since_fix fix_lean
    partner_fixes folder_fixes folder_lean folder_activity age""",
    needs_history=True,
)
def file_history(subject: FileSubject | ChangeSubject) -> Values:
    return subject.history.of(subject.path, subject.old_path) if subject.history else {}


EXTRACTORS = (file_history,)
