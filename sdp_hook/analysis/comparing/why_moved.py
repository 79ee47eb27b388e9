"""Why a file's or a function's risk moved between two scans."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sdp_hook.analysis.scanning.scan import Scan
from sdp_hook.analysis.scoring.reasons import MAX_REASONS, MIN_CONTRIBUTION, explained
from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.features.catalogue.code import CODE
from sdp_hook.features.registry import FROM_HISTORY, extract, measured_values
from sdp_hook.features.subjects import FunctionSubject, Subject
from sdp_hook.report import Cause, Driver, Finding, Metrics, ScoredFunction, Shap

# A rise is put down to fixes if they account for this share of it.
MOSTLY = 2 / 3
# Code that kept less than this share of its lines or its complexity got simpler, and did not only age.
SIMPLER = 0.9

Scored = Finding | ScoredFunction


class WhyMoved(NamedTuple):
    causes: Sequence[Cause]
    driver: Driver  # if its code was edited
    just_fixed: bool


def _subject(scan: Scan, item: Scored) -> Subject:
    if isinstance(item, Finding):
        return scan.files[item.path]
    place = item.qualified_name, item.start, item.end
    return next(each for f, each in scan.functions[item.path] if (f.qualified_name, f.start, f.end) == place)


def _causes(before: Shap, after: Shap, shifts: dict[str, float]) -> list[Cause]:
    """The strongest feature of each family that moved with the risk.

    A SHAP value also moves with other features, so one counts only if its own figure moved the right way.
    """
    sign = 1 if sum(shifts.values()) > 0 else -1
    found: dict[str, Cause] = {}
    for name in sorted(shifts, key=lambda name: -sign * shifts[name]):
        feature, old, new = CATALOGUE[name], before.values[name], after.values[name]
        shown = before.shown[name], after.shown[name]
        # A stand-in, such as "none in 3 years", is more days than any that were counted.
        grew = new is None or (old is not None and new > old)
        is_telling = shown[0] != shown[1] and feature.direction * sign * (1 if grew else -1) >= 0
        if is_telling and sign * shifts[name] >= MIN_CONTRIBUTION:
            found.setdefault(feature.family, Cause(name, feature.label, old, new, *shown, shifts[name]))
    return list(found.values())[:MAX_REASONS]


def _counts(
    scan: Scan, subjects: Sequence[Subject], features: Sequence[str]
) -> Iterator[Mapping[str, float]]:
    """Those that speak for the features. As in a reason, a fix counts only if its patch bears it out."""
    names = sorted({CATALOGUE[name].told_as or name for name in features})
    past, moment = scan.scene.past, scan.scene.moment
    paths = {each.path: scan.files[each.path].old_path or "" for each in subjects}
    fixes = {path: [work.unit for work in past.fixes_to(old, moment)] for path, old in paths.items()}
    real = past.real_fixes(unit for units in fixes.values() for unit in units)
    for subject in subjects:
        measured = measured_values(subject, extract(subject, names))
        counts = {name: value for name, value in measured.items() if not isinstance(value, str)}
        most = sum(unit.commit in real for unit in fixes[subject.path])
        yield counts | {name: min(counts[name], most) for name in ("fixes", "file_fixes") if name in counts}


def _worded(cause: Cause, before: Mapping[str, float], after: Mapping[str, float]) -> Cause:
    """A ratio or a rank means nothing to a reader, so it is told as its count, if that moved the same way."""
    name = CATALOGUE[cause.feature].told_as or cause.feature
    if name not in before or name not in after:
        return cause
    count = CATALOGUE[name]
    moved_with_it = (after[name] - before[name]) * count.direction * cause.shift > 0
    return cause._replace(text=count.describe_move(before[name], after[name])) if moved_with_it else cause


def _new_work(then: Scan, now: Scan, old: Subject, new: Subject) -> list[bool]:
    """For each commit that has edited it since the earlier scan, whether that was a fix."""
    if isinstance(old, FunctionSubject) and isinstance(new, FunctionSubject):
        before, after = (s.past.through(s.numbers, s.function.start) if s.past else [] for s in (old, new))
        return [work.is_fix for work in after if work not in before]
    earlier = {work.unit.commit for work in then.scene.past.work_on(old.path, then.scene.moment)}
    units = now.scene.past.work_on(now.files[new.path].old_path or "", now.scene.moment)
    return [unit.is_fix for unit, *_ in units if unit.commit not in earlier]


def _is_due_to_fixes(shifts: dict[str, float], are_fixes: Sequence[bool]) -> bool:
    """Where all the new work was fixing, all that the history adds to the risk comes of that."""
    names = FROM_HISTORY if all(are_fixes) else {name for name in shifts if CATALOGUE[name].family == "fixes"}
    rise = sum(shifts.values())
    return any(are_fixes) and 0 < MOSTLY * rise <= sum(shifts[name] for name in shifts if name in names)


def _driver(shifts: dict[str, float], are_fixes: Sequence[bool], old: Metrics, new: Metrics) -> Driver:
    """For code that was edited. A few fixes among much other work are not all that happened to it."""
    if _is_due_to_fixes(shifts, are_fixes) and 2 * sum(are_fixes) >= len(are_fixes):
        return "fix"
    total = sum(shifts.values())
    if total > 0 or new.nloc < SIMPLER * old.nloc or new.cyclomatic < SIMPLER * old.cyclomatic:
        return "change"
    by_code = sum(shift for name, shift in shifts.items() if name in CODE)
    return "change" if by_code <= MOSTLY * total else "time"


def _code(item: Scored) -> Metrics:
    return item.metrics._replace(comment_lines=0, blank_lines=0)


def is_edited(then: Scan, now: Scan, old: Scored, new: Scored) -> bool:
    """Whether its code is another, by its counts or else by the commits to it since."""
    return _code(old) != _code(new) or bool(_new_work(then, now, _subject(then, old), _subject(now, new)))


def reasons_for_moves(then: Scan, now: Scan, pairs: Sequence[tuple[Scored, Scored]]) -> Iterator[WhyMoved]:
    """For each pair, in order. The same model must have scored both sides."""
    model = now.scene.model("function" if now.report.view.by == "function" else "file")
    olds, news = [_subject(then, old) for old, _ in pairs], [_subject(now, new) for _, new in pairs]
    shaps = explained(then.scene, model, olds, {}), explained(now.scene, model, news, {})
    counts = _counts(then, olds, model.features), _counts(now, news, model.features)
    for old, new, before, after, was, is_now in zip(olds, news, *shaps, *counts, strict=True):
        shifts = {name: share - before.contributions[name] for name, share in after.contributions.items()}
        causes = [_worded(cause, was, is_now) for cause in _causes(before, after, shifts)]
        are_fixes = _new_work(then, now, old, new)
        driver = _driver(shifts, are_fixes, old.measurement.metrics, new.measurement.metrics)
        yield WhyMoved(causes, driver, _is_due_to_fixes(shifts, are_fixes))
