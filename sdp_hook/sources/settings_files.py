"""Reads settings from `.sdp.toml` or from `[tool.sdp]` in `pyproject.toml`."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.settings import GATES, Patterns, Settings
from sdp_hook.sources.selection import matcher
from sdp_hook.support.text import read_file, source_text

NAMES = ("include", "exclude", "fail-on", "fix-pattern", "model")
MENTIONS_US = re.compile(rb"(?i)s\0*d\0*p(?![-\w])")  # in any encoding that we read


class SettingsTable(NamedTuple):
    """Settings as written, not yet checked."""

    path: Path
    values: Mapping[str, Any]


def _plain(table: Mapping[str, Any]) -> dict[str, Any]:
    return {name.lower().replace("_", "-"): value for name, value in table.items()}


def _read_table(path: Path) -> Mapping[str, Any] | None:
    if not path.is_file():
        return None
    try:
        content, own_file = read_file(path), path.name == ".sdp.toml"
        if not own_file and not MENTIONS_US.search(content):
            return None  # somebody else's settings need not parse, nor cost every commit their decoding
        import tomllib

        document = tomllib.loads(source_text(content))
    except (Unreadable, ValueError, RecursionError) as error:
        raise SdpError(f"{path.name}: {error}") from error
    tools = _plain(document).get("tool")
    table = _plain(tools).get("sdp") if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise SdpError(f"{path.name}: tool.sdp must be a table")
    if own_file:
        return _plain(
            {name: value for name, value in document.items() if name.lower() != "tool"} | (table or {})
        )
    return None if table is None else _plain(table)


def find_table(root: Path) -> SettingsTable:
    for path in (root / ".sdp.toml", root / "pyproject.toml"):
        if (values := _read_table(path)) is not None:
            return SettingsTable(path, values)
    return SettingsTable(root / ".sdp.toml", {})


def _nearest(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    return get_close_matches(word, list(choices), n=1, cutoff=0)[0]


def _text(table: SettingsTable, name: str) -> str | None:
    value = table.values.get(name)
    if value is not None and not (isinstance(value, str) and value):
        raise SdpError(f"{table.path.name}: {name} must be text in quotes, not {value!r}")
    return value


def _patterns(table: SettingsTable, name: str) -> tuple[str, ...]:
    value = table.values.get(name, [])
    patterns = [value] if isinstance(value, str) else value
    if not (isinstance(patterns, list) and all(isinstance(pattern, str) for pattern in patterns)):
        raise SdpError(f'{table.path.name}: {name} must be a list of patterns, such as ["legacy/"]')
    patterns = tuple(
        pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in patterns
    )
    try:
        matcher(patterns)("any")
    except (ValueError, re.error) as error:
        raise SdpError(f"{table.path.name}: {name}: {error}") from error
    return patterns


def checked_pattern(pattern: str | None, origin: str) -> str | None:
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise SdpError(f"{origin} is not a regular expression: {error}") from error
    return pattern


def gate_of(table: SettingsTable) -> str:
    gate = (_text(table, "fail-on") or "never").strip().lower()
    if gate not in GATES:
        raise SdpError(
            f"{table.path.name}: fail-on cannot be {gate!r}; did you mean {_nearest(gate, GATES)!r}?"
        )
    return gate


def settings_from(table: SettingsTable) -> Settings:
    for name in table.values:
        if name not in NAMES:
            raise SdpError(
                f"{table.path.name}: no setting named {name!r}; did you mean {_nearest(name, NAMES)!r}?"
            )
    model = _text(table, "model")
    return Settings(
        patterns=Patterns(_patterns(table, "include"), _patterns(table, "exclude")),
        fail_on=gate_of(table),
        fix_pattern=checked_pattern(_text(table, "fix-pattern"), f"{table.path.name}: fix-pattern"),
        model=table.path.parent / model if model else None,
    )


def load_settings(root: Path) -> Settings:
    return settings_from(find_table(root))
