"""What two versions of a file must share, beside their tokens or their parse tree, to run alike.

Each function gives a value to compare. Where a reader may have misread the text, it is compared as written.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sdp_hook.metrics.lexer import lex
from sdp_hook.metrics.values import TOKEN_SEPARATOR, Measurement

# lizard splits these into tokens, and does not know all of their kinds of string.
ROUGHLY_READ = frozenset({"dart", "groovy", "lua", "objectivec", "solidity", "zig"})
_LONG_STRINGS = {
    "dart": ("'''|\"\"\"", "'''|\"\"\""),
    "groovy": (r"""'''|\"\"\"|\$/|[~=(] ?/(?![/*])""", r"""'''|\"\"\"|(?<![/*])/(?![/*])"""),
    "lua": (r"(?<!--)\[=*\[|\\z", r"""\]=*\]|["']"""),
    "objectivec": (r'R"', '"'),
}
_READS_DOCSTRINGS = r"__doc__|getdoc|\b(?:import|from) ply\b"
# Signs that mean something else once a space parts them, though our tokens stay the same.
_C_JOINTS = r"""<<|[*/%]=|\#\#|\b(?:u8|[uUL])["']|"_\w"""
_SWIFT_SIGNS = r"[-+*/%<>=!&|^~?.]"
_JOINTS = {
    **dict.fromkeys(("c", "cpp", "objectivec"), _C_JOINTS),
    # An operator with a space on one side only is a prefix or a suffix.
    "swift": rf"(?<![^\s(\[{{,;:]){_SWIFT_SIGNS}++(?=\S)|(?<=[\w)\]]){_SWIFT_SIGNS}++(?![^\s)\]}},;:])",
}


def _running_documentation(text: str, language: str) -> list[str]:
    """Examples that test runners run, and all docstrings of a file that reads its own."""
    if language == "python":
        if re.search(_READS_DOCSTRINGS, text):
            return re.findall(
                r"""(?s)\"\"\".*?\"\"\"|'''.*?'''|\n[ \t]*+r?["'][^\n]*["'](?=\n)""", f"\n{text}"
            )
        return re.findall(r"""(?m)>>>.*(?:\n(?![ \t]*+(?:$|\"\"\"|''')).*)*""", text)
    if language != "rust":
        return []
    documentation = re.findall(r"(?m)^[ \t]*+//[/!](.*)", text) + re.findall(
        r"(?s)/\*[*!](.*?)(?:\*/|\Z)", text
    )
    # A block is fenced, or indented after an empty line.
    block = r"(?s:(```|~~~).*?(?:\1|\Z))|(?<=\n\n)(?: {5}.*\n+)+"
    return [found[0] for found in re.finditer(block, "\n".join([*documentation, ""]))]


def _long_strings(text: str, language: str) -> str:
    """From the first sign that may open a string of several lines, to the last that may close one."""
    if language not in _LONG_STRINGS:
        return ""
    opener, closer = _LONG_STRINGS[language]
    first = re.search(opener, text)
    return (
        text[first.start() : max((last.end() for last in re.finditer(closer, text)), default=0)]
        if first
        else ""
    )


def _doubtful_lines(version: Measurement, lines: Sequence[str]) -> Iterator[str]:
    """Lines that may hold a string or a directive, and those taken for comments that do not look it."""
    code = {line.number for line in version.code}
    comment_signs = ("--",) if version.language == "lua" else ("//", "/*", "* ", "*/")
    doubtful_signs = set("'\"\\#/" if version.language == "groovy" else "'\"\\#")
    for number, (above, line) in enumerate(pairwise(["", *lines]), 1):
        written = line.lstrip()
        if above.endswith("\\"):
            yield written
        elif number in code:
            if not doubtful_signs.isdisjoint(written.partition(comment_signs[0])[0]):
                yield written
        elif written not in ("", "*") and not written.startswith(comment_signs):
            yield written


def _joints(version: Measurement, lines: Sequence[str]) -> list[str]:
    if version.language not in _JOINTS:
        return []
    code = "\n".join(lines[line.number - 1] for line in version.code)
    return re.findall(_JOINTS[version.language], re.sub(r"//.*|/\*.*?(?:\*/|(?=\n)|\Z)", " ", code))


def beyond_tokens(version: Measurement, text: str) -> object:
    """What may run, though it is in no token."""
    language, lines = version.language, text.split("\n")
    return (
        _running_documentation(text, language),
        _long_strings(text, language),
        _joints(version, lines),
        list(_doubtful_lines(version, lines)) if language in ROUGHLY_READ else [],
    )


def _c_lines(text: str) -> list[str]:
    """Each line's tokens, and a line break where a directive starts or ends."""
    parsed, joined = lex(text, "c")
    lines, in_directive, previous = [], False, 0
    for number, words in parsed.tokens.items():
        if not joined.issuperset(range(previous + 1, number + 1)) or not in_directive:
            if in_directive or words[0] == "#":
                lines.append("\n")
            in_directive = words[0] == "#"
        lines.append(TOKEN_SEPARATOR.join(words))
        previous = number
    return lines


def token_text(version: Measurement, text: str) -> str:
    """The tokens in a row. In C a list's last comma goes, and a string that is cut in two is made whole."""
    is_c = version.language in ("c", "cpp")
    lines = _c_lines(text) if is_c else [line.text for line in version.code]
    pieces, is_cut = [], False
    for line, below in pairwise([*lines, ""]):
        kept = line[1:] if is_cut else line
        # After an escape by number, the digits that follow would become part of it.
        is_cut = is_c and line[-1] == below[:1] == '"' and not re.search(r'\\[x\d]\w*"$|R"', line)
        if is_cut:
            pieces.append(kept[:-1])
        else:
            pieces += [kept.removesuffix("\t,") if is_c and below[:1] == "}" else kept, TOKEN_SEPARATOR]
    macros = (
        re.findall(r"\bdefine[ \t]+\w+\(", text) if is_c else []
    )  # after a space, `(` opens no parameters
    return "".join([*pieces, *(macro.split()[1] for macro in macros)])
