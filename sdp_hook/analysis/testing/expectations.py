"""What a line of a test expects, in a form that a rename or a port to another framework leaves the same."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sdp_hook.analysis.testing.names import words_of
from sdp_hook.diff.layout import STRING
from sdp_hook.metrics.values import CodeLine

_TOKEN = re.compile(rf"{STRING}|\d[\w.]*|\w+|[=!]==?|\t[<>]=?\t|\S")
# A name that starts with one of these words belongs to a test framework, and not to the code under test.
_ASSERTING = frozenset("assert assertion assertions expect refute require should must raises".split())
# And one that starts with one of these holds what is expected, as in a row of a table.
_EXPECTED = frozenset({"expected", "want"})
_MATCHING = frozenset(
    """to is be eq equal equals ne not have contain contains match matches throw throws same that in raise
    raises error true false none null nil empty""".split()
)
_COMPARISONS = frozenset("== === != !== < <= > >= is in".split())
_NEGATING = frozenset("not false falsy refute ne never wont".split())
_NOTHING = frozenset("none null nil undefined".split())
_WRAPPERS = frozenset("Some Ok Err vec".split())
_FAILS = r"\w+\.(?:Error|Fatal|Fail)"


class Expectation(NamedTuple):
    values: Counter[str]  # literals and capitalised names, other than those passed to the code under test
    is_negated: bool
    bounds: list[str]  # the signs of any inequalities
    subject: set[str]  # the other names
    framework: set[str]


def _first_word(token: str) -> str:
    return next(iter(words_of(token)), "") if token[0].isalpha() or token[0] == "_" else ""


def names_and_strings(line: CodeLine) -> set[str]:
    """Spelt as they are among an expectation's values."""
    tokens = _TOKEN.findall(line.text)
    return {
        token[1:-1] if token[0] in "\"'`" else token
        for token in tokens
        if token[0] in "\"'`" or token[0].isupper()
    }


def is_expectation(line: CodeLine) -> bool:
    tokens = _TOKEN.findall(line.text)
    is_bare_comparison = "==" in tokens and not {"if", "elif", "while", "=", "return"}.intersection(tokens)
    return is_bare_comparison or not (_ASSERTING | _EXPECTED).isdisjoint(map(_first_word, tokens))


def expects_something(lines: Sequence[CodeLine], at: int) -> bool:
    """Go compares in an `if` and fails on the next line. An assertion may also run over several lines."""
    line = lines[at]
    if line.text.startswith("if\t"):
        return re.match(_FAILS, lines[at + 1].text) is not None
    head = next(
        (above for above in reversed(lines[max(at - 50, 0) : at]) if above.indent < line.indent), None
    )
    is_carried_on = head and is_expectation(head) and re.search(r"(?:[,\[(]|[=(,]\t?\{)$", head.text)
    return bool(is_carried_on) or (is_expectation(line) and not re.match(_FAILS, line.text))


def _without_message(tokens: Sequence[str]) -> Sequence[str]:
    """A sentence at the end of an assertion that already compares something only explains a failure."""
    last = max((at for at, token in enumerate(tokens) if token not in ");,"), default=0)
    is_sentence = last > 1 and tokens[last][0] in "\"'`" and " " in tokens[last] and tokens[last - 1] == ","
    before = tokens[: last - 1]
    asserts_equality = any("equal" in token.lower() or token.lower().endswith("eq") for token in before)
    return before if is_sentence and (not asserts_equality or "," in before) else tokens


def _is_the_frameworks(token: str, previous: str) -> bool:
    """A matcher follows a dot, or is a word of its own. The code under test may have an `is_empty` too."""
    first = _first_word(token)
    return first in _ASSERTING or (first in _MATCHING and (previous == "." or first == token.lower()))


def expectation_of(line: CodeLine) -> Expectation:
    found = Expectation(Counter(), False, [], set(), set())
    tokens = _without_message([token.strip("\t") for token in _TOKEN.findall(line.text)])
    # For each open bracket, whether it passes arguments to the code under test.
    is_passing: list[bool] = []
    is_compared, negations, previous = False, 0, ""
    for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
        words, is_input = set(words_of(token)), any(is_passing)
        if token in "([{":
            is_call = previous[-1:].isalnum() or previous in (")", "]")
            is_passing.append(is_call and not (is_compared or previous in found.framework | _WRAPPERS))
        elif token in ")]}":
            is_passing = is_passing[:-1]
        elif is_input:
            found.subject.update([token] if token.isidentifier() else [])
        elif token in _COMPARISONS:
            is_compared, negations = True, negations + (token[0] == "!")
            found.bounds.extend([token] if token[0] in "<>" else [])
        elif token[0] in "\"'`":
            found.values[token[1:-1]] += 1
        elif token[0].isdigit():
            found.values[f"-{token}" if previous == "-" else token] += 1
        elif _is_the_frameworks(token, previous) or token.lower() in {*_NEGATING, *_NOTHING, "true"}:
            found.framework.update([token] if token.lower() not in {*_NOTHING, "true", "false"} else [])
            is_compared |= _first_word(token) == "to"
            negations += len(words & _NEGATING)
            found.values["nothing"] += bool(words & _NOTHING)
        elif token[0].isupper() and following not in ("(", ".", ":") and token not in _WRAPPERS:
            found.values[token] += 1
        elif token.isidentifier():
            found.subject.add(token)
        # After a name, the same sign calls a macro or vouches for a value.
        is_prefix = previous in ("", "(", ",") or (previous in found.framework and following.isidentifier())
        negations += token == "!" and is_prefix and not is_input
        previous = token if token != "!" else previous
    return found._replace(values=+found.values, is_negated=negations % 2 == 1)


def _is_a_teams_own(assertion: str) -> bool:
    """We cannot tell which arguments of `assert_invalid` are inputs, as we can for `assert_equal`."""
    first, *rest = words_of(assertion) or [""]
    return first in _ASSERTING and bool(rest) and _MATCHING.isdisjoint(rest)


def altered_values(old: CodeLine, new: CodeLine) -> set[str] | None:
    """What the old line expected and the new one does not. None unless it is known to expect otherwise."""
    was, now = expectation_of(old), expectation_of(new)
    if any(map(_is_a_teams_own, was.framework)) or 2 * len(was.subject & now.subject) < len(was.subject):
        return None
    lost = set(was.values - now.values)
    # A value that gives way to a name may only have been given that name.
    if lost and (now.values - was.values or now.subject <= was.subject):
        return lost
    is_flipped = was.is_negated != now.is_negated and was.subject == now.subject and not lost
    is_loosened = was.bounds != now.bounds and was.framework == now.framework
    return set() if is_flipped or is_loosened else None
