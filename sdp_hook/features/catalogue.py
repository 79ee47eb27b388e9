"""Every feature: its family, its plain wording, and the advice that goes with it."""

from typing import NamedTuple

from sdp_hook.history.log import DAY, WINDOW, YEAR
from sdp_hook.wording import counted, inflected, number, percent

_YEARS = WINDOW // YEAR


class Feature(NamedTuple):
    label: str
    # The shipped models are held to this: +1 if more can only raise the risk, -1 if it can only lower it.
    direction: int = 0
    # A feature with no family is context. It moves the score, but gives no reason and no advice.
    family: str = ""
    sentence: str = ""  # `{}` is the value, and `(s)` is there unless the value is 1
    unit: str = ""
    notable: float | None = None  # short of this, the sentence would be true but not worth reading

    @property
    def advice(self) -> str:
        return ADVICE.get(self.family, "")

    def stands_out(self, value: float, typical: float) -> bool:
        notable = self.notable is None or (value - self.notable) * self.direction >= 0
        return (
            notable and (value - typical) * self.direction > 0 and self._shown(value) != self._shown(typical)
        )

    def _shown(self, value: float) -> str:
        return percent(value) if self.unit == "share" else number(value)

    def describe(self, value: float, typical: float) -> str:
        usual = self._shown(typical)
        if self.unit == "days":
            usual = f"over {_YEARS} years" if typical >= WINDOW // DAY else counted(typical, "day")
        if self.label == _AGE and not value:
            return f"The file is new (typical age: {usual})"
        said = inflected(self.sentence, self._shown(value)).replace(" 0 days ago", " today")
        return f"{said} (typical: {usual})"


# A report gives at most one reason from each family.
ADVICE = {
    "size": "Move a part that changes for its own reasons into its own file.",
    "branching": "Test the rarer branches, or split the most tangled function.",
    "churn": "Find out why it keeps changing, and cover that with tests.",
    "fixes": "Read its latest fixes (git log) for a cause that they share.",
    "neighbours": "See whether the latest fixes around it (git log) apply here too.",
    "youth": "Young code has met few real inputs: try the unusual ones.",
    "new code": "Re-read the new code, and test it with empty and bad input.",
    "new branching": "Check that a test takes each new branch, both ways.",
    "tangled place": "Trace the paths through this function that reach your edit.",
    "scatter": "Check that the edits agree, and that no like place was missed.",
}
_AGE = "days since the file was added"

CODE = {
    "nloc": Feature("lines of code", 1, "size", "Has {} line(s) of code"),
    "function_lines": Feature("lines of code in functions", 1, "size", "Has {} line(s) of code in functions"),
    "functions": Feature("functions", 1, "size", "Has {} function(s)"),
    "volume": Feature("Halstead volume", 1, "size", "Is a lot to read: Halstead volume {}"),
    "distinct_operands": Feature(
        "different names and values", 1, "size", "Uses {} different names and values"
    ),
    "distinct_operators": Feature(
        "different operators", 1, "size", "Uses {} different operators and keywords"
    ),
    "operands": Feature("names and values", 1, "size", "Has {} names and values"),
    "operators": Feature("operators", 1, "size", "Has {} operators and keywords"),
    "length": Feature("Halstead length", 1, "size", "Has {} operators and operands"),
    "vocabulary": Feature("Halstead vocabulary", 1, "size", "Uses {} different operators and operands"),
    "difficulty": Feature("Halstead difficulty", 1, "size", "Is dense: Halstead difficulty {}"),
    "effort": Feature("Halstead effort", 1, "size", "Is a lot to follow: Halstead effort {}"),
    "cyclomatic": Feature("McCabe complexity", 1, "branching", "Has a complexity of {} in all"),
    "max_cyclomatic": Feature(
        "highest complexity of a function", 1, "branching", "Has a function of complexity {}", notable=8
    ),
    "nesting": Feature("nesting depth", 1, "branching", "Nests {} deep", notable=3),
    "parameters": Feature("most parameters of a function"),
    "time": Feature("Halstead time"),
    "content": Feature("Halstead content"),
    "error_estimate": Feature("Halstead error estimate"),
    "maintainability": Feature("maintainability index"),
    "comment_lines": Feature("comment lines"),
    "blank_lines": Feature("blank lines"),
}
PLACE = {"auxiliary": Feature("is an example, script or benchmark", -1)}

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
    "fixes": Feature(
        f"fixes in {_YEARS} years", 1, "fixes", f"Fixed {{}} time(s) in the last {_YEARS} years"
    ),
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
    "age": Feature(_AGE, -1, "youth", "The file is {} day(s) old", "days", notable=365),
}

CHANGE = {
    "added": Feature("lines of code added", 1, "new code", "Adds {} line(s) of code"),
    "fresh_lines": Feature("added lines unlike any other", 1, "new code", "Adds {} line(s) of original code"),
    "added_volume": Feature("Halstead volume added", 1, "new code", "Adds a lot to read: Halstead volume {}"),
    "added_operands": Feature(
        "different names and values added", 1, "new code", "The added code uses {} different names and values"
    ),
    "added_operators": Feature(
        "different operators added", 1, "new code", "The added code mixes {} kinds of operator and keyword"
    ),
    "added_calls": Feature(
        "calls and brackets added", 1, "new code", "Adds {} calls and bracketed expressions"
    ),
    "tokens_gained": Feature(
        "different tokens used more than before",
        1,
        "new code",
        "Brings in {} different names, values and operators",
    ),
    "new_names": Feature(
        "names and values new to the file", 1, "new code", "Uses {} names and values new to the file"
    ),
    "volume_growth": Feature(
        "growth of functions' Halstead volume", 1, "new code", "Grows its functions' Halstead volume by {}"
    ),
    "nloc_growth": Feature("growth of functions' lines", 1, "new code", "Grows its functions by {} line(s)"),
    "added_branches": Feature(
        "conditions added", 1, "new branching", "Adds or rewrites {} condition(s)", notable=2
    ),
    "cyclomatic_growth": Feature(
        "growth of functions' complexity",
        1,
        "new branching",
        "Raises its functions' complexity by {} in all",
        notable=2,
    ),
    "added_nesting": Feature(
        "nesting depth of added code", 1, "tangled place", "Adds code nested {} deep", notable=3
    ),
    "touched_cyclomatic": Feature(
        "highest complexity of a touched function",
        1,
        "tangled place",
        "Works in a function of complexity {}",
        notable=8,
    ),
    "places": Feature(
        "places where code is added", 1, "scatter", "Adds code in {} separate places", notable=4
    ),
    "removed": Feature("lines of code removed", 1),
    "repeated_share": Feature("share of added lines repeated in other files", -1),
    "share_of_change": Feature("its share of the whole change", 1),
    "files": Feature("source files in the whole change", -1),
}

CATALOGUE = CODE | PLACE | HISTORY | CHANGE
_OF_WHOLE_FILES = ("function_lines", "functions", "max_cyclomatic")
# What a scan can hand to each kind of model.
SUPPLIED = {
    "function": [name for name in CODE if name not in _OF_WHOLE_FILES],
    "file": [*CODE, *PLACE, *HISTORY],
    "change": [*CHANGE, *PLACE, *HISTORY],
}
