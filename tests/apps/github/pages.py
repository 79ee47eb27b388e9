"""The workflow that a page of the docs shows. As a script, it prints it."""

import re
import sys
from pathlib import Path


def workflow_in(page):
    blocks = re.findall(r"(?ms)^```yaml\n(.*?)^```", page.read_text(encoding="utf-8"))
    workflows = [block for block in blocks if re.search(r"(?m)^jobs:", block)]
    if len(workflows) != 1:
        raise ValueError(f"{page} shows {len(workflows)} workflows, not one")
    return workflows[0]


if __name__ == "__main__":
    print(workflow_in(Path(sys.argv[1])), end="")
