"""The recipes that the docs show. As a script, it writes the workflows among them into a folder."""

import re
import sys
from pathlib import Path

import yaml

PAGES = [Path(__file__).parents[3] / "docs" / name for name in ("ci.md", "probe.md")]


def all_text():
    return "".join(page.read_text(encoding="utf-8") for page in PAGES)


def blocks():
    return re.findall(r"(?ms)^```yaml\n(.*?)^```", all_text())


def recipe(word):
    """The first that holds the word. YAML 1.1 would read the key `on` as true."""
    return yaml.safe_load(next(block for block in blocks() if word in block).replace("\non:", '\n"on":'))


if __name__ == "__main__":
    for number, block in enumerate(blocks()):
        if re.search(r"(?m)^jobs:", block):
            Path(sys.argv[1], f"{number}.yml").write_text(block, encoding="utf-8")
