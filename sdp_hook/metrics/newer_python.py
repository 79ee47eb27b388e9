"""Rewrites syntax that is newer than Python 3.11, so that a file measures the same on every interpreter.

Only the parser sees the result. It keeps every line in its place, and every branch.
"""

import re

_BRACKETED = r"\[(?:[^][]|\[(?:[^][]|\[[^][]*+\])*+\])*+\]"
_STRING = r""""[^"\n]*+"|'[^'\n]*+'"""
_FIELD = r"\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
_F_STRING = rf"""(?i)\b(?:r?f|fr)(["'])(?:\{{\{{|\\.|{_FIELD}|(?!\1)[^{{\\\n])*+\1"""


def _without_inner_strings(f_string: re.Match[str]) -> str:
    """Since 3.12 these may reuse the outer quote, or hold a backslash."""
    return re.sub(rf"\{{\{{|{_FIELD}", lambda field: re.sub(_STRING, "_", field[0]), f_string[0])


def in_older_syntax(text: str) -> str:
    type_parameters = rf"\b((?:def|class|type) +\w+) *({_BRACKETED})"
    text = re.sub(type_parameters, lambda found: found[1] + " \\\n" * found[2].count("\n"), text)
    text = re.sub(r"(?m)^([ \t]*+)(?:type +(?=\w+[ \\\n]*=)|lazy +(?=import |from ))", r"\1", text)
    text = re.sub(r"(?m)^([ \t]*+except\*? )([\w.]+(?:, *[\w.]+)+):", r"\1(\2):", text)
    text = re.sub(r"""(?i)\b(r?)t(?=r?["'])""", r"\1f", text)  # a template string
    return re.sub(_F_STRING, _without_inner_strings, text)
