"""Vue and Svelte components: their script blocks, at their true line numbers."""

import re

from sdp_hook.errors import Unreadable
from sdp_hook.metrics import tree_reader
from sdp_hook.metrics.reading import Reading

# An attribute may hold a `>`, as in `generic="T extends Array<U>"`, and a quoted `<!--` opens no comment.
_BLOCK = re.compile(
    r"""(?<!["'`])<!--.*?(?:-->|\Z)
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


def read(text: str) -> Reading:
    pieces, position, dialects = [], 0, {"javascript"}
    for block in _BLOCK.finditer(text):
        if not block["code"]:
            continue
        kinds = dict(_KIND.findall(block["attributes"].lower()))
        kind = kinds.get("lang") or kinds.get("type", "js")
        if kind in DIALECTS:
            dialects.add(DIALECTS[kind])
            pieces += ["\n" * text.count("\n", position, block.start("code")) or " ", block["code"]]
            position = block.end("code")
        elif "lang" in kinds:  # a `type` that we do not know is data, such as JSON
            raise Unreadable("its script is not in a language that sdp-scan reads")
    script = "".join(pieces)
    reading = tree_reader.read(script, next(d for d in ("tsx", "typescript", "javascript") if d in dialects))
    line, counted = 1, set[int]()
    for gap, code in zip(pieces[::2], pieces[1::2], strict=True):
        line += gap.count("\n")
        lines = code.split("\n")
        # The tags' own lines count only if code shares them.
        counted.update(range(line + (not lines[0].strip()), line + len(lines) - (not lines[-1].strip())))
        line += len(lines) - 1
    reading.uncounted_lines = set(range(1, text.count("\n") + 2)) - counted
    return reading
