import json
import random
import re
import subprocess
import sys
import tomllib

import numpy as np
import pytest

from released.record import MODELS
from repos import Repo, run_main, scan, simple, tangled
from sdp_hook.model.choice import shipped_model
from sdp_training import cli
from sdp_training.evaluation.hindsight import threshold_for

HOSTILE = "Add \x1b[31mledger ##[error]"
COMMITS = 60
WITHOUT_THE_EXTRA = """
import sys
from sdp_training import cli
sys.modules.update(dict.fromkeys([*cli.TRAIN_EXTRA, "scipy"]))
sys.exit(cli.main())
"""


def evaluate(repo, *arguments):
    return run_main(cli.main, repo.path, "evaluate", ".", "--jobs", "1", *arguments)


def on_a_plain_install(*arguments):
    command = [sys.executable, "-c", WITHOUT_THE_EXTRA, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def _usual(tmp_path_factory):
    """Three years in which only the large changes are fixed, each first after 72 days. Then a quiet year."""
    repo, chance = Repo.create(tmp_path_factory.mktemp("evaluate") / "repo"), random.Random(0)
    repo.import_commits([("Start", {f"small{n}.py": simple() for n in range(12)})])
    commits, large = [], {}
    for n in range(COMMITS // 5):
        new = {f"large{n}.py": tangled(f"f{n}", 2 + n // 3, 4 + n)}
        latest = list((large | new).items())[-4:]
        large = {path: text.replace("> limit", ">= limit", 1) for path, text in latest}
        commits += [
            (f"{HOSTILE} {n}", new),
            *(("Extend", {f"new{n}_{k}.py": tangled(f"g{n}{k}", 1, chance.randrange(4))}) for k in range(3)),
            (f"Fix crash {n}", large),
        ]
    repo.import_commits(commits, days=18)
    repo.commit("Say more", {"README": "words"}, days=366)
    return repo


@pytest.fixture
def usual(_usual):
    yield _usual
    _usual.git("clean", "-fdq")


def test_it_covers_every_subject_on_a_plain_install_and_ends_with_advice(usual):
    done = on_a_plain_install("evaluate", usual.path)
    assert done.returncode == 0, done.stderr
    parts = done.stdout.split("\n\n")
    assert [part.split()[1] for part in parts[:3]] == ["changes,", "files,", "functions,"]
    assert all("the shipped model" in part and "lines of code" in part for part in parts[:3])
    assert "lines added" in parts[0] and "never saw" in done.stdout
    assert parts[-1].startswith("Recommendation\n  Nothing here shows that the hook ranks better")
    assert "Use the hook" not in done.stdout  # size alone tells this repository's fixed changes apart


def test_a_url_says_what_it_needs_on_a_plain_install(usual, tmp_path):
    done = on_a_plain_install("evaluate", usual.path.as_uri(), "--clones", tmp_path)
    assert (done.returncode, "a URL needs the train extra" in done.stderr) == (2, True)


def test_each_example_is_a_real_change_and_the_fix_that_followed(usual):
    out = evaluate(usual).out
    examples = re.findall(r'large(\d+)\.py\n +changed by (\w+) .*\n +fixed by +(\w+) ".*", (\d+) days', out)
    assert len(examples) == 3
    for n, change, fix, days in examples:
        subjects = usual.git("show", "-s", "--format=%s", change, fix).split("\n")
        assert (subjects, days) == ([f"{HOSTILE} {n}", f"Fix crash {n}"], "72")
    assert "\x1b" not in out and "##[" not in out


def test_pasted_thresholds_flag_one_commit_in_ten(usual):
    pasted = re.search(r"\[tool\.sdp\.thresholds\]\n(?:.+\n)+", evaluate(usual).out)[0]
    assert tomllib.loads(pasted)["tool"]["sdp"]["thresholds"].keys() == {"high", "elevated"}
    usual.write({".sdp.toml": pasted})
    lines = scan(usual.path, "--commits", f"HEAD~{COMMITS + 1}..HEAD~1", "--format", "json").out.splitlines()
    levels = [json.loads(line)["files"][0]["level"] for line in lines]
    assert (levels.count("high"), levels.count("elevated")) == (COMMITS // 10, COMMITS // 10)
    assert "skim" not in verdicts(usual)
    assert "would have spoken on 10% of commits" in evaluate(usual).out


def verdicts(repo):
    lines = scan(repo.path, "--commits", f"HEAD~{COMMITS + 1}..HEAD~1", "--format", "json").out.splitlines()
    return [json.loads(line)["verdict"]["review"] for line in lines]


def test_the_backtest_skims_as_many_commits_as_the_verdict_does(usual):
    usual.write({".sdp.toml": "careful = ['new1_*']\n[thresholds]\nskim = 0.07"})
    out = evaluate(usual).out
    skimmed, fixed, by_size = re.search(r"0\.07 \(now\) +(\d+) +\S+ +(\d+) .* added +(\d+)", out).groups()
    assert (int(skimmed), fixed) == (verdicts(usual).count("skim"), "0")
    assert 0 < int(skimmed) < COMMITS and abs(int(by_size) - int(skimmed)) < COMMITS / 5


def test_the_repositorys_settings_and_a_model_are_used(usual):
    everything = int(evaluate(usual).out.split()[0])
    usual.write({".sdp.toml": f"model = {json.dumps(str(MODELS))}\nexclude = ['new*_0.py']"})
    out = evaluate(usual).out
    assert int(out.split()[0]) == everything - COMMITS // 5 and "your model" in out
    usual.write({".sdp.toml": "fix-pattern = '^Defect'"})
    status, _, err = evaluate(usual)
    assert (status, "too few fixes" in err) == (2, True)
    status, _, err = evaluate(usual, "--model", "nowhere")
    assert (status, "no model in nowhere" in err, "Replaying" in err) == (2, True, False)


def test_it_knows_the_corpus(usual, monkeypatch):
    roots = {"root_commits": {"team/app": [usual.git("rev-list", "--max-parents=0", "HEAD")]}}
    monkeypatch.setattr(
        "sdp_training.mining.own_repository.shipped_model",
        lambda name: shipped_model(name)._replace(about=roots),
    )
    assert "(team/app) was in the training corpus" in evaluate(usual).out


@pytest.mark.parametrize("seed", range(20))
def test_no_threshold_comes_nearer_to_the_share(seed):
    chance = np.random.default_rng(seed)
    risks = chance.choice(chance.random(chance.integers(1, 60)) ** 6, 80)

    def miss(threshold):
        return abs((risks >= threshold).mean() - 0.1)

    assert miss(threshold_for(0.1, risks)) == min(map(miss, risks))
    assert threshold_for(0.2, risks) <= threshold_for(0.1, risks)
