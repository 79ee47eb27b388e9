"""Whether an edit may weaken a test file, by its text alone. This is quick, and errs towards yes."""

import re
from collections import Counter

from sdp_hook.analysis.contents import statements
from sdp_hook.analysis.testing.skips import SKIP_WORDS

_IMPORT = r"(?:import|from|use|using|require|#include)\b"


def _checks(path: str, text: str) -> Counter[str]:
    """Its lines of code, without the imports and closing commas that a new case alters."""
    lines = text.split("\n")
    found = statements(path, text).items()
    return Counter(line.rstrip(",") for at, line in found if not re.match(_IMPORT, lines[at].lstrip()))


def may_weaken(path: str, before: str, after: str) -> bool:
    if not before:
        return False
    old, new = _checks(path, before), _checks(path, after)
    is_commented_out = after.count("/*") > before.count("/*") + after.count("/**") - before.count("/**")
    return bool(old - new) or is_commented_out or any(re.search(SKIP_WORDS, line) for line in new - old)
