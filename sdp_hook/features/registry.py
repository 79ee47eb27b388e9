"""Which extractors serve each kind of model. Scanning and mining both get their numbers here."""

from collections.abc import Collection, Mapping
from functools import cache

from sdp_hook.diff.touched import touched_functions
from sdp_hook.features import change, code, function, history
from sdp_hook.features.extractor import Extractor
from sdp_hook.features.subjects import ChangeSubject, FileSubject, FunctionSubject, Subject
from sdp_hook.history.log import DAY, WINDOW, YEAR

EXTRACTORS = {
    "function": (code.measures, code.role, *function.EXTRACTORS),
    "file": (*code.OF_FILES, *history.EXTRACTORS),
    "change": (*change.EXTRACTORS, code.role, *history.EXTRACTORS),
}
_KINDS = {FunctionSubject: "function", FileSubject: "file", ChangeSubject: "change"}

SUPPLIED = {kind: [name for each in listed for name in each.names] for kind, listed in EXTRACTORS.items()}
FROM_HISTORY = frozenset(
    name for listed in EXTRACTORS.values() for each in listed if each.needs_history for name in each.names
)


@cache
def _called_for(kind: str, names: tuple[str, ...]) -> list[Extractor]:
    return [each for each in EXTRACTORS[kind] if any(name in names for name in each.names)]


def _computed(subject: Subject, names: Collection[str]) -> dict[str, float]:
    found: dict[str, float] = {}
    for each in _called_for(_KINDS[type(subject)], tuple(names)):
        found.update(each.compute(subject))
    return {name: found[name] for name in names if name in found}


def _changes_no_logic(subject: Subject) -> bool:
    """True also where whole functions or imports only moved."""
    edit = subject.file.edit if isinstance(subject, ChangeSubject) else None
    return edit is not None and not edit.hunks and not touched_functions(edit)


def extract(subject: Subject, names: Collection[str]) -> dict[str, float]:
    """Runs only the extractors that the names call for. Without history, its features are left out."""
    found = _computed(subject, names)
    # Such a change lands on nothing: neither the file's size nor its past may count against it.
    return dict.fromkeys(found, 0.0) if _changes_no_logic(subject) else found


def measured_values(subject: Subject, row: Mapping[str, float]) -> dict[str, float | str]:
    """The row that a model read, with words in the place of each number that is only a stand-in."""
    if _changes_no_logic(subject):
        real = _computed(subject, row)
        return {name: "not counted" if real[name] or name in FROM_HISTORY else 0.0 for name in row}
    is_new = not isinstance(subject, FunctionSubject) and subject.old_path is None
    years = WINDOW // YEAR

    def value(name: str) -> float | str:
        if name in history.AGES and row[name] >= WINDOW // DAY:
            return f"over {years} years"
        if name in history.DAYS_SINCE and row[name] >= WINDOW // DAY:
            return "never" if is_new else f"none in {years} years"
        return float(row[name])

    return {name: value(name) for name in row}
