"""Vue and Svelte components: their script blocks, at their true line numbers."""

import re
from typing import NamedTuple

from sdp_hook.errors import Unreadable
from sdp_hook.metrics import tree_reader
from sdp_hook.metrics.reading import ParsedFile

_COMMENT = r"""(?<!["'`])<!--(?s:.*?)(?:-->|\Z)"""  # a quoted `<!--` opens none
# An attribute may hold a `>`, as in `generic="T extends Array<U>"`.
_BLOCK = re.compile(
    rf"""{_COMMENT}
    |(?:^\ufeff?|(?<=>))[ \t]*+<script(?=[\s>])(?P<attributes>(?:[^<>"']++|"[^"]*+"|'[^']*+')*+)
    (?:(?<=/)>|>(?P<code>.*?)(?:</script\s*>|\Z))""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_KIND = re.compile(r"""(?<![\w:-])(lang|type)\s*=\s*["']?(?:\w+/)?([\w+-]+)""")
DIALECTS = {
    **dict.fromkeys(("js", "jsx", "javascript", "module", "babel"), "javascript"),
    **dict.fromkeys(("ts", "typescript"), "typescript"),
    "tsx": "tsx",
}


class Component(NamedTuple):
    """Both parts keep the file's line numbers."""

    script: str
    markup: str
    dialect: str
    script_lines: set[int]


def _line_breaks(text: str) -> str:
    return "\n" * text.count("\n") or " "


def split(text: str) -> Component:
    script, markup, dialects = [], [], {"javascript"}
    position, line, script_lines = 0, 1, set[int]()
    for block in _BLOCK.finditer(text):
        if not (code := block["code"]):
            continue
        kinds = dict(_KIND.findall(block["attributes"].lower()))
        kind = kinds.get("lang") or kinds.get("type", "js")
        if kind not in DIALECTS:
            if "lang" in kinds:
                raise Unreadable("its script is not in a language that sdp-scan reads")
            continue  # a `type` that we do not know is data, such as JSON
        dialects.add(DIALECTS[kind])
        before, position = text[position : block.start("code")], block.end("code")
        script += [_line_breaks(before), code]
        markup += [before, _line_breaks(code)]
        line += before.count("\n")
        lines = code.split("\n")
        # The tags' own lines count only if code shares them.
        script_lines.update(range(line + (not lines[0].strip()), line + len(lines) - (not lines[-1].strip())))
        line += len(lines) - 1
    dialect = next(d for d in ("tsx", "typescript", "javascript") if d in dialects)
    bare_markup = re.sub(_COMMENT, lambda found: _line_breaks(found[0]), "".join([*markup, text[position:]]))
    return Component("".join(script), bare_markup, dialect, script_lines)


def read(text: str) -> ParsedFile:
    component = split(text)
    parsed = tree_reader.read(component.script, component.dialect)
    parsed.uncounted_lines = set(range(1, text.count("\n") + 2)) - component.script_lines
    for number, line in enumerate(component.markup.split("\n"), 1):
        if tokens := re.findall(r"\w+|\S", line):
            parsed.markup[number] = tokens
    return parsed
