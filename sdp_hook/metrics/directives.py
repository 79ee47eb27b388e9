"""Comments that change how a program is built or run.

A compiler, an interpreter, a bundler or a framework obeys these, so an edit to one is an edit to the program.
Comments that only steer a linter, a formatter or a type checker are not among them.
"""

import re
from collections.abc import Iterator, Sequence

_CONDITIONAL = r"^/[/*]+ *[#@](?:if|ifn?def|else|elif|endif)\b"  # for the preprocessors that builds plug in
_JAVASCRIPT = (
    r"^/// *<(?:reference|amd-)|[#@]__[A-Z_]+__|^/\* *(?:webpack|turbopack)[A-Z]\w+:|^//= *\w|^ ?\*= *require"
    r"|@(?:jsx\w*|vite-ignore|ngInject|flow|define|\w+-environment)\b|^/\* *GraphQL *\*/|" + _CONDITIONAL
)
# Java reads an escape for a line break or a star before it looks for the comment's end.
_JVM = (
    r"^//(?:> using |(?:DEPS|JAVA|SOURCES|REPOS|\w+_OPTIONS) |/usr/bin/env )|\\u+00(?:0[aAdD]|2[aA])|"
    + _CONDITIONAL
)
_DIRECTIVES = {
    "go": r"^//(?:go:\w|line |export |extern |sys(?:nb)?\s| ?\+\w)",
    "python": r"^#.*\bcoding[:=] *[-\w.]+ *(?:$|-\*-|;)|fileencoding=|^# *(?:cython|distutils): *\w+ *="
    r"|^# ?(?:pythran export|MAGIC|SBATCH|PBS) ",
    "ruby": r"(?i)^#(?:.*-\*-)? *(?:frozen.string.literal|(?:en)?coding|shareable.constant.value) *[:=] *\S+"
    r" *(?:$|-\*-|;)",
    # Annotations that Doctrine and Symfony read as the program runs.
    "php": r"(?<!\w)@(?:[A-Z][a-z]|[A-Z]\w*[\\(]|required\b)",
    "dart": r"^// *@dart *=",
    "solidity": r"@custom:",
    "swift": r"^// *swift-tools-version",
    **dict.fromkeys(("javascript", "typescript", "vue", "svelte"), _JAVASCRIPT),
    **dict.fromkeys(("java", "kotlin", "scala", "groovy"), _JVM),
}
Comment = tuple[int, str]  # its first line, and its text


def _cgo_preambles(comments: Sequence[Comment], lines: Sequence[str]) -> Iterator[Comment]:
    """The comments right above `import "C"` are C code."""
    below = 0
    for number, text in reversed(comments):
        last = number + text.count("\n")
        if last + 1 == below or (
            last < len(lines) and lines[last].split()[-2:] in (["import", '"C"'], ['"C"'])
        ):
            below = number
            yield number, text


def _script_metadata(comments: Sequence[Comment]) -> Iterator[Comment]:
    """The block in which a Python script lists its dependencies."""
    is_inside = False
    for number, text in comments:
        is_inside = text == "# /// script" or (is_inside and text != "# ///")
        if is_inside:
            yield number, text


def directive_lines(comments: Sequence[Comment], lines: Sequence[str], language: str) -> dict[int, str]:
    """The text of each line of such a comment, by line number."""
    obeyed = [(1, lines[0])] if lines and re.match(r"#!(?!\[)", lines[0]) else []
    if comments and language in _DIRECTIVES:
        search = re.compile(_DIRECTIVES[language]).search
        for number, text in comments:
            if found := search(text):
                start = text.rfind("\n", 0, found.start()) + 1  # any lines above it are prose
                obeyed.append((number + text.count("\n", 0, start), text[start:]))
    if language == "go" and '"C"' in "".join(lines):
        obeyed += _cgo_preambles(comments, lines)
    elif language == "python":
        obeyed += _script_metadata(comments)
    return {
        number: line.strip()
        for first, text in obeyed
        for number, line in enumerate(text.split("\n"), first)
        if line.strip()
    }
