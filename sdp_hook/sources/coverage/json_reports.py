"""SimpleCov's results, and the export of llvm-cov, which is what `swift test` writes."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sdp_hook.sources.coverage.values import (
    AGAIN,
    BadReport,
    Entry,
    Lines,
    Parsed,
    check_span,
    damaged,
    foreign,
    record,
    truncated,
)


class _Segment(NamedTuple):
    """From this place in a file until the next segment, the code ran so many times."""

    line: int
    column: int
    hits: int
    is_measured: bool
    starts_region: bool
    is_gap: bool = False  # it covers only the space between two statements


def _lines_of(segments: Sequence[_Segment]) -> Lines:
    """As `llvm-cov` counts: a line ran if the code that runs into it did, or a region that starts on it."""
    by_line = defaultdict(list)
    for segment in segments:
        by_line[segment.line].append(segment)
    lines: Lines = {}
    before: list[_Segment] = []
    for number in range(1, max(by_line, default=0) + 1):
        own = by_line.get(number, [])
        is_skipped = bool(own) and own[0].starts_region and not own[0].is_measured
        regions = [segment for segment in own if segment.starts_region and not segment.is_gap]
        for segment in regions if is_skipped else before + regions:
            if segment.is_measured:
                record(lines, number, segment.hits > 0)
        before = own[-1:] or before
    return lines


def _llvm_entries(exports: Iterable[Any]) -> list[Entry]:
    files = [
        (str(file["filename"]), [_Segment(*fields[:6]) for fields in file.get("segments", ())])
        for export in exports
        for file in export["files"]
    ]
    check_span(sum(max((abs(segment.line) for segment in segments), default=0) for _, segments in files))
    return [Entry(name, _lines_of(segments)) for name, segments in files]


def _simplecov_entries(suites: Iterable[Any]) -> Iterator[Entry]:
    """A suite stays in the file until it is run again, so each has its own entries and its own date."""
    for suite in suites:
        stamp = suite.get("timestamp")
        ran_at = stamp + 1.0 if isinstance(stamp, int | float) else None  # it is rounded down to a second
        for name, file in suite["coverage"].items():
            counts = file["lines"] if isinstance(file, dict) else file  # a bare list before SimpleCov 0.18
            # A line with no statement is null, and one under :nocov: is "ignored".
            lines = {n: int(hits) > 0 for n, hits in enumerate(counts, 1) if hits not in (None, "ignored")}
            yield Entry(name, lines, ran_at=ran_at)


def _entries(document: Any) -> list[Entry]:
    if isinstance(document, dict):
        if document.get("type") == "llvm.coverage.json.export":
            return _llvm_entries(document["data"])
        # coverage.json is one suite, and .resultset.json holds several by name.
        candidates = (document, *document.values())
        if suites := [each for each in candidates if isinstance(each, dict) and "coverage" in each]:
            return list(_simplecov_entries(suites))
    raise foreign("JSON, but not SimpleCov's or llvm-cov's")


def parse_json(text: str) -> Parsed:
    try:
        return Parsed("paths", _entries(json.loads(text)))
    except json.JSONDecodeError as error:
        is_whole = text.count("{") <= text.count("}")
        raise (damaged(error.lineno, error.msg) if is_whole else truncated()) from error
    except (ArithmeticError, AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise BadReport(f"is damaged (its JSON is not laid out as we expect): {AGAIN}") from error
