import pytest

from sdp_hook.analysis.scoring import reasons_from
from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.features.catalogue.entry import ADVICE


@pytest.mark.parametrize(
    ("feature", "value", "typical", "text"),
    [
        ("nloc", 1234, 71, "Has 1,234 lines of code (typical: 71)"),
        ("fixes", 1, 0, "Fixed 1 time in the last 3 years (typical: 0)"),
        ("activity_rank", 0.999, 0.48, "Is worked on more than 99% of active files (typical: 48%)"),
        ("days_since_fix", 0, 366, "Last fixed today (typical: 366 days)"),
        ("age", 0, 1095, "The file is new (typical age: over 3 years)"),
    ],
)
def test_wording(feature, value, typical, text):
    assert CATALOGUE[feature].describe(value, typical) == text


def test_every_family_has_advice():
    assert {feature.family for feature in CATALOGUE.values()} - {""} == set(ADVICE)


def test_a_reason_is_its_familys_strongest_feature_that_stands_out():
    contributions = {
        "volume": 0.9,
        "nloc": 0.5,
        "functions": 0.4,
        "nesting": 0.3,
        "fixes": -0.2,
        "commits": 0.1,
    }
    values = {"volume": 10, "nloc": 500, "functions": 50, "nesting": 2, "fixes": 9, "commits": 9}
    typical = {"volume": 99, "nloc": 70, "functions": 5, "nesting": 1, "fixes": 0, "commits": 1}
    assert [reason.feature for reason in reasons_from(contributions, values, typical, 1)] == [
        "nloc",
        "commits",
    ]
