"""The tables of the accuracy page, from rows that were scored by models which never saw their repository."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sdp_hook.formats.markup import table
from sdp_hook.model.card import Model
from sdp_hook.sources.languages import EXTENSIONS
from sdp_training.evaluation import figures
from sdp_training.evaluation.figures import auc_and_gain, flag_rates, lift
from sdp_training.evaluation.measures import (
    by_repository,
    calibration_error,
    found_in_top_tenth,
    mean_over_repositories,
)
from sdp_training.evaluation.ranking import LINES, SIZES, auc, baselines
from sdp_training.evaluation.validation import MEMBER
from sdp_training.learning.members import MEMBERS, Floats
from sdp_training.models.fitting import MIN_FIXED_TO_VALIDATE

SUBJECTS = ("change", "function", "file")
BANDS = {
    "file": ("nloc", (0, 50, 200, 600)),
    "function": ("nloc", (0, 10, 30, 100)),
    "change": ("added", (0, 3, 11, 51)),
}

Scored = Mapping[str, pd.DataFrame]
Cells = Sequence[str]


class Results(NamedTuple):
    models: Mapping[str, Model]
    tested: Scored  # the test repositories or, if there are none, the same as `validated`
    validated: Scored  # the training repositories, in folds
    named: Mapping[str, pd.DataFrame]  # scored changes with the extra named commits, under "test" and "train"
    nasa: Model | None


def _risks(rows: pd.DataFrame) -> Floats:
    return np.asarray(rows.risk, float)


def _mean(values: "pd.Series[float]", style: str = ".1%") -> str:
    return mean_over_repositories(values).shown(style)


def _ranking(subject: str, scored: Scored) -> Iterator[Cells]:
    rows, plain = scored[subject], scored[f"{subject}-no-history"]
    member = figures.best_member(rows)
    others = baselines(subject, rows) | (
        {"NASA model": rows.nasa.to_numpy()} if subject == "function" and "nasa" in rows else {}
    )
    contenders = {
        "**Model**": (rows, _risks(rows)),
        "Model without history": (plain, _risks(plain)),
        f"Best single member ({member.removeprefix(MEMBER).replace('_', ' ')})": (
            rows,
            rows[member].to_numpy(),
        ),
    } | {name[0].upper() + name[1:]: (rows, scores) for name, scores in others.items()}
    for name, contender in contenders.items():
        own, gain = auc_and_gain(subject, *contender)
        yield name, own.shown(), gain.shown("+.3f") if gain.low != gain.high else ""


def _limit_on_lines(subject: str, rows: pd.DataFrame) -> "pd.Series[bool]":
    """The trivial rule flags as many as the model does, by one limit on lines for all repositories."""
    lines = pd.Series(figures.lines_of(subject, rows), rows.index)
    wanted = flag_rates(subject, rows, rows.level == "high").mean()
    limits = lines.quantile([share / 400 for share in range(320, 400)])
    return lines >= min(
        limits, key=lambda limit: abs(flag_rates(subject, rows, lines >= limit).mean() - wanted)
    )


def _in_use(subject: str, scored: Scored) -> Iterator[Cells]:
    rows, plain = scored[subject], scored[f"{subject}-no-history"]
    columns = [
        (rows, rows.level == "high"),
        (plain, plain.level == "high"),
        (rows, _limit_on_lines(subject, rows)),
    ]
    rates = [flag_rates(subject, *column) for column in columns]
    if subject == "change":
        orders = (rows, _risks(rows)), (plain, _risks(plain)), (rows, figures.lines_of(subject, rows))
        yield (
            "Fixed changes among the riskiest 10%",
            *(_mean(by_repository(found_in_top_tenth, *o)) for o in orders),
        )
        yield "Commits with a `high` file", *map(_mean, rates)
        yield (
            "Repositories where that is under 20%",
            *(f"{(rate < 0.2).sum()} of {len(rate)}" for rate in rates),
        )
    else:
        yield (
            f"{subject.capitalize()}s that are `high`, median repository",
            *(f"{rate.median():.1%}" for rate in rates),
        )
    yield "`high` is fixed, times the base rate", *(lift(*column).shown(".1f") for column in columns)
    errors = (calibration_error(part.fixed, _risks(part)) for part in (rows, plain))
    yield "Calibration error, pooled, ten bins", *(f"{error:.3f}" for error in errors), ""


def _effort(subject: str, scored: Scored) -> Iterator[Cells]:
    rows, plain = scored[subject], scored[f"{subject}-no-history"]
    hotspots = figures.fixes_met(rows, figures.most_changed_first(subject, rows))
    orders = {
        "**`--sort effort`**": (rows, figures.by_effort(subject, rows, _risks(rows))),
        "The same without history": (plain, figures.by_effort(subject, plain, _risks(plain))),
        "`--sort risk`": (rows, _risks(rows)),
        "Most-changed files first": (rows, figures.most_changed_first(subject, rows)),
        "Shortest first": (rows, -rows.nloc.to_numpy(float)),
        "Longest first": (rows, rows.nloc.to_numpy(float)),
    }
    for name, order in orders.items():
        met = figures.fixes_met(*order)
        yield name, _mean(met), f"{met.mean() / hotspots.mean():.2f}"


def _slice(subject: str, rows: pd.DataFrame) -> Cells:
    lines = by_repository(auc, rows, figures.lines_of(subject, rows))
    if lines.empty or rows.fixed.sum() < MIN_FIXED_TO_VALIDATE:
        return "0", ""
    gain = auc_and_gain(subject, rows, _risks(rows))[1]
    return str(len(lines)), f"{gain.value:+.3f} on {lines.mean():.3f}"


def _slices(subject: str, results: Results) -> Iterator[Cells]:
    column, starts = BANDS[subject]
    queries = {language: f"language == '{language}'" for language in EXTENSIONS}
    for start, end in zip(starts, (*starts[1:], None), strict=True):
        band = f"{start} to {end - 1}" if end else f"{start} or more"
        queries[f"{band} {LINES[subject]}"] = f"{start} <= {column} < {end or 10**9}"
    sides = results.tested[subject], results.validated[subject]
    for name, query in queries.items():
        cells = [cell for rows in sides for cell in _slice(subject, rows.query(query))]
        if any(cells[1::2]):  # the corpus lacks some of the languages that we read
            yield name, *cells


def _verdicts(rows: pd.DataFrame) -> Iterator[Cells]:
    commits = figures.whole_changes(rows)
    lines = figures.lines_of("change", commits)

    def share(flags: "pd.Series[bool]") -> "pd.Series[float]":
        return flags.groupby(commits.repository).mean()

    def held(part: pd.DataFrame, flags: Floats) -> float:
        return float(part.fixed[flags > 0].sum() / part.fixed.sum())

    own, gain = auc_and_gain("change", commits, _risks(commits))
    yield "AUC", own.shown(), _mean(by_repository(auc, commits, lines), ".3f")
    yield "Gain", gain.shown("+.3f"), ""
    by_threshold = f"With `skim = {figures.EXAMPLE_SKIM}`"
    for name, skimmed in (("Skimmed by default", commits.skim), (by_threshold, commits.skim_by_threshold)):
        # The trivial rule skims as many, by one limit on lines added.
        limit = min(
            range(60), key=lambda most: abs(share(commits.added <= most).mean() - share(skimmed).mean())
        )
        sides = skimmed, commits.added <= limit
        yield name, *(_mean(share(flags)) for flags in sides)
        yield (
            "Their share of those later fixed",
            *(_mean(by_repository(held, commits, flags.to_numpy(float))) for flags in sides),
        )
    yield (
        "Commits to review carefully",
        _mean(share(commits.careful)),
        "",
    )
    yield (
        "Calibration error, pooled, ten bins",
        f"{calibration_error(commits.fixed, _risks(commits)):.3f}",
        "",
    )


def _named(named: Mapping[str, pd.DataFrame]) -> Iterator[Cells]:
    for split, rows in named.items():
        commits = figures.whole_changes(rows).assign(fixed=lambda found: found.named.fillna(0))
        own = by_repository(auc, commits, _risks(commits))
        if len(own):
            lines = by_repository(auc, commits, figures.lines_of("change", commits))
            count = int(commits.fixed[commits.repository.isin(own.index)].sum())
            yield (
                split,
                str(len(own)),
                f"{count:,}",
                f"{own.mean():.3f}",
                f"{lines.mean():.3f}",
                _mean(own - lines, "+.3f"),
            )


def _models(results: Results) -> Iterator[Cells]:
    for name, model in results.models.items():
        folds = results.validated[name]
        own = by_repository(auc, folds, _risks(folds))
        counts = (folds[column].to_numpy(float) for column in SIZES[model.subject].values())
        gains = ", ".join(f"{(own - by_repository(auc, folds, lines)).mean():+.3f}" for lines in counts)
        weighted = sum(member["weight"] > 0 for member in model.about["members"].values())
        thresholds = (f"{model.thresholds[level]:.1%}" for level in ("elevated", "high"))
        rates = (f"{model.fix_rates.get(level, 0):.1%}" for level in ("all", "low", "elevated", "high"))
        yield name, f"{len(folds):,}", f"{weighted} of {len(MEMBERS)}", gains, *thresholds, *rates


def _headline(tested: Scored) -> Iterator[Cells]:
    questions = {
        "change": ("Which changed files will a fix rewrite?", "Most lines of code added first"),
        "commit": ("Which commits will a fix rewrite?", "Most lines of code added first"),
        "function": ("Which functions will a fix edit?", "Longest first"),
        "file": ("Which files will a fix touch?", "Longest first"),
    }
    for kind, (question, baseline) in questions.items():
        subject = "change" if kind == "commit" else kind
        if subject in tested:
            rows = figures.whole_changes(tested[subject]) if kind == "commit" else tested[subject]
            own, gain = auc_and_gain(subject, rows, _risks(rows))
            yield f"{question} (AUC)", f"{own.value:.3f}", f"{own.value - gain.value:.3f}", baseline
    if (rows := tested.get("function")) is not None:
        orders = (
            figures.by_effort("function", rows, _risks(rows)),
            figures.most_changed_first("function", rows),
        )
        shares = (f"{figures.fixes_met(rows, order).mean():.0%}" for order in orders)
        yield "Read a tenth of the code: how many fixes do you meet?", *shares, "Most-changed files first"
    rows = tested["change"]
    flags = rows.level == "high", _limit_on_lines("change", rows)
    shares = (f"{rows.fixed[flagged].mean():.0%}" for flagged in flags)
    yield "How many `high` changes does a fix rewrite?", *shares, "Warn as often, by size alone"


def tables(results: Results) -> dict[str, str]:
    tested = results.tested
    levels = ("`elevated` from", "`high` from", "Fixed: all", "`low`", "`elevated`", "`high`")
    found = {
        "headline": table(("Within a year", "sdp-hook", "Simple rule", "The rule"), _headline(tested)),
        "verdicts": table(("", "Verdict", "Lines of code added"), _verdicts(tested["change"])),
        "named": table(
            ("Split", "Repositories", "Named commits", "Verdict", "Lines of code added", "Gain"),
            _named(results.named),
        ),
        "models": table(("Model", "Rows", "Members with weight", "Gain in folds", *levels), _models(results)),
    }
    if results.nasa:
        means = results.nasa.about["leave_one_project_out_auc"]["mean"]
        found["nasa"] = table(
            ("Score", "Mean AUC"), ((name.capitalize(), f"{v:.3f}") for name, v in means.items())
        )
    for subject in (subject for subject in SUBJECTS if subject in tested):
        lines = LINES[subject]
        found |= {
            f"{subject} ranking": table(("Score", "AUC", f"Gain over {lines}"), _ranking(subject, tested)),
            f"{subject} use": table(
                ("", "Model", "Without history", lines.capitalize()), _in_use(subject, tested)
            ),
            f"{subject} slices": table(
                ("", "Test repositories", "Gain", "Training repositories", "Gain"), _slices(subject, results)
            ),
        }
        if subject != "change" and tested[subject].later_fixes.notna().all():
            headings = ("Order", "Fixes met", "Times most-changed files first")
            found[f"{subject} effort"] = table(headings, _effort(subject, tested))
    return found
