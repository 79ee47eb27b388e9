"""ROC curves and SHAP plots, for each data set in both orders."""

import io
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import shap
from matplotlib import colormaps, pyplot
from matplotlib.figure import Figure

from sdp_hook.support.storage import write_atomically
from sdp_hook.support.terminal import with_progress
from sdp_training.studies.shap2023.classifiers import BASELINE, MODELS
from sdp_training.studies.shap2023.settings import SEED
from sdp_training.studies.shap2023.trials import FALSE_POSITIVE_RATES, Trial

# What the paper draws: its best search, its tenth row, and a run of 35 rows.
DRAWN_SEARCH = "aco"
FORCE_ROW = 9
STACKED_FORCE_ROWS = 35

FORCE_MODEL = "gradient_boosting"
DOTS_PER_INCH = 70


def write_figures(trials: Sequence[Trial], folder: Path) -> None:
    drawn = [trial for trial in trials if trial.variant.search == DRAWN_SEARCH]
    datasets = {name: list(group) for name, group in groupby(drawn, lambda trial: trial.dataset)}
    pyplot.switch_backend("agg")
    for name, its_trials in with_progress(datasets.items(), len(datasets), "Drawing"):
        orders = [list(group) for _, group in groupby(its_trials, lambda trial: trial.variant)]
        save(roc_curves(orders), folder / f"{name}-roc.png")
        for order in orders:
            explained = {trial.model: found for trial in order if (found := explanation(trial)) is not None}
            stem = f"{name}-{order[0].variant.name}"
            save(beeswarms(explained, stem), folder / f"{stem}-beeswarm.png")
            save(force_plot(explained[FORCE_MODEL]), folder / f"{stem}-force.png")
            write_atomically(folder / f"{stem}-force.html", stacked_force_page(explained[FORCE_MODEL]))


def save(figure: Figure, path: Path) -> None:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=DOTS_PER_INCH, bbox_inches="tight")
    pyplot.close(figure)
    write_atomically(path, image.getvalue())


def explanation(trial: Trial) -> shap.Explanation | None:
    saved = trial.outcome["explanation"]
    if saved is None:
        return None
    return shap.Explanation(
        values=np.array(saved["contributions"]),
        base_values=np.full(len(saved["rows"]), saved["base_value"]),
        data=np.array(saved["rows"]),
        feature_names=trial.features,
    )


def roc_curves(orders: Sequence[Sequence[Trial]]) -> Figure:
    figure, panels = pyplot.subplots(1, len(orders), figsize=(13, 6), sharey=True, layout="constrained")
    for axes, trials in zip(panels, orders, strict=True):
        for trial in trials:
            is_baseline = trial.model == BASELINE
            axes.plot(
                [0, *FALSE_POSITIVE_RATES],
                [0, *trial.outcome["true_positive_rates"]],
                label=f"{trial.model.replace('_', ' ')} {trial.outcome['auc']:.2f}",
                color="black" if is_baseline else colormaps["tab20"](2 * MODELS.index(trial.model) % 19),
                linestyle="dashed" if is_baseline else "solid",
                zorder=3 if is_baseline else 2,
            )
        axes.set(title=f"{trials[0].dataset}, {trials[0].variant.name}", xlabel="False positive rate")
        axes.legend(title="AUC", loc="lower right")
    panels[0].set_ylabel("True positive rate")
    return figure


def beeswarms(explained: dict[str, shap.Explanation], title: str) -> Figure:
    figure, panels = pyplot.subplots(len(explained), 1, figsize=(9, 10), layout="constrained")
    # shap jitters its dots with numpy's global generator.
    np.random.seed(SEED)
    for axes, (model, values) in zip(panels, explained.items(), strict=True):
        shap.plots.beeswarm(values, max_display=8, ax=axes, plot_size=None, show=False)
        axes.set(title=f"{title}: {model.replace('_', ' ')}", xlabel="SHAP value")
    return figure


def force_plot(explained: shap.Explanation) -> Figure:
    # shap divides by zero when neither side has two features, and then labels them all, which is right.
    with np.errstate(divide="ignore", invalid="ignore"):
        figure: Figure = shap.plots.force(
            explained[FORCE_ROW], matplotlib=True, show=False, figsize=(16, 3), text_rotation=20
        )
    return figure


def stacked_force_page(explained: shap.Explanation) -> bytes:
    """shap draws many rows' forces only as a web page. The page needs no network."""
    page = io.StringIO()
    shap.save_html(page, shap.plots.force(explained[:STACKED_FORCE_ROWS]))
    return page.getvalue().encode()
