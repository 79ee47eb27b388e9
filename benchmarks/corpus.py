"""Scans each clone, and checks that no source file is silently missing from the report.

    python benchmarks/corpus.py CLONE...

Each is checked out in a scratch folder. The clones are not changed.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from timing import SDP_SCAN, git

from sdp_hook.sources.languages import language_of


def scanned(clone: str, scratch: Path) -> tuple[dict, set[str]]:
    git(Path(), "clone", "--shared", "--no-checkout", clone, str(scratch))
    git(scratch, "read-tree", "HEAD")
    # A mirror may lack its largest files, and git checks out the others all the same.
    subprocess.run(["git", "checkout-index", "--all"], cwd=scratch, capture_output=True)
    done = subprocess.run([*SDP_SCAN, "--format", "json"], cwd=scratch, capture_output=True, timeout=600)
    if done.returncode:
        raise SystemExit(f"{clone}: {done.stderr.decode()}")
    return json.loads(done.stdout), set(filter(language_of, git(scratch, "ls-files", "-z").split("\0")))


def main() -> None:
    total: Counter[str] = Counter()
    for clone in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as name:
            start = time.perf_counter()
            report, sources = scanned(clone, Path(name))
        missing = sources - {item["path"] for item in (*report["files"], *report["skipped"])}
        total.update(item["reason"].partition(" (")[0] for item in report["skipped"])
        total.update(judged=len(report["files"]), missing=len(missing), repositories=1)
        print(
            f"{clone}: {len(report['files']):,} files, {time.perf_counter() - start:.0f} s",
            *missing,
            flush=True,
        )
    print(*(f"{count:,} {name}" for name, count in total.most_common()), sep="\n")


if __name__ == "__main__":
    main()
