"""A way to compute some features."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Values = Mapping[str, float]


class Extractor(NamedTuple):
    """Stored models ask for features by name, so a name is never dropped and never changes its meaning."""

    names: tuple[str, ...]
    compute: Callable[[Any], Values]
    needs_history: bool = False


def extractor(names: str, *, needs_history: bool = False) -> Callable[[Callable[[Any], Values]], Extractor]:
    return lambda compute: Extractor(tuple(names.split()), compute, needs_history)
