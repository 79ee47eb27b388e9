"""What a probe found: the pieces of code that could be taken out while the tests still passed."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from sdp_hook.errors import SdpError

# `fix` and `change` are the whole source half of a change, which is a fix or is not.
Kind = Literal["condition", "operand", "call", "fix", "change"]
Stop = Literal["budget", "clean run", "gaps", "unsteady"]


class Gap(NamedTuple):
    path: str
    line: int
    function: str | None  # its qualified name
    kind: Kind
    patch: str = ""  # what was run, as a diff that `git apply` takes
    code: str = ""  # the piece, on one line
    keyword: str = ""  # an operand's `and` or `or` as it is written, and `unless` for an inverted condition
    fix: str | None = None  # the commit that wrote the line as a fix, or that makes the change one
    fix_subject: str = ""
    is_from_fix: bool = False  # the fix brought this very piece, and did not just rewrite its line
    tests: Sequence[str] = ()  # cases that the change adds, which ran and passed without it

    @property
    def is_whole_change(self) -> bool:
        return self.kind in ("fix", "change")


class NotProbed(NamedTuple):
    path: str
    reason: str


class Probe(NamedTuple):
    command: str
    tried: int = 0
    untried: int = 0
    gaps: Sequence[Gap] = ()  # in the order that they were tried
    not_probed: Sequence[NotProbed] = ()
    # Why it ended early. `clean run` means that the budget did not last for even that,
    # and `unsteady` that the tests passed once and never again, even with nothing taken out.
    stopped: Stop | None = None


class CleanRunFailed(SdpError):
    """The command fails with nothing taken out, so a failure would say nothing about a piece."""

    def __init__(self, message: str, output: Sequence[str]) -> None:
        super().__init__(message)
        self.output = output  # its last lines
        for line in output:
            self.add_note(line)
