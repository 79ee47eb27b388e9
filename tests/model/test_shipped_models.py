"""Scores must make sense, whatever the figures say."""

import numpy as np
import pytest

from repos import Repo, by_path, report, simple, tangled
from sdp_hook.analysis.scoring.reasons import reasons_from
from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.model.card import load_model
from sdp_hook.model.choice import PRETRAINED, shipped_model
from sdp_hook.model.treeshap import explain

NAMES = ["function", "function-no-history", "file", "file-no-history", "change", "change-no-history"]
HUGE = tangled(functions=60)


@pytest.fixture(scope="module")
def much_fixed(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("shipped") / "repo")
    repo.grow_history()
    repo.import_commits([("Start", {"huge.py": HUGE, "twin.py": HUGE})])
    repo.import_commits((f"Fix crash {n}", {"huge.py": HUGE + f"limit = {n}\n"}) for n in range(60))
    return repo


@pytest.fixture(params=[[], ["--no-history"]], ids=["history", "no history"])
def level_of(much_fixed, request):
    def level(text, path="huge.py"):
        if path != "huge.py":
            much_fixed.git("mv", "huge.py", path)
        much_fixed.stage({path: text + "limit = 59\n"})
        return by_path(report(much_fixed.path, "--staged", *request.param))[path]["level"]

    yield level
    much_fixed.git("reset", "-q", "--hard")


def test_comments_are_low(level_of):
    assert level_of(HUGE.replace(":\n", ":\n            # and here is why\n")) == "low"


def test_formatting_is_low(level_of):
    assert level_of(HUGE.replace("    ", "\t").replace("'", '"').replace("post(", "post(\n")) == "low"


def test_a_rename_is_low(level_of):
    assert level_of(HUGE, "renamed.py") == "low"


@pytest.mark.parametrize(
    "line", ["> limit + 1", "> limit and entry.open or ledger.find(entry, retries) != order.key"]
)
def test_one_line_in_a_huge_much_fixed_file_is_not_high(level_of, line):
    assert level_of(HUGE.replace("> limit", line, 1)) != "high"


def test_annotating_every_function_is_low(level_of):
    typed = HUGE.replace(
        "(order, ledger, limit, retries)", "(order: Order, ledger: Ledger, limit: int, retries: int) -> int"
    )
    assert level_of(typed) == "low"


def test_a_lot_of_new_logic_is_high(level_of):
    assert level_of(HUGE + tangled("refund")) == "high"


def test_a_much_fixed_file_outranks_its_quiet_twin(much_fixed):
    files = by_path(report(much_fixed.path))
    assert files["huge.py"]["risk"] > files["twin.py"]["risk"] > files["lib/part1.py"]["risk"]
    assert (files["huge.py"]["level"], files["lib/part1.py"]["level"]) == ("high", "low")


def test_a_small_new_file_is_low(repo):
    repo.stage({"a.py": simple()})
    assert by_path(report(repo.path, "--staged"))["a.py"]["level"] == "low"


@pytest.mark.parametrize("name", NAMES)
def test_each_forest_has_the_checksum_that_scanning_takes_on_trust(name):
    assert load_model(PRETRAINED / name).forest.raw_bytes() == shipped_model(name).forest.raw_bytes()


@pytest.mark.parametrize("name", NAMES)
def test_no_reason_points_the_wrong_way(name):
    """Bringing the feature that a reason names back to its typical value must lower the risk."""
    model = shipped_model(name)
    typical = np.array(model.matrix([model.typical])[0])
    rows = np.round((typical + 0.5) * np.random.default_rng(0).lognormal(0.3, 1, (150, len(typical))), 1)
    changes = []
    for row, shares in zip(rows, explain(model.forest, rows)[1], strict=True):
        values, contributions = (dict(zip(model.features, part, strict=True)) for part in (row, shares))
        counts = dict.fromkeys(CATALOGUE, 20) | values
        for reason in reasons_from(model, contributions, values, counts):
            heeded = model.matrix([values | {reason.feature: model.typical[reason.feature]}])
            changes.append(model.forest.log_odds(heeded)[0] - model.forest.log_odds([row])[0])
    assert len(changes) > 150
    assert max(changes) <= 1e-6


@pytest.mark.parametrize("name", NAMES)
def test_every_model_reads_mccabe_halstead_and_lines(name):
    features = " ".join(shipped_model(name).features)
    assert all(measure in features for measure in ("cyclomatic", "volume", "nloc"))


def test_the_models_are_small():
    assert sum(file.stat().st_size for file in PRETRAINED.rglob("*") if file.is_file()) < 5_000_000
