"""The accuracy page's two plots."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import shap
from matplotlib.figure import Figure

from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.model.card import Model
from sdp_hook.model.treeshap import explain
from sdp_training.evaluation.measures import calibration
from sdp_training.evaluation.tables import SUBJECTS
from sdp_training.models.fitting import matrix_of

EXPLAINED_ROWS = 1_500
MIN_ROWS_IN_BIN = 30


def plot_calibration(scored: Mapping[str, pd.DataFrame], path: Path) -> None:
    figure, subjects = Figure(figsize=(10.5, 3.6), layout="constrained"), [s for s in SUBJECTS if s in scored]
    for axes, subject in zip(figure.subplots(1, len(subjects)), subjects, strict=True):
        axes.plot([0, 1], [0, 1], color="0.7", linestyle=":")
        for name, style in ((subject, "o-"), (f"{subject}-no-history", "s--")):
            bins = calibration(scored[name].fixed, scored[name].risk.to_numpy())
            bins = bins[bins.rows >= MIN_ROWS_IN_BIN]
            axes.plot(bins.risk, bins.fixed, style, label=name)
        axes.set(xlabel="predicted risk", ylabel="share later fixed", title=f"{subject.capitalize()}s")
        axes.legend()
    figure.savefig(path, dpi=90)


def plot_contributions(models: Mapping[str, Model], scored: Mapping[str, pd.DataFrame], path: Path) -> None:
    figure, subjects = Figure(figsize=(9, 12), layout="constrained"), [s for s in SUBJECTS if s in scored]
    for axes, subject in zip(figure.subplots(len(subjects), 1), subjects, strict=True):
        model, rows = models[subject], scored[subject]
        matrix = matrix_of(rows.sample(min(len(rows), EXPLAINED_ROWS), random_state=0), model.features)
        labels = [CATALOGUE[name].label for name in model.features]
        explanation = shap.Explanation(explain(model.forest, matrix)[1], data=matrix, feature_names=labels)
        np.random.seed(0)  # shap jitters its dots with numpy's global generator
        shap.plots.beeswarm(explanation, max_display=11, ax=axes, show=False, plot_size=None, s=8)
        axes.set(title=f"{subject.capitalize()} model", xlabel="contribution to the log-odds")
    figure.savefig(path, dpi=80)
