"""Safe text, notes, progress and output for a terminal or a log."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 1.0


def printable(text: str) -> str:
    """Spell out whatever a terminal or a CI log would obey instead of showing."""
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    # GitHub's runner obeys `##[` anywhere in a line, and `::` at its start.
    shown = shown.replace("##[", "##\\x5b")
    return shown.replace("::", "\\x3a:", 1) if shown.lstrip().startswith("::") else shown


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def with_progress(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    """Count on standard error once the work proves long: in place on a terminal, rarely in a log."""
    in_place = sys.stderr.isatty()
    interval = 0.1 if in_place else 10.0
    due = time.monotonic() + max(QUIET_SECONDS, interval)
    line = ""
    for done, item in enumerate(items, 1):
        if time.monotonic() >= due:
            line = f"{label} {done:,} of {max(done, total):,}"
            print(line, end="\r" if in_place else "\n", file=sys.stderr, flush=True)
            due = time.monotonic() + interval
        yield item
    if line and in_place:
        print(" " * len(line), end="\r", file=sys.stderr, flush=True)


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _write(stream: BinaryIO, content: bytes) -> None:
    try:
        stream.write(content)
        stream.flush()
    except OSError as error:
        if os.name == "nt" and error.errno == errno.EINVAL:  # as Windows reports a closed pipe
            raise BrokenPipeError from error
        raise


def writer(stream: BinaryIO, encoding: str = "utf-8") -> Callable[[str], None]:
    return lambda text: _write(stream, text.encode(encoding, "backslashreplace"))


def standard_output(*, for_people: bool) -> Callable[[str], None]:
    """Reports for programs are UTF-8 whatever the locale."""
    return writer(sys.stdout.buffer, sys.stdout.encoding if for_people else "utf-8")
