"""Import statements, and which of them were only sorted, merged or split."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.diff.brackets import JAVASCRIPTS
from sdp_hook.diff.layout import bracket_balance
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Measurement

_LEADS = {
    "python": "import, from",
    "c": "# include, # import, using",
    "cpp": "# include, # import, using",
    "csharp": "using, global using",
    "rust": "use, pub use, pub ( crate ) use, pub ( super ) use, mod, pub mod, extern crate",
    "php": "use",
    "ruby": "require, require_relative",
}


class Import(NamedTuple):
    lines: Sequence[CodeLine]
    names: frozenset[str]
    follows: str  # the end of the code above: sorting never carries an import past that


def _names(lines: Sequence[CodeLine], language: str) -> frozenset[str]:
    """Each thing imported, in full: `use a::{b, c}` gives `use a::b` and `use a::c`."""
    between = f"{TOKEN_SEPARATOR},{TOKEN_SEPARATOR}" if language == "go" else TOKEN_SEPARATOR
    tokens = between.join(line.text for line in lines).replace("'", '"').split(TOKEN_SEPARATOR)
    source: list[str] = []
    if language in JAVASCRIPTS and "from" in tokens:
        at = tokens.index("from")
        tokens, source = tokens[:at], [token for token in tokens[at:] if token != ";"]
    names, prefixes, name = set(), [source], list[str]()
    for token in [*tokens, ";"]:
        if token in ("{", "(") or (token == "import" and language == "python"):
            prefixes.append([*prefixes[-1], *name, *(token if language in JAVASCRIPTS else "")])
            name = []
        elif token in (",", ";", "}", ")"):
            if name:
                names.add(" ".join(prefixes[-1] + name))
            name = []
            if token in "})" and len(prefixes) > 1:
                prefixes.pop()
        else:
            name.append(token)
    return frozenset(names)


def import_lines(measurement: Measurement) -> Iterator[range]:
    """The positions in `code` of each import statement."""
    code, language, end = measurement.code, measurement.language, 0
    listed = _LEADS.get(language, "import").split(", ")
    leads = tuple(f"{lead} ".replace(" ", TOKEN_SEPARATOR) for lead in listed)
    for start in [at for at, line in enumerate(code) if line.text.startswith(leads)]:
        line = code[start]
        tokens = line.text.split(TOKEN_SEPARATOR)
        is_other_code = (
            (line.function >= 0 and tokens[0] in ("using", "use") and language != "rust")
            or (tokens[1] in ("(", ".", ":") and language not in ("go", "rust", "ruby"))
            or ("mod" in tokens[:2] and tokens[-1] != ";")
        )
        if start >= end and not is_other_code:
            end, depth = start + 1, bracket_balance(line)
            while depth > 0 and end < len(code):
                end, depth = end + 1, depth + bracket_balance(code[end])
            yield range(start, end)


def _last_word(lines: Sequence[CodeLine]) -> str:
    """The same however the lines are wrapped or quoted."""
    return "".join(re.findall(r"\w+", " ".join(line.text for line in lines))[-1:])


def _imports(measurement: Measurement) -> list[Import]:
    code, found, end, follows = measurement.code, list[Import](), 0, ""
    for span in import_lines(measurement):
        if span.start > end or (end and code[span.start].indent != found[-1].lines[0].indent):
            follows = _last_word(code[max(span.start - 8, 0) : span.start])
        lines, end = code[span.start : span.stop], span.stop
        found.append(Import(lines, _names(lines, measurement.language), follows))
    return found


def any_imports(measurement: Measurement, lines: Sequence[CodeLine]) -> bool:
    numbers, code = {line.number for line in lines}, measurement.code
    return bool(lines) and any(
        code[at].number in numbers for span in import_lines(measurement) for at in span
    )


def only_sorted(before: Measurement, after: Measurement) -> tuple[set[int], set[int]]:
    """The numbers of the old and new lines that import what the other version does."""
    old, new = _imports(before), _imports(after)
    differing: defaultdict[str, set[str]] = defaultdict(set)
    old_names, new_names = ({(i.follows, name) for i in side for name in i.names} for side in (old, new))
    for follows, name in old_names ^ new_names:
        differing[follows].add(name)

    def kept(imports: list[Import], others: list[Import]) -> set[int]:
        same = {(other.follows, other.names) for other in others}
        return {
            line.number
            for each in imports
            if each.names and (each.follows not in differing or (each.follows, each.names) in same)
            for line in each.lines
        }

    return kept(old, new), kept(new, old)
