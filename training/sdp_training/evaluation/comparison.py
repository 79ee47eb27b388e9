"""Says in plain words how scores compare on one repository or table."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from sdp_hook.support.terminal import printable
from sdp_training.evaluation.measures import auc, auc_gain
from sdp_training.learning.members import Floats


def auc_lines(rows: pd.DataFrame, scores: Mapping[str, Floats]) -> Iterator[str]:
    for name, values in scores.items():
        yield f"  AUC {auc(rows, values):.3f}  {printable(name)}"


def verdict(subject: str, rows: pd.DataFrame, scores: Mapping[str, Floats], one: str, rival: str) -> str:
    units = rows.event if subject == "change" and "event" in rows else np.arange(len(rows))
    gain = auc_gain(rows.fixed, scores[one], scores[rival], units)
    said = "beats" if gain.low > 0 else "does not clearly beat" if gain.value > 0 else "does not beat"
    return printable(f"  {one.capitalize()} {said} {rival}: AUC {gain.shown('+.3f')}.")
