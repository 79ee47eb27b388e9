"""Tries a change to a recipe by cross-validation on the training repositories. It never reads a test row.

    python benchmarks/features.py change +lost_calls -files,age

Each argument after the model's name is one variant: features to add or drop.
XGBoost stands in for the stack, which it ties, and takes seconds.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from xgboost import XGBClassifier

from sdp_hook.features.catalogue import CATALOGUE
from sdp_training.evaluation import figures
from sdp_training.evaluation.measures import by_repository
from sdp_training.evaluation.ranking import auc
from sdp_training.evaluation.validation import FOLDS
from sdp_training.mining.rows import TABLES
from sdp_training.mining.store import load_mined
from sdp_training.models.fitting import by_commit, even_weights, learning_rows, usable_rows
from sdp_training.models.recipes import RECIPES, Recipe, small_grids


def varied(recipe: Recipe, variant: str) -> list[str]:
    features = list(recipe.features)
    for word in variant.split():
        names = word.lstrip("+-").split(",")
        features = [name for name in features if name not in names] + (names if word[0] == "+" else [])
    return features


def held_out_risks(rows: pd.DataFrame, features: list[str]) -> np.ndarray:
    risks = np.zeros(len(rows))
    fold = rows.repository.factorize(sort=True)[0] % FOLDS
    for number in range(FOLDS):
        train = learning_rows(rows[fold != number])
        grid = small_grids([CATALOGUE[name].direction for name in features], len(train))["xgboost"]
        model = XGBClassifier(**{name: values[-1] for name, values in grid.items()}, n_jobs=1)
        model.fit(train[features], train.fixed, sample_weight=even_weights(train))
        odds = np.exp(model.predict(rows.loc[fold == number, features], output_margin=True))
        odds *= (rows.fixed.mean() / (1 - rows.fixed.mean())) / (
            train.fixed.mean() / (1 - train.fixed.mean())
        )
        risks[fold == number] = odds / (1 + odds)
    return risks


def gains(subject: str, rows: pd.DataFrame) -> "pd.Series[float]":
    lines = figures.lines_of(subject, rows)
    return by_repository(auc, rows, rows.risk.to_numpy()) - by_repository(auc, rows, lines)


def results(subject: str, rows: pd.DataFrame) -> dict[str, float]:
    found = {"gain": gains(subject, rows).mean()}
    if subject == "change":
        commits = by_commit(rows, 0.7)
        found |= {name: gains(subject, rows[rows.language == name]).mean() for name in ("c", "javascript")}
        found["whole"] = gains(subject, commits).mean()
        found["named"] = gains(subject, commits.assign(fixed=commits.named)).mean()
    else:
        found["met"] = figures.fixes_met(rows, figures.by_effort(subject, rows, rows.risk.to_numpy())).mean()
        found["hotspots meet"] = figures.fixes_met(rows, figures.most_changed_first(subject, rows)).mean()
    return found


def training_rows(folder: Path, recipe: Recipe) -> pd.DataFrame:
    mined = load_mined(folder)
    names = [about["repository"] for about in mined.about if about["split"] == "train"]
    table = mined.tables[TABLES[recipe.subject]]
    return usable_rows(table[table.repository.isin(names)], recipe.features)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--mined", type=Path, default=Path("training/mined"), metavar="DIR")
    parser.add_argument("model", choices=RECIPES)
    parser.add_argument("variants", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    recipe = RECIPES[arguments.model]
    rows = training_rows(arguments.mined, recipe)
    for variant in ("", *arguments.variants):
        found = results(recipe.subject, rows.assign(risk=held_out_risks(rows, varied(recipe, variant))))
        print(
            *(f"{name} {value:+.4f}" for name, value in found.items()),
            variant or "as it is",
            sep="  ",
            flush=True,
        )


if __name__ == "__main__":
    main()
