"""Trains a team's own model, and tests it on rows that it did not learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sdp_hook.errors import SdpError
from sdp_hook.features.registry import SUPPLIED
from sdp_hook.model.card import Model
from sdp_hook.model.choice import shipped_model
from sdp_training.data.tables import Table
from sdp_training.evaluation.comparison import OWN, SHIPPED, auc_lines, beats, verdict
from sdp_training.evaluation.ranking import LINES, auc, baselines
from sdp_training.learning import splits
from sdp_training.learning.balancing import smote
from sdp_training.learning.members import Floats
from sdp_training.learning.selection import select_features
from sdp_training.mining.labels import HORIZON
from sdp_training.models.fitting import (
    describe_stack,
    fitted_model,
    fix_rates,
    learning_rows,
    matrix_of,
    risks_of,
    usable_rows,
)
from sdp_training.models.recipes import RECIPES, SEED, new_stack

MIN_FIXED_TO_LEARN = 20
MIN_FIXED_TO_TEST = 5
# Few functions are ever fixed. A model learns from all of those, and from enough others to make up this many.
MAX_FUNCTIONS_TO_LEARN = 8_000
TEST_SHARE = 0.25
TABLE_FOLDS = 5
# In a CSV report from sdp-scan these are results, not measurements.
REPORT_COLUMNS = ("risk", "line", "start", "end", "past_fixes", "covered_lines", "measured_lines")


class TooFewFixes(SdpError):
    pass


class Trained(NamedTuple):
    model: Model
    report: Sequence[str]
    is_better: bool  # clearly, than the shipped model or, where that cannot be run, than chance


@dataclass(frozen=True)
class Learner:
    search: str | None = None
    oversample: bool = False
    jobs: int = 1

    def learn(self, subject: str, features: Sequence[str], rows: pd.DataFrame) -> Model:
        """Selection and SMOTE happen in here, so they only ever see training rows."""
        sample = learning_rows(rows, MAX_FUNCTIONS_TO_LEARN) if subject == "function" else rows
        labels = sample.fixed.to_numpy(np.int64)
        if self.search:
            chosen = select_features(self.search, matrix_of(sample, features), labels, SEED)
            features = [name for name, keep in zip(features, chosen, strict=True) if keep]
        matrix = matrix_of(sample, features)
        groups = sample.event if subject == "change" and "event" in sample else None
        if self.oversample:
            (matrix, labels), groups = smote(matrix, labels, SEED), None
        stack = new_stack(features, len(sample), self.jobs, directed=subject != "table")
        stack.fit(matrix, labels, groups)
        about = {"data": f"{len(rows)} rows", "selection": self.search, "smote": self.oversample}
        model = fitted_model(subject, features, stack, rows, about | describe_stack(stack))
        # The lowest risk is always low, or a model that tells few rows apart would call them all high.
        floor = round(float(risks_of(model, rows).min()) + 0.0001, 4)
        model = model._replace(thresholds={level: max(t, floor) for level, t in model.thresholds.items()})
        is_usable = subject == "table" and {*features} <= {*SUPPLIED["file"]}  # selection dropped the rest
        return model._replace(subject="file") if is_usable else model


def _require_fixes(rows: pd.DataFrame, needed: int, purpose: str) -> None:
    fixed = int(rows.fixed.sum())
    if min(fixed, len(rows) - fixed) < needed:
        raise TooFewFixes(
            f"{fixed:,} of {len(rows):,} rows {purpose} were fixed, and it takes {needed} of each kind"
        )


def split_by_time(subject: str, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Test on the latest period. Learn only from rows whose year of labels was over before it began."""
    start = rows.time.quantile(1 - TEST_SHARE) if subject == "change" else rows.time.max()
    return rows[rows.time + HORIZON <= start], rows[rows.time >= start]


def _dates(rows: pd.DataFrame) -> str:
    first, last = (f"{pd.Timestamp(time, unit='s'):%Y-%m-%d}" for time in (rows.time.min(), rows.time.max()))
    return first if first == last else f"{first} to {last}"


def train_on_history(name: str, table: pd.DataFrame, learner: Learner) -> Trained:
    subject, features = RECIPES[name]
    rows = usable_rows(table, features)
    train, test = split_by_time(subject, rows)
    _require_fixes(train, MIN_FIXED_TO_LEARN, "to learn from")
    _require_fixes(test, MIN_FIXED_TO_TEST, "to test on")
    trial = learner.learn(subject, features, train)
    scores = {OWN: risks_of(trial, test), SHIPPED: risks_of(shipped_model(name), test)} | baselines(
        subject, test
    )
    report = [
        f"  Learnt from {len(train):,} rows ({_dates(train)}); tested on {len(test):,} ({_dates(test)}).",
        *auc_lines(test, scores),
        *(verdict(subject, test, scores, OWN, rival) for rival in (LINES[subject], SHIPPED)),
    ]
    rates = fix_rates(test.fixed, list(map(trial.level, scores[OWN])))
    model = _tested(learner.learn(subject, features, rows), rates, report)
    return Trained(model, report, beats(subject, test, scores[OWN], scores[SHIPPED]))


def _tested(model: Model, rates: dict[str, float], report: Sequence[str]) -> Model:
    return model._replace(fix_rates=rates, about={**model.about, "test": [line.strip() for line in report]})


def _rivals(subject: str, rows: pd.DataFrame, features: Sequence[str]) -> Iterator[tuple[str, Floats]]:
    columns = {name: rows[name].fillna(rows[name].mean()).fillna(0).to_numpy() for name in features}
    best, sign = max(
        ((n, s) for n in features for s in (1, -1)), key=lambda p: auc(rows, p[1] * columns[p[0]])
    )
    yield f"the best single column ({best})", sign * columns[best]
    readable = [
        name
        for name, recipe in RECIPES.items()
        if recipe.subject == subject and {*recipe.features} <= {*features}
    ]
    if readable:
        yield SHIPPED, risks_of(shipped_model(readable[0]), rows)
    elif "risk" in rows and "risk" not in features:
        yield SHIPPED, rows.risk.to_numpy()


def _reported_subject(columns: Sequence[str]) -> str | None:
    """What the rows are, if sdp-scan wrote them."""
    marks = {"file": {"line"}, "function": {"start", "end"}}
    return next((name for name, own in marks.items() if {"risk", "nloc", *own} <= {*columns}), None)


def _columns_and_features(table: Table) -> tuple[list[str], list[str]]:
    known = {*SUPPLIED["file"], *SUPPLIED["change"], *REPORT_COLUMNS}
    columns = [name.lower() if name.lower() in known else name for name in table.features]
    results = REPORT_COLUMNS if _reported_subject(columns) else ()
    return columns, [name for name in columns if name not in results]


def subject_of(table: Table) -> str:
    columns, features = _columns_and_features(table)
    subjects = ["function"] if _reported_subject(columns) == "function" else ["file", "change"]
    return next((name for name in subjects if {*features} <= {*SUPPLIED[name]}), "table")


def train_on_table(table: Table, learner: Learner) -> Trained:
    subject, (columns, features) = subject_of(table), _columns_and_features(table)
    if reserved := {"fixed", "repository", "language", "event"}.intersection(features):
        raise SdpError(
            f"a feature cannot be named {min(reserved)}: rename that column, or pass it to --ignore"
        )
    rows = pd.DataFrame(table.rows, columns=columns).assign(fixed=table.labels, repository=table.name)
    _require_fixes(rows, MIN_FIXED_TO_LEARN, "in the table")

    # Copies of a row share a fold, or the test would reward remembering them.
    copies = rows.groupby(features, dropna=False).ngroup().to_numpy()
    if not splits.can_split(table.labels, copies):
        raise TooFewFixes("the rows of one kind are all copies of one row")
    risks, levels = np.zeros(len(rows)), np.empty(len(rows), object)
    for train, test in splits.folds(table.labels, copies, TABLE_FOLDS, SEED):
        trial = learner.learn(subject, features, rows.iloc[train])
        risks[test] = risks_of(trial, rows.iloc[test])
        levels[test] = list(map(trial.level, risks[test]))

    rivals = dict(_rivals(subject, rows, features))
    scores = {OWN: risks} | rivals
    report = [
        f"  {len(rows):,} rows, {rows.fixed.sum():,} defective; tested by {TABLE_FOLDS} stratified folds.",
        *auc_lines(rows, scores),
        *(verdict("table", rows, scores, OWN, rival) for rival in rivals),
    ]
    if SHIPPED not in rivals:
        report.append(
            "  It cannot be compared with the shipped model, which reads columns that this table lacks."
        )
    model = _tested(learner.learn(subject, features, rows), fix_rates(rows.fixed, levels.tolist()), report)
    return Trained(model, report, beats("table", rows, risks, rivals.get(SHIPPED, np.zeros(len(rows)))))
