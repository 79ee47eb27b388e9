"""Which extractors serve each kind of model. Scanning and mining both get their numbers here."""

from collections.abc import Collection

from sdp_hook.features import change, code, function, history
from sdp_hook.features.subjects import ChangeSubject, FileSubject, FunctionSubject, Subject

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


def extract(subject: Subject, names: Collection[str]) -> dict[str, float]:
    """Runs only the extractors that the names call for. Without history, its features are left out."""
    found: dict[str, float] = {}
    for each in EXTRACTORS[_KINDS[type(subject)]]:
        if any(name in names for name in each.names):
            found.update(each.compute(subject))
    # A change to no code lands on nothing: neither the file's size nor its past may count against it.
    is_empty = isinstance(subject, ChangeSubject) and not subject.file.edit.hunks
    return {name: 0.0 if is_empty else found[name] for name in names if name in found}
