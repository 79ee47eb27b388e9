"""The study's comparisons, and the CSV files that hold every number."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from sdp_hook.support.storage import write_atomically
from sdp_training.learning.members import MEMBERS, Floats
from sdp_training.studies.stacking import statistics
from sdp_training.studies.stacking.evaluation import MEASURES, STACK
from sdp_training.studies.stacking.profiles import Profile
from sdp_training.studies.stacking.protocol import Outcome

TUNED = tuple(f"{name}/tuned" for name in MEMBERS)
DEFAULT = tuple(f"{name}/default" for name in MEMBERS)
PAPER_MODELS = (STACK, *TUNED)  # the eight that the paper ranks

# The paper does not say which of Wilcoxon's two tests it used.
EFFECT_TESTS: Mapping[str, Callable[[Floats, Floats], float]] = {
    "signed_rank": statistics.signed_rank_effect,
    "rank_sum": statistics.rank_sum_effect,
}


def tuning_effect(outcome: Outcome, member: str, test: str) -> float:
    """Positive when tuning raised the AUC."""
    return EFFECT_TESTS[test](outcome.folds(f"{member}/tuned"), outcome.folds(f"{member}/default"))


def ranking(outcome: Outcome, models: Sequence[str]) -> dict[str, int]:
    return statistics.scott_knott_esd({model: outcome.folds(model) for model in models})


def best(outcome: Outcome, models: Sequence[str]) -> str:
    """Chosen in hindsight, on the very folds that judge it."""
    return max(models, key=outcome.mean)


def write_results(outcomes: Sequence[Outcome], profile: Profile, output: Path) -> None:
    _write_csv(
        output / "results.csv", [row for outcome in outcomes for row in _result_rows(outcome, profile)]
    )
    # Timings differ from run to run, so they are kept apart from the results, which do not.
    _write_csv(
        output / "tuning.csv", [_tuning_row(outcome, name) for outcome in outcomes for name in MEMBERS]
    )


def _result_rows(outcome: Outcome, profile: Profile) -> list[dict[str, object]]:
    paper_ranks, ranks = ranking(outcome, PAPER_MODELS), ranking(outcome, list(outcome.scores))
    return [
        {
            "dataset": outcome.table.name,
            "model": model.partition("/")[0],
            "variant": model.partition("/")[2],
            "profile": profile.name,
            "rows": outcome.rows_used,
            "folds": len(outcome.folds(model)),
            **{measure: f"{outcome.mean(model, measure):.4f}" for measure in MEASURES},
            "auc_sd": f"{outcome.folds(model).std(ddof=1):.4f}",
            "shapiro_p": f"{statistics.normality(outcome.folds(model)):.3g}",
            "rank_among_eight": paper_ranks.get(model, ""),
            "rank_among_all": ranks[model],
        }
        for model in outcome.scores
    ]


def _tuning_row(outcome: Outcome, member: str) -> dict[str, object]:
    return {
        "dataset": outcome.table.name,
        "model": member,
        **{f"{test}_r": f"{tuning_effect(outcome, member, test):.3f}" for test in EFFECT_TESTS},
        "cpu_seconds": f"{outcome.tuning_seconds[member]:.1f}",
        "chosen": " ".join(f"{key}={value}" for key, value in outcome.tuned[member].items()),
    }


def _write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_atomically(path, text.getvalue().encode())
