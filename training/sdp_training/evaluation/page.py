"""Rewrites the tables of the accuracy page. The prose between them is written by hand."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from sdp_hook.formats.markup import table
from sdp_hook.model.card import Model
from sdp_hook.sources.languages import EXTENSIONS
from sdp_hook.support.storage import write_atomically
from sdp_training.evaluation.figures import (
    auc_and_gain,
    best_member,
    flag_rates,
    found_early,
    function_ranking,
    lift,
)
from sdp_training.evaluation.measures import (
    LINES,
    auc,
    baselines,
    by_repository,
    calibration_error,
    mean_over_repositories,
)
from sdp_training.evaluation.validation import MEMBER
from sdp_training.models.fitting import MIN_FIXED_TO_VALIDATE

SUBJECTS = ("file", "change")
BANDS = {"file": ("nloc", (0, 50, 200, 600)), "change": ("lines_added", (0, 3, 11, 51))}

Scored = Mapping[str, pd.DataFrame]
Cells = Sequence[str]


def _ranking(subject: str, scored: Scored) -> Iterator[Cells]:
    rows, plain = scored[subject], scored[f"{subject}-no-history"]
    member = best_member(rows)
    contenders = {
        "**Model**": (rows, rows.risk.to_numpy()),
        "Model without history": (plain, plain.risk.to_numpy()),
        f"Best single member ({member.removeprefix(MEMBER).replace('_', ' ')})": (
            rows,
            rows[member].to_numpy(),
        ),
    } | {name[0].upper() + name[1:]: (rows, scores) for name, scores in baselines(subject, rows).items()}
    for name, contender in contenders.items():
        own, gain = auc_and_gain(subject, *contender)
        yield name, own.shown(), gain.shown("+.3f") if gain.low != gain.high else ""


def _in_use(subject: str, scored: Scored) -> Iterator[Cells]:
    rows, plain = scored[subject], scored[f"{subject}-no-history"]
    lines = pd.Series(baselines(subject, rows)[LINES[subject]], rows.index)
    # The trivial rule flags as many as the model does, by one limit on lines for all repositories.
    wanted = flag_rates(subject, rows, rows.level == "high").mean()
    limits = lines.quantile([share / 200 for share in range(160, 200)])
    limit = min(limits, key=lambda limit: abs(flag_rates(subject, rows, lines >= limit).mean() - wanted))
    columns = [(rows, rows.level == "high"), (plain, plain.level == "high"), (rows, lines >= limit)]
    rates = [flag_rates(subject, *column) for column in columns]
    early = [
        found_early(subject, *pair)
        for pair in ((rows, rows.risk.to_numpy()), (plain, plain.risk.to_numpy()), (rows, None))
    ]

    if subject == "file":
        yield "Fixed files found in the first 20% of lines", *(found.shown(".1%") for found in early)
        yield "Files that are `high`, median repository", *(f"{rate.median():.1%}" for rate in rates)
        elevated = (flag_rates(subject, part, part.level == "elevated").median() for part in (rows, plain))
        yield "Files that are `elevated`, median repository", *(f"{rate:.1%}" for rate in elevated), ""
    else:
        yield "Fixed changes among the riskiest 10%", *(found.shown(".1%") for found in early)
        yield "Commits with a `high` file", *(mean_over_repositories(rate).shown(".1%") for rate in rates)
        yield (
            "Repositories where that is under 20%",
            *(f"{(rate < 0.2).sum()} of {len(rate)}" for rate in rates),
        )
    yield "`high` is fixed, times the base rate", *(lift(*column).shown(".1f") for column in columns)
    errors = (calibration_error(part.fixed, part.risk.to_numpy()) for part in (rows, plain))
    yield "Calibration error, pooled, ten bins", *(f"{error:.3f}" for error in errors), ""


def _slice(subject: str, scored: Scored, query: str) -> Cells:
    rows, plain = (scored[name].query(query) for name in (subject, f"{subject}-no-history"))
    lines = by_repository(auc, rows, baselines(subject, rows)[LINES[subject]])
    if lines.empty or rows.fixed.sum() < MIN_FIXED_TO_VALIDATE:
        return "unvalidated", "", "", "", ""
    own, gain = auc_and_gain(subject, rows, rows.risk.to_numpy())
    without = by_repository(auc, plain, plain.risk.to_numpy()).mean()
    gained = gain.shown("+.3f") if len(lines) > 2 else f"{gain.value:+.3f}"
    return str(len(lines)), f"{own.value:.3f}", f"{without:.3f}", f"{lines.mean():.3f}", gained


def _slices(subject: str, scored: Scored) -> Iterator[Cells]:
    for language in EXTENSIONS:
        yield language, *_slice(subject, scored, f"language == '{language}'")
    column, starts = BANDS[subject]
    for start, end in zip(starts, (*starts[1:], None), strict=True):
        band = f"{start} to {end - 1}" if end else f"{start} or more"
        yield f"{band} {LINES[subject]}", *_slice(subject, scored, f"{start} <= {column} < {end or 10**9}")


def _levels(models: Mapping[str, Model], scored: Scored) -> Iterator[Cells]:
    for name, rows in scored.items():
        model = models[name]
        thresholds = (f"{model.thresholds[level]:.1%}" for level in ("elevated", "high"))
        rates = (f"{model.fix_rates.get(level, 0):.1%}" for level in ("all", "low", "elevated", "high"))
        yield name, f"{len(rows):,}", *thresholds, *rates


def _functions(rows: pd.DataFrame) -> Iterator[Cells]:
    for name, found in function_ranking(rows).items():
        first, within = (mean_over_repositories(found[measure]) for measure in ("first", "auc"))
        yield name.capitalize(), first.shown(".1%"), within.shown()


def tables(models: Mapping[str, Model], scored: Scored, functions: pd.DataFrame) -> dict[str, str]:
    nasa = models["function"].about["leave_one_project_out_auc"]["mean"]
    found = {
        "levels": table(
            (
                "Model",
                "Rows",
                "`elevated` from",
                "`high` from",
                "Fixed: all",
                "`low`",
                "`elevated`",
                "`high`",
            ),
            _levels(models, scored),
        ),
        "functions": table(
            ("Order", "The first function was fixed", "AUC within the file"), _functions(functions)
        ),
        "nasa": table(
            ("Score", "Mean AUC"), ((name.capitalize(), f"{value:.3f}") for name, value in nasa.items())
        ),
    }
    for subject in SUBJECTS:
        lines = LINES[subject].capitalize()
        found |= {
            f"{subject} ranking": table(
                ("Score", "AUC", f"Gain over {LINES[subject]}"), _ranking(subject, scored)
            ),
            f"{subject} use": table(("", "Model", "Without history", lines), _in_use(subject, scored)),
            f"{subject} slices": table(
                ("", "Repositories", "Model", "Without history", lines, "Gain"), _slices(subject, scored)
            ),
        }
    return found


def rewrite_page(page: Path, found: Mapping[str, str]) -> None:
    """Each table goes between `<!-- its name -->` and `<!-- end -->`, or at the end of the page."""
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    for name, markdown in found.items():
        block = f"<!-- {name} -->\n{markdown}\n<!-- end -->"
        old = re.search(rf"<!-- {name} -->.*?<!-- end -->", text, re.DOTALL)
        text = text.replace(old[0], block) if old else f"{text}\n{block}\n"
    write_atomically(page, text.encode())
