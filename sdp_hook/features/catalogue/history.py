"""The English of `features.history`."""

from sdp_hook.features.catalogue.entry import YEARS, Feature

HISTORY = {
    "activity": Feature(
        "work on it, against the average", 1, "churn", "Gets {} times the average file's work", notable=1.5
    ),
    "recent_activity": Feature(
        "recent work on it, against the average",
        1,
        "churn",
        "Lately gets {} times the average file's work",
        notable=1.5,
    ),
    "activity_rank": Feature(
        "share of active files with less work",
        1,
        "churn",
        "Is worked on more than {} of active files",
        "share",
        notable=0.75,
    ),
    "commits": Feature(
        "commits in the last year", 1, "churn", "Changed in {} commit(s) in the last year", notable=3
    ),
    "days_since_change": Feature(
        "days since its last change", -1, "youth", "Last changed {} day(s) ago", "days", notable=90
    ),
    "fixes": Feature(f"fixes in {YEARS} years", 1, "fixes", f"Fixed {{}} time(s) in {YEARS} years"),
    "days_since_fix": Feature(
        "days since its last fix", -1, "fixes", "Last fixed {} day(s) ago", "days", notable=180
    ),
    "fix_lean": Feature(
        "share of fixes, against the repository's",
        1,
        "fixes",
        "Its commits are fixes {} times as often as is usual here",
        notable=1.5,
    ),
    "partner_fixes": Feature(
        "fixes to files that change with it",
        1,
        "neighbours",
        "Files changed with it get {} times the average fixes",
        notable=1.5,
    ),
    "folder_fixes": Feature(
        "fixes in its folder, against the average",
        1,
        "neighbours",
        "Files in its folder get {} times the average fixes",
        notable=1.5,
    ),
    "folder_lean": Feature(
        "its folder's share of fixes, against the whole",
        1,
        "neighbours",
        "Commits to its folder are fixes {} times as often as is usual here",
        notable=1.5,
    ),
    "folder_activity": Feature("work in its folder, against the average", 1),
    "age": Feature(
        "days since the file was added", -1, "youth", "The file is {} day(s) old", "days", notable=365
    ),
}
