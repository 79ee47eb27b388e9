import pytest

from sdp_hook.analysis.scoring.reasons import reasons_from
from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.features.registry import SUPPLIED
from sdp_hook.model.choice import shipped_model


def reasons(contributions, values, typical, counts=None):
    model = shipped_model("file")._replace(typical=typical)
    return reasons_from(model, contributions, values, values | (counts or {}))


@pytest.mark.parametrize(
    ("feature", "value", "typical", "counts", "texts"),
    [
        ("nloc", 1234, 71, {}, ["Has 1,234 lines of code"]),
        ("nloc", 70, 71, {}, []),
        ("fixes", 1, 0, {}, ["Fixed once in 3 years"]),
        ("fixes", 3, 0, {"fixes": 0}, []),
        ("activity", 9.3, 0.5, {"commits": 31}, ["Changed 31 times in the last year"]),
        ("activity_rank", 0.999, 0.48, {"commits": 2}, []),
        ("days_since_fix", 0, 366, {"fixes": 2}, ["Fixed 2 times in 3 years"]),
        ("gained_volume", 900, 40, {"added": 53}, ["Adds 53 lines of code"]),
        ("folder_fixes", 9, 1, {}, []),
        ("age", 0, 1095, {}, ["The file is under a day old"]),
    ],
)
def test_a_reason_is_a_count_that_a_reader_could_make(feature, value, typical, counts, texts):
    found = reasons({feature: 1}, {feature: value}, {feature: typical}, counts)
    assert [reason.text for reason in found] == texts


def test_a_count_that_speaks_for_a_feature_is_supplied_beside_it():
    for names in SUPPLIED.values():
        counts = {CATALOGUE[name].told_as for name in names} - {""}
        assert counts <= set(names) and all(CATALOGUE[count].sentence for count in counts)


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
    assert reasons(contributions, values, typical)[-1].text == "Has 500 lines of code"
