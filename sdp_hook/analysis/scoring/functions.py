"""Scores functions, and ranks all those of a scan."""

from collections.abc import Mapping, Sequence

from sdp_hook.analysis.coverage import Ran, coverage_of
from sdp_hook.analysis.fixes.citations import MAX_PAST_FIXES, cited, fixes_to
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.scoring.reasons import explained
from sdp_hook.analysis.scoring.remembering import risks_of
from sdp_hook.features.registry import extract
from sdp_hook.features.subjects import FileSubject, FunctionSubject, functions_of
from sdp_hook.history.lines import FilePast
from sdp_hook.report import ScoredFunction

Scored = list[tuple[ScoredFunction, FunctionSubject]]


def scored_functions(
    scene: Scene, files: Sequence[FileSubject], pasts: Mapping[str, FilePast], ran: Mapping[str, Ran]
) -> dict[str, Scored]:
    """Each file's functions, in the order of its measurement."""
    model, unseen = scene.model("function"), FilePast((), (), {}, scene.moment.now)
    subjects = {file.path: functions_of(file, pasts.get(file.path, unseen)) for file in files}
    rows = [extract(each, model.features) for found in subjects.values() for each in found]
    risks = iter(risks_of(scene.run.workspace.cache, model, rows))

    def scored(path: str, subject: FunctionSubject) -> ScoredFunction:
        name, start, end, metrics, qualified_name, *_ = subject.function
        risk, coverage = next(risks), coverage_of(ran.get(subject.path), subject.numbers)
        return ScoredFunction(
            path, name, qualified_name, start, end, metrics, risk, model.level(risk), False, coverage
        )

    shown = {path: scene.run.workspace.shown(path) for path in subjects}
    return {path: [(scored(shown[path], each), each) for each in found] for path, found in subjects.items()}


def riskiest_first(functions: Sequence[ScoredFunction]) -> list[ScoredFunction]:
    return sorted(functions, key=lambda function: (-function.risk, -function.metrics.nloc))


def ranked_functions(scene: Scene, by_file: Mapping[str, Scored]) -> list[ScoredFunction]:
    """All of them in order. Those that will be shown have their reasons and their past fixes."""
    view = scene.run.view

    def key(pair: tuple[ScoredFunction, FunctionSubject]) -> tuple[float, str, int]:
        function = pair[0]
        rank = view.rank(function.risk, function.metrics.nloc, function.coverage, "function")
        return rank, function.path, function.start

    ranked = sorted((pair for found in by_file.values() for pair in found), key=key)
    subjects = [subject for _, subject in ranked[: view.top]]
    shaps = explained(scene, scene.model("function"), subjects, {s.path: s.past for s in subjects if s.past})
    fixes = cited(
        scene, [fixes_to(s.function, s.numbers, s.past)[:MAX_PAST_FIXES] if s.past else [] for s in subjects]
    )
    shown = [
        f._replace(shap=shap, past_fixes=own) for (f, _), shap, own in zip(ranked, shaps, fixes, strict=False)
    ]
    return shown + [function for function, _ in ranked[len(shown) :]]
