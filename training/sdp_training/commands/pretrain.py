from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from joblib import parallel_config

from sdp_hook.errors import SdpError
from sdp_hook.model.card import CARD, Model, load_model, save_model
from sdp_hook.support.terminal import note
from sdp_training.commands.options import WORK, add_jobs_option
from sdp_training.evaluation import page, plots, tables
from sdp_training.evaluation.figures import card_figures
from sdp_training.evaluation.validation import FOLDS, cross_validated, scores_of
from sdp_training.mining.rows import TABLES
from sdp_training.mining.store import Mined, load_mined
from sdp_training.models.fitting import (
    describe_stack,
    fit_stack,
    fitted_model,
    fix_rates,
    risks_of,
    usable_rows,
)
from sdp_training.models.nasa import nasa_scores, train_nasa_model
from sdp_training.models.recipes import MAX_LEAVES, RECIPES, Recipe


def add_arguments(parser: ArgumentParser) -> None:
    for option, default, meaning in (
        ("--mined", Path("training/mined"), "rows from sdp-train mine"),
        ("--output", Path("pretrained"), "where the models go"),
        ("--docs", Path("docs"), "where the accuracy page and its plots go"),
        ("--work", WORK / "pretrain", "checkpoints, from which a killed run resumes"),
    ):
        parser.add_argument(
            option, type=Path, default=default, metavar="DIR", help=f"{meaning} (default: {default})"
        )
    parser.add_argument("--data-dir", type=Path, metavar="DIR", help="a local copy of the papers' data")
    parser.add_argument(
        "--keep-function-model",
        action="store_true",
        help="leave the NASA baseline as it is, and so need no NASA data",
    )
    add_jobs_option(parser)


class _Trained(NamedTuple):
    model: Model
    validated: pd.DataFrame
    tested: pd.DataFrame


def _as_mined(name: str, rows: pd.DataFrame) -> Recipe:
    recipe = RECIPES[name]
    if lacking := [feature for feature in recipe.features if rows[feature].isna().all()]:
        note(f"These rows were mined without {', '.join(lacking)}. For a better model, mine them again.")
    return recipe._replace(features=tuple(feature for feature in recipe.features if feature not in lacking))


def _train(name: str, table: pd.DataFrame, mined: Mined, arguments: Namespace) -> _Trained:
    """The test repositories meet only the finished model."""
    training = {about["repository"]: about for about in mined.about if about.get("split", "train") == "train"}
    recipe, is_training = _as_mined(name, table), table.repository.isin(training)
    train, test = (usable_rows(table[side], recipe.features) for side in (is_training, ~is_training))
    with parallel_config(n_jobs=arguments.jobs):
        validated = cross_validated(name, recipe, train, arguments.work)
    stack = fit_stack(recipe, train, arguments.jobs)
    about = {
        "data": f"{len(train)} rows from {train.repository.nunique()} repositories",
        "figures": card_figures(recipe.subject, validated),
        **describe_stack(stack),
    }
    if name == "file":  # one card is enough for `evaluate` to know a repository that the models have seen
        about["root_commits"] = {repository: own["root_commits"] for repository, own in training.items()}
    model = fitted_model(recipe.subject, recipe.features, stack, train, about)
    if model.forest.leaf_count > MAX_LEAVES:
        raise SdpError(
            f"{name} has {model.forest.leaf_count:,} leaves, and the hook can afford {MAX_LEAVES:,}"
        )
    model = model._replace(fix_rates=fix_rates(validated.fixed, validated.level))
    return _Trained(
        model, validated, test.assign(**scores_of(model, stack, test)) if len(test) else validated
    )


def _nasa(arguments: Namespace) -> Model | None:
    folder = arguments.output / "nasa"
    if not arguments.keep_function_model:
        note("Training the NASA baseline")
        save_model(train_nasa_model(arguments.data_dir, arguments.jobs), folder)
    return load_model(folder) if (folder / CARD).exists() else None


def _named(trained: _Trained, mined: Mined) -> dict[str, pd.DataFrame]:
    """Only repositories that the model never saw can lend it named commits beyond the sample."""
    model, validated, tested = trained
    if tested is validated:
        return {"train": validated}
    extra = mined.tables["named"]
    extra = usable_rows(extra[extra.repository.isin(tested.repository)], model.features)
    figures = tested[["weight_of_others", "high_from"]].iloc[0].to_dict()
    risks = risks_of(model, extra)
    extra = extra.assign(risk=risks, level=list(map(model.level, risks)), **figures)
    return {"test": pd.concat([tested, extra], ignore_index=True), "train": validated}


def run(arguments: Namespace) -> None:
    mined = load_mined(arguments.mined)
    if sum(about.get("split", "train") == "train" for about in mined.about) < FOLDS:
        raise SdpError(f"pretraining needs {FOLDS} repositories or more; for one, use sdp-train fit")
    nasa, trained = _nasa(arguments), {}
    for name, recipe in RECIPES.items():
        table = mined.tables[TABLES[recipe.subject]]
        if table.empty:
            note(f"No {name} model: these rows were mined without {recipe.subject}s.")
            continue
        note(f"Training {name}")
        if nasa and recipe.subject == "function":
            table = table.assign(nasa=nasa_scores(nasa, table))
        trained[name] = _train(name, table, mined, arguments)
        save_model(trained[name].model, arguments.output / name)

    models = {name: each.model for name, each in trained.items()}
    validated = {name: each.validated for name, each in trained.items()}
    tested = {name: each.tested for name, each in trained.items()}
    found = tables.tables(tables.Results(models, tested, validated, _named(trained["change"], mined), nasa))
    headline = {"headline": found.pop("headline")}
    page.rewrite_page(arguments.docs / "accuracy.md", found)
    if (readme := arguments.docs.parent / "README.md").is_file():
        page.rewrite_page(readme, headline, add=False)
    plots.plot_calibration(tested, arguments.docs / "calibration.png")
    plots.plot_contributions(models, tested, arguments.docs / "contributions.png")
    print(f"The models are in {arguments.output}, and their figures in {arguments.docs / 'accuracy.md'}.")
