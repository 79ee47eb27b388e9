"""Whether a pair of round brackets changes what the code means. In doubt, it does."""

from collections.abc import Sequence
from functools import cache

from sdp_hook.metrics.halstead import is_operand
from sdp_hook.metrics.keywords import reserved_words

JAVASCRIPTS = frozenset({"javascript", "typescript", "vue", "svelte"})
OPENERS, CLOSERS = frozenset(["(", "[", "{", "${", "#{"]), frozenset(")]}")
ASSIGNMENTS = frozenset("= := += -= *= /= %= &= |= ^= <<= >>= >>>= **= //= &&= ||= ??= .= &^=".split())
# Where the language needs no brackets after them, these only lead in an expression.
HEADS = frozenset("if elif elsif unless while until for switch match".split())
BARE_HEADS = frozenset({"python", "go", "rust", "swift", "ruby"})
_STARTS = frozenset(
    "( [ { ${ , ; : => -> return throw raise assert del import with except case yield".split()
)
_ENDS = frozenset(") ] } { , ; : =>".split())
_AROUND_TUPLES = frozenset("; = : return for in import with del yield".split())
_PREFIXES = frozenset("! ~ - + * & ++ -- ... await typeof void delete sizeof new".split())
_LOOSE = "if else; or; and; not; ? :; ?? ||; &&"
_COMPARISONS = "== != === !== < > <= >= in is instanceof"
_TIGHT = "<< >> >>>; + -; * / % //"
LIST, UNKNOWN, PREFIX, POWER, ATOM = 0, 1, 30, 31, 32


@cache
def _precedence(language: str) -> dict[str, int]:
    if language in ("go", "swift"):
        order = f"{_LOOSE}; {_COMPARISONS}; + - | ^; * / % << >> & &^"
    elif language in ("python", "rust", "ruby"):
        order = f"{_LOOSE}; {_COMPARISONS}; |; ^; &; {_TIGHT}"
    else:
        order = f"{_LOOSE}; |; ^; &; == != === !==; < > <= >= in is instanceof; {_TIGHT}"
    return {sign: rank for rank, signs in enumerate(order.split(";"), 2) for sign in signs.split()}


words_of = cache(reserved_words)


def ends_value(token: str, language: str) -> bool:
    return token in CLOSERS or is_operand(token, words_of(language))


def is_call(before: str, language: str) -> bool:
    """Whether a bracket after this token is part of the syntax, and no grouping."""
    if before in HEADS:
        return language not in BARE_HEADS
    return (
        ends_value(before, language) or before in ("?.", "func", "fn") or (before, language) == ("!", "rust")
    )


def loosest(inside: Sequence[str], language: str) -> int:
    """The rank of the operator that binds last. Of nested brackets, `inside` holds only the brackets."""
    if language in JAVASCRIPTS and inside[0] == "<" and inside[-1] in (">", "/>"):
        return ATOM  # markup
    if "function" in inside[:2] and inside[-1] == "}" and inside.count("{") == 1:
        return ATOM
    if "," in inside or (language == "python" and ("for" in inside or "yield" in inside)):
        return LIST
    ranks, lowest, after_value = _precedence(language), ATOM, False
    for token in inside:
        if token in OPENERS or token in (".", "?.", "::") or (token == "->" and language != "java"):
            after_value = False
        elif ends_value(token, language):
            lowest, after_value = UNKNOWN if after_value else lowest, True
        elif not after_value and token in _PREFIXES:
            lowest = min(lowest, PREFIX)
        else:
            lowest, after_value = min(lowest, POWER if token == "**" else ranks.get(token, UNKNOWN)), False
    return lowest


def is_redundant(earlier: str, before: str, inside: Sequence[str], after: str, language: str) -> bool:
    """For `earlier before ( inside ) after`, where the brackets are no call. `;` ends a statement."""
    if not inside or (before, inside[0]) == ("=>", "{") or ("?." in inside and after in (".", "[", "(")):
        return False
    if language in ("c", "cpp") and len(inside) == 1 and before != "return":
        return False  # a macro's parameter stands for any expression
    ranks, inner = _precedence(language), loosest(inside, language)
    if inner == LIST:
        if language == "python" and before in _AROUND_TUPLES and after in _AROUND_TUPLES:
            return "for" not in inside and not (before == "in" and after == ";")
        return before == after == ";" or ((before, after) == ("(", ")") and "for" in inside)
    if before in _STARTS or before in ASSIGNMENTS or before in HEADS:
        left = LIST
    elif before in _PREFIXES and not ends_value(earlier, language):
        left = PREFIX
    else:
        left = ranks.get(before, POWER)
    if after in _ENDS or after in ASSIGNMENTS or (language == "python" and after in ("as", "for")):
        return inner > left or (inner == left and before in ("?", "&&", "||", "and", "or"))
    if after not in ranks and after not in (".", "?.", "->", "[", "(", "**"):
        return False  # a cast
    right = ranks.get(after, ATOM)
    # `a < b < c` and `a ? b : c ? d : e` do not group from the left.
    chains = after not in _COMPARISONS.split() and right not in (ranks["?"], ranks["if"])
    return inner > left and (inner > right or (inner == right and chains))
