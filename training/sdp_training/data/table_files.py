"""Cutting a CSV or ARFF file into a header and records of text cells."""

import csv
import io
import lzma
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from sdp_hook.errors import SdpError
from sdp_training.data.table_cells import is_number, name_key

MAX_MEBIBYTES = 128
SEPARATORS = "\t;|,"
HEADER_WITHIN_LINES = 50

ARFF_DATA = re.compile(r"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
ARFF_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'(.+?)'|"(.+?)"|([^\s{]+))""", re.IGNORECASE | re.MULTILINE
)
ARFF_CELL = re.compile(r"""\s*(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|([^,%]*))\s*(,|%.*|$)""")


@dataclass(frozen=True)
class Record:
    line: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Grid:
    header: tuple[str, ...]
    records: tuple[Record, ...]
    separator: str


def read_grid(path: Path, label_names: Collection[str]) -> Grid:
    """Every record has one cell for each name in the header.

    A CSV file's header is known by the label's name, which tells it from a title above it.
    """
    text = read_text(path)
    if not text.strip():
        raise SdpError("the file is empty")
    if data_mark := ARFF_DATA.search(text):
        return arff_grid(text[: data_mark.end()], text[data_mark.end() :])
    if ARFF_ATTRIBUTE.search(text):
        raise SdpError("this ARFF file has no @data line")
    return csv_grid(text, label_names)


def read_text(path: Path) -> str:
    limit = MAX_MEBIBYTES * 2**20
    try:
        with lzma.open(path) if path.suffix.lower() == ".xz" else path.open("rb") as file:
            content = file.read(limit + 1)
    except (lzma.LZMAError, EOFError) as error:
        raise SdpError(f"the xz archive is damaged ({error})") from error
    if len(content) > limit:
        raise SdpError(f"the table is larger than the limit of {MAX_MEBIBYTES} MiB; use a sample of its rows")
    decoded = from_bytes(content).best()
    if decoded is None:
        raise SdpError("this is not text; save the table as CSV or ARFF")
    return re.sub(r"\r\n?", "\n", str(decoded))


def arff_grid(declarations: str, data: str) -> Grid:
    header = tuple("".join(spellings) for spellings in ARFF_ATTRIBUTE.findall(declarations))
    records = []
    for line, content in enumerate(data.split("\n"), declarations.count("\n") + 1):
        if content.lstrip().startswith("{"):
            raise SdpError(f"line {line} is sparse ARFF; save the table as dense ARFF or CSV")
        if any(cells := tuple(arff_cells(content))):
            records.append(fitted(Record(line, cells), header))
    return Grid(header, tuple(records), ",")


def arff_cells(content: str) -> Iterator[str]:
    for cell in ARFF_CELL.finditer(content):
        yield (cell[1] or cell[2] or cell[3] or "").strip()
        if cell[4] != ",":
            return


def csv_grid(text: str, label_names: Collection[str]) -> Grid:
    grid = split_csv(text, lambda cells: is_header(cells, label_names))
    if grid is None:
        raise SdpError(
            f"found no header line with a label column ({', '.join(label_names)}); name yours with --label, "
            "and separate columns with commas, semicolons, tabs or bars"
        )
    header, records = grid.header, grid.records
    # Some published sets put commas between their first few names, and semicolons everywhere else.
    split_further = tuple(name for cell in header for name in cell.split(","))
    if records and len(records[0].cells) == len(split_further):
        header = split_further
    return Grid(header, tuple(fitted(record, header) for record in records), grid.separator)


def split_csv(text: str, may_be_header: Callable[[tuple[str, ...]], bool]) -> Grid | None:
    """By the separator and the line that give the longest header. Records may be of any length."""
    lines = list(io.StringIO(text))
    filled_lines = ((number, line) for number, line in enumerate(lines, 1) if line.strip(SEPARATORS + " \n"))
    candidates = [
        (cells, number, separator)
        for number, line in islice(filled_lines, HEADER_WITHIN_LINES)
        for separator in SEPARATORS
        if may_be_header(cells := split_line(line, separator))
    ]
    if not candidates:
        return None
    header, number, separator = max(candidates, key=lambda candidate: len(candidate[0]))
    return Grid(header, tuple(csv_records(lines[number:], separator, number + 1)), separator)


def split_line(line: str, separator: str) -> tuple[str, ...]:
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
    return tuple(cell.strip() for cell in cells)


def is_header(cells: tuple[str, ...], label_names: Collection[str]) -> bool:
    names = [name_key(cell) for cell in cells if cell and not is_number(cell)]
    mostly_words = len(names) > max(1, sum(map(is_number, cells)))
    return mostly_words and any(name_key(label) in names for label in label_names)


def csv_records(lines: list[str], separator: str, first_line: int) -> Iterator[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            # A stray quote swallows the rows up to the next one, and they would vanish unnoticed.
            if any("\n" in cell and cell.count(separator) >= max(1, len(cells) - 1) for cell in cells):
                raise SdpError(f"line {line} opens a quote that it does not close")
            stripped = tuple(cell.strip() for cell in cells)
            if any(stripped):
                yield Record(line, stripped)
            line = first_line + reader.line_num
    except csv.Error as error:
        raise SdpError(f"line {line} is not CSV ({error}); look for an unclosed quote") from error


def fitted(record: Record, header: tuple[str, ...]) -> Record:
    """Only empty cells at the end may come or go: anything else could shift values between columns."""
    if len(record.cells) == len(header):
        return record
    if any(record.cells[len(header) :]) or any(header[len(record.cells) :]):
        raise SdpError(
            f"line {record.line} should have the header's {len(header)} cells, not {len(record.cells)}"
        )
    return Record(record.line, (record.cells + ("",) * len(header))[: len(header)])
