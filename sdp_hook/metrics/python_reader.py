"""Python: functions from the interpreter's parser, complexity from radon."""

import ast
import re
import threading
import warnings
from itertools import accumulate

from radon.visitors import ComplexityVisitor

from sdp_hook.metrics.nesting import indents_of
from sdp_hook.metrics.reading import Outline, ParsedFile, qualified

# `tokenize` splits f-strings differently from one interpreter to the next, and stops at broken code.
TOKEN = re.compile(
    r"""[^\S\n]*+([A-Za-z_]\w*+(?!["'])|[\n(),]|\#[^\n]*
    |(?i:[rbuft]{0,2})(?:
        \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\Z) | '''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)
        | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'?)
    |\.?\d(?:[eE][-+]\d|[\w.])*|\w+
    |\\\n|\.\.\.|->|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=!:])=?|\S)""",
    re.VERBOSE | re.DOTALL,
)
_FORMATTED = re.compile(r"(?i)r?[ft]")  # such a string runs the code in it
# Whatever radon counts or we set aside has one of these on its lines, if only inside an f-string.
# `or` also finds `for`, but not the end of a longer word such as `error`.
_KEYWORD = re.compile(r"(?:if|or|and|while|try|assert|match|def|class)\b(?<![a-z_][a-z_]or)")
# The interpreter's own limits move with the depth of the caller's stack. Ours are lower, and fixed.
MAX_DEPTH = 1_000
_FILE_NAME = "<source read by sdp-scan>"
_PARSING = threading.Lock()

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_LEAVES = (ast.Name, ast.Constant, ast.expr_context, ast.operator, ast.cmpop)


class _OneScope(ComplexityVisitor):  # type: ignore[misc]
    """radon's count for one body. Definitions are set aside, as radon loses classes inside functions."""

    def __init__(self, body: list[ast.stmt], weight_up_to: list[int]) -> None:
        super().__init__()
        self.weight_up_to = weight_up_to
        self.definitions: list[Definition] = []
        self.next_level: list[ast.AST] = []
        for statement in body:
            self.visit(statement)
        for _ in range(MAX_DEPTH):
            level, self.next_level = self.next_level, []
            for node in level:
                super().visit(node)
            if not self.next_level:
                return
        raise RecursionError

    def visit(self, node: ast.AST) -> None:
        """Most nodes are leaves or lie on a few lines without a keyword, and so hold no decision."""
        if isinstance(node, Definition):
            self.definitions.append(node)
        elif not isinstance(node, _LEAVES) and (
            not isinstance(node, ast.stmt)
            or self.weight_up_to[node.end_lineno or -1] - self.weight_up_to[node.lineno - 1] >= MAX_DEPTH
        ):
            self.next_level.append(node)


def _parameter_count(arguments: ast.arguments) -> int:
    named = arguments.posonlyargs + arguments.args + arguments.kwonlyargs
    return len(named) + bool(arguments.vararg) + bool(arguments.kwarg)


def _quietly_parsed(text: str) -> ast.Module:
    """The filter matches our made-up file name alone. `catch_warnings` would silence other threads too."""
    with _PARSING:
        warnings.filterwarnings("ignore", module=_FILE_NAME)
        return ast.parse(text, _FILE_NAME)


def parse(text: str) -> ast.Module:
    """The parser also raises MemoryError for source that is too deep, and on 3.11 does not say which."""
    try:
        return _quietly_parsed(text)
    except MemoryError:
        # If as much flat source fails too, the machine is at fault.
        ast.parse("a," * len(re.findall(r"\w+|\S", text)))
    try:
        return _quietly_parsed(text)
    except MemoryError as error:
        raise RecursionError from error


def _functions(text: str) -> ParsedFile:
    weights = (MAX_DEPTH if _KEYWORD.search(line) else len(line) for line in text.split("\n"))
    weight_up_to = list(accumulate(weights, initial=0))
    try:
        tree = parse(text)
    except SyntaxError:
        from sdp_hook.metrics.newer_python import in_older_syntax

        tree = parse(in_older_syntax(text))
    module = _OneScope(tree.body, weight_up_to)
    parsed = ParsedFile()
    parsed.outside_decisions = module.complexity - 1
    pending = [(node, "") for node in module.definitions]
    while pending:
        node, around = pending.pop()
        scope, full_name = _OneScope(node.body, weight_up_to), qualified(around, node.name)
        pending += [(inner, full_name) for inner in scope.definitions]
        if isinstance(node, ast.ClassDef):
            parsed.outside_decisions += scope.complexity - 1
        else:
            end = node.end_lineno or node.lineno
            parsed.outlines.append(
                Outline(node.name, node.lineno, end, scope.complexity, _parameter_count(node.args), full_name)
            )
    return parsed


def _qualify_by_indentation(text: str, parsed: ParsedFile) -> None:
    indents, names = indents_of(text.split("\n"), parsed.tokens), {}
    scopes = [(-1, "")]
    for number, words in parsed.tokens.items():
        if words[0] in (")", "]", "}"):
            continue
        indent = indents[number]
        while scopes[-1][0] >= indent:
            scopes.pop()
        keyword, name, *_ = *words[words[0] == "async" :], "", ""
        if keyword in ("def", "class"):
            names[number] = qualified(scopes[-1][1], name)
            scopes.append((indent, names[number]))
    parsed.outlines = [
        outline._replace(qualified_name=names.get(outline.start, outline.name)) for outline in parsed.outlines
    ]


def _record(text: str, parsed: ParsedFile) -> None:
    tokens = [*TOKEN.findall(text.rstrip()), "\n"]
    line, brackets, starts_statement = 1, 0, True
    by_line = parsed.tokens
    special = {token for token in set(tokens) if token[-1] in "\"'\n([{}])" or token[0] == "#"}
    for index, token in enumerate(tokens):
        if token not in special:
            by_line[line].append(token)
        elif token == "\n":
            line += 1
            starts_statement = brackets == 0
            continue
        elif token[0] == "#":
            parsed.add_comment(line, token)
        elif token[-1] in "\"'\n":
            if (
                starts_statement and tokens[index + 1][0] in "\n#" and not _FORMATTED.match(token)
            ):  # a docstring
                parsed.comment_lines.update(range(line, line + token.rstrip().count("\n") + 1))
            elif token != "\\\n":
                parsed.add_token(line, token)
            line += token.count("\n")
        else:
            by_line[line].append(token)
            brackets = brackets + 1 if token in "([{" else max(brackets - 1, 0)
        starts_statement = False


def read(text: str) -> ParsedFile:
    parsed = ParsedFile()
    _record(text, parsed)
    try:
        parsed.take_functions(_functions(text))
    except (SyntaxError, ValueError, RecursionError):
        # Python 2, broken code, or an expression too deep to parse or visit.
        from sdp_hook.metrics import lizard_reader

        parsed.take_functions(lizard_reader.read(text, "python"))
        _qualify_by_indentation(text, parsed)
    return parsed
