"""One feature: its family and its plain wording."""

from typing import NamedTuple

from sdp_hook.history.log import WINDOW, YEAR
from sdp_hook.support.wording import counted, inflected, number, percent

YEARS = WINDOW // YEAR


class Feature(NamedTuple):
    label: str
    # The shipped models are held to this: +1 if more can only raise the risk, -1 if it can only lower it.
    direction: int = 0
    family: str = ""  # a report gives at most one reason from each
    # Only a count that a reader could make has a sentence. `{}` is the value, and `(s)` makes a plural.
    sentence: str = ""
    notable: float = 1  # short of this, the sentence would be true but not worth reading
    told_as: str = ""  # the count that speaks for a ratio or an abstract measure
    is_share: bool = False

    def shown(self, value: float) -> str:
        if self.is_share:
            return percent(value) if value else "0%"
        return number(value)

    def describe(self, value: float) -> str:
        """Empty if there is nothing worth saying."""
        return "" if (value - self.notable) * self.direction < 0 else self._said(value)

    def describe_move(self, before: float, after: float) -> str:
        """Such as "changed 9 times in the last year (was 3)". Empty if it has no sentence."""
        if not self.sentence or self.shown(before) == self.shown(after):
            return ""
        said = self._said(after)
        was = counted(before, "day") if "day(s)" in self.sentence else self.shown(before)
        return f"{said[0].lower()}{said[1:]} (was {was})"

    def _said(self, value: float) -> str:
        said = inflected(self.sentence, self.shown(value)).replace(" 1 time ", " once ")
        return said.replace(" 0 days ago", " today").replace(" 0 days old", " under a day old")
