"""Reads a tracker's export: which tickets it lists, and which of them are bugs.

A ticket's key is `SHOP-12`, `#12` on GitHub and GitLab, or `AB#12` on Azure Boards, always in upper case.
Errors name lines and columns but quote no cell, since an export may be confidential and a log public.
"""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import islice
from typing import Any, NamedTuple
from unicodedata import normalize

from sdp_hook.errors import Unreadable
from sdp_hook.history.tickets import ISSUE_URL, Tickets, merged_tickets

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
SAMPLED_ROWS = 300

BUG_WORDS = frozenset("bug bugs bugfix defect defects regression".split())
# "not a bug" and "bug bash" are no bugs.
OTHER_SENSES = frozenset("not no non bash bounty test tests testing".split())
# What trackers call a bug in other languages. Only a whole name counts, as "error handling" is an area.
BUGS_ABROAD = frozenset(
    """fehler bogue anomalie défaut error erro errore fallo falha defecto defeito difetto fout błąd chyba
    ошибка баг 缺陷 故障 バグ 不具合 버그""".split()  # noqa: RUF001
)
# Only these rule a fix out. `Needs triage`, `Incident` and a sub-task may all be a bug.
OTHER_WORK = frozenset(
    """feature features enhancement improvement story epic spike chore documentation docs refactor refactoring
    maintenance dependencies question proposal requirement backlog historia história épica épico mejora
    melhoria función funcionalidad funcionalidade récit épopée amélioration fonctionnalité verbesserung
    funktion storia miglioramento история эпик улучшение 故事
    改进 新功能 ストーリー エピック 스토리""".split()
)
# A task is other work in Jira, where it stands beside a bug. In GitLab it may be part of one.
TASKS = frozenset("task tarea tarefa tâche aufgabe attività taak zadanie задача 任务 タスク 작업".split())
# Words that go with a kind in a label. Any others make it an area, as in `feature flags`.
QUALIFIERS = frozenset(
    "type kind category t c new request user product item nueva nova nouvelle neue".split()
)

_KEY = r"(?i)([a-z]\w*-\d+)|(ab#|#|!)?(\d{1,12})(?:\.0+)?"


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
    Columns("GitLab", ("iid", "issueid"), _TYPES, ("labels",), "Type or Labels"),
    Columns("GitHub", ("number",), _TYPES, ("labels",), "labels"),
    Columns("Azure Boards", ("id", "workitemid"), ("workitemtype",), ("tags",), "Work Item Type", "AB#"),
)
_KNOWN_COLUMNS = frozenset(name for each in TRACKERS for name in (*each.keys, *each.types, *each.labels))
_LABELS = frozenset("labels tags etiquetas étiquettes rótulos categorias stichwörter etichette".split())

# One ticket's cells, by the plain name of their column.
Row = dict[str, str]


class Ticket(NamedTuple):
    keys: list[str]  # the ways in which a commit may name it
    is_bug: bool | None  # None if its type and labels do not tell


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", normalize("NFKC", name).lower())


def _says_bug(name: str) -> bool | None:
    """Of a type or a label, such as `Bug`, `type::bug` or `Story`. None if it names no kind of work."""
    words = _words(name)
    kind = set(words) - QUALIFIERS
    if " ".join(words) in BUGS_ABROAD or (not BUG_WORDS.isdisjoint(words) and OTHER_SENSES.isdisjoint(words)):
        return True
    is_denied = not BUG_WORDS.isdisjoint(words) and words[0] in ("not", "no", "non")
    return False if is_denied or (kind and kind <= OTHER_WORK) else None


def _is_a_task(name: str) -> bool:
    return " ".join(_words(name)) in TASKS


def _is_a_bug(own_type: str, labels: str, tracker: str) -> bool | None:
    """A type that tells outweighs the labels."""
    if (by_type := _says_bug(own_type)) is not None:
        return by_type
    said = set(map(_says_bug, re.split("[,;]", labels)))
    if True in said:
        return True
    return False if False in said or (_is_a_task(own_type) and tracker != "GitLab") else None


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


def _listed_in(header: Sequence[str], rows: Iterable[Row]) -> Iterator[Ticket]:
    columns = _columns_of(header)
    key, kind, labels = (
        next(filter(header.__contains__, names), "")
        for names in (columns.keys, columns.types, columns.labels)
    )
    has_rows = has_tickets = False
    for row in rows:
        has_rows = True
        keys = _keys(row.get(key, ""), [columns.prefix])
        if not keys:
            continue  # a total or a footer
        has_tickets = True
        if link := re.fullmatch(ISSUE_URL, row.get("url", "").strip()):
            keys.append(f"{link[1]}#{link[2]}".upper())
        yield Ticket(keys, _is_a_bug(row.get(kind, ""), row.get(labels, ""), columns.tracker))
    if has_rows and not has_tickets:
        raise Unreadable("none of its rows has a key, such as SHOP-12 or 12")


def _cell(value: Any) -> str:
    """`gh` gives a type as an object with a name, and labels as a list of those."""
    values = value if isinstance(value, list) else [value]
    return ",".join(str((each.get("name") if isinstance(each, dict) else each) or "") for each in values)


def _from_json(text: str) -> Iterable[Ticket]:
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


class Header(NamedTuple):
    names: list[str]
    separator: str
    line: int  # on which it ends


def _header_by_names(text: str) -> Header:
    """The line which names the most columns that we know."""
    candidates = [
        Header(
            list(map(_plain, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))),
            separator,
            number,
        )
        for number, line in enumerate(islice(StringIO(text), HEADER_WITHIN_LINES), 1)
        for separator in SEPARATORS
    ]
    return max(candidates, key=lambda each: len(_KNOWN_COLUMNS.intersection(each.names)))


def _is_jiras_key(cell: str) -> bool:
    return re.fullmatch(r"(?i)[a-z]\w*-\d+", normalize("NFKC", cell).strip()) is not None


def _named_by_contents(names: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str] | None:
    """Jira's own names for the column with the most different keys, and for the one with the most types."""
    keys = {(place, cell) for row in rows for place, cell in enumerate(row) if _is_jiras_key(cell)}
    types = Counter(
        place
        for row in rows
        for place, cell in enumerate(row[: len(names)])
        # A summary may hold the word bug too, and a label says too little.
        if len(cell.split()) <= 2 and names[place] not in _LABELS
        if _says_bug(cell) is not None or _is_a_task(cell)
    )
    counts = Counter(place for place, _ in sorted(keys))
    # Where every ticket is a bug, a priority or a status called `Error` can look as much like a type.
    ranks = {place: (re.search("t[iy]p", names[place]) is not None, count) for place, count in types.items()}
    if not ranks or list(ranks.values()).count(best := max(ranks.values())) > 1:
        return None
    if not best[0] and 2 * best[1] <= len(rows):
        return None
    chosen = {max(counts, key=counts.__getitem__): "issuekey", max(ranks, key=ranks.__getitem__): "issuetype"}
    return [chosen.get(place, "") for place in range(len(names))]


def _header_by_contents(text: str, separator: str) -> Header | None:
    """Jira names its columns in its user's language. The header is the row above the first that has a key."""
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True)
    header, rows = Header([], separator, 0), []
    for cells in islice(reader, SAMPLED_ROWS):
        if any(map(_is_jiras_key, cells)):
            rows.append(cells)
        elif not rows and any(map(str.strip, cells)):
            header = Header(list(map(_plain, cells)), separator, reader.line_num)
    names = _named_by_contents(header.names, rows) if rows and len(header.names) > 1 else None
    return header._replace(names=names) if names else None


def _from_table(text: str) -> Iterable[Ticket] | None:
    """None if there is no header."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a description can be very long
    header = _header_by_names(text)
    try:
        _columns_of(header.names)
    except Unreadable:
        header = next(filter(None, (_header_by_contents(text, each) for each in SEPARATORS)), header)
    if _KNOWN_COLUMNS.isdisjoint(header.names):
        return None
    lines = StringIO(text)
    for _ in range(header.line):
        lines.readline()
    return _listed_in(header.names, _rows(lines, *header))


def _from_list(text: str) -> Iterator[Ticket]:
    for number, line in enumerate(text.split("\n"), 1):
        for word in re.findall(r"""[^\s,;|"']+""", re.sub(r"(?:^|\s)#(?!\d).*", "", line)):
            if not (keys := _keys(word, ["#", "AB#"])):
                raise Unreadable(
                    f"it has no header above a column of keys and one of types, such as Issue Type, and "
                    f"is no plain list of keys either: line {number} holds something else"
                )
            yield Ticket(keys, is_bug=True)


def tickets_in(text: str) -> list[Ticket]:
    if not text.strip():
        raise Unreadable("it is empty")
    if re.match(r"""\s*(?:\{|\[\s*[]\[{"\d])""", text):
        return list(_from_json(text))
    table = _from_table(text)
    return list(_from_list(text) if table is None else table)


def by_key(tickets: Iterable[Ticket]) -> Tickets:
    return merged_tickets((key, ticket.is_bug) for ticket in tickets for key in ticket.keys)


def read_export(text: str) -> Tickets:
    return by_key(tickets_in(text))
