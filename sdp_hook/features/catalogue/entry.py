"""One feature: its family, its plain wording, and the advice that goes with it."""

from typing import NamedTuple

from sdp_hook.history.log import DAY, WINDOW, YEAR
from sdp_hook.report import REREAD
from sdp_hook.support.wording import counted, inflected, number, percent

YEARS = WINDOW // YEAR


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
            usual = f"over {YEARS} years" if typical >= WINDOW // DAY else counted(typical, "day")
        if self.label == AGE and not value:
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
    "new code": REREAD,
    "new branching": "Check that a test takes each new branch, both ways.",
    "tangled place": "Trace the paths through this function that reach your edit.",
    "scatter": "Check that the edits agree, and that no like place was missed.",
}
AGE = "days since the file was added"
