"""A Markdown report that sets the study's results beside the paper's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from sdp_hook.formats import markup
from sdp_hook.support.storage import write_atomically
from sdp_training.data import datasets
from sdp_training.learning.members import MEMBERS
from sdp_training.studies.stacking import paper, statistics
from sdp_training.studies.stacking.evaluation import MEASURES, RAW_STACK, SIZE, STACK, VOTING
from sdp_training.studies.stacking.profiles import Profile
from sdp_training.studies.stacking.protocol import Outcome, events_per_variable
from sdp_training.studies.stacking.results import (
    DEFAULT,
    EFFECT_TESTS,
    PAPER_MODELS,
    TUNED,
    best,
    ranking,
    tuning_effect,
)


def write_report(outcomes: Sequence[Outcome], profile: Profile, output: Path) -> None:
    sections = {
        "Data sets (Table 3)": _data_sets,
        "AUC by data set": _auc_by_data_set,
        "The stack against its rivals": _stack_against_rivals,
        "Every model": _every_model,
        "The effect of tuning on AUC (Table 5)": _tuning_effects,
        "The cost of tuning (Table 6)": _tuning_cost,
        "Scott-Knott ESD ranks of the paper's eight models (Figures 4 and 6)": _paper_ranks,
    }
    parts = [
        "# Alazba and Aljamaan (2022), rerun",
        f"Profile **{profile.name}**, {profile.summary}. Data sets: {len(outcomes)} of the paper's 21.",
        *(f"## {title}\n\n{section(outcomes)}" for title, section in sections.items()),
    ]
    write_atomically(output / "report.md", ("\n\n".join(parts) + "\n").encode())


def _data_sets(outcomes: Sequence[Outcome]) -> str:
    listed = (datasets.manifest()[name] for name in datasets.names("stacking-2022"))
    in_paper = {entry.title: f"{entry.paper_rows} / {entry.paper_defective}" for entry in listed}
    rows = [
        [
            outcome.table.name,
            f"{len(outcome.table.labels)} / {outcome.table.labels.sum()}",
            in_paper[outcome.table.name],
            f"{events_per_variable(outcome.table):.1f}",
            f"{outcome.table.labels.mean():.0%}",
            outcome.rows_used,
        ]
        for outcome in outcomes
    ]
    return _table(
        ["data set", "rows / defective", "in the paper", "events per variable", "rate", "rows used"], rows
    )


def _auc_by_data_set(outcomes: Sequence[Outcome]) -> str:
    aucs = [
        [
            outcome.mean(model)
            for model in (SIZE, best(outcome, DEFAULT), best(outcome, TUNED), VOTING, STACK, RAW_STACK)
        ]
        for outcome in outcomes
    ]
    rows: list[Sequence[object]] = [
        [outcome.table.name, *line, best(outcome, TUNED).partition("/")[0]]
        for outcome, line in zip(outcomes, aucs, strict=True)
    ]
    rows.append(["mean", *map(fmean, zip(*aucs, strict=True)), ""])
    header = [
        "data set",
        "size alone",
        "best default",
        "best tuned",
        "voting",
        "stack",
        "raw stack",
        "best tuned is",
    ]
    return (
        "The best of the seven ensembles is chosen in hindsight for each data set, which flatters it.\n\n"
        + _table(header, rows)
    )


def _stack_against_rivals(outcomes: Sequence[Outcome]) -> str:
    rivals = {
        "its best member, in hindsight": TUNED,
        "the best default ensemble, in hindsight": DEFAULT,
        **{
            model: (model,)
            for model in (*TUNED, "random_forest/default", "catboost/default", VOTING, RAW_STACK, SIZE)
        },
    }
    rows = []
    for title, models in rivals.items():
        gains = [outcome.mean(STACK) - outcome.mean(best(outcome, models)) for outcome in outcomes]
        rows.append([title, f"{sum(gain > 0 for gain in gains)} of {len(gains)}", f"{fmean(gains):+.3f}"])
    return _table(["rival", "data sets where the stack's AUC is higher", "mean difference"], rows)


def _every_model(outcomes: Sequence[Outcome]) -> str:
    models = list(outcomes[0].scores)
    ranks = statistics.double_ranking([ranking(outcome, models) for outcome in outcomes])
    rows = [
        [model, *(fmean(outcome.mean(model, measure) for outcome in outcomes) for measure in MEASURES), rank]
        for model, rank in ranks.items()
    ]
    return "Means over the data sets, and the double Scott-Knott rank by AUC.\n\n" + _table(
        ["model", "AUC", "F-measure", "Brier", "rank"], rows
    )


def _tuning_effects(outcomes: Sequence[Outcome]) -> str:
    rows = []
    for member in MEMBERS:
        row = [member, _slashed(paper.EFFECT_COUNTS[member])]
        for test in EFFECT_TESTS:
            effects = [tuning_effect(outcome, member, test) for outcome in outcomes]
            counts = Counter(map(statistics.magnitude, effects))
            rises = [effect > 0 for effect in effects if statistics.magnitude(effect) >= 2]
            row.append(_slashed(counts[size] for size in range(len(statistics.MAGNITUDES))))
            row.append(_slashed([rises.count(True), rises.count(False)]))
        gain = fmean(
            outcome.mean(f"{member}/tuned") - outcome.mean(f"{member}/default") for outcome in outcomes
        )
        rows.append([*row, f"{gain:+.3f}"])
    tested = [statistics.normality(outcome.folds(model)) for outcome in outcomes for model in TUNED + DEFAULT]
    header = ["ensemble", "paper", "signed-rank", "up / down", "rank-sum", "up / down", "mean change in AUC"]
    return (
        f"Data sets with a {_slashed(statistics.MAGNITUDES)} Wilcoxon effect, and the direction of medium "
        "and large ones. The paper does not say whether it paired the folds (signed-rank) or not (rank-sum). "
        f"Shapiro-Wilk rejects normality at 5% for {sum(p < 0.05 for p in tested)} of the {len(tested)} "
        f"samples of AUC.\n\n{_table(header, rows)}"
    )


def _tuning_cost(outcomes: Sequence[Outcome]) -> str:
    seconds = {member: fmean(outcome.tuning_seconds[member] for outcome in outcomes) for member in MEMBERS}
    rows = [
        [
            member,
            f"{seconds[member]:.1f}",
            f"{seconds[member] / sum(seconds.values()):.1%}",
            f"{paper.TUNING_COST[member] / sum(paper.TUNING_COST.values()):.1%}",
        ]
        for member in MEMBERS
    ]
    return (
        "Processor time, as a mean over the data sets. Unlike the paper's, this search shares fits.\n\n"
        + _table(["ensemble", "CPU seconds", "share", "share in the paper"], rows)
    )


def _paper_ranks(outcomes: Sequence[Outcome]) -> str:
    rankings = [ranking(outcome, PAPER_MODELS) for outcome in outcomes]
    rows = [
        [
            model,
            rank,
            paper.DOUBLE_RANK.get(model, ""),
            f"{fmean(ranks[model] == 1 for ranks in rankings):.0%}",
            f"{paper.FIRST_GROUP_SHARE[model]:.0%}" if model in paper.FIRST_GROUP_SHARE else "",
            f"{fmean(ranks[model] for ranks in rankings):.2f}",
        ]
        for model, rank in statistics.double_ranking(rankings).items()
    ]
    return _table(
        ["model", "double rank", "in the paper", "in the first group", "in the paper", "mean rank"], rows
    )


def _slashed(values: Iterable[object]) -> str:
    return " / ".join(map(str, values))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = ([f"{value:.3f}" if isinstance(value, float) else str(value) for value in row] for row in rows)
    return markup.table(header, cells)
