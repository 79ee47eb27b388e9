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
    """The last third are fixed, and the third with the lowest risks is skimmed."""
    return Commits(PLACES >= 200, lines_added, risks / 1000, PLACES >= 0, np.full(300, 0.1))


@pytest.mark.parametrize(
    ("risks", "lines_added", "advice"),
    [
        (PLACES, MIXED, "Route reviews by skim"),
        (PLACES, PLACES, "but not clearly less often than those that add at most 99 lines"),
        (MIXED, PLACES, "Do not route reviews by skim yet"),
        (PLACES + 100, PLACES, "No commit would have been skimmed"),
    ],
)
def test_skim_is_recommended_only_if_it_is_safer_than_a_size_limit(risks, lines_added, advice):
    assert advice in [*recommendation({}, commits(risks, lines_added), False)][-1]


def test_the_suggested_threshold_skims_few_of_the_fixed_commits():
    assert commits(PLACES / 3, PLACES).suggested_threshold() == 0.06
    assert commits(PLACES * 0, PLACES).suggested_threshold() == 0
