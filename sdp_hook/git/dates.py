"""Sets right the dates that a wrong clock gave to commits."""

import time
from collections.abc import Sequence

_DAY = 86_400
FIRST_CREDIBLE = 631_152_000  # 1990
# A date is too early if it is well before those of this many ancestors.
WITNESSES = 10
SKEW = 7 * _DAY
# A shorter step into the future is more likely the fault of this machine's clock.
LEAP = 365 * _DAY


def latest_credible() -> int:
    """It moves once a month, so what rests on it can be cached."""
    return (int(time.time()) // (30 * _DAY) + 2) * 30 * _DAY


def settled(dates: Sequence[int], earlier: Sequence[int] = ()) -> list[int]:
    """For first parents, oldest first, after those settled `earlier`. A wrong date gives way to the last."""
    latest = latest_credible()
    found = list(earlier[-WITNESSES:])
    given = len(found)
    for date in dates:
        if not found:
            date = next((date for date in dates if FIRST_CREDIBLE <= date <= latest), date)
        elif date < found[-1]:
            date = found[-1] if date < min(found[-WITNESSES:]) - SKEW else date
        elif date > max(latest, found[-1] + LEAP):
            date = found[-1]
        found.append(date)
    return found[given:]
