"""Why the model gave a risk: exact SHAP values, and the strongest of them in words."""

from collections.abc import Iterator, Mapping, Sequence

from sdp_hook.analysis.remembering import contributions_of
from sdp_hook.analysis.run import Scene
from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.features.registry import FROM_HISTORY, extract, measured_values
from sdp_hook.features.subjects import Subject
from sdp_hook.model.card import Model
from sdp_hook.report import Reason, Shap

MAX_REASONS = 3
# In log-odds. Below this a feature is noise, not a reason.
MIN_CONTRIBUTION = 0.01
SIZE_FAMILIES = ("size", "new code")
IN_LINES = ("gained_nloc", "added", "nloc")


def reasons_from(
    model: Model, contributions: Mapping[str, float], values: Mapping[str, float | None]
) -> list[Reason]:
    """The strongest feature of each family that raises the risk, and whose words are true of its value.

    What the author cannot see in the diff goes first. Size goes last and, however it was counted, in lines.
    """

    def stands_out(name: str) -> bool:
        value = values.get(name)
        return value is not None and CATALOGUE[name].stands_out(value, model.typical[name])

    in_lines = next(filter(stands_out, IN_LINES), None)
    reasons: dict[str, Reason] = {}
    for name, contribution in sorted(contributions.items(), key=lambda item: -item[1]):
        if contribution < MIN_CONTRIBUTION or len(reasons) == MAX_REASONS:
            break
        family = CATALOGUE[name].family
        worded = in_lines if in_lines and family in SIZE_FAMILIES else name
        if family not in reasons and CATALOGUE[worded].sentence and stands_out(name):
            reasons[family] = Reason(
                name, values[name] or 0, contribution, CATALOGUE[worded].describe(values[worded] or 0)
            )
    families = sorted(reasons, key=lambda f: (f in SIZE_FAMILIES, reasons[f].feature not in FROM_HISTORY))
    return [reasons[family] for family in families]


def explained(scene: Scene, model: Model, subjects: Sequence[Subject]) -> Iterator[Shap]:
    rows = [extract(subject, model.features) for subject in subjects]
    base_value, contributions = (
        contributions_of(scene.run.workspace.cache, model, rows) if rows else (0.0, [])
    )
    labels = {name: CATALOGUE[name].label for name in model.features}
    for subject, row, shares in zip(subjects, rows, contributions, strict=True):
        found = measured_values(subject, row)
        values = {name: None if isinstance(value, str) else value for name, value in found.items()}
        shown = {name: v if isinstance(v, str) else CATALOGUE[name].shown(v) for name, v in found.items()}
        reasons = reasons_from(model, shares, values)
        yield Shap(base_value, shares, values, shown, labels, reasons)
