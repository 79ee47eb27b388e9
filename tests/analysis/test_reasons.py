import pytest

from sdp_hook.analysis.reasons import reasons_from
from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.features.registry import SUPPLIED
from sdp_hook.model.choice import shipped_model


def reasons(contributions, values, typical):
    return reasons_from(shipped_model("file")._replace(typical=typical), contributions, values)


@pytest.mark.parametrize(
    ("feature", "value", "typical", "text"),
    [
        ("nloc", 1234, 71, "Has 1,234 lines of code (typical file: 71)"),
        ("fixes", 1, 0, "Fixed 1 time in 3 years (typical file: 0)"),
        ("activity_rank", 0.999, 0.48, "Is worked on more than 99% of active files (typical file: 48%)"),
        ("days_since_fix", 0, 366, "Last fixed today (typical file: 366 days ago)"),
        ("age", 0, 1095, "The file is new (typical file: over 3 years old)"),
    ],
)
def test_wording(feature, value, typical, text):
    assert [reason.text for reason in reasons({feature: 1}, {feature: value}, {feature: typical})] == [text]


def test_every_feature_has_its_english_and_no_reason_is_jargon():
    assert set(CATALOGUE) == {name for names in SUPPLIED.values() for name in names}
    assert not [name for name, feature in CATALOGUE.items() if "Halstead" in feature.sentence]


def test_a_family_gives_one_reason_and_size_comes_last():
    contributions = {
        "volume": 0.9,
        "nloc": 0.5,
        "functions": 0.4,
        "nesting": 0.3,
        "fixes": -0.2,
        "commits": 0.1,
    }
    values = {"volume": 999, "nloc": 500, "functions": 50, "nesting": 4, "fixes": 9, "commits": 9}
    typical = {"volume": 99, "nloc": 70, "functions": 5, "nesting": 1, "fixes": 0, "commits": 1}
    assert [reason.feature for reason in reasons(contributions, values, typical)] == [
        "commits",
        "nesting",
        "volume",
    ]
    assert reasons(contributions, values, typical)[-1].brief == "Has 500 lines of code"
