import numpy as np
import pytest

from sdp_training.evaluation.advice import recommendation
from sdp_training.evaluation.comparison import CHANCE, SHIPPED
from sdp_training.evaluation.hindsight import Hindsight
from sdp_training.evaluation.ranking import Interval
from sdp_training.evaluation.skimming import Commits

WON, TIED, LOST = Interval(0.1, 0.05, 0.15), Interval(0.02, -0.01, 0.05), Interval(-0.1, -0.15, -0.05)


@pytest.mark.parametrize(
    ("over_code", "over_git", "over_chance", "advice"),
    [
        (WON, WON, WON, "Use the hook: it beat"),
        (TIED, WON, WON, "Nothing here shows that the hook ranks better than counting lines of code added"),
        (WON, TIED, WON, "Nothing here shows that the hook ranks better than counting lines added"),
        (LOST, WON, WON, "Do not rely on the ranking of the hook"),
        (WON, WON, TIED, "Do not rely on the hook yet"),
    ],
)
def test_a_model_is_recommended_only_if_it_beats_every_count(over_code, over_git, over_chance, advice):
    gains = {"lines of code added": over_code, "lines added": over_git, CHANCE: over_chance}
    past = Hindsight("change", [], {}, SHIPPED, np.array([]), {}, gains)
    assert next(recommendation({"change": past}, None, False)).startswith(advice)


PLACES = np.arange(300.0)
MIXED = PLACES * 7 % 300


def commits(risks, lines_added):
    """The last third are fixed, and their risks run from 0 to 0.1."""
    return Commits(PLACES >= 200, lines_added, risks / 3000, PLACES >= 0, PLACES < 0)


@pytest.mark.parametrize(
    ("risks", "lines_added", "threshold"),
    [(PLACES, MIXED, 0.06), (PLACES, PLACES, None), (MIXED, PLACES, None), (PLACES + 1000, MIXED, None)],
    ids=["safer than size", "the same as size", "skims fixed commits", "skims nothing"],
)
def test_skim_is_recommended_only_if_it_is_safer_than_a_size_limit(risks, lines_added, threshold):
    found = commits(risks, lines_added)
    advice = f"You may set thresholds.skim = {threshold}" if threshold else "Leave thresholds.skim unset"
    assert found.suggested_threshold() == threshold
    assert [*recommendation({}, found, False)][-1].startswith(advice)
