"""Reads settings from `.sdp.toml` or from `[tool.sdp]` in `pyproject.toml`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.report import LEVELS
from sdp_hook.settings import GATES, Patterns, Settings
from sdp_hook.sources.selection import matcher
from sdp_hook.support.text import read_file, source_text

SETTINGS_FILES = (".sdp.toml", "pyproject.toml")
NAMES = (
    "include",
    "exclude",
    "fail-on",
    "fix-pattern",
    "extra-fix-pattern",
    "model",
    "coverage",
    "thresholds",
    "careful",
    "issues",
    "fixes",
    "not-fixes",
    "untested-from",
)
THRESHOLD_LEVELS = ("high", "elevated")
SCAN_SUBJECTS = ("file", "function")
MENTIONS_US = re.compile(rb"(?i)s\0*d\0*p(?![-\w])")  # in any encoding that we read

Reader = Callable[[Path], bytes | None]  # None if there is no such file


class SettingsTable(NamedTuple):
    """Settings as written, not yet checked."""

    path: Path
    values: Mapping[str, Any]


def _plain(table: Mapping[str, Any]) -> dict[str, Any]:
    return {name.lower().replace("_", "-"): value for name, value in table.items()}


def _on_disk(path: Path) -> bytes | None:
    return read_file(path) if path.is_file() else None


def _read_table(path: Path, read: Reader = _on_disk) -> Mapping[str, Any] | None:
    try:
        content, own_file = read(path), path.name == ".sdp.toml"
        if content is None or not (own_file or MENTIONS_US.search(content)):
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


def find_table(root: Path, read: Reader = _on_disk) -> SettingsTable:
    for path in (root / name for name in SETTINGS_FILES):
        if (values := _read_table(path, read)) is not None:
            return SettingsTable(path, values)
    return SettingsTable(root / ".sdp.toml", {})


def _holds_settings(path: Path) -> bool:
    try:
        return _read_table(path) is not None
    except SdpError:
        return True


def passed_over(root: Path, paths: Iterable[Path]) -> list[str]:
    """A note for each settings file on the way from the root to these paths."""
    folders = {folder for path in map(Path.resolve, paths) for folder in (path, *path.parents)}
    files = (folder / name for folder in sorted(folders) if root in folder.parents for name in SETTINGS_FILES)
    return [
        f"Ignored the settings in {file.relative_to(root).as_posix()}: only those at the root are read."
        for file in files
        if _holds_settings(file)
    ]


def _nearest(word: str, choices: Iterable[str]) -> str:
    from difflib import get_close_matches

    return get_close_matches(word, list(choices), n=1, cutoff=0)[0]


def _text(table: SettingsTable, name: str) -> str | None:
    value = table.values.get(name)
    if value is not None and not (isinstance(value, str) and value):
        raise SdpError(f"{table.path.name}: {name} must be text in quotes, not {value!r}")
    return value


def _texts(table: SettingsTable, name: str, expected: str) -> list[str]:
    value = table.values.get(name, [])
    texts = [value] if isinstance(value, str) else value
    if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        raise SdpError(f"{table.path.name}: {name} must be a list of {expected}")
    return texts


def _patterns(table: SettingsTable, name: str) -> tuple[str, ...]:
    given = _texts(table, name, 'patterns, such as ["legacy/"]')
    patterns = tuple(pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in given)
    try:
        if patterns:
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


def _expression(table: SettingsTable, name: str) -> str | None:
    return checked_pattern(_text(table, name), f"{table.path.name}: {name}")


def _check_names(names: Iterable[str], known: Sequence[str], origin: str) -> None:
    for name in names:
        if name not in known:
            raise SdpError(f"{origin}: no setting named {name!r}; did you mean {_nearest(name, known)!r}?")


def _levels(value: object, origin: str, names: Sequence[str] = THRESHOLD_LEVELS) -> dict[str, float]:
    if not isinstance(value, dict):
        raise SdpError(f"{origin} must be a table, such as {{ high = 0.3, elevated = 0.15 }}")
    _check_names(_plain(value), names, origin)
    levels = {name: share for name, share in _plain(value).items() if name not in SCAN_SUBJECTS}
    for name, share in levels.items():
        if type(share) not in (int, float) or not 0 <= share <= 1:
            raise SdpError(
                f"{origin}.{name} must be a share from 0 to 1, such as 0.25 for 25%, not {share!r}"
            )
    if levels.get("elevated", 0) > levels.get("high", 1):
        raise SdpError(f"{origin}: elevated cannot be above high")
    return {name: float(share) for name, share in levels.items()}


def _thresholds(table: SettingsTable) -> dict[str, dict[str, float]]:
    value, origin = table.values.get("thresholds", {}), f"{table.path.name}: thresholds"
    found = {"change": _levels(value, origin, (*THRESHOLD_LEVELS, "skim", *SCAN_SUBJECTS))}
    found |= {name: _levels(_plain(value).get(name, {}), f"{origin}.{name}") for name in SCAN_SUBJECTS}
    return {subject: levels for subject, levels in found.items() if levels}


def _choice(table: SettingsTable, name: str, choices: Sequence[str], default: str) -> str:
    word = (_text(table, name) or default).strip().lower()
    if word not in choices:
        raise SdpError(
            f"{table.path.name}: {name} cannot be {word!r}; did you mean {_nearest(word, choices)!r}?"
        )
    return word


def gate_of(table: SettingsTable) -> str:
    return _choice(table, "fail-on", GATES, "never")


def _paths(table: SettingsTable, name: str, example: str) -> tuple[Path, ...]:
    return tuple(
        table.path.parent / path for path in _texts(table, name, f'paths, such as ["{example}"]') if path
    )


def _commits(table: SettingsTable, name: str) -> tuple[str, ...]:
    commits = tuple(text.strip().lower() for text in _texts(table, name, 'commits, such as ["9f3c2ab"]'))
    for commit in commits:
        if not re.fullmatch(r"[0-9a-f]{7,64}", commit):
            raise SdpError(
                f"{table.path.name}: {name} takes seven or more digits of a commit's hash, not {commit!r}"
            )
    return commits


def _fixes(table: SettingsTable) -> tuple[str, ...]:
    fixes, struck_out = _commits(table, "fixes"), _commits(table, "not-fixes")
    for commit in fixes:
        if commit.startswith(struck_out) or any(other.startswith(commit) for other in struck_out):
            raise SdpError(f"{table.path.name}: {commit} is in both fixes and not-fixes")
    return fixes


def settings_from(table: SettingsTable) -> Settings:
    _check_names(table.values, NAMES, table.path.name)
    model = _text(table, "model")
    return Settings(
        patterns=Patterns(_patterns(table, "include"), _patterns(table, "exclude")),
        fail_on=gate_of(table),
        fix_pattern=_expression(table, "fix-pattern"),
        model=table.path.parent / model if model else None,
        extra_fix_pattern=_expression(table, "extra-fix-pattern"),
        coverage=_paths(table, "coverage", "coverage.xml"),
        thresholds=_thresholds(table),
        careful=_patterns(table, "careful"),
        issues=_paths(table, "issues", "Jira.csv"),
        fixes=_fixes(table),
        not_fixes=_commits(table, "not-fixes"),
        untested_from=_choice(table, "untested-from", LEVELS, "high"),
    )


def load_settings(root: Path) -> Settings:
    return settings_from(find_table(root))
