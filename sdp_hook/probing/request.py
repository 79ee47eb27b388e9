"""What a caller asks of a probe."""

from collections.abc import Callable, Mapping
from typing import NamedTuple


class Request(NamedTuple):
    command: str
    budget: float  # in seconds
    in_place: bool
    environment: Mapping[str, str]  # of the command
    say: Callable[[str], None]  # hears each line of progress
