"""Python: functions from the interpreter's parser, complexity from radon."""

import ast
import re
import warnings

from radon.visitors import ComplexityVisitor

from sdp_hook.metrics.nesting import indent_of
from sdp_hook.metrics.reading import Reading, Span, qualified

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
    reading = Reading()
    reading.outside_decisions = module.complexity - 1
    pending = [(node, "") for node in module.definitions]
    while pending:
        node, around = pending.pop()
        scope, full_name = _OneScope(node.body), qualified(around, node.name)
        pending += [(inner, full_name) for inner in scope.definitions]
        if isinstance(node, ast.ClassDef):
            reading.outside_decisions += scope.complexity - 1
        else:
            end = node.end_lineno or node.lineno
            reading.spans.append(
                Span(node.name, node.lineno, end, scope.complexity, _parameter_count(node.args), full_name)
            )
    return reading


def _qualify_by_indentation(text: str, reading: Reading) -> None:
    lines, names = text.split("\n"), {}
    scopes = [(-1, "")]
    for number, words in reading.tokens.items():
        if words[0] in (")", "]", "}"):
            continue
        indent = indent_of(lines[number - 1])
        while scopes[-1][0] >= indent:
            scopes.pop()
        keyword, name, *_ = *words[words[0] == "async" :], "", ""
        if keyword in ("def", "class"):
            names[number] = qualified(scopes[-1][1], name)
            scopes.append((indent, names[number]))
    reading.spans = [span._replace(qualified_name=names.get(span.start, span.name)) for span in reading.spans]


def _record(text: str, reading: Reading) -> None:
    tokens = [*TOKEN.findall(text), "\n"]
    line, brackets, starts_statement = 1, 0, True
    for index, token in enumerate(tokens):
        if token == "\n":
            line += 1
            starts_statement = brackets == 0
            continue
        if token[0] == "#":
            reading.add_comment(line, token)
        elif token[-1] in "\"'\n":
            if starts_statement and tokens[index + 1][0] in "\n#":
                reading.comment_lines.update(
                    range(line, line + token.rstrip().count("\n") + 1)
                )  # a docstring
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
    reading = Reading()
    _record(text, reading)
    try:
        reading.take_functions(_functions(text))
    except (SyntaxError, ValueError, RecursionError):
        # Python 2, syntax newer than this interpreter, or an expression too deep to visit.
        from sdp_hook.metrics import lizard_reader

        reading.take_functions(lizard_reader.read(text, "python"))
        _qualify_by_indentation(text, reading)
    return reading
