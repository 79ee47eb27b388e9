"""Code without what a formatter may change: quote style, optional signs and redundant brackets."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sdp_hook.diff.brackets import CLOSERS, HEADS, JAVASCRIPTS, OPENERS, ends_value, is_call, is_redundant
from sdp_hook.metrics.values import TOKEN_SEPARATOR, CodeLine

OPTIONAL_SEMICOLONS = JAVASCRIPTS | {"python", "go", "kotlin", "swift", "scala", "ruby"}
JOINS_STRINGS = frozenset({"python", "c", "cpp"})
_JUMPS = frozenset({"return", "break", "continue"})


def _string(token: str, language: str) -> str:
    quote = token[-1]
    prefix, _, body = token[:-1].partition(quote)
    if language == "python":
        prefix = "".join(sorted(prefix.lower().replace("u", "")))
        if len(body) >= 4 and body.startswith(quote * 2):
            body = body[2:-2]
        if "f" in prefix:
            body = re.sub(r"\{[^{}]*\}", lambda field: field[0].replace("'", '"'), body)
    elif language not in JAVASCRIPTS:
        same_either_way = language in ("ruby", "php") and not re.search(r"[\\$]|#[{@]", body)
        return f'{prefix}"{body}"' if same_either_way else token
    if "\\" in body and "r" not in prefix:
        body = re.sub(r"""\\(['"])|(\\.)""", r"\1\2", body)
    return f'{prefix}"{body}"'


def _number(token: str, language: str) -> str:
    token = token.lower().replace("_", "")
    if (language == "python" or language in JAVASCRIPTS) and not token.startswith("0x"):
        token = re.sub(r"(\.\d*?)0*(?!\d)", r"\1", token.replace("e+", "e"))
        token = f"0{token}" if token[0] == "." else token
        return token if language == "python" else token.removesuffix(".")
    return token


def _spelled(token: str, language: str) -> str:
    if token[-1] in "\"'" and len(token) > 1:
        return _string(token, language)
    return _number(token, language) if token.removeprefix(".")[:1].isdigit() else token


class _Tokens:
    """A stretch of code as one list. A token is dropped by emptying it, so that positions hold."""

    def __init__(self, lines: Sequence[CodeLine], language: str) -> None:
        self.language, self.tokens, self.starts = language, [";", ";"], [2]
        for line in lines:
            self.tokens += [_spelled(t, language) for t in line.text.split(TOKEN_SEPARATOR) if t]
            self.starts.append(len(self.tokens))
        self.tokens += [";", ";"]
        self.breaks = set(self.starts)
        self.written = list(self.tokens)

    def _ends_statement(self, at: int) -> bool:
        """Whether a line break before this token stands for a semicolon."""
        if at not in self.breaks or self.language not in OPTIONAL_SEMICOLONS:
            return False
        before, token = self.written[at - 1 : at + 1]
        if not ends_value(before, self.language):
            return False
        if token in ("(", "["):
            return self.language not in JAVASCRIPTS
        return token not in ("and", "or", "in", "is") and (token[0].isalnum() or token[0] in "_$@\"'")

    def _close_round(self, start: int, end: int, inside: list[str]) -> bool:
        """Drop the pair if it means nothing, and say so."""
        written, language = self.written, self.language
        before = ";" if self._ends_statement(start) else written[start - 1]
        after = ";" if self._ends_statement(end + 1) else written[end + 1]
        if is_call(before, language):
            if before in HEADS and after == ";" == written[end + 1] and written[start - 2] != "}":
                self.tokens[end + 1] = ";;"  # an empty statement, which no formatter adds or drops
            optional = "class" if language == "python" else "new" if language in JAVASCRIPTS else None
            redundant = not inside and written[start - 2] == optional and after != "."
        else:
            redundant = is_redundant(written[start - 2], before, inside, after, language)
        if redundant:
            self.tokens[start] = self.tokens[end] = ""
        return redundant

    def _close_rust_block(self, start: int, end: int, inside: list[str]) -> None:
        """rustfmt puts braces around a long arm or closure, and a semicolon after a last `return`."""
        tokens, before = self.tokens, self.written[start - 1]
        if inside[-1:] == [";"]:
            last = max((at for at, token in enumerate(inside[:-1]) if token in (";", "}")), default=-1)
            if inside[last + 1] in _JUMPS:
                tokens[end - 1] = ""
                inside.pop()
        if before in ("=>", "|", "||") and inside and ";" not in inside:
            tokens[start] = tokens[end] = ""

    def _is_optional(self, at: int, opener: int, inside: list[str]) -> bool:
        """For a comma or a semicolon."""
        written, language = self.written, self.language
        bracket, after = written[opener], written[at + 1]
        if written[at] == ";":
            return language in OPTIONAL_SEMICOLONS and bracket != "(" and written[at - 1] != "else"
        if bracket not in ("(", "[") and language in ("rust", "typescript"):
            return True  # an arm's comma comes and goes with its braces, and a member's may be a semicolon
        if after == "in" and language == "python":
            return "," in inside
        if after not in CLOSERS and after != ">":
            return False
        if written[at - 1] in (",", "["):
            return False  # a hole in an array
        if "," in inside or not opener or language not in ("python", "rust"):
            return True
        follows_value = is_call(written[opener - 1], language) and not self._ends_statement(opener)
        if bracket == "(":  # one item and a comma make a tuple
            return follows_value or written[opener - 1] in ("import", ">")
        return not (bracket == "[" and follows_value and language == "python")

    def drop_optional_signs(self) -> None:
        tokens, language = self.tokens, self.language
        enclosing: list[tuple[int, list[str]]] = []
        opener, inside = 0, list[str]()
        for at in range(2, len(tokens) - 2):
            token = tokens[at]
            if token in OPENERS:
                enclosing.append((opener, inside))
                opener, inside = at, []
            elif token in CLOSERS and enclosing:
                (start, closed), (opener, inside) = (opener, inside), enclosing.pop()
                is_doubled = not inside and self.written[at + 1] == ")"
                if token == ")" and self._close_round(start, at, closed) and is_doubled:
                    inside = closed  # the outer pair must now do the work of both
                    continue
                if token == "}" and language == "rust":
                    self._close_rust_block(start, at, closed)
                inside += (self.written[start], token)
            elif token in (",", ";") and self._is_optional(at, opener, inside):
                tokens[at] = ""
            else:
                inside.append(token)
                if token == "return" and language in JAVASCRIPTS and self._returns_nothing(at):
                    tokens[at] = "return;"

    def _returns_nothing(self, at: int) -> bool:
        return at + 1 in self.breaks or self.written[at + 1] in (";", "}")

    def join_strings(self) -> None:
        """A long literal may be cut into several."""
        tokens, first = self.tokens, 0
        pieces: dict[int, list[str]] = {}
        for at, token in enumerate(self.written):
            if token[-1] != '"' or len(token) < 2:
                first = 0
            elif first and token.partition('"')[0] == tokens[first].partition('"')[0]:
                pieces.setdefault(first, [tokens[first][:-1]]).append(token[:-1].partition('"')[2])
                tokens[at] = ""
            else:
                first = at
        for at, parts in pieces.items():
            tokens[at] = "".join(parts) + '"'

    def tidy_javascript(self) -> None:
        """Prettier unquotes keys, leads a union with `|`, and re-flows the text in markup."""
        tokens, written, in_text = self.tokens, self.written, False
        for at in range(2, len(tokens) - 2):
            before, token, after = written[at - 1 : at + 2]
            if token == "|" and before in ("=", ":", "(", "<", "as", "=>", ",", "extends"):
                tokens[at] = ""
            if token[0] != '"':
                in_text = in_text and token[0] == "&" and token[-1] == ";"
            elif (before, token, after) == ("{", '" "', "}"):
                tokens[at - 1 : at + 2] = "", "", ""
            elif after == ":" and before in ("{", ",", ";") and token[1:-1].isidentifier():
                tokens[at] = token[1:-1]
            elif in_text or (
                before in (">", "/>", "}")
                and (after in ("<", "</", "{") or after[0] == '"' or after[-1:] == ";" != after)
            ):
                tokens[at], in_text = TOKEN_SEPARATOR.join(token[1:-1].split()), True


def plain_lines(lines: Sequence[CodeLine], language: str) -> list[str]:
    """The text of each of these consecutive lines, spelled one way. Some come out empty."""
    stretch = _Tokens(lines, language)
    stretch.drop_optional_signs()
    if language in JOINS_STRINGS:
        stretch.join_strings()
    elif language in JAVASCRIPTS:
        stretch.tidy_javascript()
    tokens = stretch.tokens
    if language in ("c", "cpp"):  # `> >` closes two templates
        tokens = [f">{TOKEN_SEPARATOR}>" if token == ">>" else token for token in tokens]
    return [TOKEN_SEPARATOR.join(filter(None, tokens[a:b])) for a, b in pairwise(stretch.starts)]


def unwrapped(texts: Sequence[str]) -> str:
    return TOKEN_SEPARATOR.join(filter(None, texts))


def bracket_balance(line: CodeLine) -> int:
    tokens = line.text.split(TOKEN_SEPARATOR)
    return sum(map(OPENERS.__contains__, tokens)) - sum(map(CLOSERS.__contains__, tokens))


def line_key(line: CodeLine) -> str:
    """For finding a line again elsewhere."""
    return line.text.replace("'", '"').rstrip(f",;{TOKEN_SEPARATOR}")
