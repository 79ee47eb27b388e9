"""Why a file's or a function's risk moved between two scans."""

from collections.abc import Iterator, Sequence

from sdp_hook.analysis.scanning.scan import Scan
from sdp_hook.analysis.scoring.reasons import MAX_REASONS, MIN_CONTRIBUTION, explained
from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.features.registry import FROM_HISTORY
from sdp_hook.features.subjects import FunctionSubject, Subject
from sdp_hook.report import Cause, Finding, ScoredFunction, Shap

# A rise is put down to fixes if they account for this share of it.
MOSTLY = 2 / 3

Scored = Finding | ScoredFunction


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


def reasons_for_moves(
    then: Scan, now: Scan, pairs: Sequence[tuple[Scored, Scored]]
) -> Iterator[tuple[list[Cause], bool]]:
    """For each pair, its causes and whether it was just fixed. The same model must have scored both sides."""
    model = now.scene.model("function" if now.report.view.by == "function" else "file")
    olds, news = [_subject(then, old) for old, _ in pairs], [_subject(now, new) for _, new in pairs]
    shaps = explained(then.scene, model, olds, {}), explained(now.scene, model, news, {})
    for old, new, before, after in zip(olds, news, *shaps, strict=True):
        shifts = {name: share - before.contributions[name] for name, share in after.contributions.items()}
        yield _causes(before, after, shifts), _is_due_to_fixes(shifts, _new_work(then, now, old, new))
