"""Python: functions from the interpreter's parser, complexity from radon."""

import ast
import re
import warnings

from radon.visitors import ComplexityVisitor

from sdp_hook.metrics.reading import Reading, Span

# `tokenize` splits f-strings differently from one interpreter to the next, and stops at broken code.
TOKEN = re.compile(
    r"""\n|\#[^\n]*
    |(?i:[rbuft]{0,2})(?:
        \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\Z) | '''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)
        | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'?)
    |\.?\d(?:[eE][-+]\d|[\w.])*|\w+
    |\\\n|\.\.\.|->|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=!:])=?|\S""",
    re.VERBOSE | re.DOTALL,
)

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class _OneScope(ComplexityVisitor):  # type: ignore[misc]
    """radon's count for one body. Definitions are set aside, as radon loses classes inside functions."""

    def __init__(self, body: list[ast.stmt]) -> None:
        super().__init__()
        self.definitions: list[Definition] = []
        for statement in body:
            self.visit(statement)

    def visit_FunctionDef(self, node: Definition) -> None:
        self.definitions.append(node)

    visit_ClassDef = visit_FunctionDef

    def visit_Name(self, node: ast.AST) -> None:
        """Leaves hold no decision, and are half of all nodes."""

    visit_Constant = visit_Name


def _parameter_count(arguments: ast.arguments) -> int:
    named = arguments.posonlyargs + arguments.args + arguments.kwonlyargs
    return len(named) + bool(arguments.vararg) + bool(arguments.kwarg)


def _functions(text: str) -> Reading:
    with warnings.catch_warnings(action="ignore"):
        module = _OneScope(ast.parse(text).body)
    reading = Reading(outside_decisions=module.complexity - 1)
    pending = module.definitions
    while pending:
        node = pending.pop()
        scope = _OneScope(node.body)
        pending += scope.definitions
        if isinstance(node, ast.ClassDef):
            reading.outside_decisions += scope.complexity - 1
        else:
            end = node.end_lineno or node.lineno
            reading.spans.append(
                Span(node.name, node.lineno, end, scope.complexity, _parameter_count(node.args))
            )
    return reading


def _record(text: str, reading: Reading) -> None:
    tokens = [*TOKEN.findall(text), "\n"]
    line, brackets, starts_statement = 1, 0, True
    for index, token in enumerate(tokens):
        if token == "\n":
            line += 1
            starts_statement = brackets == 0
            continue
        if token[0] == "#":
            reading.comment_lines.add(line)
        elif token[-1] in "\"'\n":
            if starts_statement and tokens[index + 1][0] in "\n#":
                reading.add_comment(line, token)  # a docstring
            elif token != "\\\n":
                reading.add_token(line, token)
            line += token.count("\n")
        else:
            reading.tokens[line].append(token)
            if token in "([{":
                brackets += 1
            elif token in ")]}" and brackets:
                brackets -= 1
        starts_statement = False


def read(text: str) -> Reading:
    try:
        reading = _functions(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # Python 2, syntax newer than this interpreter, or an expression too deep to visit.
        from sdp_hook.metrics import lizard_reader

        found = lizard_reader.read(text, "python")
        reading = Reading(found.spans, found.outside_decisions)
    _record(text, reading)
    return reading
