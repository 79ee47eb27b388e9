"""Why a source file was not judged."""

from typing import NamedTuple

SILENCED = "silenced by a comment"
EXCLUDED = "excluded by settings"
TRANSLATION = "Qt translation"
SYMBOLIC_LINK = "symbolic link"
MARKS = ("test", "vendored", "generated", "minified", SILENCED, EXCLUDED)
# What each is called when the change itself brought it about.
NEWLY = {
    mark: f"newly {mark}" if mark in (SILENCED, EXCLUDED) else f"newly marked as {mark}" for mark in MARKS
}
NEWLY_SILENCED = NEWLY[SILENCED]
LEFT_OUT_BY_RULE = (TRANSLATION, SYMBOLIC_LINK, *MARKS, *NEWLY.values())

OTHER_LANGUAGE = "not a language that sdp-scan reads"
NOT_IN_CLONE = "its content is not in this clone"
OTHER_REPOSITORY = "another repository: scan it on its own"
NOT_IN_WORK_TREE = "not in the work tree"
IGNORED = "ignored by .gitignore"
NO_SOURCE_INSIDE = "holds no source file that .gitignore lets through"
NOTHING_TO_READ = (OTHER_REPOSITORY, NOT_IN_WORK_TREE, IGNORED, NO_SOURCE_INSIDE)
OUT_OF_MEMORY = "ran out of memory"
OUT_OF_TIME = "ran out of time"
KILLED = "the process that read it was killed"
# Another run may well not meet these.
PASSING_FAILURES = (OUT_OF_MEMORY, OUT_OF_TIME, KILLED)


def in_other_language(name: str) -> str:
    return f"{OTHER_LANGUAGE} ({name})"


class Skipped(NamedTuple):
    path: str
    reason: str

    @property
    def by_rule(self) -> bool:
        """False for a file that the user would expect to see judged."""
        return self.reason in LEFT_OUT_BY_RULE

    @property
    def newly_marked(self) -> bool:
        """The change itself took the file out of our sight, which its readers should hear of."""
        return self.reason in NEWLY.values()

    @property
    def is_expected(self) -> bool:
        """Nobody needs to be told of it."""
        return self.by_rule and not self.newly_marked

    @property
    def other_language(self) -> str | None:
        """The name of its programming language, if that is one that we do not read."""
        start, _, name = self.reason.partition(" (")
        return name.removesuffix(")") if name and start == OTHER_LANGUAGE else None

    @property
    def machine_failed(self) -> bool:
        """The fault is not the file's, so another run may judge it."""
        return self.reason.endswith((*PASSING_FAILURES, NOT_IN_CLONE))

    @property
    def passes_no_gate(self) -> bool:
        """We should have read it and could not, so it may be of any risk."""
        if self.reason == NEWLY["minified"]:  # one long line does this, and nobody chose it
            return True
        cause = self.reason.removeprefix("its previous version: ")
        return not (cause in (*LEFT_OUT_BY_RULE, *NOTHING_TO_READ) or cause.startswith(OTHER_LANGUAGE))

    @property
    def message(self) -> str:
        return f"Skipped {self.path}: {self.reason}"
