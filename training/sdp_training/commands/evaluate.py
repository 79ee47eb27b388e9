from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

import pandas as pd

from sdp_hook.errors import SdpError
from sdp_hook.model.choice import shipped_model
from sdp_hook.report import LEVELS
from sdp_training.commands.options import add_mining_options, own_repository
from sdp_training.evaluation.comparison import auc_lines, verdict
from sdp_training.evaluation.figures import flag_rates
from sdp_training.evaluation.measures import LINES, MIN_FIXED, baselines
from sdp_training.mining.own_repository import ADVICE_ON_FIXES, SAMPLING
from sdp_training.models.fitting import risks_of

SHIPPED = "the shipped model"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="REPO", help="a repository's folder or URL")
    add_mining_options(parser, SAMPLING)


def _as_scanned(subject: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Each row's risk and level, from the model that a scan would have chosen for it."""
    parts = []
    for lacks_history, part in rows.groupby(rows.fixes.isna()):
        model = shipped_model(f"{subject}-no-history" if lacks_history else subject)
        risks = risks_of(model, part)
        parts.append(part.assign(risk=risks, level=list(map(model.level, risks))))
    return pd.concat(parts)


def _evaluation(subject: str, rows: pd.DataFrame) -> Iterator[str]:
    rows = _as_scanned(subject, rows)
    scores = {
        SHIPPED: rows.risk.to_numpy(),
        f"{SHIPPED} without history": risks_of(shipped_model(f"{subject}-no-history"), rows),
    } | baselines(subject, rows)
    yield from auc_lines(rows, scores)
    yield verdict(subject, rows, scores, SHIPPED, LINES[subject])
    for level in reversed(LEVELS):
        if len(fixed := rows.fixed[rows.level == level]):
            share = len(fixed) / len(rows)
            yield f"  {level:<8} {share:>4.0%} of {subject}s, of which {fixed.mean():.0%} were later fixed"
    if subject == "change":
        share = flag_rates(subject, rows, rows.level == "high").mean()
        yield f"  The hook would have spoken on {share:.0%} of commits."


def _can_judge(rows: pd.DataFrame) -> bool:
    return bool(MIN_FIXED <= rows.fixed.sum() <= len(rows) - MIN_FIXED)


def run(arguments: Namespace) -> None:
    tables, corpus_warning = own_repository(arguments)
    counts = {
        s: f"{len(tables[s]):,} {s}s, {tables[s].fixed.sum():,} fixed within a year"
        for s in ("file", "change")
    }
    if not any(_can_judge(tables[subject]) for subject in counts):
        raise SdpError(f"too few fixes to judge by ({'; '.join(counts.values())}). {ADVICE_ON_FIXES}")
    for subject in counts:
        lines = (
            _evaluation(subject, tables[subject])
            if _can_judge(tables[subject])
            else ["  Too few to judge by."]
        )
        print(counts[subject], *lines, "", sep="\n")
    print(corpus_warning or "The shipped models never saw this repository.")
