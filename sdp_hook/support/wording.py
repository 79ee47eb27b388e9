"""Numbers in plain words."""


def number(value: float) -> str:
    """As exact as is worth reading: 0.4, 3, 7.5, 1,234."""
    return f"{round(value):,}" if abs(value) >= 10 else f"{round(value, 1) + 0.0:g}"


def counted(count: float, noun: str) -> str:
    return inflected(f"{{}} {noun}(s)", number(count))


def percent(share: float) -> str:
    return "<1%" if share < 0.005 else f"{min(share, 0.99) if share < 1 else share:.0%}"


def inflected(sentence: str, shown: str) -> str:
    return sentence.format(shown).replace("(s)", "" if shown == "1" else "s")
