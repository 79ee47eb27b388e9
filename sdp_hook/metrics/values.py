"""The measurements of a file and of its functions."""

from typing import NamedTuple

from sdp_hook.report import Metrics

TOKEN_SEPARATOR = "\t"
OUTSIDE = -1  # in place of an index, for a line that is in no function


class Function(NamedTuple):
    """Its metrics leave out the functions nested in it."""

    name: str
    start: int
    end: int
    metrics: Metrics
    qualified_name: str  # with the types and functions around it, such as `Basket.total`
    nameless: bool = False  # its `name` only describes it, as for a callback, so several may share one


class CodeLine(NamedTuple):
    """A line that starts at least one token, without its layout and the comments that no tool obeys."""

    number: int
    nesting: int
    function: int  # an index into `Measurement.functions`, or OUTSIDE
    text: str  # tokens, joined by TOKEN_SEPARATOR
    indent: int = 0  # columns, with tabs expanded
    counted: bool = True  # False for markup and for comments that tools obey, which are in no metric


class Measurement(NamedTuple):
    metrics: Metrics = Metrics()
    functions: tuple[Function, ...] = ()
    code: tuple[CodeLine, ...] = ()
    silenced: bool = False
    language: str = ""
    # A checksum of the tests that the file holds beside its code, which no other field counts. 0 if none.
    own_tests: int = 0
