"""Reads a language through its own tree-sitter grammar."""

from tree_sitter import Node

from sdp_hook.metrics.grammars import COMMENTS, FRAGMENTS, GRAMMARS, INTERPOLATIONS, MARKUP_TEXT, Grammar
from sdp_hook.metrics.lexer import LEXED, lex
from sdp_hook.metrics.reading import ParsedFile
from sdp_hook.metrics.tree_functions import find_functions
from sdp_hook.metrics.trees import find_all, kind_ids, parse_leniently, text_of


def _add_leaf(parsed: ParsedFile, node: Node, written: str, is_string: bool) -> None:
    """Text that has no quotes of its own is given some, which mark it as a literal."""
    kind, line, token = node.type, node.start_point.row + 1, written.strip()
    if kind in FRAGMENTS:
        parsed.add_token(line, f'"{written}"')
    elif token:
        line += written.count("\n", 0, written.index(token[0]))
        if kind in COMMENTS:
            parsed.add_comment(line, token)
        elif kind in MARKUP_TEXT or (is_string and token[0] not in "\"'`$" and node.is_named):
            parsed.add_token(line, f'"{token}"')
        else:
            parsed.add_token(line, token)


def _walk(grammar: Grammar, source: bytes, root: Node) -> tuple[ParsedFile, list[Node]]:
    """Take the tokens from the tree's leaves, and collect the nodes that `find_functions` needs."""
    parsed, structure = ParsedFile(), list[Node]()
    whole = COMMENTS | FRAGMENTS | MARKUP_TEXT
    structural = grammar.structure
    notable = kind_ids(grammar, structural | grammar.strings | whole)
    line_end, words = -1, list[str]()
    # An explicit stack, because a long chain of operators is a very deep tree.
    stack = [iter(root.children)]
    while stack:
        for node in stack[-1]:
            if node.kind_id in notable:  # one node in ten
                kind = node.type
                is_string = kind in grammar.strings and all(
                    c.type not in INTERPOLATIONS for c in node.children
                )
                if is_string or kind in whole:
                    _add_leaf(parsed, node, text_of(source, node), is_string)
                    continue
                # A keyword may share its kind with the statement that it starts.
                if kind in grammar.deciding_tokens or (kind in structural and node.is_named):
                    structure.append(node)
            if node.child_count:
                stack.append(iter(node.children))
                break
            start, end = node.byte_range
            written = source[start:end].decode(errors="replace")
            if not written or written != written.strip():
                _add_leaf(parsed, node, written, False)
            elif end <= line_end:  # asking a node for its line is slow, so only a line's first token is asked
                words.append(written)
            else:
                line, line_end = node.start_point.row + 1, source.find(b"\n", start)
                parsed.add_token(line, written)
                words = parsed.tokens[line]
        else:
            stack.pop()
    return parsed, structure


def read(text: str, dialect: str) -> ParsedFile:
    grammar, source = GRAMMARS[dialect], f"{text}\n".encode()
    root = parse_leniently(grammar, source)
    if dialect == "scala":  # preparing a query for this grammar takes longer than walking a large file
        parsed, structure = lex(text, dialect)[0], _walk(grammar, source, root)[1]
    elif dialect in LEXED:  # where a pattern can find the tokens, it and a query are quicker than the walk
        parsed, structure = lex(text, dialect)[0], find_all(grammar, root, grammar.structure)
    else:
        parsed, structure = _walk(grammar, source, root)
    find_functions(grammar, source, structure, parsed)
    return parsed
