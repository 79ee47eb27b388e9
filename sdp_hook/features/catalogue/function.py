"""The English of `features.function`."""

from sdp_hook.features.catalogue.entry import YEARS, Feature

FUNCTION = {
    "file_nloc": Feature("lines of code in its file"),
    "share_of_file": Feature("its share of its file's code", 1, is_share=True),
    "nested_lines": Feature("lines in the functions inside it"),
    "file_activity": Feature("work on its file, against the average", 1, "file"),
    "file_recent_activity": Feature("recent work on its file, against the average", 1),
    "file_fixes": Feature(
        f"fixes to its file in {YEARS} years", 1, "file", f"Its file was fixed {{}} time(s) in {YEARS} years"
    ),
    "file_fix_lean": Feature("its file's share of fixes, against the repository's", 1),
    "file_days_since_fix": Feature("days since its file's last fix", -1, "file", told_as="file_fixes"),
    "file_folder_fixes": Feature("fixes in its folder, against the average", 1, "file"),
    "file_age": Feature("days since its file was added", -1, "file", "Its file is {} day(s) old", 365),
    "file_fix_density": Feature(
        "recent fixes to its file, per thousand lines", 1, "file", told_as="file_fixes"
    ),
    "own_commits": Feature(
        "commits to it in the last year", 1, "churn", "Changed {} time(s) in the last year", 2
    ),
    "own_work": Feature("work on it, fading over a year", 1, "churn", told_as="own_commits"),
    "own_recent_work": Feature("work on it, fading over a quarter", 1, "churn", told_as="own_commits"),
    "own_activity": Feature("work on it, against the average file", 1, "churn", told_as="own_commits"),
    "own_days_since_change": Feature(
        "days since its last change", -1, "churn", "Last changed {} day(s) ago", 90
    ),
    "young_lines": Feature(
        "lines written in the last year", 1, "churn", "Has {} line(s) written in the last year", 5
    ),
    "own_fixes": Feature(f"fixes to it in {YEARS} years", 1, "fixes", f"Fixed {{}} time(s) in {YEARS} years"),
    "own_fixing": Feature("fixes to it, fading over a year", 1, "fixes", told_as="own_fixes"),
    "own_days_since_fix": Feature("days since its last fix", -1, "fixes", told_as="own_fixes"),
    "fixed_lines": Feature("lines that a fix wrote", 1, "fixes", "Has {} line(s) that a fix wrote"),
}
