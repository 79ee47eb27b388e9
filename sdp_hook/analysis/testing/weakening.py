"""Whether an edit may weaken a test file, by its text alone. This is quick, and errs towards yes."""

import re
from collections import Counter

from sdp_hook.history.steps import code_of

# How the usual frameworks switch a test off, or switch off all the others.
SKIP_WORDS = r"(?i)skip|xfail|disable|ignore|pending|todo|incomplete|\bx(?:it|test|describe)\b|\.only\b"
_IMPORT = r"(?:import|from|use|using|require|#include)\b"


def _checks(path: str, text: str) -> Counter[bytes]:
    """Its lines of code, without the imports and closing commas that a new case alters."""
    lines = [line.encode() for line in text.split("\n") if not re.match(_IMPORT, line.lstrip())]
    return Counter(line.rstrip(b",") for _, line in code_of(path)(lines, 0))


def may_weaken(path: str, before: str, after: str) -> bool:
    if not before:
        return False
    old, new = _checks(path, before), _checks(path, after)
    return bool(old - new) or any(re.search(SKIP_WORDS.encode() + rb"|/\*", line) for line in new - old)
