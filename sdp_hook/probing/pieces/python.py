"""The sites in a Python file."""

import ast
import warnings
from collections.abc import Iterator
from itertools import accumulate

from sdp_hook.errors import Unreadable
from sdp_hook.metrics.newer_python import in_older_syntax
from sdp_hook.probing.pieces.sites import BROKEN, Found, Site, Span, Splice, inserting

# These bind less tightly than `and`, and their spans leave out the brackets around them.
LOOSE = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.NamedExpr, ast.Yield, ast.YieldFrom)
RAISE = b"raise SystemExit(" + BROKEN + b")"


def _parse(text: str) -> tuple[ast.Module, set[int]]:
    """The tree, and the lines whose columns it has wrong since they had to be rewritten."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of the file's own escapes
        try:
            return ast.parse(text), set()
        except SyntaxError:
            older = in_older_syntax(text)
            pairs = enumerate(zip(text.split("\n"), older.split("\n"), strict=False), 1)
            return ast.parse(older), {number for number, (one, other) in pairs if one != other}


def _walk(tree: ast.AST) -> Iterator[ast.AST]:
    """Not into f-strings, whose inner places older interpreters misreport."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, ast.JoinedStr):
            waiting += ast.iter_child_nodes(node)


class _Finder:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.starts = [0, 0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]

    def span(self, node: ast.expr | ast.stmt) -> Span:
        end = self.starts[node.end_lineno or node.lineno] + (node.end_col_offset or 0)
        return Span(self.starts[node.lineno] + node.col_offset, end)

    def condition(self, test: ast.expr, governed: list[ast.stmt] | list[ast.expr]) -> Iterator[Site]:
        if not isinstance(test, ast.Constant):
            span = self.span(test)
            removal = Splice(span, b"(%b) and False")
            yield Site("condition", span, removal, span, governs=list(map(self.span, governed)))

    def operands(self, node: ast.BoolOp) -> Iterator[Site]:
        keyword, whole = "and" if isinstance(node.op, ast.And) else "or", self.span(node)
        for value in node.values:
            others = [self.bracketed(other) for other in node.values if other is not value]
            rest = f" {keyword} ".encode().join(others).replace(b"%", b"%%")
            removal = Splice(whole, b"(%b)" % rest if b"\n" in rest else rest)
            yield Site("operand", self.span(value), removal, keyword=keyword, whole=whole)

    def bracketed(self, node: ast.expr) -> bytes:
        text = self.span(node).of(self.source)
        return b"(%b)" % text if isinstance(node, LOOSE) else text

    def sites(self, node: ast.AST) -> Iterator[Site]:
        if isinstance(node, ast.If | ast.While):
            yield from self.condition(node.test, node.body + node.orelse)
        elif isinstance(node, ast.IfExp):
            yield from self.condition(node.test, [node.body, node.orelse])
        elif isinstance(node, ast.comprehension):
            for test in node.ifs:
                yield from self.condition(test, [node.target])
        elif isinstance(node, ast.BoolOp):
            yield from self.operands(node)
        elif isinstance(node, ast.Expr):
            call = node.value.value if isinstance(node.value, ast.Await) else node.value
            if isinstance(call, ast.Call):
                span = self.span(node)
                yield Site("call", span, Splice(span, b"pass"), callee=self.span(call.func))

    def before(self, statement: ast.stmt, spacing: bytes = b"\n") -> Splice:
        """Raises just before a statement, or before its decorators."""
        first = min([statement, *getattr(statement, "decorator_list", ())], key=lambda node: node.lineno)
        start = self.starts[first.lineno] + statement.col_offset
        indent = self.source[self.starts[first.lineno] : start]
        return inserting(start, RAISE + (b"; " if indent.strip() else spacing + indent))


def _is_preamble(statement: ast.stmt) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or isinstance(statement, ast.Import | ast.ImportFrom)


def find(source: bytes) -> Found:
    try:
        tree, rewritten = _parse(source.decode())
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable("it could not be parsed") from error
    finder, nodes = _Finder(source), list(_walk(tree))
    unsure = [Span(finder.starts[number], finder.starts[number + 1]) for number in rewritten]
    sites = [
        site
        for node in nodes
        for site in finder.sites(node)
        if not any(line.start <= edge < line.end for line in unsure for edge in site.whole or site.code)
    ]
    first = next((statement for statement in tree.body if not _is_preamble(statement)), None)
    functions = (node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    return Found(
        sites,
        finder.before(first, b"\n\n\n") if first else inserting(len(source), b"\n" + RAISE + b"\n"),
        {function.lineno: finder.before(function.body[0]) for function in functions},
        [finder.span(node) for node in nodes if isinstance(node, ast.Assert)],
    )
