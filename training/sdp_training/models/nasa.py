"""A function model from the twelve NASA sets, kept as a baseline for the one that we mine."""

from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score

from sdp_hook.model.card import Model
from sdp_hook.report import Metrics
from sdp_training.data import datasets
from sdp_training.learning.members import Floats
from sdp_training.learning.stack import TunedStack
from sdp_training.models.fitting import describe_stack, fitted_model, risks_of
from sdp_training.models.recipes import new_stack

# The NASA columns that we measure the same way.
FEATURES = (
    "nloc",
    "cyclomatic",
    "distinct_operators",
    "distinct_operands",
    "operators",
    "operands",
    "volume",
    "difficulty",
    "effort",
)
COUNTS = {
    "cyclomatic": "CYCLOMATIC_COMPLEXITY",
    "distinct_operators": "NUM_UNIQUE_OPERATORS",
    "distinct_operands": "NUM_UNIQUE_OPERANDS",
    "operators": "NUM_OPERATORS",
    "operands": "NUM_OPERANDS",
}


def _project(name: str, data_dir: Path | None) -> pd.DataFrame:
    table = datasets.load(name, data_dir)
    theirs = pd.DataFrame(table.rows, columns=table.features)
    counts = pd.DataFrame({ours: theirs[column] for ours, column in COUNTS.items()})
    # LOC_TOTAL takes in blank and comment lines in two of the sets.
    counts["nloc"] = theirs.LOC_EXECUTABLE + theirs.LOC_CODE_AND_COMMENT
    rows = pd.DataFrame(Metrics(**row).with_derived() for row in counts.to_dict("records"))
    return rows[list(FEATURES)].assign(fixed=table.labels, repository=name)


def nasa_rows(data_dir: Path | None) -> pd.DataFrame:
    """Equal rows become one, defective if any is. It stays with one project, so no split can share it."""
    rows = pd.concat([_project(name, data_dir) for name in datasets.names("shap-2023")])
    merged = rows.groupby(list(FEATURES), sort=False).agg({"fixed": "max", "repository": "first"})
    return merged.reset_index()


def _fit(rows: pd.DataFrame) -> TunedStack:
    stack = new_stack(FEATURES, len(rows))
    return stack.fit(rows[list(FEATURES)].to_numpy(float), rows.fixed, groups=rows.repository)


def _left_out(rows: pd.DataFrame, project: str) -> dict[str, float]:
    test = rows[rows.repository == project]
    scores = _fit(rows[rows.repository != project]).decision_function(test[list(FEATURES)].to_numpy(float))
    return {"model": roc_auc_score(test.fixed, scores), "lines of code": roc_auc_score(test.fixed, test.nloc)}


def train_nasa_model(data_dir: Path | None, jobs: int) -> Model:
    rows = nasa_rows(data_dir)
    projects = list(rows.repository.unique())
    stack, *results = Parallel(jobs)(
        [delayed(_fit)(rows), *(delayed(_left_out)(rows, name) for name in projects)]
    )
    auc = pd.DataFrame(results, index=projects)
    auc.loc["mean"] = auc.mean()
    about = {
        "data": f"NASA MDP, as cleaned by Shepperd et al. (2013): {len(rows)} distinct functions",
        "leave_one_project_out_auc": np.round(auc, 4).to_dict("index"),
        **describe_stack(stack),
    }
    return fitted_model("function", FEATURES, stack, rows, about)


def nasa_scores(model: Model, functions: pd.DataFrame) -> Floats:
    """Mined rows hold Halstead's counts, and not all that follows from them."""
    difficulty = (
        functions.distinct_operators / 2 * functions.operands / functions.distinct_operands.clip(lower=1)
    )
    return risks_of(model, functions.assign(difficulty=difficulty, effort=difficulty * functions.volume))
