"""Scores rows of features, and explains the findings that will be shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.features.code import function_features
from sdp_hook.history.past import Lookup
from sdp_hook.languages import language_of
from sdp_hook.metrics.values import Function, Measurement
from sdp_hook.model import Model, choose_model, own_models
from sdp_hook.report import (
    ChangeFacts,
    Explanation,
    Finding,
    Mode,
    Place,
    Reason,
    Report,
    ScoredFunction,
    Skipped,
    View,
    at_least,
)
from sdp_hook.treeshap import explain
from sdp_hook.workspace import Workspace

MAX_REASONS = 3
# In log-odds. Below this a feature is noise, not a reason.
MIN_CONTRIBUTION = 0.01


@dataclass(frozen=True)
class Candidate:
    """A file, measured and ready to score."""

    path: str
    measurement: Measurement
    features: Mapping[str, float]
    locate: Callable[[Sequence[ScoredFunction]], Place]
    change: ChangeFacts | None = None


def reasons_from(
    contributions: Mapping[str, float], values: Mapping[str, float], typical: Mapping[str, float], line: int
) -> list[Reason]:
    """The strongest feature of each family that raises the risk, and whose words are true of its value."""
    reasons: dict[str, Reason] = {}
    for name, contribution in sorted(contributions.items(), key=lambda item: -item[1]):
        feature, value = CATALOGUE[name], values[name]
        if contribution >= MIN_CONTRIBUTION and feature.advice and feature.stands_out(value, typical[name]):
            text = feature.describe(value, typical[name])
            reasons.setdefault(feature.family, Reason(name, value, contribution, text, feature.advice, line))
    return list(reasons.values())[:MAX_REASONS]


def _scored_functions(model: Model, files: Sequence[Sequence[Function]]) -> list[list[ScoredFunction]]:
    rows = (function_features(function) for functions in files for function in functions)
    scores = iter(model.risks(model.matrix(rows)))
    scored = ([ScoredFunction(*function, next(scores)) for function in functions] for functions in files)
    return [sorted(functions, key=lambda f: (-f.score, -f.metrics.nloc)) for functions in scored]


def _explanations(model: Model, function_model: Model, candidates: Sequence[Candidate]) -> list[Explanation]:
    matrix = model.matrix(candidate.features for candidate in candidates)
    base_value, contributions = explain(model.forest, matrix)
    functions = _scored_functions(
        function_model, [candidate.measurement.functions for candidate in candidates]
    )
    found = []
    for candidate, row, parts, scored in zip(candidates, matrix, contributions, functions, strict=True):
        values = dict(zip(model.features, row.tolist(), strict=True))
        shares = dict(zip(model.features, parts.tolist(), strict=True))
        place = candidate.locate(scored)
        reasons = reasons_from(shares, values, model.typical, place.line)
        found.append(Explanation(float(base_value), shares, values, reasons, scored, place))
    return found


@dataclass(frozen=True)
class Scorer:
    workspace: Workspace
    view: View

    @cached_property
    def _own(self) -> list[Model]:
        return own_models(self.workspace.settings.model)

    def _findings(self, model: Model, candidates: Sequence[Candidate]) -> list[Finding]:
        risks = model.risks(model.matrix(candidate.features for candidate in candidates))
        findings = [
            Finding(
                c.path, language_of(c.path) or "", risk, model.level(risk), c.measurement.metrics, c.change
            )
            for c, risk in zip(candidates, risks, strict=True)
        ]
        order = sorted(range(len(findings)), key=lambda index: self.view.rank(findings[index]))
        shown = [index for index in order if at_least(findings[index].level, self.view.lowest)][
            : self.view.top
        ]
        if shown:
            function_model = choose_model(self._own, "function", has_history=False)
            explanations = _explanations(model, function_model, [candidates[index] for index in shown])
            for index, explanation in zip(shown, explanations, strict=True):
                findings[index] = replace(findings[index], explanation=explanation)
        return [findings[index] for index in order]

    def report(
        self,
        mode: Mode,
        commit: str | None,
        lookup: Lookup,
        candidates: Sequence[Candidate],
        skipped: Sequence[Skipped],
    ) -> Report:
        subject = "file" if mode == "scan" else "change"
        model = choose_model(self._own, subject, lookup.history is not None)
        findings = self._findings(model, candidates)
        notes = list(lookup.notes if findings else ())
        if self._own and not any(model is own for own in self._own):
            notes.append(f"Used the shipped {model.name} model: {self.workspace.settings.model} has none.")
        if unseen := sorted({finding.language for finding in findings} - set(model.languages)):
            notes.append(f"Unvalidated for {', '.join(unseen)}: the model was tested on no such code.")
        return Report(mode, commit, lookup.state, findings, sorted(skipped), model.fix_rates, notes)
