"""How this folder was filled: `python -m released.record BIN`, from `tests/`.

BIN holds the programs of commit aa778dc, with the `train` extra. What they wrote stands for what users have
stored, so a failing test is never a reason to run this again.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from released import shop

HERE = Path(__file__).parent
MODELS, MINED, SETTINGS, RESULTS = (HERE / name for name in ("model", "mined", "settings.toml", "risks.json"))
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
            functions = sum(function["score"] for function in file["functions"])
            lines.append(f"{file['path']} {file['level']} {file['risk']:.7f}, functions {functions:.5f}")
    return [f"exit {status}", *lines]


def main(programs, scratch):
    repo = shop.build(scratch / "shop")

    def run(program, *arguments):
        return repo.run(programs / program, *arguments, "--jobs", "1", env={"PYTHONPATH": ""})

    def scanned(*arguments):
        return outcome(*run("sdp-scan", "--format", "json", *arguments)[:2])

    for command, output in (("fit", MODELS), ("mine", MINED)):
        status, out, err = run("sdp-train", command, ".", "--output", output)
        print(out, err)
        assert status == 0
    where = "from sdp_hook.model import PRETRAINED; print(PRETRAINED)"
    shipped = subprocess.check_output([programs / "python", "-I", "-c", where], text=True)
    shutil.copytree(Path(shipped.strip(), "function"), MODELS / "function")

    results = {name: scanned("--model", MODELS, *options) for name, options in RUNS.items()}
    shutil.copytree(MODELS, repo.path / "sdp-model")
    shutil.copy(SETTINGS, repo.path / ".sdp.toml")
    results |= {f"{name}-settings": scanned(*MODES[name]) for name in ("scan", "staged")}
    RESULTS.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).absolute(), Path(scratch))
