"""The English of `features.history`."""

from sdp_hook.features.catalogue.entry import YEARS, Feature

HISTORY = {
    "commits": Feature("commits in the last year", 1, "churn", "Changed {} time(s) in the last year", 3),
    "activity": Feature("work on it, against the average", 1, "churn", told_as="commits"),
    "recent_activity": Feature("recent work on it, against the average", 1, "churn", told_as="commits"),
    "activity_rank": Feature(
        "share of active files with less work", 1, "churn", told_as="commits", is_share=True
    ),
    "days_since_change": Feature("days since its last change", -1, "youth", "Last changed {} day(s) ago", 90),
    "age": Feature("days since the file was added", -1, "youth", "The file is {} day(s) old", 90),
    "fixes": Feature(f"fixes in {YEARS} years", 1, "fixes", f"Fixed {{}} time(s) in {YEARS} years"),
    "days_since_fix": Feature("days since its last fix", -1, "fixes", told_as="fixes"),
    "fix_lean": Feature("share of fixes, against the repository's", 1, "fixes", told_as="fixes"),
    "partner_fixes": Feature("fixes to files that change with it", 1, "neighbours"),
    "folder_fixes": Feature("fixes in its folder, against the average", 1, "neighbours"),
    "folder_lean": Feature("its folder's share of fixes, against the whole", 1, "neighbours"),
    "folder_activity": Feature("work in its folder, against the average", 1),
}
