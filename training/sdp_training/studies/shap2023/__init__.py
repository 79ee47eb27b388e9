"""Al-Smadi et al. (2023), "Reliable prediction of software defects using Shapley interpretable machine
learning models", run in the published order and in one that keeps the test rows unseen."""

from collections.abc import Sequence
from itertools import product

from sdp_training.data import datasets
from sdp_training.data.tables import Table
from sdp_training.studies.shap2023.classifiers import BASELINE, BASELINE_FEATURE, MODELS
from sdp_training.studies.shap2023.figures import write_figures
from sdp_training.studies.shap2023.report import write_report
from sdp_training.studies.shap2023.settings import PROFILES, VARIANTS
from sdp_training.studies.shap2023.splits import chosen_features
from sdp_training.studies.shap2023.trials import Trial, run_trial
from sdp_training.support.runner import Options, Task, run_tasks


def run(options: Options) -> None:
    tables = [
        datasets.load(name, options.data_dir) for name in datasets.choose("shap-2023", options.datasets)
    ]
    trials = run_trials(tables, options)
    write_report(trials, tables, options)
    write_figures(trials, options.output / "figures")


def run_trials(tables: Sequence[Table], options: Options) -> list[Trial]:
    cases = list(product(tables, VARIANTS))
    searches = [
        Task(f"{table.name} {variant.name}", chosen_features, (table, variant)) for table, variant in cases
    ]
    selections = run_tasks(searches, options.output, "Selecting features")
    plans = [
        (table, variant, model, [BASELINE_FEATURE] if model == BASELINE else selected)
        for (table, variant), selected in zip(cases, selections, strict=True)
        for model in (BASELINE, *MODELS)
    ]
    profile = PROFILES[options.profile]
    fits = [
        Task(f"{table.name} {variant.name} {model}", run_trial, (table, variant, model, features, profile))
        for table, variant, model, features in plans
    ]
    outcomes = run_tasks(fits, options.output, "Fitting classifiers")
    return [
        Trial(table.name, variant, model, features, outcome)
        for (table, variant, model, features), outcome in zip(plans, outcomes, strict=True)
    ]
