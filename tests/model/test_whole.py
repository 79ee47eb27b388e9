import random

import pytest

from sdp_hook.model.choice import Models, shipped_model
from sdp_hook.model.whole import weight_of_others, whole_risk


def test_the_whole_lies_between_its_riskiest_file_and_independence():
    assert whole_risk([0.5, 0.2], 1) == pytest.approx(0.6)
    chance = random.Random(0)
    for _ in range(100):
        risks = [chance.random() for _ in range(chance.randint(2, 9))]
        assert max(risks) <= whole_risk(risks, 0.6) <= whole_risk(risks, 1) <= 1
        assert whole_risk(risks, 0.6) == whole_risk(risks[::-1], 0.6)


@pytest.mark.parametrize(
    "whole", [None, "text", {"weight_of_others": -1.0, "skim_below": 0.1}, {"skim_below": 0.1}]
)
def test_a_card_without_sound_figures_takes_files_for_independent(whole):
    assert weight_of_others(shipped_model("change")._replace(about={"whole": whole})) == 1


def test_a_teams_skim_threshold_leaves_the_levels_and_their_rates_alone():
    shipped = shipped_model("change")
    model = Models(thresholds={"change": {"skim": 0.005}}).choose("change", True)
    assert model.fix_rates == shipped.fix_rates != {}
    assert model.thresholds == shipped.thresholds
