"""Why the model gave a risk: exact SHAP values, and the strongest of them in words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from sdp_hook.analysis.remembering import contributions_of
from sdp_hook.analysis.run import Scene
from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.features.registry import FROM_HISTORY, extract, measured_values
from sdp_hook.features.subjects import ChangeSubject, FileSubject, Subject
from sdp_hook.model.card import Model
from sdp_hook.report import Reason, Shap
from sdp_hook.support.wording import listed

MAX_REASONS = 3
# In log-odds. Below this a feature is noise, not a reason.
MIN_CONTRIBUTION = 0.01
SIZE_FAMILIES = ("size", "new code")
PARTNERS_NAMED = 2


def reasons_from(
    model: Model, contributions: Mapping[str, float], values: Mapping[str, float | None]
) -> list[Reason]:
    """The strongest feature of each family that raises the risk, and whose words are true of its value.

    What the author cannot see in the diff goes first, and size, which they know, last.
    """
    reasons: dict[str, Reason] = {}
    for name, contribution in sorted(contributions.items(), key=lambda item: -item[1]):
        feature, value, typical = CATALOGUE[name], values[name], model.typical[name]
        if contribution < MIN_CONTRIBUTION:
            break
        if value is not None and feature.sentence and feature.stands_out(value, typical):
            brief = feature.describe(value)
            kind = "changed file" if model.subject == "change" and name in FROM_HISTORY else model.subject
            text = f"{brief} (typical {kind}: {feature.typically(typical)})"
            reasons.setdefault(feature.family, Reason(name, value, contribution, brief, text))
    return sorted(
        list(reasons.values())[:MAX_REASONS],
        key=lambda reason: (
            CATALOGUE[reason.feature].family in SIZE_FAMILIES,
            reason.feature not in FROM_HISTORY,
        ),
    )


def _partners(scene: Scene, subject: FileSubject | ChangeSubject) -> list[str]:
    """Those that add most to `partner_fixes`: often changed with the file, and often fixed."""
    history, admits = subject.history, scene.run.workspace.selection.admits
    together: Counter[str] = Counter()
    for unit, name in scene.tracer.units(subject.old_path or "", scene.moment.base, scene.moment.now):
        together.update(new for _, new, edited, *_ in unit.files if edited and new and new != name)
    weights = {
        path: count * history.of(path, path)["fixes"]
        for path, count in together.most_common(30)
        if history and admits(path)
    }
    return sorted(filter(weights.get, weights), key=lambda path: (-weights[path], path))[:PARTNERS_NAMED]


def _with_partners(scene: Scene, subject: Subject, reason: Reason) -> Reason:
    if reason.feature != "partner_fixes" or not isinstance(subject, FileSubject | ChangeSubject):
        return reason
    partners = _partners(scene, subject)
    named = f"changed with it, such as {listed(partners)}," if partners else "changed with it"
    brief, text = (words.replace("changed with it", named) for words in (reason.brief, reason.text))
    return reason._replace(brief=brief, text=text)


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
        reasons = [_with_partners(scene, subject, reason) for reason in reasons_from(model, shares, values)]
        yield Shap(base_value, shares, values, shown, labels, reasons)
