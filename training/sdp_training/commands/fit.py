import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sdp_hook.errors import SdpError
from sdp_hook.model.card import save_model
from sdp_hook.support.terminal import note, printable
from sdp_training.commands.options import add_mining_options, own_repository
from sdp_training.data.tables import read_table
from sdp_training.evaluation.own_model import Learner, TooFewFixes, train_on_history, train_on_table
from sdp_training.learning.selection import SEARCHES
from sdp_training.mining.own_repository import ADVICE_ON_FIXES, SAMPLING
from sdp_training.models.recipes import RECIPES


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="REPO_OR_TABLE", help="a repository's folder or URL, or a CSV or ARFF file")
    add("--output", type=Path, default=Path("sdp-model"), metavar="DIR", help="default: %(default)s")
    add("--smote", action="store_true", help="even out the classes of the training rows")
    add("--select", choices=SEARCHES, help="choose features by this search, on the training rows")
    add = parser.add_argument_group("tables").add_argument
    add("--label", metavar="COLUMN", help="default: the one column with a usual name, such as bug")
    add("--positive", metavar="VALUE", help="the label of a defective row (default: yes, true or above 0)")
    add("--ignore", default="", metavar="A,B", help="columns that are not features")
    add_mining_options(parser, SAMPLING)


def _fit_repository(arguments: Namespace, learner: Learner) -> None:
    tables, corpus_warning = own_repository(arguments)
    refusals = {}
    for name, recipe in RECIPES.items():
        try:
            model, report = train_on_history(name, tables[recipe.subject], learner)
        except TooFewFixes as error:
            refusals[name] = str(error)
        else:
            save_model(model, arguments.output / name)
            print(f"{name} model", *report, "", sep="\n", flush=True)
    if len(refusals) == len(RECIPES):
        raise SdpError(f"too few fixes to train on: {refusals['change-no-history']}. {ADVICE_ON_FIXES}")
    for name, refusal in refusals.items():
        print(f"No {name} model, for too few fixes: {refusal}.")
    if corpus_warning:
        print(corpus_warning)
    _say_how_to_use(arguments.output)


def _fit_table(arguments: Namespace, learner: Learner) -> None:
    ignored = [name.strip() for name in arguments.ignore.split(",") if name.strip()]
    table = read_table(Path(arguments.source), arguments.label, arguments.positive, ignored)
    note(f"Training on {table.name}")
    try:
        model, report = train_on_table(table, learner)
    except TooFewFixes as error:
        raise SdpError(f"too few fixes to train on: {error}") from error
    save_model(model, arguments.output / model.name)
    print(f"{model.name} model", *report, "", sep="\n")
    if lacking := model.unsupplied_features:
        print(printable(f"Saved in {arguments.output}. sdp-scan cannot supply: {', '.join(lacking)}"))
    else:
        _say_how_to_use(arguments.output)


def _say_how_to_use(output: Path) -> None:
    print(
        printable(
            f"Saved, after learning from every row. To use it: sdp-scan --model {shlex.quote(str(output))}"
        )
    )


def run(arguments: Namespace) -> None:
    learner = Learner(arguments.select, arguments.smote, arguments.jobs)
    (_fit_table if Path(arguments.source).is_file() else _fit_repository)(arguments, learner)
