"""Why the model gave a risk: exact SHAP values, and the strongest of them in words."""

from collections.abc import Iterator, Mapping, Sequence

from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.scoring.remembering import contributions_of
from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.features.extractor import Values
from sdp_hook.features.registry import FROM_HISTORY, extract, measured_values
from sdp_hook.features.subjects import Subject
from sdp_hook.history.lines import FilePast
from sdp_hook.model.card import Model
from sdp_hook.report import Reason, Shap

MAX_REASONS = 3
# In log-odds. Below this a feature is noise, not a reason.
MIN_CONTRIBUTION = 0.01
SIZE_FAMILIES = ("size", "new code")


def reasons_from(
    model: Model, contributions: Mapping[str, float], values: Mapping[str, float | None], counts: Values
) -> list[Reason]:
    """The strongest feature of each family that is worse than is typical, worded as one of the `counts`.

    What the author cannot see in the diff goes first, and size goes last.
    """
    reasons: dict[str, Reason] = {}
    for name, contribution in sorted(contributions.items(), key=lambda item: -item[1]):
        if contribution < MIN_CONTRIBUTION or len(reasons) == MAX_REASONS:
            break
        feature, value = CATALOGUE[name], values[name]
        count = feature.told_as or name
        text = CATALOGUE[count].describe(counts[count]) if count in counts else ""
        if text and value is not None and (value - model.typical[name]) * feature.direction > 0:
            reasons.setdefault(feature.family, Reason(name, value, contribution, text))
    families = sorted(reasons, key=lambda f: (f in SIZE_FAMILIES, reasons[f].feature not in FROM_HISTORY))
    return [reasons[family] for family in families]


def _counts(subject: Subject, row: Values, past: FilePast | None) -> Values:
    """Models count fixes by their messages. Our words go by their patches, which are read by now."""
    others = {CATALOGUE[name].told_as for name in row} - {"", *row}
    counts = {**row, **extract(subject, sorted(others))}
    fixes = sum(work.is_fix for work in past.work) if past else 0
    return counts | {name: min(counts[name], fixes) for name in ("fixes", "file_fixes") if name in counts}


def explained(
    scene: Scene, model: Model, subjects: Sequence[Subject], pasts: Mapping[str, FilePast]
) -> Iterator[Shap]:
    rows = [extract(subject, model.features) for subject in subjects]
    base_value, contributions = (
        contributions_of(scene.run.workspace.cache, model, rows) if rows else (0.0, [])
    )
    labels = {name: CATALOGUE[name].label for name in model.features}
    for subject, row, shares in zip(subjects, rows, contributions, strict=True):
        found = measured_values(subject, row)
        values = {name: None if isinstance(value, str) else value for name, value in found.items()}
        shown = {name: v if isinstance(v, str) else CATALOGUE[name].shown(v) for name, v in found.items()}
        reasons = reasons_from(model, shares, values, _counts(subject, row, pasts.get(subject.path)))
        yield Shap(base_value, shares, values, shown, labels, reasons)
