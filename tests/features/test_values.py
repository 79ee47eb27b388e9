"""Each feature's value, worked out from its definition, as a report gives it to a model that asks for it."""

from math import log, log2

import pytest

from released.record import MODELS
from repos import Repo, by_path, report, simple

PRICE = """\
def price(count, rate):
    # Large orders are cheaper.
    if count > 9:
        return count * rate - 1

    return count * rate
"""
VOLUME = 22 * log2(14)
MEASURES = {
    "nloc": 4,
    "comment_lines": 1,
    "blank_lines": 1,
    "cyclomatic": 2,
    "nesting": 1,
    "parameters": 2,
    "distinct_operators": 9,  # def () , : if > return * -
    "operators": 12,  # with a second : return *
    "distinct_operands": 5,  # price count rate 9 1
    "operands": 10,  # count four times, rate three
    "length": 22,
    "vocabulary": 14,
    "volume": VOLUME,
    "difficulty": 9 / 2 * 10 / 5,
    "effort": 9 * VOLUME,
    "time": 9 * VOLUME / 18,
    "content": VOLUME / 9,
    "error_estimate": VOLUME / 3000,
    "maintainability": (171 - 5.2 * log(VOLUME) - 0.23 * 2 - 16.2 * log(4)) * 100 / 171,
}

TWO_FUNCTIONS = f"LIMIT = 3\n{PRICE}{simple()}"
OF_A_FILE = {"nloc": 7, "functions": 2, "function_lines": 6, "max_cyclomatic": 2, "auxiliary": 1}

# Four lines come and one goes. The change's other file is the single line `check(rate)`.
EDITED = """\
def price(count, rate):
    check(rate)
    # Large orders are cheaper.
    if count > 9:
        if rate and count:
            return cap(rate)
        return count * rate - 1

    return count + 2
"""
OF_A_CHANGE = {
    "added": 4,
    "removed": 1,
    "fresh_lines": 3,
    "repeated_share": 1 / 4,
    "places": 3,
    "added_branches": 2,  # if and
    "added_nesting": 2,
    "added_calls": 2,
    "added_operators": 6,  # () if and : return +, eight in all
    "added_operands": 5,  # check rate count cap 2, eight in all
    "added_volume": round(16 * log2(11), 1),
    "tokens_gained": 12,  # those eleven, and the closing bracket
    "new_names": 3,  # check cap 2
    "touched_cyclomatic": 4,
    "cyclomatic_growth": 2,
    "nloc_growth": 3,
    "volume_growth": round((22 + 16 - 4) * log2(14 + 5) - VOLUME, 1),
    "files": 2,
    "share_of_change": 5 / 6,
    "auxiliary": 0,
}

#                 two years ago   one year ago       today          work   of it fixes
#   app/a.py                      half of 1, a fix                  0.75   0.5
#   app/b.py                      half of 1          1, a fix       2.25   1
#   lib/c.py      16 commits                                        4      0
AVERAGE_WORK = 7 / 3
FIX_SHARE = (1.5 + 0.5) / (7 + 2)
AVERAGE_FIXING = AVERAGE_WORK * FIX_SHARE
FADED = 0.5 ** (365 / 90)  # what is left of recent work after a year
OF_A_PAST = {
    "activity": ("app/a.py", 0.75 / AVERAGE_WORK),
    "recent_activity": ("app/b.py", (2 + FADED / 2) / ((2 + 2 * FADED + 16 * FADED**2) / 3)),
    "activity_rank": ("app/b.py", 1 / 3),
    "commits": ("app/b.py", 2),
    "days_since_change": ("lib/c.py", 730),
    "fixes": ("app/a.py", 1),
    "days_since_fix": ("app/a.py", 365),
    "fix_lean": ("app/a.py", (0.5 + FIX_SHARE) / (0.75 + 1) / FIX_SHARE),
    "partner_fixes": ("app/a.py", 1 * 0.25 / (0.25 + 0.1) / AVERAGE_FIXING),
    "folder_activity": ("app/a.py", 3 / 2 / AVERAGE_WORK),
    "folder_fixes": ("app/a.py", 1.5 / 2 / AVERAGE_FIXING),
    "folder_lean": ("app/a.py", (1.5 + 2 * FIX_SHARE) / (3 + 2) / FIX_SHARE),
    "age": ("app/b.py", 365),
}


def near(value):
    return pytest.approx(value, abs=0.00051)


def files_of(repo, *options):
    return by_path(report(repo.path, "--model", MODELS, *options))


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("code") / "repo")
    repo.commit("Start", {"price.py": PRICE, "examples/two.py": TWO_FUNCTIONS})
    scanned = files_of(repo)
    repo.stage({"price.py": EDITED, "other.py": "check(rate)\n"})
    return scanned | {"edited": files_of(repo, "--staged")["price.py"]}


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """The file model and the change model ask for all of these features between them."""
    repo = Repo.create(tmp_path_factory.mktemp("past") / "repo")
    repo.import_commits([("Extend", {"lib/c.py": simple(value=n)}) for n in range(16)], days=0)
    repo.commit("Extend", {"app/a.py": simple("a"), "app/b.py": simple("b")}, days=365)
    repo.commit("Fix a crash", {"app/a.py": simple("a", 2)}, days=0)
    repo.commit("Extend", {"app/b.py": simple("b", 2)}, days=365)
    repo.commit("Fix a crash", {"app/b.py": simple("b", 3)}, days=0)
    scanned = files_of(repo)
    repo.stage({path: simple("other", n) for n, path in enumerate(scanned, 100)})
    return scanned, files_of(repo, "--staged")


@pytest.mark.parametrize("name", MEASURES)
def test_a_measure_of_a_function_and_of_its_file(code, name):
    assert code["price.py"]["metrics"][name] == near(MEASURES[name])
    assert code["price.py"]["functions"][0][name] == near(MEASURES[name])


@pytest.mark.parametrize("name", OF_A_FILE)
def test_a_feature_of_a_file(code, name):
    assert code["examples/two.py"]["features"][name] == OF_A_FILE[name]


@pytest.mark.parametrize("name", OF_A_CHANGE)
def test_a_feature_of_a_change(code, name):
    assert code["edited"]["features"][name] == near(OF_A_CHANGE[name])


@pytest.mark.parametrize("name", OF_A_PAST)
def test_a_feature_of_a_files_past(past, name):
    path, value = OF_A_PAST[name]
    found = {files[path]["features"].get(name) for files in past} - {None}
    assert list(found) == [near(value)]
