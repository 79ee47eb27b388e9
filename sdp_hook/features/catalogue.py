"""Every feature: its family, its plain wording and the advice that goes with it."""

from typing import NamedTuple

from sdp_hook.metrics.values import Metrics
from sdp_hook.wording import number


class Feature(NamedTuple):
    family: str
    label: str
    direction: int = 0
    advice: str = ""

    def describe(self, value: float, typical: float) -> str:
        return f"{self.label}: {number(value)} (typical: {number(typical)})"


CODE = {name: Feature("size", name, 1, "Split it.") for name in Metrics().with_derived()}
HISTORY = {name: Feature("history", name, 1, "Read its recent fixes.") for name in ("activity", "fixes")}
CHANGE = {name: Feature("change", name, 1, "Test the new code.") for name in ("added", "removed", "hunks")}
CATALOGUE = CODE | HISTORY | CHANGE
SUPPLIED = {"function": CODE, "file": CODE | HISTORY, "change": CATALOGUE}
