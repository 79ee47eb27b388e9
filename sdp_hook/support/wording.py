"""Numbers in plain words."""

from collections.abc import Sequence


def number(value: float) -> str:
    """As exact as is worth reading: 0.4, 3, 7.5, 1,234."""
    return f"{round(value):,}" if abs(value) >= 10 else f"{round(value, 1) + 0.0:g}"


def counted(count: float, noun: str) -> str:
    return inflected(f"{{}} {noun}(s)", number(count))


def percent(share: float) -> str:
    return "<1%" if share < 0.005 else f"{min(share, 0.99) if share < 1 else share:.0%}"


def inflected(sentence: str, shown: str) -> str:
    return sentence.format(shown).replace("(s)", "" if shown == "1" else "s")


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def ago(days: int) -> str:
    for unit, length, start in (("year", 365.25, 730), ("month", 30.44, 70), ("week", 7, 14), ("day", 1, 1)):
        if days >= start:
            return f"{counted(round(days / length), unit)} ago"
    return "today"


def line_ranges(numbers: Sequence[int], most: int | None = None) -> str:
    """Such as "70-72, 75". Past `most` ranges, it counts the lines that are left."""
    runs: list[list[int]] = []
    for line in numbers:
        if runs and runs[-1][-1] + 1 == line:
            runs[-1].append(line)
        else:
            runs.append([line])
    shown = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs[:most])
    left = len(numbers) - sum(map(len, runs[:most]))
    return f"{shown} and {left:,} more" if left else shown
