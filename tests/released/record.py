"""How a release's folder was filled: `python -m released.record BIN COMMIT`, from `tests/`.

BIN holds the programs of that commit, with the `train` extra. The folder must hold `settings.toml`. What
they wrote stands for what users have stored, so a failing test is never a reason to run this again.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd

from released import shop

HERE = Path(__file__).parent
RELEASES = ("aa778dc", "3a3bde8", "81b7fe0")
MODELS, MINED = HERE / RELEASES[0] / "model", HERE / RELEASES[0] / "mined"
# No shipped model reads these, but `fit` on a table of mined changes could store a model that does.
SPARE_FEATURES = """gained_tokens gained_exits gained_assignments gained_arithmetic gained_comparisons
    altered_conditions lost_tokens lost_branches lost_calls gained_in_old_functions gained_in_new_functions
    gained_outside_functions gained_in_imports gained_logic_share new_functions reworked_functions
    reworked_nloc""".split()
MODES = {
    "scan": [],
    "staged": ["--staged"],
    "branch": ["--base", "HEAD~25", "--head", "HEAD"],
    "commits": ["--commits", "HEAD~20..HEAD"],
}
RUNS = MODES | {f"{name}-no-history": [*options, "--no-history"] for name, options in MODES.items()}


def outcome(status, reports):
    """All that must not move: the exit status, and a line for each file of each report."""
    lines = []
    for report in map(json.loads, reports.splitlines()):
        lines.append(f"commit {report['commit']}, history {report['history']}")
        lines += sorted(f"{item['path']} skipped" for item in report["skipped"])
        for file in sorted(report["files"], key=lambda file: file["path"]):
            functions = sum(function["risk"] for function in file["functions"])
            lines.append(f"{file['path']} {file['level']} {file['risk']:.7f}, functions {functions:.5f}")
    return [f"exit {status}", *lines]


def install(release, folder, name=".sdp.toml", heading=""):
    """Puts a release's settings in a repository, with the files that they name."""
    shutil.copytree(release / "model", folder / "sdp-model")
    (folder / name).write_text(heading + (release / "settings.toml").read_text())
    for export in release.glob("tickets.txt"):
        shutil.copy(export, folder)


def main(programs, release, scratch):
    models, mined = release / "model", release / "mined"
    repo = shop.build(scratch / "shop")

    def run(program, *arguments):
        return repo.run(programs / program, *arguments, "--jobs", "1", env={"PYTHONPATH": ""})

    def scanned(*arguments):
        return outcome(*run("sdp-scan", "--format", "json", *arguments)[:2])

    def train(*arguments):
        status, out, err = run("sdp-train", *arguments)
        assert status == 0, out + err

    train("fit", ".", "--output", models)
    train("mine", ".", "--output", mined)
    table = scratch / "changes.csv"
    pd.read_csv(mined / "shop" / "change.csv.xz")[[*SPARE_FEATURES, "fixed"]].to_csv(table, index=False)
    train("fit", table, "--label", "fixed", "--output", release / "table-model")

    results = {name: scanned("--model", models, *options) for name, options in RUNS.items()}
    results["table"] = scanned("--model", release / "table-model", *MODES["commits"])
    install(release, repo.path)
    results |= {f"{name}-settings": scanned(*MODES[name]) for name in ("scan", "staged")}
    (release / "risks.json").write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).absolute(), HERE / sys.argv[2], Path(scratch))
