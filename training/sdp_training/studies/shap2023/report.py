"""The study's results as CSV, and a Markdown report that sets them beside the paper's."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sdp_hook.formats import markup
from sdp_hook.support.storage import write_atomically
from sdp_training.data.tables import Table, without_duplicates
from sdp_training.studies.shap2023.classifiers import BASELINE, BASELINE_FEATURE
from sdp_training.studies.shap2023.trials import Trial
from sdp_training.support.runner import Options

# The paper's Tables 4 to 15. It gives AUC only in plots.
PAPER_ACCURACY = Path(__file__).with_name("paper_accuracy.csv")
KEYS = ["dataset", "model", "variant"]
TOP_FEATURES = 8

INTRODUCTION = """# Al-Smadi et al. (2023), rerun

Profile: **{profile}**. Scores are on one stratified 20% test set. `published-*` applies SMOTE and a feature
search before the split. `clean-*` merges duplicate rows and splits first. `pure` and `clean-pure` use neither
SMOTE nor a search. "Lines" ranks the same test rows by lines of code alone; "majority" always gives the
commoner class. The columns "published" and "clean" are means over the four searches.
"""
PROFILE_NAMES = {"quick": "quick (a reduced grid search)", "full": "full (the paper's grid)"}


def write_report(trials: Sequence[Trial], tables: Sequence[Table], options: Options) -> None:
    results = results_frame(trials, options.profile)
    content = results.to_csv(index=False, float_format="%.4g", lineterminator="\n")
    write_atomically(options.output / "results.csv", content.encode())
    sections = {
        "Data sets, as a mean over the eleven classifiers": by_dataset(results, tables),
        "Classifiers, as a mean over the data sets": by_model(results),
        "Variants, as a mean over both": by_variant(results),
        "Features with the largest share of mean absolute SHAP value in three boosters": top_features(trials),
    }
    parts = [f"## {title}\n\n{markdown(frame)}\n" for title, frame in sections.items()]
    report = "\n".join([INTRODUCTION.format(profile=PROFILE_NAMES[options.profile]), *parts])
    write_atomically(options.output / "report.md", report.encode())


def results_frame(trials: Sequence[Trial], profile: str) -> pd.DataFrame:
    ours = pd.DataFrame(
        {
            "dataset": trial.dataset,
            "model": trial.model,
            "variant": trial.variant.name,
            "profile": profile,
            "auc": trial.outcome["auc"],
            "accuracy": trial.outcome["accuracy"],
            "majority_accuracy": trial.outcome["majority_accuracy"],
            "test_rows": trial.outcome["test_rows"],
            "test_defective": trial.outcome["test_defective"],
            "features": len(trial.features),
            "settings": " ".join(f"{name}={value}" for name, value in trial.outcome["settings"].items()),
        }
        for trial in trials
    )
    theirs = pd.read_csv(PAPER_ACCURACY).melt(KEYS[:2], var_name="variant", value_name="paper_accuracy")
    return ours.merge(theirs, on=KEYS, how="left")


def searched(results: pd.DataFrame, order: str) -> pd.DataFrame:
    return results[results.variant.str.startswith(order) & ~results.variant.str.endswith("pure")]


def mean_by(key: str, results: pd.DataFrame) -> pd.DataFrame:
    return results.groupby(key, sort=False).mean(numeric_only=True)


def classifiers_and_lines(key: str, results: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    is_baseline = results.model == BASELINE
    return mean_by(key, results[~is_baseline]), mean_by(key, results[is_baseline])


def lines_auc_on_all_rows(table: Table) -> float:
    """Counting lines needs no training, so this shows how far the one test set strays from the whole."""
    distinct = without_duplicates(table)
    return float(roc_auc_score(distinct.labels, distinct.rows[:, table.features.index(BASELINE_FEATURE)]))


def by_dataset(results: pd.DataFrame, tables: Sequence[Table]) -> pd.DataFrame:
    published, published_lines = classifiers_and_lines("dataset", searched(results, "published"))
    clean, clean_lines = classifiers_and_lines("dataset", searched(results, "clean"))
    frame = pd.DataFrame(
        {
            "paper's accuracy": published.paper_accuracy,
            "published accuracy": published.accuracy,
            "published AUC": published.auc,
            "published AUC, lines": published_lines.auc,
            "clean accuracy": clean.accuracy,
            "clean accuracy, majority": clean.majority_accuracy,
            "clean AUC": clean.auc,
            "clean AUC, lines": clean_lines.auc,
            "AUC, lines on all distinct rows": pd.Series(
                {table.name: lines_auc_on_all_rows(table) for table in tables}
            ),
        }
    )
    frame.loc["mean"] = frame.mean()
    return frame.rename_axis("dataset")


def by_model(results: pd.DataFrame) -> pd.DataFrame:
    published, clean = (mean_by("model", searched(results, order)) for order in ("published", "clean"))
    return pd.DataFrame(
        {
            "paper's accuracy": published.paper_accuracy,
            "published accuracy": published.accuracy,
            "published AUC": published.auc,
            "clean accuracy": clean.accuracy,
            "clean AUC": clean.auc,
            "clean-pure AUC": mean_by("model", results[results.variant == "clean-pure"]).auc,
        }
    )


def by_variant(results: pd.DataFrame) -> pd.DataFrame:
    classifiers, lines = classifiers_and_lines("variant", results)
    return pd.DataFrame(
        {
            "features": classifiers.features.map("{:.1f}".format),
            "paper's accuracy": classifiers.paper_accuracy,
            "accuracy": classifiers.accuracy,
            "accuracy, majority": classifiers.majority_accuracy,
            "AUC": classifiers.auc,
            "AUC, lines": lines.auc,
        }
    )


def shap_shares(trials: Sequence[Trial], order: str) -> pd.Series:
    """Each feature's mean share. It has none where the data set lacks it or the search dropped it."""
    sizes = pd.DataFrame(
        dict(zip(trial.features, np.abs(explanation["contributions"]).mean(axis=0), strict=True))
        for trial in trials
        if trial.variant.order == order and trial.variant.search
        if (explanation := trial.outcome["explanation"])
    )
    return sizes.div(sizes.sum(axis=1), axis=0).fillna(0).mean()


def top_features(trials: Sequence[Trial]) -> pd.DataFrame:
    columns = {}
    for order in ("published", "clean"):
        shares = shap_shares(trials, order).nlargest(TOP_FEATURES).items()
        columns[order] = {rank: f"{name} {share:.0%}" for rank, (name, share) in enumerate(shares, 1)}
    return pd.DataFrame(columns).rename_axis("rank")


def markdown(frame: pd.DataFrame) -> str:
    def cell(value: object) -> str:
        if pd.isna(value):
            return ""
        return f"{value:.3f}" if isinstance(value, float) else str(value)

    rows = ([cell(value) for value in row] for row in frame.itertuples())
    return markup.table([frame.index.name or "", *frame.columns], rows)
