"""Rewrites the tables of a page. The prose between them is left as it is."""

import re
from collections.abc import Mapping
from pathlib import Path

from sdp_hook.support.storage import write_atomically


def rewrite_page(page: Path, found: Mapping[str, str], *, add: bool = True) -> None:
    """Each table goes between `<!-- its name -->` and `<!-- end -->`, or, with `add`, at the end."""
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    for name, markdown in found.items():
        block = f"<!-- {name} -->\n{markdown}\n<!-- end -->"
        old = re.search(rf"<!-- {name} -->.*?<!-- end -->", text, re.DOTALL)
        text = text.replace(old[0], block) if old else f"{text}\n{block}\n" if add else text
    write_atomically(page, text.encode())
