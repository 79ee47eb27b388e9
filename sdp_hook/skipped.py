"""Why a source file was not judged."""

from typing import NamedTuple

SILENCED = "silenced by a comment"
NEWLY_SILENCED = "newly silenced by a comment"
EXCLUDED = "excluded by settings"
TRANSLATION = "Qt translation"
LEFT_OUT_BY_RULE = (
    TRANSLATION,
    "test",
    "vendored",
    "generated",
    "minified",
    "symbolic link",
    EXCLUDED,
    SILENCED,
    NEWLY_SILENCED,
)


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
        return self.reason == NEWLY_SILENCED

    @property
    def message(self) -> str:
        return f"Skipped {self.path}: {self.reason}"
