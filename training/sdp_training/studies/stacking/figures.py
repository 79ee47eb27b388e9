"""The paper's Figures 2, 3, 4 and 6, drawn from our results."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sdp_hook.support.storage import write_atomically
from sdp_training.learning.members import MEMBERS
from sdp_training.studies.stacking import statistics
from sdp_training.studies.stacking.evaluation import MEASURES, SIZE
from sdp_training.studies.stacking.profiles import Profile
from sdp_training.studies.stacking.protocol import Outcome
from sdp_training.studies.stacking.results import PAPER_MODELS, ranking, tuning_effect

_MEASURE_TITLES = {"auc": "AUC", "f_measure": "F-measure", "brier": "Brier (lower is better)"}


def write_figures(outcomes: Sequence[Outcome], profile: Profile, folder: Path) -> None:
    for name, draw in {"tuning-effect": _tuning_effects, "scores": _scores, "ranks": _ranks}.items():
        figure = Figure(figsize=(11, 5), layout="constrained")
        figure.suptitle(f"{draw(figure, outcomes)} ({profile.name} profile)")
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=72)
        write_atomically(folder / f"{name}.png", image.getvalue())


def _tuning_effects(figure: Figure, outcomes: Sequence[Outcome]) -> str:
    effects = [[tuning_effect(outcome, member, "signed_rank") for outcome in outcomes] for member in MEMBERS]
    cells = [[int(np.sign(effect)) * statistics.magnitude(effect) for effect in line] for line in effects]
    _heat_map(
        figure.subplots(), cells, MEMBERS, [outcome.table.name for outcome in outcomes], "RdBu", (-5, 5)
    )
    return "Signed-rank effect of tuning on AUC, from 0 (negligible) to 3 (large); red is a loss"


def _scores(figure: Figure, outcomes: Sequence[Outcome]) -> str:
    models = sorted(outcomes[0].scores, key=lambda model: sum(outcome.mean(model) for outcome in outcomes))
    for axes, measure in zip(figure.subplots(1, len(MEASURES), sharey=True), MEASURES, strict=True):
        gains = np.array(
            [
                [outcome.mean(model, measure) - outcome.mean(SIZE, measure) for model in models]
                for outcome in outcomes
            ]
        )
        axes.axvline(0, color="grey", linewidth=1)
        axes.plot(gains.T, range(len(models)), ".", color="tab:blue", alpha=0.4)
        axes.plot(gains.mean(axis=0), models, "|", color="black", markersize=12, markeredgewidth=2)
        axes.set_xlabel(_MEASURE_TITLES[measure])
    return "Difference from size alone: a dot per data set, and their mean"


def _ranks(figure: Figure, outcomes: Sequence[Outcome]) -> str:
    rankings = [ranking(outcome, PAPER_MODELS) for outcome in outcomes]
    overall = statistics.double_ranking(rankings)
    cells = [[ranks[model] for ranks in (*rankings, overall)] for model in overall]
    columns = [*(outcome.table.name for outcome in outcomes), "double ranking"]
    _heat_map(figure.subplots(), cells, list(overall), columns, "Blues_r", (-3, len(PAPER_MODELS)))
    return "Scott-Knott ESD rank by AUC; 1 is best"


def _heat_map(
    axes: Axes,
    cells: Sequence[Sequence[int]],
    lines: Sequence[str],
    columns: Sequence[str],
    colours: str,
    scale: tuple[int, int],  # wider than the values, so that black text stays legible
) -> None:
    axes.imshow(cells, cmap=colours, vmin=scale[0], vmax=scale[1], aspect="auto")
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right")
    axes.set_yticks(range(len(lines)), lines)
    for (line, column), value in np.ndenumerate(cells):
        axes.text(column, line, str(value), ha="center", va="center")
