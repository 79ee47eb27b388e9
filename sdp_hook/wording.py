"""Numbers in plain words."""


def number(value: float) -> str:
    """As exact as is worth reading: 0.4, 3, 7.5, 1,234."""
    return f"{round(value):,}" if abs(value) >= 10 else f"{round(value, 1) + 0.0:g}"


def counted(count: float, noun: str, plural: str = "") -> str:
    shown = number(count)
    return f"{shown} {noun if shown == '1' else plural or noun + 's'}"


def percent(share: float) -> str:
    return "<1%" if share < 0.005 else f"{share:.0%}"
