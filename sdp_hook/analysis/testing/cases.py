"""The test cases in a file, found in the lines of code that its reader gives."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sdp_hook.analysis.contents import word_set
from sdp_hook.analysis.testing.skips import marks_in
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Function, Measurement

# The patterns here are matched against tokens with a space between them.
_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)"""
_CASE_WORD = (
    r"(?:(?:Deno|QUnit) \. )?"
    r"(?:[xf]?it|x?test|x?specify|scenario|ignore|testWidgets|subtest|[FPX]?(?:It|Specify))"
)
_NOT_CASES = r"describe|before\w*|after\w*|step|use|extend"
_TITLED = (
    # `it("adds")`, `test.each([1, 2])("adds")`, `it "adds" do`
    rf"{_CASE_WORD}(?: \. (?!(?:{_NOT_CASES})\b)\w+)*"
    rf"(?:(?<=each) .*? \(| \( .*? \) \(|(?: \()?)?? ({_STRING})",
    rf"[A-Z_]*(?:TEST|SCENARIO)[A-Z_]* \( (?:\w+ , )?({_STRING})",
    rf"(?:def|void) ({_STRING}) \(",  # Spock
    # ScalaTest, specs2 and Kotest
    rf"(?:\S+ (?:should|must|can) )?({_STRING}) (?:in|ignore|>>|\{{)",
)
_UNTITLED = r"[xf]?(?:it|specify) (?:do\b|\{)"
_MACRO = r"(?:[A-Z_]*TEST[A-Z_]*|\w*test\w* !) \( (\w+)(?: , (\w+) \))?"
_ANNOTATION = ("@", "# [", "#[", "[")
_MARKS_A_CASE = (
    r"(?:@|\[|^\[.*,) ?(?:\w+ (?:\.|::) )*"
    r"(?!Before|After)(?:\w*(?:Test|Fact|Theory)|TestCase\w*|TestMethod|TestFactory|(?:rs|\w+_)?test|test_case)\b"
)
# In these languages an annotation makes a function a test. Elsewhere its name does.
_NAMED_AS_A_CASE = {
    "go": r"(?!TestMain$)(?:Test|Example|Fuzz)(?![a-z])",
    "c": r"test_|\w+_test$",
    **dict.fromkeys(("rust", "csharp", "kotlin", "javascript", "typescript"), r"(?!)"),
}
_ASSIGNMENT = r"(?:(?:export|const|let|var|val|static|private) )*(\w+)(?: : [^=]+)? = "
# The cases under one of these run under another name, or from another file.
_SHARES_ITS_CASES = r"""(?x) \babstract\ (?:\w+\ )*class\b | ^(?:\w+\ )?(?:trait|interface)\s
    | \bshared_(?:examples|context) | ^export\ | ^module\ \.\ exports\ """
_PYTHON_MIXIN = r"class (?:(?!Test)\w+ (?:\( (?:object |\w*Mixin )?\) )?:|.*\bABC(?:Meta)?\b)"
_INCLUDES_SHARED_CASES = r"it_behaves_like|it_should_behave_like|include_examples"


class Case(NamedTuple):
    name: str
    scope: Sequence[str]
    head: CodeLine
    lines: Sequence[CodeLine]
    is_shared: bool  # it runs under another name, or from another file
    is_skipped: bool = False

    @property
    def body(self) -> str:
        return "".join(line.text for line in self.lines).replace(self.name, "", 1)


def _spaced(line: CodeLine) -> str:
    return line.text.replace(TOKEN_SEPARATOR, " ")


def _without_strings(line: CodeLine) -> str:
    return re.sub(_STRING, '""', _spaced(line))


def _closes(line: CodeLine) -> bool:
    return line.text[0] in ")]}" or line.text in ("{", "end")


def _block_end(code: Sequence[CodeLine], head: int) -> int:
    end, indent = head + 1, code[head].indent
    while end < len(code) and (
        code[end].indent > indent or (code[end].indent == indent and _closes(code[end]))
    ):
        end += 1
    return end


def _annotated_from(code: Sequence[CodeLine], head: int) -> int:
    """Where the annotations above a line start. One of them may run over many lines."""
    start = head
    for at in range(head - 1, -1, -1):
        if code[at].indent <= code[head].indent and not _closes(code[at]):
            if not _spaced(code[at]).startswith(_ANNOTATION):
                break
            start = at
    return start


def _heading(code: Sequence[CodeLine], head: int) -> list[str]:
    lines = code[_annotated_from(code, head) : head + 1]
    return [_without_strings(line) for line in lines if line.indent == code[head].indent]


def _is_case(function: Function, heading: Sequence[str], above: str, language: str) -> bool:
    if language == "python":
        return function.name.startswith("test") and not any(" fixture" in line for line in heading[:-1])
    if any(line.startswith(_ANNOTATION) and re.search(_MARKS_A_CASE, line) for line in heading):
        return True
    if language == "php" and re.search(r"@test\b[^{}]*$", above):  # PHPUnit reads the comment above
        return True
    is_helper = language == "java" and function.metrics.parameters > 0
    return not is_helper and re.match(_NAMED_AS_A_CASE.get(language, "test"), function.name) is not None


def _block_name(code: Sequence[CodeLine], head: int, language: str) -> str | None:
    """The title or name of the case that a call or a macro opens on this line."""
    first = _spaced(code[head])
    if re.match(rf"{_CASE_WORD}\b", first):
        # A formatter may have put the title on a later line, after a table of any length.
        lines = code[head : _block_end(code, head)]
        outer = [line for line in lines if line.indent == lines[0].indent]
        first = " ".join(map(_spaced, outer if " each " in first else lines[:2]))
    for pattern in _TITLED if language in ("scala", "kotlin") else _TITLED[:3]:
        if found := re.match(pattern, first):
            return re.sub(r"""\\(['"`\\])""", r"\1", found[1][1:-1])
    if re.match(_UNTITLED, first):
        return ""
    found = re.match(_MACRO, first) if not code[head].nesting and code[head].indent <= 4 else None
    return ".".join(filter(None, found.groups())) if found and language in ("c", "cpp", "rust") else None


def _is_shared(around: Sequence[CodeLine], language: str) -> bool:
    heads = list(map(_without_strings, around))
    if language == "python":
        return bool(heads and re.match(_PYTHON_MIXIN, heads[-1]))
    return any(re.search(_SHARES_ITS_CASES, head) for head in heads)


def found_in(measurement: Measurement, text: str) -> Iterator[Case]:
    code, language, raw = measurement.code, measurement.language, text.split("\n")
    functions = {
        function.start: function for function in reversed(measurement.functions) if not function.nameless
    }
    around: list[CodeLine] = []
    head = 0
    while head < len(code):
        line, function = code[head], functions.get(code[head].number)
        while around and around[-1].indent >= line.indent and line.text != "{":
            around.pop()
        name, scope, end = None, list[str](), head + 1
        if language != "python" and (name := _block_name(code, head, language)) is not None:
            end = _block_end(code, head)
        elif function:
            above = "\n".join(raw[max(line.number - 12, 0) : line.number - 1])
            if _is_case(function, _heading(code, head), above, language):
                name, scope = function.name.strip("`"), re.split(r"\.|::", function.qualified_name)[:-1]
            if name or language == "python":  # pytest collects no function inside another
                end = max(bisect_left(code, (function.end + 1,)), end)
        if name is not None:
            lines = code[_annotated_from(code, head) : end]
            yield Case(name, scope, line, lines, _is_shared(around, language))
        elif line.text != "{":
            around.append(line)
        head = end


def tables_in(code: Sequence[CodeLine]) -> dict[str, Sequence[CodeLine]]:
    """By name, the values of several lines that are assigned outside any function."""
    heads = (at for at, line in enumerate(code) if line.function < 0 and line.text[-1] in "([{")
    named = ((re.match(_ASSIGNMENT, _spaced(code[at])), at) for at in heads)
    return {found[1]: code[at : _block_end(code, at)] for found, at in named if found}


def runs_shared_cases(code: Sequence[CodeLine], found: Sequence[Case]) -> bool:
    """Whether the file itself puts shared cases to use: it includes some, or inherits from their class."""
    owners = {each.scope[-1] for each in found if each.scope}
    for line in map(_without_strings, code):
        heir = re.search(r"\bclass (\w+) (.*)", line)
        inherits = heir and not owners.isdisjoint(word_set(heir[2])) and "abstract" not in line
        if (inherits and not re.match(_PYTHON_MIXIN, line)) or re.match(_INCLUDES_SHARED_CASES, line):
            return True
    return False


def cases_in(measurement: Measurement, text: str) -> list[Case]:
    off = marks_in(measurement.code).off
    return [case._replace(is_skipped=case.head.number in off) for case in found_in(measurement, text)]


def words_in(lines: Iterable[CodeLine]) -> set[str]:
    return word_set(" ".join(line.text for line in lines))
