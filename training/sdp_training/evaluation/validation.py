"""Scores every mined row with a model that never saw its repository."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sdp_hook.model.card import Model
from sdp_hook.model.whole import weight_of_others
from sdp_training.learning.stack import TunedStack
from sdp_training.models.fitting import fit_stack, fitted_model, matrix_of, risks_of, usable_rows
from sdp_training.models.recipes import SEED, Recipe, new_stack
from sdp_training.support.runner import Task, run_tasks

FOLDS = 3
MEMBER = "member: "


def scores_of(model: Model, stack: TunedStack, rows: pd.DataFrame) -> dict[str, Any]:
    """Each row's `risk` and `level` and each member's output; for changes, the figures for verdicts."""
    risks = risks_of(model, rows)
    members = stack.member_outputs(matrix_of(rows, model.features))
    found = {"risk": risks, "level": list(map(model.level, risks))}
    whole = (
        {"weight_of_others": weight_of_others(model), "high_from": model.thresholds["high"]}
        if model.subject == "change"
        else {}
    )
    return found | whole | {MEMBER + name: output for name, output in members.items()}


def _held_out(recipe: Recipe, train: pd.DataFrame, test: pd.DataFrame, _protocol: str) -> dict[str, Any]:
    """The levels, too, are set without the held-out repositories. `_protocol` only names the checkpoint."""
    stack = fit_stack(recipe, train)
    return scores_of(fitted_model(recipe.subject, recipe.features, stack, train, {}), stack, test)


def cross_validated(name: str, recipe: Recipe, table: pd.DataFrame, work: Path) -> pd.DataFrame:
    """The rows, with the columns of `scores_of`."""
    repositories = np.random.default_rng(SEED).permutation(sorted(table.repository.unique()))
    rows = usable_rows(table, recipe.features)
    fold = rows.repository.map({repository: index % FOLDS for index, repository in enumerate(repositories)})
    protocol = repr(new_stack(recipe.features, len(rows)).get_params())
    tests = {number: rows[fold == number] for number in sorted(fold.unique())}
    tasks = [
        Task(f"{name}-{n}", _held_out, (recipe, rows[fold != n], test, protocol)) for n, test in tests.items()
    ]
    results = run_tasks(tasks, work, f"Validating {name}, fold")
    scores = pd.concat(
        pd.DataFrame(found, test.index) for found, test in zip(results, tests.values(), strict=True)
    )
    return rows.join(scores)
