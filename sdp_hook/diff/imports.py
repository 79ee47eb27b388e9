"""Where a file's import statements are."""

from collections.abc import Iterator

from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Measurement

_LEADS = {
    "python": "import, from",
    "c": "# include, # import, using",
    "cpp": "# include, # import, using",
    "objectivec": "# include, # import, @ import",
    "csharp": "using, global using",
    "rust": "use, pub use, pub ( crate ) use, pub ( super ) use, mod, pub mod, extern crate",
    "php": "use",
    "ruby": "require, require_relative",
}


def _bracket_balance(line: CodeLine) -> int:
    return sum((token in "({") - (token in ")}") for token in line.text.split(TOKEN_SEPARATOR))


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
            end, depth = start + 1, _bracket_balance(line)
            while depth > 0 and end < len(code):
                end, depth = end + 1, depth + _bracket_balance(code[end])
            yield range(start, end)


def import_numbers(measurement: Measurement) -> set[int]:
    """The numbers of all the lines of its import statements."""
    return {measurement.code[at].number for span in import_lines(measurement) for at in span}
