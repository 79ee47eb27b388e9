"""The measurements of a file and of its functions."""

from typing import NamedTuple

from sdp_hook.report import Metrics

TOKEN_SEPARATOR = "\t"


class Function(NamedTuple):
    """Its metrics leave out the functions nested in it."""

    name: str
    start: int
    end: int
    metrics: Metrics
    qualified_name: str  # with the types and functions around it, such as `Basket.total`


class CodeLine(NamedTuple):
    """A line that starts at least one token, without its comments and layout."""

    number: int
    nesting: int
    function: int  # an index into `Measurement.functions`, or -1
    text: str  # tokens, joined by TOKEN_SEPARATOR
    indent: int = 0  # columns, with tabs expanded


class Measurement(NamedTuple):
    metrics: Metrics = Metrics()
    functions: tuple[Function, ...] = ()
    code: tuple[CodeLine, ...] = ()
    silenced: bool = False
    language: str = ""
    # A checksum of the tests that the file holds beside its code, which no other field counts. 0 if none.
    own_tests: int = 0
