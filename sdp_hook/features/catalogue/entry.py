"""One feature: its family and its plain wording."""

from typing import NamedTuple

from sdp_hook.history.log import DAY, WINDOW, YEAR
from sdp_hook.support.wording import counted, inflected, number, percent

YEARS = WINDOW // YEAR


class Feature(NamedTuple):
    label: str
    # The shipped models are held to this: +1 if more can only raise the risk, -1 if it can only lower it.
    direction: int = 0
    family: str = ""  # a report gives at most one reason from each
    # `{}` is the value, and `(s)` is there unless the value is 1. Without a sentence, it gives no reason.
    sentence: str = ""
    unit: str = ""
    notable: float | None = None  # short of this, the sentence would be true but not worth reading

    def stands_out(self, value: float, typical: float) -> bool:
        notable = self.notable is None or (value - self.notable) * self.direction >= 0
        return notable and (value - typical) * self.direction > 0 and self.shown(value) != self.shown(typical)

    def shown(self, value: float) -> str:
        if self.unit == "share":
            return percent(value) if value else "0%"
        return number(value)

    def typically(self, typical: float) -> str:
        if self.unit == "days":
            days = f"over {YEARS} years" if typical >= WINDOW // DAY else counted(typical, "day")
            return f"{days} {'ago' if ' ago' in self.sentence else 'old'}"
        return self.shown(typical)

    def describe(self, value: float) -> str:
        said = inflected(self.sentence, self.shown(value))
        return said.replace(" 0 days ago", " today").replace(" 0 days old", " new")
