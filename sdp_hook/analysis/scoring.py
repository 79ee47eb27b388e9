"""Scores rows of features, and explains the findings that will be shown."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.features.registry import extract
from sdp_hook.features.subjects import ChangeSubject, FileSubject, functions_of
from sdp_hook.history.past import Lookup
from sdp_hook.model.card import Model
from sdp_hook.model.choice import Models
from sdp_hook.report import (
    ChangeFacts,
    Explanation,
    Finding,
    Mode,
    Place,
    Reason,
    Report,
    ScoredFunction,
    View,
    at_least,
)
from sdp_hook.skipped import Skipped
from sdp_hook.sources.workspace import Workspace

MAX_REASONS = 3
# In log-odds. Below this a feature is noise, not a reason.
MIN_CONTRIBUTION = 0.01


class Run(NamedTuple):
    """What `api` has settled."""

    workspace: Workspace
    models: Models
    scopes: frozenset[str]
    view: View


class Candidate(NamedTuple):
    """A file, measured and ready to score."""

    path: str
    subject: FileSubject | ChangeSubject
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


def _scored_functions(model: Model, subjects: Sequence[FileSubject]) -> list[list[ScoredFunction]]:
    files = [file.measurement.functions for file in subjects]
    rows = [extract(function, model.features) for file in subjects for function in functions_of(file, None)]
    scores = iter(model.risks(rows))
    scored = ([ScoredFunction(*function[:4], next(scores)) for function in functions] for functions in files)
    return [sorted(functions, key=lambda f: (-f.score, -f.metrics.nloc)) for functions in scored]


def _explanations(model: Model, function_model: Model, candidates: Sequence[Candidate]) -> list[Explanation]:
    rows = [extract(candidate.subject, model.features) for candidate in candidates]
    base_value, contributions = model.explain(rows)
    functions = _scored_functions(
        function_model, [FileSubject(c.path, None, c.subject.measurement, None) for c in candidates]
    )
    labels = {name: CATALOGUE[name].label for name in model.features}
    found = []
    for candidate, row, shares, scored in zip(candidates, rows, contributions, functions, strict=True):
        values = {name: float(row[name]) for name in model.features}
        place = candidate.locate(scored)
        reasons = reasons_from(shares, values, model.typical, place.line)
        found.append(Explanation(base_value, shares, values, labels, reasons, scored, place))
    return found


def _findings(run: Run, model: Model, candidates: Sequence[Candidate]) -> list[Finding]:
    risks = model.risks([extract(candidate.subject, model.features) for candidate in candidates])
    findings = [
        Finding(
            c.path,
            c.subject.measurement.language,
            risk,
            model.level(risk),
            c.subject.measurement.metrics,
            c.change,
        )
        for c, risk in zip(candidates, risks, strict=True)
    ]
    order = sorted(range(len(findings)), key=lambda index: run.view.rank(findings[index]))
    shown = [index for index in order if at_least(findings[index].level, run.view.lowest)][: run.view.top]
    if shown:
        function_model = run.models.choose("function", has_history=False)
        explanations = _explanations(model, function_model, [candidates[index] for index in shown])
        for index, explanation in zip(shown, explanations, strict=True):
            findings[index] = findings[index]._replace(explanation=explanation)
    return [findings[index] for index in order]


def scored_report(
    run: Run,
    mode: Mode,
    commit: str | None,
    lookup: Lookup,
    candidates: Sequence[Candidate],
    skipped: Sequence[Skipped],
) -> Report:
    model = run.models.choose("file" if mode == "scan" else "change", lookup.history is not None)
    findings = _findings(run, model, candidates)
    notes = [*(lookup.notes if findings else ()), *run.models.notes_on(model)]
    if unseen := sorted({finding.language for finding in findings} - set(model.languages)):
        notes.append(f"Unvalidated for {', '.join(unseen)}: the model was tested on no such code.")
    return Report(mode, commit, lookup.state, findings, sorted(skipped), model.fix_rates, notes)
