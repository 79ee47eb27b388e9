"""Features of a function's own past, and of the file around it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sdp_hook.features.extractor import Values, extractor
from sdp_hook.features.subjects import FunctionSubject
from sdp_hook.history.log import DAY, WINDOW, YEAR

if TYPE_CHECKING:
    from sdp_hook.history.lines import Work

FILE_HISTORY = ("activity", "recent_activity", "fixes", "fix_lean", "days_since_fix", "folder_fixes", "age")


@extractor("file_nloc share_of_file nested_lines")
def surroundings(subject: FunctionSubject) -> Values:
    function, whole = subject.function, subject.file.measurement.metrics.nloc
    return {
        "file_nloc": whole,
        "share_of_file": round(function.metrics.nloc / max(whole, 1), 3),
        "nested_lines": function.end + 1 - function.start - len(subject.numbers),
    }


@extractor(" ".join(f"file_{name}" for name in FILE_HISTORY), needs_history=True)
def file_history(subject: FunctionSubject) -> Values:
    return {f"file_{name}": subject.of_file[name] for name in FILE_HISTORY} if subject.of_file else {}


def _days_since(work: Iterable["Work"], now: int) -> int:
    return min((max(now - each.time, 0) // DAY for each in work), default=WINDOW // DAY)


@extractor(
    """own_commits own_fixes own_work own_recent_work own_activity own_fixing own_days_since_change
    own_days_since_fix young_lines fixed_lines file_fix_density""",
    needs_history=True,
)
def own_history(subject: FunctionSubject) -> Values:
    past = subject.past
    if past is None or not subject.of_file:
        return {}
    now, work = past.now, past.through(subject.numbers, subject.function.start)
    fixes = [each for each in work if each.is_fix]
    writers = [past.known.get(past.line(number).writer) for number in subject.numbers] if work else []
    own, (of_file, file_fixing) = past.faded(work), subject.file_work
    return {
        "own_commits": sum(now - each.time < YEAR for each in work),
        "own_fixes": len(fixes),
        "own_work": round(own, 2),
        "own_recent_work": round(past.faded(work, 90 * DAY), 2),
        # Teams differ in how much they commit, so this is its part of the file's work against the average.
        "own_activity": round(subject.of_file["activity"] * min(own / (of_file or 1), 1), 2),
        "own_fixing": round(past.faded(fixes), 2),
        "own_days_since_change": _days_since(work, now),
        "own_days_since_fix": _days_since(fixes, now),
        "young_lines": sum(now - each.time < YEAR for each in writers if each),
        "fixed_lines": sum(each.is_fix and now - each.time <= WINDOW for each in writers if each),
        "file_fix_density": round(1000 * file_fixing / (subject.file.measurement.metrics.nloc + 100), 2),
    }


EXTRACTORS = (surroundings, file_history, own_history)
