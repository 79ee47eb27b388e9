import pandas as pd
import pytest

from repos import DAY, by_path, report, run_main, simple, tangled
from sdp_hook.errors import SdpError
from sdp_hook.sources.workspace import find_workspace
from sdp_training import cli
from sdp_training.mining.rows import COLUMNS, mine_rows
from sdp_training.mining.site import Sampling
from sdp_training.mining.store import load_mined
from sdp_training.mining.targets import targets_in

CODE = 'def rate(order):\n    """The rate."""\n    # why\n    first = order.price * 2\n    return first + 1\n'


def mined(repo):
    tables = mine_rows(find_workspace([repo.path]), repo.git("rev-parse", "HEAD"), Sampling())
    return {name: pd.DataFrame(rows, columns=COLUMNS[name]) for name, rows in tables.items()}


def label_of_change(repo, later, column="fixed"):
    """Was the commit that added CODE blamed, given these later (message, files, days) commits?"""
    repo.commit("Start", {"other.py": simple()})
    name = repo.commit("Add a rate", {"a.py": CODE})
    added = repo.time
    for message, *rest in later:
        repo.commit(message.format(name[:12]), *rest)
    repo.commit("Much later", days=400)
    rows = mined(repo)["change"]
    (label,) = rows[column][rows.time == added]
    return label


@pytest.mark.parametrize(
    ("later", "label"),
    [
        ([("Fix the rate", {"a.py": CODE.replace("2", "3")}, 300)], 1),
        ([("Fix the rate", {"a.py": CODE.replace("2", "3")}, 370)], 0),
        ([("Raise the rate", {"a.py": CODE.replace("2", "3")}, 1)], 0),
        ([("Fix the rate", {"a.py": CODE.replace("why", "how")}, 1)], 0),
        ([("Fix the rate", {"a.py": CODE.replace("The rate", "A rate")}, 1)], 0),
        ([("Fix the rate", {"a.py": CODE.replace("    ", "\t")}, 1)], 0),
        ([("Fix the rate", {"a.py": "", "b.py": CODE + tangled()}, 1)], 0),
        (
            [("Raise", {"a.py": CODE.replace("2", "3")}, 1), ("Fix it", {"a.py": CODE.replace("2", "4")}, 1)],
            0,
        ),
        ([("Move", {"a.py": "", "b.py": CODE}, 1), ("Fix it", {"b.py": CODE.replace("2", "4")}, 1)], 1),
    ],
    ids=[
        "fix",
        "too late",
        "no fix",
        "comment",
        "docstring",
        "layout",
        "moved",
        "other's line",
        "moved then fixed",
    ],
)
def test_a_change_is_positive_if_a_fix_rewrites_its_code(repo, later, label):
    assert label_of_change(repo, later) == label


GUARDED = CODE.replace("    return", "    check(first)\n    return")


def test_a_fix_that_only_adds_lines_blames_no_change(repo):
    assert label_of_change(repo, [("Fix the rate", {"a.py": GUARDED}, 1)]) == 0


def test_a_fix_that_names_its_cause_blames_that_commit_and_no_other(repo):
    later = [
        ("Raise", {"a.py": CODE.replace("2", "3")}, 1),
        ("Fix it\n\nFixes: {}", {"a.py": CODE.replace("2", "4")}, 1),
    ]
    assert label_of_change(repo, later) == 1
    assert mined(repo)["change"].sort_values("time")[["fixed", "named"]].to_numpy().tolist() == [
        [1, 1],
        [0, 0],
        [0, 0],
    ]


@pytest.mark.parametrize(
    ("others", "may_skim"),
    [
        ({}, 1),
        ({"README.md": "Words"}, 1),
        ({"tests/test_b.py": simple()}, 0),
        ({"Dockerfile": "FROM scratch"}, 0),
        ({"tests/test_a.py": "import a\n"}, 0),
    ],
)
def test_a_commit_may_be_skimmed_only_if_all_of_it_was_read(repo, others, may_skim):
    repo.commit("Start", {"a.py": CODE, "tests/test_a.py": simple()})
    repo.commit("Raise the rate", {"a.py": CODE.replace("2", "3"), **others})
    repo.commit("Much later", days=400)
    assert mined(repo)["change"].may_skim.tolist() == [may_skim]


@pytest.mark.parametrize(
    ("fixed", "labels"),
    [
        (simple() + CODE.replace("2", "3"), [0, 1]),
        (simple() + GUARDED, [0, 1]),
        (simple(value=5) + CODE, [1, 0]),
        (simple() + CODE.replace("why", "how"), [0, 0]),
        (simple() + simple("between") + CODE, [0, 0]),
    ],
    ids=["rewrite", "insertion", "the other", "comment", "a new neighbour"],
)
def test_a_function_is_positive_if_a_fix_edits_it_wherever_it_has_moved(repo, fixed, labels):
    repo.commit("Start", {"a.py": simple() + CODE})
    repo.git("mv", "a.py", "b.py")
    repo.commit("Rename", {"b.py": "import os\n" + simple() + CODE}, days=100)
    repo.commit("Fix the rate", {"b.py": "import os\n" + fixed})
    repo.commit("Later", days=300)
    tables = mined(repo)
    assert tables["functions"].sort_values("nloc").fixed.tolist() == labels
    assert tables["file"].fixed.tolist() == [int("how" not in fixed)]


def test_a_file_is_positive_if_a_fix_touches_it_under_any_name(repo):
    repo.commit("Start", {"a.py": CODE, "b.py": simple()})
    repo.git("mv", "a.py", "c.py")
    repo.commit("Rename", days=100)
    repo.commit("Fix the rate", {"c.py": CODE + "limit = 1\n"})
    repo.commit("Later", days=300)
    assert mined(repo)["file"].sort_values("nloc").fixed.tolist() == [0, 1]


@pytest.fixture
def aged(repo):
    repo.grow_history()
    repo.commit("Fix a crash", {"lib/part1.py": tangled()})
    return repo


def test_recent_rows_have_no_verdict(aged):
    assert all(table.empty for table in mined(aged).values())


def test_mining_and_scanning_give_the_same_features(aged):
    time = aged.time
    change = by_path(report(aged.path, "--commits", "HEAD~..HEAD"))["lib/part1.py"]["features"]
    file = by_path(report(aged.path))["lib/part1.py"]["features"]
    aged.commit("A year on", days=365)
    tables = mined(aged)
    for features, rows in ((change, tables["change"]), (file, tables["file"])):
        row = rows[rows.time == time].sort_values("nloc").iloc[-1]
        assert "fixes" in features
        # A report has null for the stand-in that says "not in three years".
        assert row[list(features)].to_dict() == {
            name: 1095 if v is None else v for name, v in features.items()
        }


def test_later_commits_change_labels_and_no_feature(aged):
    aged.git("branch", "quiet")
    year_on = aged.time + 365 * DAY
    aged.git("mv", "lib/part2.py", "renamed.py")
    aged.commit(
        "Fix a crash", {"lib/part1.py": simple(), ".git-blame-ignore-revs": aged.git("rev-parse", "HEAD~3")}
    )
    futures = []
    for branch in ("main", "quiet"):
        aged.git("switch", "-q", branch)
        aged.time = year_on
        aged.commit("A year on", days=0)
        futures.append(mined(aged))
    for subject in ("file", "functions", "change"):
        busy, quiet = (future[subject] for future in futures)
        assert busy.fixed.sum() > quiet.fixed.sum()
        features = [name for name in busy if name not in ("fixed", "later_fixes")]
        pd.testing.assert_frame_equal(busy[features], quiet[features])


def test_mine_takes_a_list_of_urls_and_resumes(aged, tmp_path):
    pinned = aged.commit("A year on", days=365)
    aged.commit("Past the pin", {"later.py": simple()}, days=400)
    (tmp_path / "list.csv").write_text(
        f"repo,commit\n{aged.path.as_uri()},{pinned}\n{(tmp_path / 'gone').as_uri()},\n"
    )
    first, second = (run_main(cli.main, tmp_path, "mine", "list.csv", "--jobs", "1") for _ in "12")
    assert (first.status, "could not clone" in first.err, "already mined" in second.err) == (2, True, True)
    found = load_mined(tmp_path / "sdp-work/mined")
    assert (found.about[0]["commit"], len(found.tables["change"])) == (pinned, 30)
    assert set(found.tables["change"].select_dtypes(exclude="number")) == {"language", "repository"}


@pytest.mark.parametrize(
    "text",
    [
        "repo,commit\na/b,c1\n",
        '\ufeffMy list\r\n\r\n"Commit";"Repo"\r\nc1; a/b \r\n;\r\n',
        "REPO\tcommit\na/b\tc1",
    ],
)
def test_a_list_as_people_save_it(tmp_path, text):
    (tmp_path / "list.csv").write_bytes(text.encode())
    (target,) = targets_in(str(tmp_path / "list.csv"))
    assert (target.location, target.commit) == ("https://github.com/a/b", "c1")


def test_a_password_in_a_url_is_not_part_of_the_name():
    assert targets_in("https://user:secret@example.invalid/app.git")[0].name == "app"


def test_a_list_without_its_column_is_refused(tmp_path):
    (tmp_path / "list.csv").write_text("project\na/b\n")
    with pytest.raises(SdpError, match="column named repo"):
        targets_in(str(tmp_path / "list.csv"))
