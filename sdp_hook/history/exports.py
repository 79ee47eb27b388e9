"""Reads a tracker's export: which tickets it lists, and which of them are bugs.

A ticket's key is `SHOP-12`, `#12` on GitHub and GitLab, or `AB#12` on Azure Boards, always in upper case.
Errors name lines and columns but quote no cell, since an export may be confidential and a log public.
"""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import islice
from typing import Any, NamedTuple
from unicodedata import normalize

from sdp_hook.errors import Unreadable
from sdp_hook.history.tickets import ISSUE_URL, Tickets, merged_tickets

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50

BUG_WORDS = frozenset("bug bugs bugfix defect defects regression".split())
# "not a bug" and "bug bash" are no bugs.
OTHER_SENSES = frozenset("not no non bash bounty test tests testing".split())
# What trackers call a bug in other languages. Only a whole name counts, as "error handling" is an area.
BUGS_ABROAD = frozenset(
    "fehler bogue anomalie error erro defecto defeito błąd ошибка баг 缺陷 故障 バグ 不具合 버그".split()  # noqa: RUF001
)
# A type that leaves it to the labels.
OPEN_TYPES = ("", "issue")

_KEY = r"(?i)([a-z]\w*-\d+)|(ab#|#)?(\d{1,12})(?:\.0+)?"


class Columns(NamedTuple):
    """What one tracker calls its columns, in lower case and without spaces."""

    tracker: str
    keys: tuple[str, ...]
    types: tuple[str, ...]
    labels: tuple[str, ...]
    needs: str  # the column that says what a ticket is, as the tracker spells it
    prefix: str = "#"  # of a key that is a number


_TYPES = ("issuetype", "worktype", "workitemtype", "type")
# A file is taken for the first whose key it has. The order matters: GitLab's `ID` is not the number that
# people write, and neither is Jira's `Issue id`.
TRACKERS = (
    Columns("Jira", ("issuekey", "workitemkey", "key"), _TYPES, (), "Issue Type"),
    Columns("GitLab", ("iid", "issueid"), (), ("labels",), "Labels"),
    Columns("GitHub", ("number",), _TYPES, ("labels",), "labels"),
    Columns("Azure Boards", ("id", "workitemid"), ("workitemtype",), ("tags",), "Work Item Type", "AB#"),
)
_KNOWN_COLUMNS = frozenset(name for each in TRACKERS for name in (*each.keys, *each.types, *each.labels))

# One ticket's cells, by the plain name of their column.
Row = dict[str, str]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _says_bug(name: str) -> bool:
    """Of a type or a label: `Bug`, `type::bug`, `kind/bug`, `Sub-bug`."""
    words = re.findall(r"[^\W_]+", normalize("NFKC", name).lower())
    return " ".join(words) in BUGS_ABROAD or (
        not BUG_WORDS.isdisjoint(words) and OTHER_SENSES.isdisjoint(words)
    )


def _keys(written: str, prefixes: Sequence[str]) -> list[str]:
    """Empty for text that is no key. A bare number takes each of the prefixes."""
    found = re.fullmatch(_KEY, normalize("NFKC", written).strip())
    if found is None:
        return []
    named, prefix, number = found.groups()
    return (
        [named.upper()]
        if named
        else [f"{each.upper()}{int(number)}" for each in ([prefix] if prefix else prefixes)]
    )


def _columns_of(header: Sequence[str]) -> Columns:
    is_jiras = "issuetype" in header or "summary" in header
    names = set(header).difference(["issueid"] if is_jiras else [])
    columns = next((each for each in TRACKERS if names.intersection(each.keys)), None)
    if columns is None:
        raise Unreadable(
            "it has no column of keys: export Issue key (Jira), IID or Issue ID (GitLab), ID (Azure Boards) "
            "or number (gh)"
        )
    if names.isdisjoint(columns.types + columns.labels):
        raise Unreadable(
            f"it has no column that gives a ticket's type: {columns.tracker} calls it {columns.needs}. "
            "If every ticket is a bug, list the keys alone, with no header"
        )
    return columns


def _listed_in(header: Sequence[str], rows: Iterable[Row]) -> Iterator[tuple[str, bool]]:
    columns = _columns_of(header)
    key, kind, labels = (
        next(filter(header.__contains__, names), "")
        for names in (columns.keys, columns.types, columns.labels)
    )
    has_rows = has_tickets = False
    for row in rows:
        has_rows = True
        keys, own_type = _keys(row.get(key, ""), [columns.prefix]), row.get(kind, "").strip().lower()
        if not (keys and (own_type or labels)):
            continue  # a total, a footer, or a ticket of unknown type
        has_tickets = True
        is_bug = any(
            map(_says_bug, re.split("[,;]", row.get(labels, "")) if own_type in OPEN_TYPES else [own_type])
        )
        if link := re.fullmatch(ISSUE_URL, row.get("url", "").strip()):
            keys.append(f"{link[1]}#{link[2]}".upper())
        yield from ((each, is_bug) for each in keys)
    if has_rows and not has_tickets:
        raise Unreadable("none of its rows has both a key, such as SHOP-12 or 12, and a type")


def _cell(value: Any) -> str:
    """`gh` gives a type as an object with a name, and labels as a list of those."""
    values = value if isinstance(value, list) else [value]
    return ",".join(str((each.get("name") if isinstance(each, dict) else each) or "") for each in values)


def _from_json(text: str) -> Iterable[tuple[str, bool]]:
    try:
        issues = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from error
    if not (isinstance(issues, list) and all(isinstance(issue, dict) for issue in issues)):
        raise Unreadable("it is not a list of issues, as from gh issue list --json number,labels")
    rows = [{_plain(name): _cell(value) for name, value in issue.items()} for issue in issues]
    return _listed_in(list({name for row in rows for name in row}), rows) if rows else ()


def _rows(lines: StringIO, header: Sequence[str], separator: str, lines_above: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                # Its cells have shifted, so a word of its title could pass for its type.
                raise Unreadable(f"line {lines_above + reader.line_num} has more cells than the header")
            if any(map(str.strip, cells)):
                yield {name: cell for name, cell in zip(header, cells, strict=False) if name}
    except csv.Error as error:
        line = lines_above + reader.line_num
        raise Unreadable(f"it stops being CSV at line {line}: look for an unclosed quote") from error


def _from_table(text: str) -> Iterable[tuple[str, bool]] | None:
    """None if there is no header. That is the line which names the most columns that we know."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a description can be very long
    lines = StringIO(text)
    candidates = [
        (
            list(map(_plain, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))),
            separator,
            number,
        )
        for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), 1)
        for separator in SEPARATORS
    ]
    header, separator, number = max(candidates, key=lambda each: len(_KNOWN_COLUMNS.intersection(each[0])))
    if _KNOWN_COLUMNS.isdisjoint(header):
        return None
    lines.seek(0)
    for _ in range(number):
        lines.readline()
    return _listed_in(header, _rows(lines, header, separator, number))


def _from_list(text: str) -> Iterator[tuple[str, bool]]:
    for number, line in enumerate(text.split("\n"), 1):
        for word in re.findall(r"""[^\s,;|"']+""", re.sub(r"(?:^|\s)#(?!\d).*", "", line)):
            if not (keys := _keys(word, ["#", "AB#"])):
                raise Unreadable(
                    f"it has no header that names a key and a type, such as Issue key and Issue Type, and "
                    f"is no plain list of keys either: line {number} holds something else"
                )
            yield from ((key, True) for key in keys)


def read_export(text: str) -> Tickets:
    if not text.strip():
        raise Unreadable("it is empty")
    if re.match(r"""\s*(?:\{|\[\s*[]\[{"\d])""", text):
        return merged_tickets(_from_json(text))
    table = _from_table(text)
    return merged_tickets(_from_list(text) if table is None else table)
