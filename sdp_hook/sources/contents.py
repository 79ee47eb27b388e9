"""What a file's own text says: that it is generated, minified, or not what its name suggests."""

import re
from collections.abc import Iterator

from sdp_hook.skipped import TRANSLATION
from sdp_hook.sources.languages import extension_of, language_of

LFS_POINTER = "a Git LFS pointer, whose content git does not hold"
HEADER_CHARACTERS = 5_000
MINIFIED_LINE_LENGTH = 500
FEW_LINES = 20

# The header ends at the first line that is neither a comment nor a preamble. Below it, words such as ours are
# talk about other files.
_HEADER_PART = r"""(?sx)\s*(?:
    (?P<comment> /\*.*?(?:\*/|\Z) | <!--.*?(?:-->|\Z) | [ru]?(?P<quotes>"{3}|'{3}).*?(?:(?P=quotes)|\Z)
      | =begin.*?\n=end | (?:(?://|\#)[^\n]*\n?[ \t]*)+ )
    | <\?php | <script[^>]*> | ["']use\ \w+["'];?
    | (?:package|import|from|using|use|namespace|require|declare|@file|part)\b[^\n]*)"""
_MACHINE = r"(?:auto(?:matically)?|machine|mechanically|programmatically)[- ]?generated"
_GENERATED = rf"(?:{_MACHINE}|generated(?: automatically)?)"
_TOOLS = r"""django|cython|antlr|swig|javacc|jjtree|jflex|flex|re2c|ragel|jison|peg\.?js|peggy|coffeescript
    |protoc|protocol\ buffer|grpc|thrift|sourcery|swiftgen|jooq|mockgen|openapi|swagger|cbindgen|gperf"""
# Each of these is a whole clause, or opens one.
_CLAIMS = (
    r"@generated\b|auto-?generated ?/?>",
    rf"this (?:[\w+#-]+ ){{0,3}}(?:file|code|class|module|header|source) (?:is|was|has been) "
    rf"(?:{_MACHINE}|(?:code[- ])?generated(?! (?:to|when|if|for|in|once|on)\b))",
    rf"(?:this is an? )?{_MACHINE}(?: (?:source )?(?:file|code))?$|this is an? {_GENERATED} (?:\w+ )?file",
    # A tool's name does not start with an article, or look like a plain word.
    rf"(?:(?:code|file) )?(?:{_MACHINE}|(?<=code )generated) (?:(?:code|file) )?(?:by|from|with|using) "
    r"(?!an? |the )\S*(?:(?-i:[A-Z])|\w[-_./]\w|`| v\d)",
    rf"(?:the following |an? lexical )?(?:\w+ )?(?:was )?{_GENERATED} (?:from \S+ )?(?:by|using):? ?(?:the )?"
    rf"(?x:{_TOOLS})\b",
    r"a bison parser, made by|meta object code from|form (?:implementation )?generated from reading",
    r"generated from \S+\.\w+ by |resource object code$|\S+ code produced by gperf",
)
# These count only together.
_HINT = (
    r"(?:(?:it|this|these files|the contents of this file) (?:is|was|are) |"
    rf"(?:source )?(?:code|file) (?:is )?)?{_GENERATED}(?: (?:source )?(?:file|code|header)s?)?"
    r"(?:$| (?:by|from|with|using|via|on|at|during|do not)\b)"
)
_WARNING = (
    r"(?i)(?-i:DO NOT (?:EDIT|MODIFY))|will be (?:lost|overwritten)"
    r"|(?:do not|don't|never) (?:manually |hand[- ])?(?:edit|modify|change)(?: it)?"
    r"(?: (?:this|the) (?:file|code)| by hand| manually| directly| *(?:[^\w\s]|$|\n))"
)
_INVITATION = r"(?i)(?:feel free|(?<!not )safe) to (?:edit|modify|change)|originally generated"


def _comment_lines(text: str) -> Iterator[str]:
    part, position = re.compile(_HEADER_PART), 0
    while found := part.match(text, position):
        position = found.end()
        for line in [*(found["comment"] or "").split("\n"), ""]:
            yield " ".join(line.split()).strip(" /*#!<-=+|~_'\"")


def _is_generated(text: str) -> bool:
    opening = text[:HEADER_CHARACTERS]
    if not any(map(opening.casefold().__contains__, ("generated", "bison", "object code", "gperf"))):
        return False  # most files, which so never pay for the patterns above
    # A line that starts in lower case goes on with the sentence above it.
    header = re.sub(r"(?<=[a-z,])\n(?=[a-z])", " ", "\n".join(_comment_lines(opening)))
    clauses = [clause.strip(".!( ") for clause in re.split(r"\n|[.!:;,]\s+(?!made by)|\s-+\s", header)]
    clauses += header.split("\n")
    if re.search(_INVITATION, header):
        return False
    claims = "|".join((*_CLAIMS, _HINT) if re.search(_WARNING, header) else _CLAIMS)
    return any(re.match(claims, clause, re.IGNORECASE) for clause in clauses)


def _is_minified(text: str) -> bool:
    """Nearly all of it is in long lines. Ordinary code with some long lines of data is still source."""
    lines = text.split("\n")
    if sum(len(line) for line in lines if len(line) > MINIFIED_LINE_LENGTH) <= 0.8 * len(text):
        return False
    short = [line.strip() for line in lines if len(line) <= MINIFIED_LINE_LENGTH]
    return sum(not line.startswith(("/*", "*", "//")) for line in short if line) < FEW_LINES


def is_matlab(path: str, text: str) -> bool:
    """MATLAB shares `.m` with Objective-C, in which some line starts with an import, a class or a comment."""
    objective_c = (
        r"(?m)^[ \t]*+(?:#[ \t]*+(?:import|include) *[<\"]|@(?:import|interface|implementation)\b|//|/\*)"
    )
    return extension_of(path) == ".m" and bool(text.strip()) and not re.search(objective_c, text)


def is_lfs_pointer(content: bytes) -> bool:
    return content.startswith(b"version https://") and b"\noid sha256:" in content[:1024]


def reason_from_content(path: str, text: str) -> str | None:
    if text.lstrip().startswith(("<?xml", "<!DOCTYPE TS")) and language_of(path) == "typescript":
        return TRANSLATION  # Qt's share an extension with TypeScript
    if _is_generated(text):
        return "generated"
    return "minified" if language_of(path) in ("javascript", "typescript") and _is_minified(text) else None
