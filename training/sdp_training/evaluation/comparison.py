"""Says in plain words how scores compare on one repository or table."""

from collections.abc import Iterator, Mapping

import numpy as np

from sdp_hook.support.terminal import printable
from sdp_training.evaluation.ranking import Columns, Floats, Interval, auc, auc_gain

OWN, SHIPPED, CHANCE = "your model", "the shipped model", "chance"


def auc_lines(rows: Columns, scores: Mapping[str, Floats]) -> Iterator[str]:
    for name, values in scores.items():
        yield f"  AUC {auc(rows, values):.3f}  {printable(name)}"


def gain_over(subject: str, rows: Columns, scores: Floats, rival: Floats) -> Interval:
    units = rows["event"] if subject == "change" and "event" in rows else np.arange(len(scores))
    return auc_gain(rows["fixed"], scores, rival, units)


def beats(subject: str, rows: Columns, scores: Floats, rival: Floats) -> bool:
    return gain_over(subject, rows, scores, rival).low > 0


def gain_line(one: str, rival: str, gain: Interval) -> str:
    said = "beats" if gain.low > 0 else "does not clearly beat" if gain.value > 0 else "does not beat"
    return printable(f"  {one.capitalize()} {said} {rival}: AUC {gain.shown('+.3f')}.")


def verdict(subject: str, rows: Columns, scores: Mapping[str, Floats], one: str, rival: str) -> str:
    return gain_line(one, rival, gain_over(subject, rows, scores[one], scores[rival]))
