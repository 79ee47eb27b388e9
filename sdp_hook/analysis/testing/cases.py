"""The test cases in a file, found in the lines of code that its reader gives."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sdp_hook.analysis.contents import word_set
from sdp_hook.analysis.testing.names import words_of
from sdp_hook.analysis.testing.skips import SKIPPED_BY_HEAD, SKIPS
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine, Function, Measurement

# The patterns here are matched against tokens with a space between them.
_STRING = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)"""
_CASE_WORD = r"(?:(?:Deno|QUnit) \. )?(?:[xf]?it|x?test|x?specify|scenario|ignore|testWidgets|subtest)"
_NOT_CASES = r"describe|before\w*|after\w*|step|use|extend"
_TITLED = (
    # `it("adds")`, `test.each([1, 2])("adds")`, `it "adds" do`
    rf"{_CASE_WORD}(?: \. (?!(?:{_NOT_CASES})\b)\w+)*"
    rf"(?:(?<=each) .*? \(| \( .*? \) \(|(?: \()?)?? ({_STRING})",
    rf"[A-Z_]*(?:TEST|SCENARIO)[A-Z_]* \( (?:\w+ , )?({_STRING})",
    # ScalaTest, specs2 and Kotest
    rf"(?:\S+ (?:should|must|can) )?({_STRING}) (?:in|ignore|>>|\{{)",
)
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
# A case lives on in another that holds this much of what set it apart.
LIKENESS = 0.7
# The same name counts for this much of that, and half of its words for a quarter as much.
SAME_NAME = 0.5


class Case(NamedTuple):
    name: str  # of the function, or the title of the block
    scope: tuple[str, ...]  # the types around a function
    lines: Sequence[CodeLine]  # from its first annotation on
    head: CodeLine
    is_skipped: bool
    tables: Sequence[Sequence[CodeLine]] = ()  # the lists of inputs that it reads from elsewhere in the file

    @property
    def code(self) -> list[CodeLine]:
        return [line for block in (self.lines, *self.tables) for line in block]

    @property
    def spans(self) -> list[range]:
        """The indexes of its lines in the file, and of each table's."""
        blocks = (self.lines, *self.tables)
        return [
            range(first.number - 1, last.number + last.text.count("\n"))
            for first, last in ((b[0], b[-1]) for b in blocks)
        ]

    @property
    def body(self) -> str:
        """The same under any name and layout."""
        tokens = TOKEN_SEPARATOR.join(line.text for line in self.code).replace(self.name, "", 1)
        return re.sub(r"""[\s,;'"]""", "", tokens)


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
    for pattern in _TITLED if language in ("scala", "kotlin") else _TITLED[:2]:
        if found := re.match(pattern, first):
            return re.sub(r"""\\(['"`\\])""", r"\1", found[1][1:-1])
    found = re.match(_MACRO, first) if not code[head].nesting and code[head].indent <= 4 else None
    return ".".join(filter(None, found.groups())) if found and language in ("c", "cpp", "rust") else None


def _is_skipped(code: Sequence[CodeLine], heads: Sequence[int], body: Sequence[CodeLine]) -> bool:
    """Only a skip that always holds counts: under a condition, the case still runs somewhere."""
    return any(re.search(SKIPPED_BY_HEAD, line) for head in heads for line in _heading(code, head)) or any(
        line.indent == body[0].indent and re.match(SKIPS, _without_strings(line)) for line in body
    )


def _cases(measurement: Measurement, text: str) -> Iterator[Case]:
    code, language, raw = measurement.code, measurement.language, text.split("\n")
    functions = {
        function.start: function for function in reversed(measurement.functions) if not function.nameless
    }
    marks = [at for at, line in enumerate(code) if line.text.startswith("pytestmark")]
    around: list[int] = []
    head = 0
    while head < len(code):
        line, function = code[head], functions.get(code[head].number)
        while around and code[around[-1]].indent >= line.indent and line.text != "{":
            around.pop()
        name, scope, end = None, list[str](), head + 1
        if language != "python" and (name := _block_name(code, head, language)):
            end = _block_end(code, head)
        elif function:
            above = "\n".join(raw[max(line.number - 12, 0) : line.number - 1])
            if _is_case(function, _heading(code, head), above, language):
                name, scope = function.name.strip("`"), re.split(r"\.|::", function.qualified_name)[:-1]
            if name or language == "python":  # pytest collects no function inside another
                end = max(bisect_left(code, (function.end + 1,)), end)
        if name:
            is_skipped = _is_skipped(
                code, [*marks, *around, head], code[head + 1 + _is_brace(code, head + 1) : end]
            )
            yield Case(name, tuple(scope), code[_annotated_from(code, head) : end], line, is_skipped)
        elif line.text != "{":
            around.append(head)
        head = end


def _is_brace(code: Sequence[CodeLine], at: int) -> bool:
    return at < len(code) and code[at].text == "{"


def _tables(code: Sequence[CodeLine]) -> dict[str, Sequence[CodeLine]]:
    """By name, the values of several lines that are assigned outside any function."""
    heads = (at for at, line in enumerate(code) if line.function < 0 and line.text[-1] in "([{")
    named = ((re.match(_ASSIGNMENT, _spaced(code[at])), at) for at in heads)
    return {found[1]: code[at : _block_end(code, at)] for found, at in named if found}


def cases_in(measurement: Measurement, text: str) -> list[Case]:
    cases = list(_cases(measurement, text))
    inside = {line.number for case in cases for line in case.lines}
    tables = {
        name: lines for name, lines in _tables(measurement.code).items() if lines[0].number not in inside
    }
    if not tables:
        return cases
    return [
        case._replace(tables=[tables[name] for name in sorted(words_in(case.lines) & tables.keys())])
        for case in cases
    ]


def words_in(lines: Sequence[CodeLine]) -> set[str]:
    return word_set(" ".join(line.text for line in lines))


def _weights(case: Case, siblings: Sequence[Case]) -> dict[str, float]:
    """The share that each word of its body has in setting a case apart from the others of its file."""
    own = words_in([line for line in case.code if line != case.head] or [case.head])
    counts = Counter(word for other in siblings for word in words_in(other.code) & own)
    whole = sum(1 / counts[word] for word in own)
    return {word: 1 / counts[word] / whole for word in own}


def share_of(case: Case, siblings: Sequence[Case], lines: Sequence[CodeLine]) -> float:
    """How much of what sets a case apart is in these lines."""
    weights = _weights(case, siblings)
    return sum(weights.get(word, 0) for word in words_in(lines))


def successor(case: Case, siblings: Sequence[Case], candidates: Sequence[Case]) -> Case | None:
    """Which of the new and edited cases it became: itself renamed or ported, or a table with its row."""
    weights, body, name = _weights(case, siblings), case.body, {*words_of(case.name)} - {"test"}

    def closeness(other: Case) -> float:
        theirs = {*words_of(other.name)} - {"test"}
        # A long name may have been shortened, but three words must remain.
        by_name = SAME_NAME * (len(name & theirs) / (min(len(name), max(len(theirs), 3)) or 1)) ** 2
        return sum(weights.get(word, 0) for word in words_in(other.code)) + by_name + (other.body == body)

    best = max(candidates, key=closeness, default=None)
    return best if best and closeness(best) >= LIKENESS else None
