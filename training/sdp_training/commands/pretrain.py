from argparse import ArgumentParser, Namespace
from pathlib import Path

import pandas as pd
from joblib import parallel_config

from sdp_hook.errors import SdpError
from sdp_hook.model.card import Model, load_model, save_model
from sdp_hook.support.terminal import note
from sdp_training.commands.options import WORK, add_jobs_option
from sdp_training.evaluation import page, plots
from sdp_training.evaluation.figures import card_figures
from sdp_training.evaluation.validation import FOLDS, cross_validated
from sdp_training.mining.store import Mined, load_mined
from sdp_training.models.fitting import describe_stack, fit_stack, fitted_model, fix_rates
from sdp_training.models.function_model import train_function_model
from sdp_training.models.recipes import MAX_LEAVES, RECIPES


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
        "--keep-function-model", action="store_true", help="leave it as it is, and so need no NASA data"
    )
    add_jobs_option(parser)


def _final_model(name: str, scored: pd.DataFrame, mined: Mined, jobs: int) -> Model:
    recipe = RECIPES[name]
    stack = fit_stack(recipe, scored, jobs)
    about = {
        "data": f"{len(scored)} rows from {scored.repository.nunique()} repositories",
        "figures": card_figures(recipe.subject, scored),
        **describe_stack(stack),
        "root_commits": {about["repository"]: about["root_commits"] for about in mined.about},
    }
    model = fitted_model(recipe.subject, recipe.features, stack, scored, about)
    if model.forest.leaf_count > MAX_LEAVES:
        raise SdpError(
            f"{name} has {model.forest.leaf_count:,} leaves, and the hook can afford {MAX_LEAVES:,}"
        )
    return model._replace(fix_rates=fix_rates(scored.fixed, scored.level))


def run(arguments: Namespace) -> None:
    mined = load_mined(arguments.mined)
    if len(mined.about) < FOLDS:
        raise SdpError(f"pretraining needs {FOLDS} repositories or more; for one, use sdp-train fit")
    if not arguments.keep_function_model:
        note("Training function")
        save_model(train_function_model(arguments.data_dir, arguments.jobs), arguments.output / "function")
    models, scored = {"function": load_model(arguments.output / "function")}, {}
    for name, recipe in RECIPES.items():
        note(f"Training {name}")
        with parallel_config(n_jobs=arguments.jobs):
            scored[name] = cross_validated(name, mined.tables[recipe.subject], arguments.work)
        models[name] = _final_model(name, scored[name], mined, arguments.jobs)
        save_model(models[name], arguments.output / name)

    page.rewrite_page(arguments.docs / "accuracy.md", page.tables(models, scored, mined.tables["function"]))
    plots.plot_calibration(scored, arguments.docs / "calibration.png")
    plots.plot_contributions(models, scored, arguments.docs / "contributions.png")
    print(f"The models are in {arguments.output}, and their figures in {arguments.docs / 'accuracy.md'}.")
