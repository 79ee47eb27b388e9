import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from sdp_hook.errors import SdpError
from sdp_hook.support.terminal import note, printable
from sdp_training.commands.model_folder import TABLE, check_output, replace_models
from sdp_training.commands.options import add_mining_options, own_repository, sampling_of
from sdp_training.data.tables import read_table
from sdp_training.evaluation.own_model import (
    Learner,
    TooFewFixes,
    Trained,
    subject_of,
    train_on_history,
    train_on_table,
)
from sdp_training.learning.selection import SEARCHES
from sdp_training.mining.own_repository import ADVICE_ON_FIXES, SAMPLING
from sdp_training.mining.rows import COLUMNS, TABLES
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
    subjects = sorted({recipe.subject for recipe in RECIPES.values()})
    check_output(arguments.output, subjects)
    repository = own_repository(arguments)
    tables = {
        subject: pd.DataFrame(rows, columns=COLUMNS[TABLES[subject]]).assign(repository=repository.name)
        for subject, rows in repository.rows(sampling_of(arguments)).items()
    }
    results, refusals = [], {}
    for name, recipe in RECIPES.items():
        try:
            results.append(train_on_history(name, tables[recipe.subject], learner))
        except TooFewFixes as error:
            refusals[name] = str(error)
        else:
            print(f"{name} model", *results[-1].report, "", sep="\n", flush=True)
    if not results:
        causes = "; ".join(f"for {subject}s, {refusals[f'{subject}-no-history']}" for subject in subjects)
        raise SdpError(f"too few fixes to train on: {causes}. {ADVICE_ON_FIXES}")
    for name, refusal in refusals.items():
        print(f"No {name} model, for too few fixes: {refusal}.")
    if corpus_warning := repository.corpus_warning():
        print(corpus_warning)
    _save(arguments.output, subjects, results)


def _fit_table(arguments: Namespace, learner: Learner) -> None:
    ignored = [name.strip() for name in arguments.ignore.split(",") if name.strip()]
    table = read_table(Path(arguments.source), arguments.label, arguments.positive, ignored)
    subjects = [subject_of(table)]
    if learner.search and subjects == [TABLE]:
        subjects.append("file")  # the search may drop every column that is not ours
    check_output(arguments.output, subjects)
    note(f"Training on {table.name}")
    try:
        result = train_on_table(table, learner)
    except TooFewFixes as error:
        raise SdpError(f"too few fixes to train on: {error}") from error
    print(f"{result.model.name} model", *result.report, "", sep="\n")
    _save(arguments.output, subjects, [result])


def _save(output: Path, subjects: Sequence[str], results: Sequence[Trained]) -> None:
    for folder in replace_models(output, subjects, [result.model for result in results]):
        print(printable(f"Removed the earlier model in {folder}."))
    for line in _advice(output, results):
        print(printable(line))


def _advice(output: Path, results: Sequence[Trained]) -> Iterator[str]:
    if lacking := results[0].model.unsupplied_features:
        yield f"Saved in {output}. sdp-scan cannot supply: {', '.join(lacking)}"
        return
    # Of a subject's two forms, the one with history does nearly all the scoring.
    in_order = sorted(results, key=lambda result: result.model.uses_history)
    is_better = {result.model.subject: result.is_better for result in in_order}
    if not any(is_better.values()):
        yield f"Saved in {output}, but keep the shipped model: nothing shows that yours is better."
        return
    for subject in (subject for subject, better in is_better.items() if not better):
        folders = " and ".join(str(output / r.model.name) for r in results if r.model.subject == subject)
        yield f"Keep the shipped {subject} model, which yours does not clearly beat: delete {folders}."
    yield f"Saved, after learning from every row. To use it: sdp-scan --model {shlex.quote(str(output))}"


def run(arguments: Namespace) -> None:
    learner = Learner(arguments.select, arguments.smote, arguments.jobs)
    (_fit_table if Path(arguments.source).is_file() else _fit_repository)(arguments, learner)
